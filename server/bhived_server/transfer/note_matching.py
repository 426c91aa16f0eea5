"""Pairs the topics of each note with the lessons that an earlier import made of it."""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path

from sqlalchemy import Connection

from bhived_server.lessons.store import Lesson
from bhived_server.transfer import plan as planning
from bhived_server.transfer.note_identity import StoredNote, recognise, stored_notes
from bhived_server.transfer.plan import Plan, Step, can_retire, is_retired, says
from bhived_server.transfer.records import Record
from bhived_server.transfer.sources import Source, SourceFile

_PAIRED_BY = attrgetter("digest"), attrgetter("type", "title", "text"), attrgetter("title")
_MOST_COMPARISONS = 10_000


def plan_notes(connection: Connection, team: str, source: Source) -> Plan:
    stored = connection.execute(planning.stored_lessons(team)).all()
    notes = stored_notes(stored)
    found, copied_folders = recognise(source, notes)
    # A lesson of another note is no twin: it goes when that note changes. Unless it was archived as wrong.
    from_notes = {
        lesson.number for note in notes for lesson in note.lessons if can_retire(lesson) or is_retired(lesson)
    }
    twins = {(each.type, each.title, each.text): each for each in stored if each.number not in from_notes}

    plan = Plan()
    for file in source.files:
        note = found.get(file.path) or StoredNote(source.folder, file.path)
        if not note.folder and _was_changed_in_the_hive_alone(connection, note, file):
            plan.remarks.append(
                f"{file.path} is unchanged, and its lesson stays as it was edited or archived in the hive"
            )
            plan.steps += [Step("unchanged", file.path, record, keeps_origin=True) for record in file.records]
            continue
        has_moved = Path(note.folder, note.path) != Path(source.folder, file.path)
        for record, lesson in _pairs(file.records, note.lessons):
            if record and lesson:
                is_older_copy = has_moved and record.content in planning.earlier_versions(connection, lesson)
                (plan.keep if says(lesson, record) or is_older_copy else plan.update)(file.path, record, lesson)
            elif record and (twin := twins.get(record.content)):
                plan.keep(file.path, record, twin, keeps_origin=True)
            elif record:
                plan.add(file.path, record)
            elif lesson:
                plan.steps.append(Step("archived" if can_retire(lesson) else "unchanged", file.path, lesson=lesson))

    if source.is_whole_folder:
        plan.orphans = list(_orphans(source, set(notes) - set(found.values()), copied_folders))
    return plan


def _pairs(records: list[Record], lessons: list[Lesson]) -> list[tuple[Record | None, Lesson | None]]:
    """By content, then by title, and then, for a heading that was reworded, by shared words."""
    paired: dict[int, Lesson] = {}
    free = {lesson.number: lesson for lesson in sorted(lessons, key=is_retired)}
    for key in _PAIRED_BY:
        waiting = defaultdict(list)
        for lesson in reversed(free.values()):
            waiting[key(lesson)].append(lesson.number)
        for index, record in enumerate(records):
            if index not in paired and (numbers := waiting[key(record)]):
                paired[index] = free.pop(numbers.pop())

    unpaired = [index for index in range(len(records)) if index not in paired]
    for index in unpaired if len(unpaired) * len(free) <= _MOST_COMPARISONS else ():
        is_whole_note = len(records) == 1 == len(lessons)
        alike = (each for each in free.values() if is_whole_note or planning.are_alike(each.text, records[index].text))
        if match := next(alike, None):
            paired[index] = free.pop(match.number)
    return [(record, paired.get(index)) for index, record in enumerate(records)] + [(None, x) for x in free.values()]


def _was_changed_in_the_hive_alone(connection: Connection, note: StoredNote, file: SourceFile) -> bool:
    """For lessons without an origin. Splitting their note afresh would undo an edit, or bring back wrong advice."""
    parts = [lesson for lesson in note.lessons if not is_retired(lesson)]
    whole = file.note or ""
    if all(not part.archived_at and (part.version_count == 1 or part.text in whole) for part in parts):
        return False
    return all(
        part.text in whole or any(text in whole for *_, text in planning.earlier_versions(connection, part))
        for part in parts
    )


def _orphans(source: Source, unmatched: set[StoredNote], copied_folders: set[str]) -> Iterator[Step]:
    for note in sorted(unmatched, key=lambda note: note.path):
        file = Path(source.folder, note.path) if note.folder in copied_folders else Path(note.folder, note.path)
        if not note.folder and note.lessons and _is_named_after(note.lessons[0], source, file):
            file = Path(source.folder, note.path)
        if file.is_relative_to(source.folder) and not file.exists():
            path = file.relative_to(source.folder).as_posix()
            yield from (Step("archived", path, lesson=lesson) for lesson in note.lessons if can_retire(lesson))


def _is_named_after(lesson: Lesson, source: Source, file: Path) -> bool:
    """Whether format 1 imported the lesson from this very folder."""
    return bool(lesson.id == planning.stable_id(str(source.folder / file), "1"))
