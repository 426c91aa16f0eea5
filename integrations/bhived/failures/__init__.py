"""Tells whether a tool's result is a failure, and what is telling in it.

It imports only the standard library and the spec, so that a hook which runs after every command starts quickly.
"""

from ._commands import command_in, program_of
from ._detection import ToolResult, find_failure, has_passed, pasted_failure
from ._failure import Failure

__all__ = ["Failure", "ToolResult", "command_in", "find_failure", "has_passed", "pasted_failure", "program_of"]
