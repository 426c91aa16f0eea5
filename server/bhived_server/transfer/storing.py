"""Writes a plan's steps to the hive: new lessons, changed ones, and the file that each came from."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from bhived_server.keys import LOCAL
from bhived_server.lessons import history
from bhived_server.lessons.store import Lesson, Store, blank_lesson
from bhived_server.storage.tables import now, origins
from bhived_server.transfer.plan import Plan, Step, batches
from bhived_server.transfer.records import COLUMNS, Record

Progress: TypeAlias = Callable[[Sequence[Any], str], Iterable[Any]]
"""Yields the items of a stage, given with its name, and shows how far it has got."""

Vectors: TypeAlias = dict[str, dict[str, Any]]
"""The columns that hold a lesson's vectors, by the digest of its record."""


def carry_out(store: Store, plan: Plan, folder: str, vectors: Vectors, progress: Progress) -> None:
    """`folder` is the one that is imported, or empty if the lessons come from no file."""
    by_lesson = _add(store, [step for step in plan.steps if step.outcome == "added"], vectors, progress)
    for step in plan.steps:
        if step.lesson:
            by_lesson[step.lesson.number] = step
            if step.outcome != "unchanged":
                _change(store, step.lesson, step.record, vectors)
    # Orphans follow their folder, so that a later import can still prune them.
    by_lesson |= {step.lesson.number: step._replace(outcome="unchanged") for step in plan.orphans if step.lesson}
    if folder:
        _save_origins(store, folder, by_lesson)


def _add(store: Store, steps: list[Step], vectors: Vectors, progress: Progress) -> dict[int, Step]:
    """Returns the steps by the numbers of their new lessons."""
    added, fields = {}, {}
    for batch in progress(list(batches([(step, step.record) for step in steps if step.record])), "Storing"):
        rows = [_row(incoming) | vectors.get(incoming.digest, {}) for _, incoming in batch]
        numbers = store.insert(rows)
        for row, (step, incoming) in zip(rows, batch, strict=True):
            number = numbers[row["id"]]
            added[number], fields[number] = step, incoming.fields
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


def _change(store: Store, planned: Lesson, incoming: Record | None, vectors: Vectors) -> None:
    """Without a record, the lesson's text has left its file."""
    number = planned.number
    if incoming is None:
        store.update(number, archived_at=now())
    else:
        lesson = store.get(number)
        if incoming.digest != planned.digest:
            new_vectors = vectors.get(incoming.digest, {"vector": None, "vector_model": None})
            store.edit(lesson, incoming.title, incoming.text, type=incoming.type, **new_vectors)
        archived_at = lesson.archived_at if incoming.is_archived else None
        store.update(number, source=incoming.fields.get("source", lesson.source), archived_at=archived_at)
    store.settle(number)


def _save_origins(store: Store, folder: str, by_lesson: dict[int, Step]) -> None:
    changed = []
    for number, step in by_lesson.items():
        before = {name: getattr(step.lesson, name, None) for name in ("folder", "path", "digest", "retired")}
        digest = step.record.digest if step.record else before["digest"] or ""
        retired = not step.record and (step.outcome == "archived" or bool(before["retired"]))
        after = {"folder": folder, "path": step.path, "digest": digest, "retired": retired}
        if after != before and not step.keeps_origin:
            changed.append({"lesson": number, **after})
    for batch in batches(changed):
        store.connection.execute(origins.delete().where(origins.c.lesson.in_([row["lesson"] for row in batch])))
        store.connection.execute(origins.insert(), batch)
