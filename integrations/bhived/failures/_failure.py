"""What is telling in the output of a tool that failed."""

import re
from typing import Any, NamedTuple

from bhived_spec import errors

from ._commands import program_of
from ._lines import error_lines, other_lines, sameness
from ._output import Output

_MOST_LINES = 200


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
        return sameness(self.query or "\n".join(self.lines[:1]))

    @property
    def shape(self) -> str:
        """The signature without its values."""
        return re.sub(errors.VALUE, "", self.signature)

    @property
    def is_assertion(self) -> bool:
        return self.is_own_bug


def failure_of(output: Output, command: str = "", tool: str = "") -> Failure:
    telling = error_lines(output.text, output.stdout)
    lines = tuple(dict.fromkeys([*telling, *other_lines(output.text)]))[:_MOST_LINES]
    values = dict.fromkeys(value.strip("'\"`‘’«»“” ") for value in re.findall(errors.VALUE, "\n".join(lines)))
    query = "\n".join(telling)
    is_own_bug = bool(re.search(errors.OWN_BUG, query)) and not re.search(errors.OUTSIDE_CAUSE, query)
    return Failure(program_of(command, query) or tool, lines, tuple(values)[:_MOST_LINES], query, is_own_bug)
