"""What an agent does, as learning is told it. A coding agent's hook imports this, so it has to load quickly."""

from typing import NamedTuple

from bhived.failures import ToolResult


class Remark(NamedTuple):
    """What the agent said between its calls."""

    text: str


class Edit(NamedTuple):
    """A change that the agent made to a file."""

    path: str
    added: str
    removed: str | None = None
    """None if `added` is now the whole file."""
    command: str = ""
    """The shell command that made it, where that says it best."""


Step = ToolResult | Edit | Remark
