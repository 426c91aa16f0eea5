"""One lesson on its way into the hive, checked, whichever kind of file it came from."""

import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple, get_args

from bhived_server.errors import HiveError
from bhived_server.lessons import history
from bhived_server.schemas import Shape
from bhived_server.storage.tables import timestamp
from bhived_spec import LessonType, MemoryStatus, MemoryType
from bhived_spec.openapi import OPENAPI

_WRITE = OPENAPI["components"]["schemas"]["WriteRequest"]["properties"]
LONGEST_TITLE: int = _WRITE["title"]["maxLength"]
LONGEST_TEXT: int = _WRITE["text"]["maxLength"]
LESSON_TYPES, MEMORY_TYPES = get_args(LessonType), get_args(MemoryType)

TAGS = ("tags", "keywords", "categories")

_STRING, _BOOLEAN = {"type": "string"}, {"type": "boolean"}
_COUNT = {"type": "integer", "minimum": 0, "maximum": 10**9}
_TIMES = ("created_at", "updated_at", "archived_at", "last_worked_at")
_FRAME = re.compile(rf"\A# .*\n\n|\n(?:\n(?:{'|'.join(TAGS)}): .*){{1,3}}\Z")

COLUMNS: dict[str, Any] = {
    "id": OPENAPI["components"]["parameters"]["MemoryId"]["schema"],
    "type": {"enum": list(MEMORY_TYPES)},
    "title": _STRING | {"maxLength": LONGEST_TITLE},  # It may be empty, since collections have untitled lessons.
    "text": _WRITE["text"],
    "status": {"enum": list(get_args(MemoryStatus))},
    **dict.fromkeys(("source", "model", "author", *_TIMES, "supersedes_id", "responding_to_query"), _STRING),
    **dict.fromkeys(("project", "project_name", "folder"), _STRING),
    "only_here": _BOOLEAN,
    "failures": _WRITE["failures"],
    **dict.fromkeys(("times_retrieved", "restore_count", "times_seen", "worked_count", "failed_count"), _COUNT),
    "merit": _COUNT | {"minimum": -1},
}
"""The JSON Schema of each field that is exported from, and imported into, the column of the same name."""

OUTCOME = {
    **dict.fromkeys(("author", "conversation", "project", "created_at"), _STRING),
    **dict.fromkeys(("has_worked", "set_aside"), _BOOLEAN),
}


def _object(required: dict[str, Any], **optional: object) -> dict[str, Any]:
    return {"type": "object", "properties": required | optional, "required": list(required)}


_CONTENT = {name: COLUMNS[name] for name in ("type", "title", "text")}
_FIELDS = (COLUMNS | history.FIELDS) | {
    "outcomes": {"type": "array", "items": _object(OUTCOME)},
    "origin": _object({"source": _STRING, "path": _STRING}, said=_object(_CONTENT), retired_at=_STRING),
}
_RECORD = Shape(_object(_CONTENT, **_FIELDS))


class Content(NamedTuple):
    type: str
    title: str
    text: str

    @classmethod
    def of(cls, fields: Mapping[Any, Any]) -> "Content":
        return cls(fields["type"], fields["title"], fields["text"])

    @property
    def own_text(self) -> str:
        """Without what a note puts around each of its sections: a line of the headings above it, and its tags."""
        return _FRAME.sub("", self.text).replace("\xa0", " ")

    @property
    def advice(self) -> tuple[str, str]:
        """A section counts as rewritten when this changes."""
        return self.type, self.own_text


@dataclass(frozen=True)
class Record:
    place: str
    """Where it came from, for messages."""
    fields: dict[str, Any]

    @cached_property
    def content(self) -> Content:
        return Content.of(self.fields)

    @property
    def is_archived(self) -> bool:
        return self.fields.get("status") == "archived"


def record(place: str, value: Any, defaults: Mapping[str, Any] | None = None) -> Record:
    """Check one lesson. Nulls count as absent, and unknown fields are ignored."""
    if not isinstance(value, dict):
        raise HiveError(f"{place}: expected one JSON object for each lesson")
    given = {**(defaults or {}), **{name.strip().lower(): field for name, field in value.items() if field is not None}}
    fields = {name: given[name] for name in _FIELDS if name in given}
    for name in ("type", "status"):
        if isinstance(fields.get(name), str):
            fields[name] = fields[name].strip().lower()
    if type(fields.get("id")) in (int, float):
        fields["id"] = str(fields["id"]).removesuffix(".0")
    for fault in _RECORD.faults(fields, place):
        hint = "; --title-field, --text-field and --type say where it is" if fault["type"] == "required" else ""
        raise HiveError(f"{place}: {'.'.join(map(str, fault['loc'][1:]))}: {fault['msg']}{hint}")
    if fields.get("id") in (".", ".."):
        raise HiveError(f"{place}: id: a URL cannot name a lesson with this id")
    for name in fields.keys() & _TIMES:
        try:
            fields[name] = stored_time(fields[name])
        except ValueError:
            raise HiveError(f"{place}: {name}: {fields[name]!r} is not an ISO 8601 time") from None
    return Record(place, fields)


def letters(text: str) -> str:
    """The same for "Disk full" and `DiskFull`."""
    return re.sub(r"[\W_]", "", text).casefold()


def stable_id(*parts: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, "\0".join(parts)))


def stored_time(iso: str) -> str:
    """A time without a zone is taken as UTC. Raises ValueError."""
    moment = datetime.fromisoformat(iso)
    try:
        return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except OverflowError as error:
        raise ValueError(error) from None
