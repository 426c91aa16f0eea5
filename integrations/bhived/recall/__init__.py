"""Automatic recall, for every framework: from a user's message or a failed tool to a block of lessons."""

from bhived._core.recent import Recent
from bhived._public import publish
from bhived.failures import ToolResult
from bhived.learning import Edit, Remark, Step
from bhived_results.rendering.recognition import is_block, without_blocks

from ._conversation import Conversation, Message, MessageFormat, ToolCall
from ._hook import Hook
from ._ledger import Entry, Ledger
from ._options import Recalled, RecallOptions
from ._recall import WRITE_TOOL_NAMES, Recall

__all__ = [
    "WRITE_TOOL_NAMES",
    "Conversation",
    "Edit",
    "Entry",
    "Hook",
    "Ledger",
    "Message",
    "MessageFormat",
    "Recall",
    "RecallOptions",
    "Recalled",
    "Recent",
    "Remark",
    "Step",
    "ToolCall",
    "ToolResult",
    "is_block",
    "without_blocks",
]
publish(__name__, globals())
