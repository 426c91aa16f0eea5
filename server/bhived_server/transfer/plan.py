"""What an import will do to the hive. It is worked out first, so that a dry run can show it."""

import re
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

from sqlalchemy import Connection, Select, select

from bhived_server.lessons.store import Lesson
from bhived_server.storage.tables import lessons, origins, versions
from bhived_server.transfer.records import Record

T = TypeVar("T")
Outcome = Literal["added", "updated", "unchanged", "archived"]

_BATCH = 500
_MOST_WORDS_SHARED_BY_CHANCE = 0.6


class Step(NamedTuple):
    outcome: Outcome
    path: str
    """Of the file, within the imported folder."""
    record: Record | None = None
    lesson: Lesson | None = None
    """As `stored_lessons` gives it."""
    keeps_origin: bool = False
    """The lesson goes on belonging to another file."""

    @property
    def title(self) -> str:
        return self.record.title if self.record else self.lesson.title if self.lesson else ""


@dataclass
class Plan:
    steps: list[Step] = field(default_factory=list)
    orphans: list[Step] = field(default_factory=list)
    """Lessons whose note or row is gone. They are archived only if that is asked for."""
    remarks: list[str] = field(default_factory=list)

    def add(self, path: str, record: Record) -> None:
        self.steps.append(Step("added", path, record))

    def keep(self, path: str, record: Record, lesson: Lesson, *, keeps_origin: bool = False) -> None:
        if lesson.archived_at and is_retired(lesson):
            self.update(path, record, lesson)  # Its text is back in the file.
            return
        if lesson.archived_at and not record.is_archived:
            self.remarks.append(
                f"{record.place}: {lesson.title!r} stays archived; `bhived restore {lesson.id}` undoes that"
            )
        self.steps.append(Step("unchanged", path, record, lesson, keeps_origin))

    def update(self, path: str, record: Record, lesson: Lesson, *, keeps_origin: bool = False) -> None:
        if lesson.archived_at and not is_retired(lesson) and not record.is_archived:
            self.remarks.append(f"{record.place}: {lesson.title!r} was archived, and is back because it has changed")
        self.steps.append(Step("updated", path, record, lesson, keeps_origin))


def stored_lessons(team: str) -> Select[Any]:
    """Each with its origin, whose columns are None if it has none."""
    own = lessons.c["number", "id", "type", "title", "text", "source", "archived_at", "version_count"]
    with_origins = select(*own, *origins.c["folder", "path", "digest", "retired"]).outerjoin_from(lessons, origins)
    return with_origins.where(lessons.c.team == team).order_by(lessons.c.number)


def is_retired(lesson: Lesson) -> bool:
    """Whether an import archived it because its text was gone. Format 1 marked that in the title."""
    return bool(lesson.retired) or lesson.title == "Removed from its note"


def can_retire(lesson: Lesson) -> bool:
    """Not if it is archived, or if somebody has restored it after an import archived it."""
    return not lesson.archived_at and not lesson.retired


def says(lesson: Lesson, record: Record) -> bool:
    """Whether the lesson has this content, or had it from its file before someone edited it in the hive."""
    return lesson.digest == record.digest or (lesson.type, lesson.title, lesson.text) == record.content


def earlier_versions(connection: Connection, lesson: Lesson) -> list[tuple[str, str, str]]:
    if lesson.version_count == 1:
        return []
    earlier = select(*versions.c["type", "title", "text"]).where(versions.c.lesson == lesson.number)
    return [(row.type, row.title, row.text) for row in connection.execute(earlier)]


def are_alike(first: str, second: str) -> bool:
    one, other = (set(re.findall(r"\w+", text.lower())) for text in (first, second))
    return first == second or len(one & other) > _MOST_WORDS_SHARED_BY_CHANCE * len(one | other)


def stable_id(*parts: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, "\0".join(parts)))


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))
