"""Pairs the topics of each note with the lessons that an earlier import made of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from pathlib import Path

from sqlalchemy import Connection

from bhived_server.lessons.store import Lesson
from bhived_server.transfer.note_identity import copied_folders, format_1_id, recognise
from bhived_server.transfer.plan import (
    Plan,
    Step,
    are_alike,
    can_retire,
    earlier_versions,
    is_retired,
    says,
    stored_lessons,
)
from bhived_server.transfer.records import Record
from bhived_server.transfer.sources import Source, SourceFile
from bhived_server.transfer.stored_notes import StoredNote, stored_notes

_content = attrgetter("type", "title", "text")
_PAIRED_BY = attrgetter("digest"), _content, attrgetter("title")
_MOST_COMPARISONS = 10_000


def plan_notes(connection: Connection, team: str, source: Source) -> Plan:
    stored = connection.execute(stored_lessons(team)).all()
    notes = stored_notes(stored)
    found, twins = recognise(source, notes), _twins(stored, notes)
    plan = Plan()
    for file in source.files:
        note = found.get(file.path) or StoredNote(source.folder, file.path)
        if not note.folder and _was_changed_in_the_hive_alone(connection, note, file):
            plan.remarks.append(f"{file.path} is unchanged, so its lesson stays as it was edited or archived")
            plan.steps += [Step("unchanged", file.path, record, keeps_origin=True) for record in file.records]
            continue

        has_moved = Path(note.folder, note.path) != Path(source.folder, file.path)
        paired, left_over = _pair(file.records, note.lessons)
        for record, lesson in zip(file.records, paired, strict=True):
            if lesson is None and record.content in twins:
                plan.keep(file.path, record, twins[record.content], keeps_origin=True)
            elif lesson is None:
                plan.add(file.path, record)
            elif says(lesson, record) or (has_moved and record.content in earlier_versions(connection, lesson)):
                plan.keep(file.path, record, lesson)  # An older checkout undoes nothing.
            else:
                plan.update(file.path, record, lesson)
        plan.steps += [Step("archived" if can_retire(x) else "unchanged", file.path, lesson=x) for x in left_over]

    if source.is_whole_folder:
        plan.orphans = list(_orphans(source, notes, found))
    return plan


def _twins(stored: Iterable[Lesson], notes: list[StoredNote]) -> dict[tuple[str, str, str], Lesson]:
    """The lessons that make a new topic with the same content needless.

    Another note's lesson does not, since it goes when that note changes. Unless somebody archived it as wrong.
    """
    follow_a_note = {each.number for note in notes for each in note.lessons if can_retire(each) or is_retired(each)}
    return {_content(lesson): lesson for lesson in stored if lesson.number not in follow_a_note}


def _pair(records: list[Record], lessons: list[Lesson]) -> tuple[list[Lesson | None], list[Lesson]]:
    """The lesson of each record, and the lessons that are left over.

    They are paired by content, then by title, and then, for a heading that was reworded, by shared words.
    """
    if len(records) == 1 == len(lessons):
        return [lessons[0]], []
    paired: list[Lesson | None] = [None] * len(records)
    free = {lesson.number: lesson for lesson in sorted(lessons, key=is_retired)}
    for key in _PAIRED_BY:
        waiting = defaultdict(list)
        for lesson in reversed(free.values()):
            waiting[key(lesson)].append(lesson.number)
        for index, record in enumerate(records):
            if paired[index] is None and (numbers := waiting[key(record)]):
                paired[index] = free.pop(numbers.pop())

    if paired.count(None) * len(free) <= _MOST_COMPARISONS:
        for index, record in enumerate(records):
            alike = (number for number, lesson in free.items() if are_alike(lesson.text, record.text))
            if paired[index] is None and (number := next(alike, None)) is not None:
                paired[index] = free.pop(number)
    return paired, list(free.values())


def _was_changed_in_the_hive_alone(connection: Connection, note: StoredNote, file: SourceFile) -> bool:
    """For lessons without an origin. Splitting their note afresh would undo an edit, or bring back wrong advice."""
    whole = file.note or ""

    def was_changed(part: Lesson) -> bool:
        return bool(part.archived_at) or (part.version_count > 1 and part.text not in whole)

    def came_from_this_text(part: Lesson) -> bool:
        return part.text in whole or any(text in whole for *_, text in earlier_versions(connection, part))

    return any(map(was_changed, note.current)) and all(map(came_from_this_text, note.current))


def _orphans(source: Source, notes: list[StoredNote], found: dict[str, StoredNote]) -> Iterator[Step]:
    """The lessons of notes that belong in the imported folder, and are not there."""
    copied = copied_folders(found, notes)
    for note in sorted(set(notes) - set(found.values()), key=attrgetter("path")):
        file = Path(source.folder, note.path)
        is_from_here = not note.folder and any(lesson.id == format_1_id(file, 1) for lesson in note.lessons)
        if not (is_from_here or note.folder in copied):
            file = Path(note.folder, note.path)
        if file.is_relative_to(source.folder) and not file.exists():
            path = file.relative_to(source.folder).as_posix()
            yield from (Step("archived", path, lesson=lesson) for lesson in note.lessons if can_retire(lesson))
