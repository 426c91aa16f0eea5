"""What a search found: in order, with the part of each lesson to show, and with near copies folded into one."""

import re
import string
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any, TypeAlias

from sqlalchemy import Row

from bhived_server.search.passages import passages
from bhived_server.search.query import Query
from bhived_server.search.words import terms

Lesson: TypeAlias = Row[Any]

_SHARE_OF_A_COPY = 0.8
"""Near copies have this share of their words in common."""
_SCORE_OF_A_COPY = 0.05
"""And their scores are this close, which spares most comparisons."""
_NO_PUNCTUATION = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
# Where the least difference can be the whole point: indented lines, code, numbers, names and denials.
_EXACT = re.compile(
    r"""^[ \t]+\S.*|`[^`\n]+`|(?<!\S)\S*?(?:[\d_=/$(\[{"]|[a-z][A-Z]|--|n't)\S*|\b(?i:not?|never|without)\b""",
    re.MULTILINE,
)


@dataclass
class Found:
    lesson: Lesson
    part: int
    score: float
    copies: list[str] = field(default_factory=list)
    """The ids of the lessons that were folded into this one."""

    @property
    def is_mistake(self) -> bool:
        return bool(self.lesson.type == "mistake")

    @cached_property
    def excerpt(self) -> str:
        parts = passages(self.lesson.title, self.lesson.text)
        return parts[min(self.part, len(parts) - 1)].excerpt  # It may have been edited since it matched.

    @property
    def shown_score(self) -> float:
        """Finer differences mean nothing, and so are left to the votes."""
        return round(self.score, 2)

    @property
    def votes(self) -> int:
        return int(self.lesson.corroboration_count - self.lesson.contradiction_count)

    @cached_property
    def _words(self) -> set[bytes]:
        return set(f"{self.lesson.title}\n{self.excerpt}".encode().lower().translate(_NO_PUNCTUATION).split())

    @cached_property
    def _exact(self) -> set[str]:
        return {each.rstrip(".,:; \r") for each in _EXACT.findall(f"{self.lesson.title}\n{self.excerpt}")}

    def is_copy_of(self, other: "Found", keywords: set[str]) -> bool:
        """They differ in a few words of prose at most, and in none that the query has."""
        if not _SHARE_OF_A_COPY * len(self.excerpt) <= len(other.excerpt) <= len(self.excerpt) / _SHARE_OF_A_COPY:
            return False
        in_common = len(self._words & other._words)
        return (
            in_common >= _SHARE_OF_A_COPY * (len(self._words) + len(other._words) - in_common)
            and keywords.isdisjoint(terms(b" ".join(self._words ^ other._words).decode()))
            and self._exact == other._exact
        )


def best_first(found: Iterable[Found]) -> list[Found]:
    def rank(each: Found) -> tuple[float, int, float, str]:
        return each.shown_score, each.votes, each.score, each.lesson.updated_at

    return sorted(found, key=rank, reverse=True)


def folded(found: Iterable[Found], query: Query, limit: int) -> list[Found]:
    """Up to `limit` lessons and as many mistakes. Of near copies, the one with the best votes, or else the newest."""
    keywords = {keyword for wording in query.wordings for keyword in wording.keywords}
    by_kind: dict[bool, list[list[Found]]] = {False: [], True: []}
    for each in found:
        groups = by_kind[each.is_mistake]
        near = takewhile(lambda group: group[0].score - each.score < _SCORE_OF_A_COPY, reversed(groups))  # noqa: B023
        if group := next((group for group in near if each.is_copy_of(group[0], keywords)), None):
            group.append(each)
        elif len(groups) < limit:
            groups.append([each])
    return best_first(_one_of(group) for groups in by_kind.values() for group in groups)


def _one_of(copies: list[Found]) -> Found:
    chosen = max(copies, key=lambda each: (each.votes, each.lesson.updated_at))
    chosen.score, chosen.copies = copies[0].score, [each.lesson.id for each in copies if each is not chosen]
    return chosen
