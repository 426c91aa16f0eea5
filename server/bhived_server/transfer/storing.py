"""Writes a plan's steps to the hive: new lessons, changed ones, and the file that each came from."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from bhived_server.keys import LOCAL
from bhived_server.lessons import history
from bhived_server.lessons.store import Lesson, Store, blank_lesson, place_of
from bhived_server.storage.tables import PUBLIC, now, origins, outcomes
from bhived_server.transfer.plan import DESCRIBING, Plan, Step, batches, content_of, is_retired, origin_of
from bhived_server.transfer.records import COLUMNS, OUTCOME, Content, Record
from bhived_server.transfer.source import is_note

Progress: TypeAlias = Callable[[Sequence[Any], str], Iterable[Any]]
"""Yields the items of a stage, given with its name, and shows how far it has got."""

Vectors: TypeAlias = dict[Content, dict[str, Any]]
"""The columns that hold each lesson's vectors."""

NO_VECTOR = {"vector": None, "vector_model": None}


def carry_out(store: Store, plan: Plan, vectors: Vectors, progress: Progress) -> None:
    added, new_origins = {}, {}
    new = [(step.file.origin, step.record) for step in plan.steps if step.record and step.outcome == "added"]
    for batch in progress(list(batches(new)), "Storing"):
        rows = [new_row(_as_stored(store, record)) | vectors.get(record.content, {}) for _, record in batch]
        numbers = store.insert(rows)
        for row, (origin, record) in zip(rows, batch, strict=True):
            added[number := numbers[row["id"]]] = record.fields
            exported = record.fields.get("origin", {})
            if place := exported if is_note(exported.get("path")) else origin and origin._asdict():
                defaults = {"source": "", "path": "", "said": record.content._asdict(), "retired_at": None}
                new_origins[number] = {name: place.get(name, default) for name, default in defaults.items()}
    history.restore(store, added)
    if rows := [_outcome(number, each) for number, fields in added.items() for each in fields.get("outcomes", ())]:
        unique = {(row["lesson"], row["author"], row["conversation"]): row for row in rows}
        store.connection.execute(outcomes.insert(), list(unique.values()))

    for step in plan.steps:
        if step.lesson and (origin := _change(store, step, step.lesson, vectors)):
            new_origins[step.lesson.number] = origin
    save_origins(store, new_origins)


def new_row(fields: dict[str, Any]) -> dict[str, Any]:
    row = blank_lesson() | {"author": LOCAL.author, "source": "import"} | history.columns(fields)
    row |= {name: fields[name] for name in COLUMNS if name in fields}
    row["updated_at"] = fields.get("updated_at", row["created_at"])
    if row["status"] == "archived" or row["archived_at"]:
        row |= {"status": "archived", "archived_at": row["archived_at"] or row["updated_at"]}
    return row


def rewrite(store: Store, number: int, new: Content, vector: dict[str, Any]) -> None:
    """Votes and outcomes go on counting if only the headings above it or its tags have changed."""
    lesson = store.get(number)
    keep_votes = new.advice == content_of(lesson).advice
    store.edit(lesson, new.title, new.text, type=new.type, keep_votes=keep_votes, **vector)


def save_origins(store: Store, by_lesson: dict[int, dict[str, Any]]) -> None:
    for numbers in batches(list(by_lesson)):
        store.connection.execute(origins.delete().where(origins.c.lesson.in_(numbers)))
        store.connection.execute(origins.insert(), [by_lesson[each] | {"lesson": each} for each in numbers])


def _as_stored(store: Store, record: Record) -> dict[str, Any]:
    """Strangers read public lessons, so these name no project and keep no failures."""
    private = (*place_of(None), "only_here", "failures") if store.team == PUBLIC else ()
    return {name: value for name, value in record.fields.items() if name not in private}


def _outcome(number: int, fields: dict[str, Any]) -> dict[str, Any]:
    return {"lesson": number} | {name: fields[name] for name in OUTCOME}


def _change(store: Store, step: Step, lesson: Lesson, vectors: Vectors) -> dict[str, Any] | None:
    """Returns the lesson's origin, if that has changed."""
    before = origin_of(lesson)._asdict() | {"said": lesson.said, "retired_at": lesson.retired_at}
    after = before | (step.file.origin._asdict() if step.file.origin else {})
    if step.outcome == "archived":
        after["retired_at"] = now()
        store.update(lesson.number, archived_at=after["retired_at"])
    elif step.record and step.content:
        if step.outcome == "updated":
            rewrite(store, lesson.number, step.content, vectors.get(step.content, NO_VECTOR))
            stays_archived = step.record.is_archived and not is_retired(lesson)
            store.update(lesson.number, archived_at=lesson.archived_at if stays_archived else None)
        if step.file.origin:
            after |= {"said": step.record.content._asdict(), "retired_at": None}
            _describe(store, step, lesson, _as_stored(store, step.record))
    if step.outcome in ("archived", "updated"):
        store.settle(lesson.number)
    return after if after != before and after["said"] else None


def _describe(store: Store, step: Step, lesson: Lesson, fields: dict[str, Any]) -> None:
    news = {name: fields[name] for name in DESCRIBING if name in fields and fields[name] != getattr(lesson, name)}
    if "created_at" in news and lesson.version_count == 1 and step.outcome == "unchanged":
        news["updated_at"] = fields.get("updated_at", news["created_at"])
    if news:
        store.update(lesson.number, **news)
