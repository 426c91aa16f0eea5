"""Finds the stored lesson that each row of a file stands for, by its id."""

from dataclasses import replace

from sqlalchemy import Connection, tuple_

from bhived_server.errors import HiveError
from bhived_server.lessons.reading import version_history
from bhived_server.lessons.store import Lesson
from bhived_server.storage.tables import lessons, origins
from bhived_server.transfer.plan import Plan, batches, content_of, last_said, origin_of, stored_lessons
from bhived_server.transfer.records import Content, Record, stable_id
from bhived_server.transfer.source import Source, is_note


def plan_rows(connection: Connection, team: str, source: Source) -> Plan:
    (file,) = source.files
    plan, by_id, stored = Plan(source), _by_id(file.records), dict[str, Lesson]()
    everything, names = stored_lessons(team), [*filter(None, [file.origin]), *file.known_as]
    for batch in batches(list(by_id)):
        stored |= {lesson.id: lesson for lesson in connection.execute(everything.where(lessons.c.id.in_(batch)))}

    for key, record in by_id.items():
        if (lesson := stored.get(key)) is None:
            plan.add(file, Record(record.place, record.fields | {"id": key}))
            continue
        # An export that is imported again does not take lessons away from their files, or claim those of agents.
        is_row = lesson.path is not None and not is_note(lesson.path) and "author" not in record.fields
        owner = file if is_row else replace(file, origin=None)
        if origin_of(lesson) in names or (is_row and record.content == last_said(lesson)):
            plan.follow(file, record, lesson, last_said(lesson))
        elif record.content in (content_of(lesson), *map(Content.of, version_history(connection, lesson))):
            plan.keep(replace(file, origin=None), record, lesson)  # An older copy undoes nothing.
        elif source.overwrite or _starts_from(record, lesson):
            plan.follow(owner, record, lesson, content_of(lesson))
        elif record.fields.get("created_at") != lesson.created_at:  # Two files may both count their rows from 1.
            raise HiveError(
                f"{record.place}: the hive already has a different lesson with the id {key!r}. "
                "If this row is a newer version of it, pass --overwrite"
            )
        elif is_row:
            plan.follow(file, record, lesson, last_said(lesson))
        else:
            plan.conflict(owner, record, lesson, "the file has changed too")

    if names:
        for lesson in connection.execute(everything.where(tuple_(origins.c.source, origins.c.path).in_(names))):
            if lesson.id not in by_id:
                plan.orphan(file, lesson)
    return plan


def _by_id(records: list[Record]) -> dict[str, Record]:
    """A lesson without an id gets one from its content, so that importing it again finds it."""
    by_id: dict[str, Record] = {}
    for each in records:
        first = by_id.setdefault(each.fields.get("id") or stable_id(*each.content), each)
        if first.content != each.content:
            raise HiveError(f"{each.place}: another lesson has the same id ({first.place})")
    return by_id


def _starts_from(record: Record, lesson: Lesson) -> bool:
    """Whether the row was exported from the lesson as it stands, and then changed by hand or in another hive."""
    earlier = (Content.of({"type": lesson.type, **each}) for each in record.fields.get("version_history", ()))
    is_as_exported = all(record.fields.get(name) == getattr(lesson, name) for name in ("created_at", "updated_at"))
    return is_as_exported or content_of(lesson) in earlier
