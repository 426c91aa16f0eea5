"""One lesson on its way into the hive, checked, whichever kind of file it came from."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple, get_args

from bhived_server.errors import HiveError
from bhived_server.lessons import history
from bhived_server.schemas import Shape
from bhived_server.storage.tables import timestamp
from bhived_server.transfer.outline import pieces
from bhived_spec import LessonType, MemoryStatus, MemoryType
from bhived_spec.openapi import OPENAPI

_WRITE = OPENAPI["components"]["schemas"]["WriteRequest"]["properties"]
LONGEST_TITLE: int = _WRITE["title"]["maxLength"]
LONGEST_TEXT: int = _WRITE["text"]["maxLength"]
LESSON_TYPES = get_args(LessonType)

_STRING = {"type": "string"}
_COUNT = {"type": "integer", "minimum": 0, "maximum": 10**9}
_TIMES = ("created_at", "updated_at", "archived_at")

COLUMNS: dict[str, Any] = {
    "id": OPENAPI["components"]["parameters"]["MemoryId"]["schema"],
    "type": {"enum": list(get_args(MemoryType))},
    "title": _STRING | {"maxLength": LONGEST_TITLE},  # It may be empty, since collections have untitled lessons.
    "text": _WRITE["text"],
    "status": {"enum": list(get_args(MemoryStatus))},
    **dict.fromkeys(("source", "model", "author", *_TIMES, "supersedes_id", "responding_to_query"), _STRING),
    **dict.fromkeys(("times_retrieved", "restore_count"), _COUNT),
}
"""The JSON Schema of each field that is exported from, and imported into, the column of the same name."""

_FIELDS = COLUMNS | history.FIELDS
_RECORD = Shape({"type": "object", "required": ["type", "title", "text"], "properties": _FIELDS})


class LeftOut(NamedTuple):
    place: str
    cause: str


@dataclass(frozen=True)
class Record:
    place: str
    """Where it came from, for messages."""
    fields: dict[str, Any]

    @property
    def type(self) -> str:
        return str(self.fields["type"])

    @property
    def title(self) -> str:
        return str(self.fields["title"])

    @property
    def text(self) -> str:
        return str(self.fields["text"])

    @property
    def is_archived(self) -> bool:
        return self.fields.get("status") == "archived"

    @property
    def content(self) -> tuple[str, str, str]:
        return self.type, self.title, self.text

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256("\0".join(self.content).encode()).hexdigest()[:24]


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


def in_parts(title: str, text: str) -> list[dict[str, str]]:
    """The title and text of each lesson that is needed to hold this text."""
    parts = pieces(text, LONGEST_TEXT)
    suffixes = [f" ({number}/{len(parts)})" for number in range(1, len(parts) + 1)] if parts[1:] else [""]
    return [
        {"title": shortened(title, LONGEST_TITLE - len(suffix)) + suffix, "text": part}
        for part, suffix in zip(parts, suffixes, strict=True)
    ]


def stored_time(iso: str) -> str:
    """A time without a zone is taken as UTC. Raises ValueError."""
    moment = datetime.fromisoformat(iso)
    try:
        return timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except OverflowError as error:
        raise ValueError(error) from None


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
