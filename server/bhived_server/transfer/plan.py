"""What an import will do to the hive. It is worked out first, so that a dry run can show it.

Each imported lesson has three wordings: what its file said last time, what the file says now, and what the hive has.
Comparing them tells which side has changed it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

from sqlalchemy import Select, select

from bhived_server.lessons.store import Lesson
from bhived_server.storage.tables import lessons, origins
from bhived_server.transfer.records import Content, Record
from bhived_server.transfer.source import Origin, Source, SourceFile

T = TypeVar("T")
Outcome = Literal["added", "updated", "unchanged", "archived", "in conflict"]

DESCRIBING = ("source", "project", "project_name", "folder", "created_at")
"""The columns that follow a lesson's file without counting as a change."""

_BATCH = 500
_MOST_LISTED = 50_000


class Step(NamedTuple):
    outcome: Outcome
    file: SourceFile
    record: Record | None = None
    lesson: Lesson | None = None
    """As `stored_lessons` gives it."""
    content: Content | None = None
    """What the lesson will say, if it follows the record. Otherwise it stays as it is."""


@dataclass
class Plan:
    source: Source
    steps: list[Step] = field(default_factory=list)
    conflicts: list[dict[str, str]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    orphans: int = 0
    """How many lessons stay although their note or row is gone."""

    def add(self, file: SourceFile, record: Record) -> None:
        self.steps.append(Step("added", file, record, content=record.content))

    def follow(self, file: SourceFile, record: Record, lesson: Lesson, before: Content) -> None:
        """Brings in what the file has changed since it said `before`, and undoes nothing that a person did."""
        new, stored = record.content, content_of(lesson)
        is_withdrawn = lesson.status == "superseded" or (was_archived(lesson) and not record.is_archived)
        if new.advice not in (before.advice, stored.advice) and (is_withdrawn or stored != before):
            if not self.source.overwrite or lesson.status == "superseded":
                self.conflict(file, record, lesson, "the file has changed too")
            else:
                self.steps.append(Step("updated", file, record, lesson, new))
        elif is_withdrawn:
            self.keep(file, record, lesson)
        else:
            merged = Content(
                *(ours if ours != was else theirs for was, ours, theirs in zip(before, stored, new, strict=True))
            )
            if new.title not in (before.title, merged.title):
                self.remarks.append(f"{record.place}: {new.title!r} keeps its title from the hive, {stored.title!r}")
            outcome: Outcome = "updated" if merged != stored or is_retired(lesson) else "unchanged"
            self.steps.append(Step(outcome, file, record, lesson, merged))

    def keep(self, file: SourceFile, record: Record, lesson: Lesson) -> None:
        if was_archived(lesson) and not record.is_archived:
            undoing = f"`bhived restore {lesson.id}` undoes that"
            self.remarks.append(f"{record.place}: {lesson.title!r} stays archived; {undoing}")
        self.steps.append(Step("unchanged", file, record, lesson))

    def retire(self, file: SourceFile, lesson: Lesson) -> None:
        """Its text has left the file."""
        if not can_retire(lesson):
            self.steps.append(Step("unchanged", file, lesson=lesson))
        elif content_of(lesson) != last_said(lesson) and not self.source.overwrite:
            self.conflict(file, None, lesson, "the file no longer has it")
        else:
            self.steps.append(Step("archived", file, lesson=lesson))

    def orphan(self, file: SourceFile, lesson: Lesson) -> None:
        """Its whole note is gone, or its row."""
        if self.source.prune:
            self.retire(file, lesson)
        else:
            self.orphans += can_retire(lesson)
            self.steps.append(Step("unchanged", file, lesson=lesson))

    def conflict(self, file: SourceFile, record: Record | None, lesson: Lesson, in_the_file: str) -> None:
        done = "archived" if was_archived(lesson) else "replaced" if lesson.status == "superseded" else "edited"
        named = {"place": record.place if record else file.name, "id": lesson.id, "title": lesson.title}
        self.conflicts.append(named | {"cause": f"it was {done} in the hive, and {in_the_file}"})
        self.steps.append(Step("in conflict", file, record, lesson))

    def report(self) -> dict[str, Any]:
        """As the API's `ImportReport` has it."""
        changes = [step for step in self.steps if step.outcome != "unchanged"]
        counts = Counter[str](step.outcome for step in changes)
        records = sum(len(file.records) for file in self.source.files)
        counts["unchanged"] = records - sum(bool(step.record) for step in changes)
        listed = [
            {"outcome": step.outcome, "file": step.file.name, "title": titled.title}
            for step in changes[:_MOST_LISTED]
            if (titled := step.content or step.lesson)
        ]
        return {name: counts[name] for name in ("added", "updated", "unchanged", "archived")} | {
            "orphans": self.orphans,
            "conflicts": self.conflicts[:_MOST_LISTED],
            "remarks": list(dict.fromkeys(self.remarks))[:_MOST_LISTED],
            "changes": listed,
        }


def stored_lessons(team: str) -> Select[Any]:
    """Each with its origin, whose columns are None if it has none."""
    own = lessons.c[
        ("number", "id", *Content._fields, *DESCRIBING, "status", "updated_at", "archived_at", "version_count")
    ]
    origin = origins.c.source.label("origin_source"), *origins.c["path", "said", "retired_at"]
    return select(*own, *origin).outerjoin_from(lessons, origins).where(lessons.c.team == team).order_by(own[0])


def origin_of(lesson: Lesson) -> Origin:
    return Origin(lesson.origin_source, lesson.path)


def content_of(lesson: Lesson) -> Content:
    return Content(lesson.type, lesson.title, lesson.text)


def last_said(lesson: Lesson) -> Content:
    return Content.of(lesson.said) if lesson.said else content_of(lesson)


def is_retired(lesson: Lesson) -> bool:
    """Whether an import archived it because its text was gone."""
    return bool(lesson.archived_at) and lesson.archived_at == lesson.retired_at


def was_archived(lesson: Lesson) -> bool:
    """By a person."""
    return bool(lesson.archived_at) and not is_retired(lesson)


def can_retire(lesson: Lesson) -> bool:
    """Not if it is archived, or if somebody has restored it after an import archived it."""
    return not lesson.archived_at and not lesson.retired_at


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))
