"""The tool runner, for every framework: raw arguments in, text for the model out."""

from ._definition import ToolDefinition, narrowed_scope
from ._failures import failure_text
from ._runner import Tool, ToolOptions, ToolReply
from ._signatures import init_takes, takes

__all__ = [
    "Tool",
    "ToolDefinition",
    "ToolOptions",
    "ToolReply",
    "failure_text",
    "init_takes",
    "narrowed_scope",
    "takes",
]
