"""What is worth a search: the user's own words, a tool that failed, and the start of a conversation."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from bhived.failures import Failure
from bhived_spec import texts

from ._ledger import digest

_MOST_FAILURES = 8
# Our tools can be renamed, and a result may come without its call. Then we know them by how their errors start.
_OWN_ERRORS = (
    texts.READ_FAILED,
    texts.WRITE_FAILED,
    texts.CHANGE_FAILED,
    texts.WRITE_OUTCOME_UNKNOWN,
    texts.CHANGE_OUTCOME_UNKNOWN,
    texts.DUPLICATE,
)
_OWN_ERROR = re.compile("|".join(re.sub(r"\\\{\w+\\\}", ".*", re.escape(text.split(":")[0])) for text in _OWN_ERRORS))


class Subject(NamedTuple):
    id: str
    """Equal for subjects that need one search between them."""
    trigger: Literal["message", "failure", "briefing"]
    query: str = ""
    failure: Failure | None = None


BRIEFING = Subject("briefing", "briefing")


def subjects_of(failures: Iterable[Failure]) -> list[Subject]:
    subjects = {
        each.signature: Subject(digest(each.signature), "failure", each.query, each)
        for each in failures
        if not _OWN_ERROR.match(each.lines[0])
    }
    return list(subjects.values())[:_MOST_FAILURES]
