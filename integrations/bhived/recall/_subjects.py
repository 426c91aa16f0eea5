"""What is worth a search: the user's own words, and the error lines of a tool that failed."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from bhived.failures import ToolResult, find_failure
from bhived_spec import texts
from bhived_spec.tools import TOOLS

from ._ledger import digest

_MOST_FAILURES = 8
# Our tools under any prefix, as in `mcp__bhived__bhived_query` and NeMo's `bhived__query`.
_OWN_TOOL = re.compile(rf"bhived_+(?:{'|'.join(tool['name'].removeprefix('bhived_') for tool in TOOLS)})$")
# They can be renamed, and a result may come without its call. Then we know them by how their errors start.
_OWN_ERRORS = (
    texts.READ_FAILED,
    texts.WRITE_FAILED,
    texts.CHANGE_FAILED,
    texts.WRITE_OUTCOME_UNKNOWN,
    texts.CHANGE_OUTCOME_UNKNOWN,
    texts.DUPLICATE,
)
_OWN_ERROR = re.compile("|".join(re.sub(r"\\\{\w+\\\}", ".*", re.escape(text.split(":")[0])) for text in _OWN_ERRORS))
# A reply made of these words alone points back at the conversation. It would match lessons by its small talk.
_SMALL_TALK = frozenset(
    """a about after again ahead all also an and any anything are as at be before broke broken but can cannot change
    changed continue could crash crashes crashing d did didn do does doesn don done else error errors exact exactly
    fail failed failing fails failure fix fixed for from get getting gives go going good got great had happening happens
    has have hello help helped here hi hm hmm how i idea ideas in is isn issue it just keep keeps like ll look looks
    luck m me message more much my next no nope not nothing now of ok okay on once one other persists please problem
    proceed re really result retry s same see seeing should so some something sorry still sure t thank thanks that the
    then there thing this though time to too tried try trying unfortunately ve very was we well what why with won work
    worked working works wrong yeah yes yet you your""".split()  # noqa: SIM905
)
_LONGEST_SMALL_TALK = 200


class Subject(NamedTuple):
    id: str
    """Equal for subjects that need one search between them."""
    trigger: Literal["message", "failure"]
    query: str
    program: str = ""


def failures_in(results: Iterable[ToolResult]) -> list[Subject]:
    failures = (find_failure(result) for result in results if not _OWN_TOOL.search(result.tool))
    subjects = {
        each.signature: Subject(digest(each.signature), "failure", each.query, each.program)
        for each in failures
        if each and each.lines and not _OWN_ERROR.match(each.query)
    }
    return list(subjects.values())[:_MOST_FAILURES]


def is_small_talk(text: str) -> bool:
    return len(text) <= _LONGEST_SMALL_TALK and _SMALL_TALK.issuperset(re.findall(r"\w+", text.lower()))
