"""An import from start to end, all or nothing."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, select

from bhived_server.hive import Hive
from bhived_server.keys import LOCAL, Caller, changes, operator
from bhived_server.lessons.store import Store
from bhived_server.storage.database import Database
from bhived_server.storage.tables import lessons, origins
from bhived_server.transfer.note_matching import plan_notes
from bhived_server.transfer.plan import Plan, batches
from bhived_server.transfer.records import record
from bhived_server.transfer.row_matching import plan_rows
from bhived_server.transfer.source import Origin, Source, SourceFile, is_note
from bhived_server.transfer.storing import Progress, Vectors, carry_out


def import_lessons(hive: Hive, values: Iterable[Mapping[str, Any]], team: str = LOCAL.team) -> Plan:
    """Import lessons that have the fields of an exported line, exactly as they are."""
    records = [record(f"lesson {number}", dict(each)) for number, each in enumerate(values, start=1)]
    return import_source(hive, Source([SourceFile("", records)]), operator(team))


def known_files(database: Database, team: str, offset: int = 0, limit: int | None = None) -> list[Origin]:
    """The files that a team's lessons came from. Only the user's machine can tell which of them are still there."""
    files = select(origins.c.source, origins.c.path).join(lessons).where(lessons.c.team == team).distinct()
    with database.read() as connection:
        page = connection.execute(files.order_by(origins.c.source, origins.c.path).offset(offset).limit(limit))
        return [Origin(*row) for row in page]


def preview(database: Database, source: Source, team: str) -> Plan:
    with database.snapshot() as connection:
        return _plan(connection, source, team)


def import_source(
    hive: Hive, source: Source, caller: Caller, progress: Progress = lambda items, _: items, *, embeds: bool = True
) -> Plan:
    """Returns what was done. Unless it `embeds` the lessons, that is left to the hive's upkeep."""
    team, vectors = caller.team, Vectors()
    if embeds and hive.model.load():  # The slow work comes first, so that the write lock is held for the inserts alone.
        _embed_stored_lessons(hive, team, progress)
        vectors = _vectors_for(hive, preview(hive.database, source, team), progress)
    with hive.database.write() as transaction:
        store = Store(transaction, team)
        plan = _plan(store.connection, source, team)  # Again, since others may have written meanwhile.
        carry_out(store, plan, vectors, progress)
        if any(step.outcome not in ("unchanged", "in conflict") for step in plan.steps):
            changes.record(store.connection, caller, "lessons.imported")
    hive.indexes.save(team)  # So that the next process starts with its index built.
    return plan


def _plan(connection: Connection, source: Source, team: str) -> Plan:
    has_rows = len(source.files) == 1 and not is_note(source.files[0].name)
    return (plan_rows if has_rows else plan_notes)(connection, team, source)


def _vectors_for(hive: Hive, plan: Plan, progress: Progress) -> Vectors:
    fresh = list({step.content for step in plan.steps if step.content and step.outcome != "unchanged"})
    embedded = hive.model.many_vector_columns([(each.title, each.text) for each in fresh])
    return dict(zip(progress(fresh, "Indexing"), embedded, strict=True))


def _embed_stored_lessons(hive: Hive, team: str, progress: Progress) -> None:
    """Lessons from a keywords-only import get their vectors with the next ordinary one."""
    unembedded = select(lessons.c.number).where(lessons.c.team == team, hive.model.lacks_vector)
    with hive.database.read() as connection:
        numbers = connection.scalars(unembedded).all()
    for batch in progress(list(batches(numbers)), "Indexing earlier lessons"):
        hive.model.store_vectors(hive.database, batch)
