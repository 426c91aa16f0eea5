"""Tells whether a tool's result is a failure, and which of its lines say why.

It imports only the standard library, so that a hook which runs after every command starts quickly.
"""

from ._commands import program_of
from ._detection import Failure, ToolResult, find_failure
from ._lines import error_lines

__all__ = ["Failure", "ToolResult", "error_lines", "find_failure", "program_of"]
