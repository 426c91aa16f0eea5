"""The tool runner, for every framework: raw arguments in, text for the model out."""

from bhived._public import publish
from bhived_results.hits import is_mistake
from bhived_results.rendering.fence import inline
from bhived_results.rendering.report import fitted

from ._definition import ToolDefinition, narrowed_scope
from ._failures import failure_text
from ._fields import shown_fields
from ._options import ToolOptions
from ._replies import ToolReply
from ._runner import Tool

__all__ = [
    "Tool",
    "ToolDefinition",
    "ToolOptions",
    "ToolReply",
    "failure_text",
    "fitted",
    "inline",
    "is_mistake",
    "narrowed_scope",
    "shown_fields",
]
publish(__name__, globals())
