"""What a search found: in order, with the part of each lesson to show, and with copies folded into one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from sqlalchemy import Row

from bhived_server.search.passages import passages
from bhived_server.search.words import FILLER, terms
from bhived_server.storage.wording import comparable

Lesson: TypeAlias = Row[Any]

_SAME_SUBJECT, _OPENING = 0.6, 120
"""An update is on a lesson's subject if its title and first characters have this share of that lesson's title."""
_STEP = 1e-9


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

    def is_about(self, subject: set[str]) -> bool:
        return len(subject & self._opening) >= max(_SAME_SUBJECT * len(subject), 1)

    @cached_property
    def _opening(self) -> set[str]:
        return set(terms(f"{self.lesson.title}\n{self.excerpt[:_OPENING]}"))

    @property
    def shown_score(self) -> float:
        """Finer differences mean nothing."""
        return round(self.score, 2)

    @property
    def is_confirmed(self) -> bool:
        votes = self.lesson.corroboration_count - self.lesson.contradiction_count
        return bool(self.lesson.status == "active" and (votes > 0 or self.lesson.merit > 0))


def with_updates(found: list[Found], other_updates: Iterable[Found]) -> list[Found]:
    """The newest update on a lesson's subject that overrules it is shown just before it, or else the newest after."""
    updates = [each for each in (*found, *other_updates) if each.lesson.type == "update"]
    shown = list(found)
    for old, score in [(each.lesson, each.score) for each in found[:3] if updates]:
        subject = {term for term in terms(old.title) if term not in FILLER and not term.isdigit()}
        newer = [each for each in updates if each.lesson.updated_at > old.updated_at and each.is_about(subject)]
        if update := max(newer, key=lambda each: (_overrules(each.lesson, old), each.lesson.updated_at), default=None):
            update.score = max(update.score, score + (_STEP if _overrules(update.lesson, old) else -_STEP))
            shown += [update] * (update not in shown)
    return shown


def best_first(found: Iterable[Found]) -> list[Found]:
    return sorted(found, key=lambda each: (each.score, each.lesson.updated_at), reverse=True)


def folded(found: Sequence[Found], limit: int) -> list[Found]:
    """Up to `limit` lessons and as many mistakes. Of those that have the very same words, the first stands for all."""
    by_kind: dict[bool, dict[tuple[str, str], Found]] = {False: {}, True: {}}
    for each in found:
        first = by_kind[each.is_mistake].setdefault((comparable(each.lesson.title), comparable(each.excerpt)), each)
        first.copies += [each.lesson.id] * (first is not each)
    return best_first(each for distinct in by_kind.values() for each in _cut(list(distinct.values()), limit))


def _overrules(update: Lesson, old: Lesson) -> bool:
    is_elsewhere = old.project and update.project and (old.project, old.folder) != (update.project, update.folder)
    return bool(update.status == "active" and not is_elsewhere)


def _cut(found: list[Found], limit: int) -> list[Found]:
    """The last place goes to a confirmed lesson, if others would crowd all of those out."""
    confirmed = next((index for index, each in enumerate(found) if each.is_confirmed), 0)
    return [*found[: limit - 1], found[confirmed]] if confirmed >= limit > 1 else found[:limit]
