"""What a lesson has besides its own row, as an export writes it and an import reads it: versions and votes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from sqlalchemy import Connection, Table, select

from bhived_server.lessons.reading import version_history
from bhived_server.lessons.store import Lesson, Store, has_wording
from bhived_server.storage.tables import lessons, versions, votes
from bhived_spec import MemoryType, Verdict

_STRING = {"type": "string"}
_BOOLEAN = {"type": "boolean"}


def _list_of(required: dict[str, Any], **optional: object) -> dict[str, Any]:
    return {"type": "array", "items": {"type": "object", "properties": required | optional, "required": list(required)}}


FIELDS: dict[str, Any] = {
    "edited_by": _STRING,
    "edits_id": _STRING,
    "unapproved": _BOOLEAN,
    "version_history": _list_of(
        dict.fromkeys(("title", "text", "updated_at"), _STRING),
        type={"enum": get_args(MemoryType)},
        edited_by=_STRING,
        unapproved=_BOOLEAN,
    ),
    "votes": _list_of(
        {"author": _STRING, "verdict": {"enum": get_args(Verdict)}},
        **dict.fromkeys(("reason", "mistake_id", "created_at"), _STRING),
        set_aside=_BOOLEAN,
    ),
    # An export of format 1 has these two in place of votes.
    "corroborated_by": {"type": "array", "items": _STRING},
    "disputed_by": _list_of({"id": _STRING}),
}
"""The JSON Schema of each field. The first three are columns of `lessons`."""


def columns(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The columns of a lesson's row that follow from these fields. Its status follows in `restore`."""
    return {
        "edited_by": fields.get("edited_by"),
        "edits_id": fields.get("edits_id"),
        "unapproved": bool(fields.get("unapproved") or fields.get("edits_id") or fields.get("status") == "waiting"),
        "version_count": 1 + len(fields.get("version_history", ())),
    }


def dump(connection: Connection, batch: Sequence[Lesson]) -> dict[int, dict[str, Any]]:
    """The fields of these lessons, by number. Those that have nothing to say are left out."""
    cast = defaultdict(list)
    stored = (
        select(*votes.c["lesson", "author", "verdict", "reason", "set_aside", "created_at"])
        .add_columns(lessons.c.id.label("mistake_id"))
        .outerjoin_from(votes, lessons, votes.c.mistake == lessons.c.number)
        .where(votes.c.lesson.in_([lesson.number for lesson in batch]))
    )
    for row in connection.execute(stored.order_by(votes.c.created_at, votes.c.author)).mappings():
        vote = _filled(row)
        cast[vote.pop("lesson")].append(vote)
    return {
        lesson.number: _filled(
            {name: getattr(lesson, name) for name in ("edited_by", "edits_id", "unapproved")}
            | {"version_history": list(map(_filled, version_history(connection, lesson))), "votes": cast[lesson.number]}
        )
        for lesson in batch
    }


def restore(store: Store, added: Mapping[int, Mapping[str, Any]]) -> None:
    """Give lessons that were just inserted their versions, votes and status. Call it once all of them are in."""
    linked = [number for number, fields in added.items() if fields.keys() & {*FIELDS, "supersedes_id"}]
    for number in linked:
        lesson, fields = store.get(number), added[number]
        for version, earlier in enumerate(fields.get("version_history", ()), start=1):
            row = {"type": lesson.type, "edited_by": lesson.author, "unapproved": False, **earlier}
            row |= {"lesson": number, "version": version}
            store.connection.execute(versions.insert(), _row_of(versions, row))
        if rows := _votes(store, lesson, fields):
            store.connection.execute(votes.insert(), rows)
    for number in linked:
        store.settle(number)


def _votes(store: Store, lesson: Lesson, fields: Mapping[str, Any]) -> list[dict[str, Any]]:
    """One for each author. A vote that came with a mistake is passed over if that mistake is not there."""
    given: list[dict[str, Any]] = [
        # Format 1 guessed most of its disputes from shared words.
        {"author": mistake.author, "verdict": "wrong", "mistake_id": mistake.id}
        | {"set_aside": not has_wording(mistake, lesson.title, lesson.text)}
        for dispute in fields.get("disputed_by", ())
        if (mistake := store.find(dispute["id"]))
    ]
    given += [{"author": author, "verdict": "worked"} for author in fields.get("corroborated_by", ())]
    rows = {}
    for vote in (*given, *fields.get("votes", ())):
        mistake = store.find(vote.get("mistake_id"))
        if mistake or "mistake_id" not in vote:
            row = {"reason": None, "set_aside": False, "created_at": lesson.updated_at, **vote}
            row |= {"lesson": lesson.number, "mistake": mistake.number if mistake else None}
            rows[vote["author"]] = _row_of(votes, row)
    return list(rows.values())


def _row_of(table: Table, fields: Mapping[str, Any]) -> dict[str, Any]:
    return {column.name: fields[column.name] for column in table.c}


def _filled(fields: Mapping[Any, Any]) -> dict[str, Any]:
    """Without the empty ones, and with plain strings for names, where SQLAlchemy has a subclass."""
    return {str(name): value for name, value in fields.items() if value not in (None, False, [])}
