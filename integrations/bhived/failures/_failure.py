"""What is telling in the output of a tool that failed."""

import re
from typing import Any, NamedTuple

from bhived_spec import errors

from ._commands import program_of
from ._lines import ranked_lines, sameness
from ._output import Output

_MOST_LINES = _MOST_VALUES = 200


class Failure(NamedTuple):
    program: str
    lines: tuple[str, ...]
    """The most telling first. Empty if it printed nothing, as when `grep` finds nothing."""
    values: tuple[str, ...] = ()
    """The words in those lines that name what it is about, such as a package, a column or an endpoint."""
    query: str = ""
    """At most three lines that say what went wrong, which is all that a service of others may get.

    It is empty if none is known to, even when there are `lines`.
    """
    is_own_bug: bool = False
    """A failing test, or a bug in the project's own code, which is no lesson for others."""

    def fields(self, most_lines: int) -> dict[str, Any]:
        """As the API's `Failure` has it."""
        lines = list(self.lines[:most_lines])
        text = "\n".join(lines)
        return {"program": self.program, "lines": lines, "values": [each for each in self.values if each in text]}

    @property
    def signature(self) -> str:
        """Equal for two runs that fail in the same way."""
        return sameness("\n".join(self.lines[: self.query.count("\n") + 1]))

    @property
    def shape(self) -> str:
        """The signature without its values, and without numbers other than a status. A value alone stays."""
        values = "".join(f"|(?<!\\w){re.escape(value)}(?!\\w)" for value in sorted(self.values, key=len, reverse=True))
        shape = re.sub(rf"\b(?!\d{{3}}\b(?!\.\d))\d[\d.]*{values}", "", self.signature)
        return shape if len(re.findall(r"\w+", shape)) > 1 else self.signature


def failure_of(output: Output, command: str = "", tool: str = "", endpoint: str | None = None) -> Failure:
    telling, lines = ranked_lines(output)
    del lines[_MOST_LINES:]
    if command and not (output.flagged or re.search(r"\b[45]\d\d\b", "".join(lines[:1]))):
        endpoint = None  # No server has answered.
    if endpoint and lines:
        lines[0] = f"{endpoint}: {lines[0]}"
    found = map("".join, re.findall(errors.VALUE, "\n".join(lines)))
    values = dict.fromkeys(value for value in (endpoint, *found) if value and re.search(r"\w", value))
    query = "\n".join(telling)
    is_own_bug = bool(re.search(errors.OWN_BUG, query)) and not re.search(errors.OUTSIDE_CAUSE, query)
    program = program_of(command, query) or tool[:200]
    return Failure(program, tuple(lines), tuple(values)[:_MOST_VALUES], query, is_own_bug)
