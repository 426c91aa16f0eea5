"""Finds the stored lesson that each row of a file stands for, by its id."""

from sqlalchemy import Connection

from bhived_server.errors import HiveError
from bhived_server.lessons.store import Lesson
from bhived_server.storage.tables import lessons, origins
from bhived_server.transfer import plan as planning
from bhived_server.transfer.plan import Plan, Step, says
from bhived_server.transfer.records import Record
from bhived_server.transfer.sources import MARKDOWN, Source


def plan_rows(connection: Connection, team: str, source: Source) -> Plan:
    (file,) = source.files
    plan, by_id, stored = Plan(), _by_id(file.records), dict[str, Lesson]()
    everything = planning.stored_lessons(team)
    for batch in planning.batches(list(by_id)):
        stored |= {lesson.id: lesson for lesson in connection.execute(everything.where(lessons.c.id.in_(batch)))}
    is_mostly_unchanged = 2 * sum(says(lesson, by_id[key]) for key, lesson in stored.items()) >= max(len(stored), 1)

    for key, record in by_id.items():
        if (lesson := stored.get(key)) is None:
            plan.add(file.path, Record(record.place, record.fields | {"id": key}))
            continue
        is_from_this_file = (lesson.folder, lesson.path) == (source.folder, file.path)
        # An export that is imported again does not take lessons away from their notes, or claim those of agents.
        keeps_origin = not lesson.path or lesson.path.lower().endswith(MARKDOWN)
        if says(lesson, record):
            plan.keep(file.path, record, lesson, keeps_origin=keeps_origin)
        elif not is_from_this_file and record.content in planning.earlier_versions(connection, lesson):
            plan.keep(file.path, record, lesson, keeps_origin=True)  # An older copy of the file.
        elif is_from_this_file or is_mostly_unchanged or _is_recognisable(lesson, record):
            plan.update(file.path, record, lesson, keeps_origin=keeps_origin and bool(lesson.path))
        else:
            # Two files may well both count their rows from 1.
            raise HiveError(f"{record.place}: the hive already has a different lesson with the id {key!r}")

    if source.folder:
        from_here = everything.where(origins.c.folder == source.folder, origins.c.path == file.path)
        gone = (lesson for lesson in connection.execute(from_here) if lesson.id not in by_id)
        plan.orphans = [Step("archived", file.path, lesson=lesson) for lesson in gone if planning.can_retire(lesson)]
    return plan


def _by_id(records: list[Record]) -> dict[str, Record]:
    """A lesson without an id gets one from its content, so that importing it again finds it."""
    by_id: dict[str, Record] = {}
    for each in records:
        first = by_id.setdefault(each.fields.get("id") or planning.stable_id(*each.content), each)
        if first.content != each.content:
            raise HiveError(f"{each.place}: another lesson has the same id ({first.place})")
    return by_id


def _is_recognisable(lesson: Lesson, record: Record) -> bool:
    return bool(record.title and lesson.title == record.title) or planning.are_alike(lesson.text, record.text)
