"""An import from start to end, all or nothing."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, select

from bhived_server.hive import Hive
from bhived_server.keys import LOCAL, changes, operator
from bhived_server.lessons.store import Store
from bhived_server.storage.database import Database
from bhived_server.storage.tables import lessons
from bhived_server.transfer.note_matching import plan_notes
from bhived_server.transfer.plan import Plan, batches
from bhived_server.transfer.records import record
from bhived_server.transfer.row_matching import plan_rows
from bhived_server.transfer.sources import Source, SourceFile
from bhived_server.transfer.storing import Progress, Vectors, carry_out


def import_lessons(hive: Hive, values: Iterable[Mapping[str, Any]], team: str = LOCAL.team) -> Plan:
    """Import lessons that have the fields of an exported line."""
    records = [record(f"lesson {number}", dict(each)) for number, each in enumerate(values, start=1)]
    return import_source(hive, Source("", [SourceFile("", records)]), team)


def preview(database: Database, source: Source, team: str, *, prune: bool = False) -> Plan:
    with database.snapshot() as connection:
        return _plan(connection, source, team, prune)


def import_source(
    hive: Hive, source: Source, team: str, *, prune: bool = False, progress: Progress = lambda items, _: items
) -> Plan:
    """Returns what was done. `prune` archives the lessons whose note or row is gone."""
    if has_model := hive.model.load():
        _embed_stored_lessons(hive, team, progress)
    # The slow work comes first, so that the write lock is held for the inserts alone.
    vectors = _vectors_for(hive, preview(hive.database, source, team), progress) if has_model else {}
    with hive.database.write() as transaction:
        store = Store(transaction, team)
        plan = _plan(store.connection, source, team, prune)  # Again, since others may have written meanwhile.
        carry_out(store, plan, source.folder, vectors, progress)
        if any(step.outcome != "unchanged" for step in plan.steps):
            changes.record(store.connection, operator(team), "lessons.imported")
    hive.indexes.save(team)  # So that the next process starts with its index built.
    return plan


def _plan(connection: Connection, source: Source, team: str, prune: bool) -> Plan:
    plan = (plan_rows if source.files[0].note is None else plan_notes)(connection, team, source)
    if prune:
        plan.steps += plan.orphans
        plan.orphans = []
    return plan


def _vectors_for(hive: Hive, plan: Plan, progress: Progress) -> Vectors:
    fresh = {step.record.digest: step.record for step in plan.steps if step.record and step.outcome != "unchanged"}
    embedded = hive.model.many_vector_columns([(each.title, each.text) for each in fresh.values()])
    return dict(zip(progress(list(fresh), "Indexing"), embedded, strict=True))


def _embed_stored_lessons(hive: Hive, team: str, progress: Progress) -> None:
    """Lessons from a keywords-only import get their vectors with the next ordinary one."""
    unembedded = select(lessons.c.number).where(lessons.c.team == team, hive.model.lacks_vector)
    with hive.database.read() as connection:
        numbers = connection.scalars(unembedded).all()
    for batch in progress(list(batches(numbers)), "Indexing earlier lessons"):
        hive.model.store_vectors(hive.database, batch)
