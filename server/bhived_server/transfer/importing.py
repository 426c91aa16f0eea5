"""Carries out an import, all or nothing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from sqlalchemy import Connection, select

from bhived_server.hive import Hive
from bhived_server.keys import LOCAL, changes, operator
from bhived_server.lessons import history
from bhived_server.lessons.store import Store, blank_lesson
from bhived_server.storage.database import Database
from bhived_server.storage.tables import lessons, now, origins
from bhived_server.transfer.note_matching import plan_notes
from bhived_server.transfer.plan import Plan, Step, batches
from bhived_server.transfer.records import COLUMNS, Record, record
from bhived_server.transfer.row_matching import plan_rows
from bhived_server.transfer.sources import Source, SourceFile

Progress: TypeAlias = Callable[[Sequence[Any], str], Iterable[Any]]
"""Yields the items of a stage, given with its name, and shows how far it has got."""

Vectors: TypeAlias = dict[str, dict[str, Any]]
"""The columns that hold a lesson's vectors, by the digest of its record."""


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
    if hive.model.load():
        _embed_stored_lessons(hive, team, progress)
    # The slow work comes first, so that the write lock is held for the inserts alone.
    steps = preview(hive.database, source, team).steps
    fresh = {step.record.digest: step.record for step in steps if step.record and step.outcome != "unchanged"}
    embedded = hive.model.many_vector_columns([(each.title, each.text) for each in fresh.values()])
    vectors = dict(zip(progress(list(fresh), "Indexing"), embedded, strict=True))

    with hive.database.write() as transaction:
        store = Store(transaction, team)
        plan = _plan(store.connection, source, team, prune)  # Again, since others may have written meanwhile.
        placed = _add(store, [step for step in plan.steps if step.outcome == "added"], vectors, progress)
        for step in plan.steps:
            if step.lesson:
                _change(store, step, vectors)
                placed[step.lesson.number] = step
        # Orphans follow their folder, so that a later import can still prune them.
        placed |= {step.lesson.number: step._replace(outcome="unchanged") for step in plan.orphans if step.lesson}
        if source.folder:
            _save_origins(store, source.folder, placed)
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


def _embed_stored_lessons(hive: Hive, team: str, progress: Progress) -> None:
    """Lessons from a keywords-only import get their vectors with the next ordinary one."""
    unembedded = select(lessons.c.number).where(lessons.c.team == team, hive.model.lacks_vector)
    with hive.database.read() as connection:
        numbers = connection.scalars(unembedded).all()
    for batch in progress(list(batches(numbers)), "Indexing earlier lessons"):
        hive.model.store_vectors(hive.database, batch)


def _add(store: Store, steps: list[Step], vectors: Vectors, progress: Progress) -> dict[int, Step]:
    added, fields = {}, {}
    for batch in progress(list(batches([(step, step.record) for step in steps if step.record])), "Storing"):
        rows = [_row(incoming) | vectors.get(incoming.digest, {}) for _, incoming in batch]
        numbers = store.insert(rows)
        for row, (step, incoming) in zip(rows, batch, strict=True):
            added[numbers[row["id"]]], fields[numbers[row["id"]]] = step, incoming.fields
    history.restore(store, fields)
    return added


def _row(incoming: Record) -> dict[str, Any]:
    fields = incoming.fields
    row = blank_lesson() | {"author": LOCAL.author, "source": "import"} | history.columns(fields)
    row |= {name: fields[name] for name in COLUMNS if name in fields}
    row["updated_at"] = fields.get("updated_at", row["created_at"])
    if row["status"] == "archived" or row["archived_at"]:
        row |= {"status": "archived", "archived_at": row["archived_at"] or row["updated_at"]}
    return row


def _change(store: Store, step: Step, vectors: Vectors) -> None:
    assert step.lesson
    number, incoming = step.lesson.number, step.record
    if step.outcome == "unchanged":
        return
    if incoming is None:
        store.update(number, archived_at=now())
    else:
        lesson = store.get(number)
        if incoming.digest != step.lesson.digest:
            new_vectors = vectors.get(incoming.digest, {"vector": None, "vector_model": None})
            store.edit(lesson, incoming.title, incoming.text, type=incoming.type, **new_vectors)
        archived_at = lesson.archived_at if incoming.fields.get("status") == "archived" else None
        store.update(number, source=incoming.fields.get("source", lesson.source), archived_at=archived_at)
    store.settle(number)


def _save_origins(store: Store, folder: str, placed: dict[int, Step]) -> None:
    rows = []
    for number, (outcome, path, incoming, lesson, keeps_origin) in placed.items():
        before = (lesson.folder, lesson.path, lesson.digest, lesson.retired) if lesson else (None, None, None, None)
        digest = incoming.digest if incoming else before[2] or ""
        retired = incoming is None and (outcome == "archived" or bool(before[3]))
        if not keeps_origin and (folder, path, digest, retired) != before:
            rows.append({"lesson": number, "folder": folder, "path": path, "digest": digest, "retired": retired})
    for batch in batches(rows):
        store.connection.execute(origins.delete().where(origins.c.lesson.in_([row["lesson"] for row in batch])))
        store.connection.execute(origins.insert(), batch)
