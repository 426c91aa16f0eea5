"""The tool runner, for every framework: raw arguments in, text for the model out."""

from bhived._public import publish

from ._definition import ToolDefinition, narrowed_scope
from ._failures import failure_text
from ._options import ToolOptions
from ._replies import ToolReply
from ._runner import Tool

__all__ = ["Tool", "ToolDefinition", "ToolOptions", "ToolReply", "failure_text", "narrowed_scope"]
publish(__name__, globals())
