"""Import and export. Both are exact: no guard, and no near-duplicate check."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from sqlalchemy import Connection, select

from bhived_server.errors import HiveError
from bhived_server.hive import Hive
from bhived_server.keys import LOCAL
from bhived_server.lessons.comparison import Wording
from bhived_server.lessons.reading import version_history
from bhived_server.lessons.store import Lesson, Store, blank_lesson
from bhived_server.storage.database import Database
from bhived_server.storage.tables import disputes, lessons, now, versions
from bhived_server.transfer.records import FIELDS, Record, note_id, record, stable_id

T = TypeVar("T")
Progress: TypeAlias = Callable[[Sequence[Any], str], Iterable[Any]]
"""Yields the items of a step, given with its name, and shows how far it has got."""

_BATCH = 500
_COLUMNS = [name for name in FIELDS if name in lessons.c]


def import_lessons(hive: Hive, values: Iterable[Mapping[str, Any]], team: str = LOCAL.team) -> Counter[str]:
    """Import lessons that have the fields of an exported line."""
    return import_records(hive, [record(f"lesson {n}", dict(each)) for n, each in enumerate(values, 1)], team)


def import_records(
    hive: Hive, records: Sequence[Record], team: str, progress: Progress = lambda items, _: items
) -> Counter[str]:
    """All or nothing. Counts the lessons as `added`, `updated` or `unchanged`."""
    by_id = _by_id(records)
    if hive.model.load():
        _embed_stored_lessons(hive, team, progress)
    # The slow work comes first, so that the write lock is held for the inserts alone.
    with hive.database.read() as connection:
        new, changed = _sort_out(connection, team, by_id)
        moved = _moved_notes(connection, team, by_id)
    new = [key for key in new if key not in moved]
    texts = {key: (by_id[key].fields["title"], by_id[key].fields["text"]) for key in (*new, *changed)}
    embedded = hive.model.many_vector_columns(list(texts.values()))
    vectors, prints = {}, {}
    for key, columns in zip(progress(list(texts), "Indexing"), embedded, strict=True):
        vectors[key], prints[key] = columns, array("q", Wording.of(texts[key][1]).fingerprints(team))

    with hive.database.write() as transaction:
        store = Store(transaction, team)
        new, changed = _sort_out(store.connection, team, {key: by_id[key] for key in texts})
        numbers: dict[str, int] = {}
        for batch in progress(_batches(new), "Storing"):
            rows = [_row(key, by_id[key].fields) | vectors[key] for key in batch]
            numbers |= store.insert(rows, [prints[key] for key in batch])
        _restore_links(store, {number: by_id[key].fields for key, number in numbers.items()})
        for key, lesson in changed.items():
            store.edit(lesson, *texts[key], **vectors[key])
            store.update(lesson.number, type=by_id[key].fields["type"], archived_at=None)
            store.settle(lesson.number)
        _archive_leftover_parts(store, records)
    return Counter(added=len(new), updated=len(changed), unchanged=len(records) - len(new) - len(changed))


def export_lessons(database: Database, team: str = LOCAL.team) -> Iterator[dict[str, Any]]:
    """Every lesson of a team as of one moment, oldest first, with all that an import can restore."""
    own = lessons.c.team == team
    with database.snapshot() as connection:
        disputed_by = defaultdict(list)
        challengers = select(disputes, lessons.c.id).join(lessons, disputes.c.challenger == lessons.c.number)
        for row in connection.execute(challengers.where(own).order_by(lessons.c.number)):
            disputed_by[row.lesson].append({"id": row.id, "confidence": row.confidence})
        numbers = connection.scalars(select(lessons.c.number).where(own).order_by(lessons.c.number)).all()
        for batch in _batches(numbers):
            page = select(lessons).where(lessons.c.number.in_(batch)).order_by(lessons.c.number)
            for lesson in connection.execute(page).all():
                fields = {name: getattr(lesson, name) for name in _COLUMNS}
                fields["disputed_by"] = disputed_by.get(lesson.number)
                fields["version_history"] = version_history(connection, lesson)
                yield {name: value for name, value in fields.items() if value not in (None, [], 0)}


def _embed_stored_lessons(hive: Hive, team: str, progress: Progress) -> None:
    """Lessons from a keywords-only import get their vectors with the next ordinary one."""
    unembedded = select(lessons.c.number).where(lessons.c.team == team, hive.model.lacks_vector)
    with hive.database.read() as connection:
        numbers = connection.scalars(unembedded).all()
    for batch in progress(_batches(numbers), "Indexing earlier lessons"):
        hive.model.store_vectors(hive.database, batch)


def _content(fields: Mapping[Any, Any]) -> tuple[str, str, str]:
    return fields["type"], fields["title"], fields["text"]


def _by_id(records: Sequence[Record]) -> dict[str, Record]:
    """A lesson without an id gets one from its content, so that importing it again finds it."""
    by_id: dict[str, Record] = {}
    for each in records:
        first = by_id.setdefault(each.fields.get("id") or stable_id(*_content(each.fields)), each)
        if _content(first.fields) != _content(each.fields):
            raise HiveError(f"{each.place}: another lesson has the same id ({first.place})")
    return by_id


def _sort_out(connection: Connection, team: str, by_id: dict[str, Record]) -> tuple[list[str], dict[str, Lesson]]:
    """The ids that are new, and the stored lessons whose notes have changed."""
    new, changed = [], {}
    for batch in _batches(list(by_id)):
        rows = connection.execute(select(lessons).where(lessons.c.team == team, lessons.c.id.in_(batch)))
        stored = {lesson.id: lesson for lesson in rows}
        for key in batch:
            incoming, lesson = by_id[key], stored.get(key)
            if lesson is None:
                new.append(key)
            elif _content(lesson._mapping) == _content(incoming.fields):
                continue
            elif incoming.note:
                changed[key] = lesson
            elif not _was_once(connection, lesson, incoming):
                raise HiveError(f"{incoming.place}: the hive already has a different lesson with the id {key!r}")
    return new, changed


def _moved_notes(connection: Connection, team: str, by_id: dict[str, Record]) -> set[str]:
    """The notes whose content the hive already has, perhaps from another path."""
    notes = {_content(each.fields): key for key, each in by_id.items() if each.note}
    if not notes:
        return set()
    stored = select(lessons.c.type, lessons.c.title, lessons.c.text).where(lessons.c.team == team)
    return {notes[content] for row in connection.execute(stored) if (content := _content(row._mapping)) in notes}


def _archive_leftover_parts(store: Store, records: Sequence[Record]) -> None:
    """A note that has become shorter leaves its last parts behind."""
    for file, count in Counter(each.note for each in records if each.note).items():
        while leftover := store.find(note_id(file, count := count + 1)):
            # The new title makes the part count as changed if the note grows back.
            store.edit(leftover, "Removed from its note", leftover.text, archived_at=now())
            store.settle(leftover.number)


def _was_once(connection: Connection, lesson: Lesson, incoming: Record) -> bool:
    earlier = [(lesson.type, version["title"], version["text"]) for version in version_history(connection, lesson)]
    return _content(incoming.fields) in earlier


def _row(lesson_id: str, fields: dict[str, Any]) -> dict[str, Any]:
    row = blank_lesson() | {"id": lesson_id, "author": LOCAL.author, "source": "import"}
    row |= {name: fields[name] for name in _COLUMNS if name in fields}
    row["updated_at"] = fields.get("updated_at", row["created_at"])
    row["version_count"] = 1 + len(fields.get("version_history", ()))
    if row["status"] == "archived" or row["archived_at"]:
        row |= {"status": "archived", "archived_at": row["archived_at"] or row["updated_at"]}
    return row


def _restore_links(store: Store, added: dict[int, dict[str, Any]]) -> None:
    """Earlier versions, disputes and replacements. A link to a lesson that is not there is passed over."""
    for number, fields in added.items():
        for version, earlier in enumerate(fields.get("version_history", ()), start=1):
            kept = {name: earlier[name] for name in ("title", "text", "updated_at")}
            store.connection.execute(versions.insert(), {"lesson": number, "version": version, **kept})
        for dispute in fields.get("disputed_by", ()):
            if challenger := store.find(dispute["id"]):
                store.dispute(number, challenger=challenger.number, confidence=dispute["confidence"])
        if replaced := store.find(fields.get("supersedes_id")):
            store.settle(replaced.number)


def _batches(items: Sequence[T]) -> list[Sequence[T]]:
    return [items[start : start + _BATCH] for start in range(0, len(items), _BATCH)]
