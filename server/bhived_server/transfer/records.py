"""Lessons as people hand them over: a JSON Lines file, or a folder of Markdown notes."""

import re
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bhived_server.errors import HiveError
from bhived_server.schemas import Shape, parse_json, resolve, storable
from bhived_server.storage.tables import timestamp

_WRITE = resolve({"$ref": "#/components/schemas/WriteRequest"})["properties"]
_MEMORY = resolve({"$ref": "#/components/schemas/Memory"})["properties"]
_ID = resolve({"$ref": "#/components/parameters/MemoryId"})["schema"]
_COUNT = {"type": "integer", "minimum": 0, "maximum": 10**9}
_STRING = {"type": "string"}


def _list_of(**properties: object) -> dict[str, Any]:
    return {
        "type": "array",
        "items": {"type": "object", "properties": properties, "required": list(properties)},
    }


FIELDS = {
    "id": _ID,
    "type": _MEMORY["type"],
    "title": _STRING | {"maxLength": _WRITE["title"]["maxLength"]},  # Collections have untitled lessons.
    "text": _WRITE["text"],
    "status": _MEMORY["status"],
    **dict.fromkeys(("source", "model", "author", "created_at", "updated_at", "archived_at"), _STRING),
    **dict.fromkeys(("supersedes_id", "responding_to_query"), _STRING),
    **dict.fromkeys(("times_retrieved", "restore_count"), _COUNT),
    "corroborated_by": {"type": "array", "items": _STRING},
    "disputed_by": _list_of(id=_ID, confidence={"type": "number", "minimum": 0, "maximum": 1}),
    "version_history": _list_of(title=_STRING, text=_STRING, updated_at=_STRING),
}
_RECORD = Shape({"type": "object", "required": ["type", "title", "text"], "properties": FIELDS})

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)", re.DOTALL)
_SETTING = re.compile(r"^(title|type)[ \t]*:(.*)$", re.MULTILINE | re.IGNORECASE)
_HEADING = re.compile(r"\A(?:#{1,6}[ \t]+(.+)|(.+)\n=+[ \t]*)$", re.MULTILINE)
_MARKDOWN = (".md", ".markdown")


@dataclass(frozen=True)
class Record:
    place: str
    """Where it came from, for messages."""
    fields: dict[str, Any]
    note: Path | None = None
    """A note's file is the original, so importing it again brings in its changes."""


def record(place: str, value: Any, note: Path | None = None) -> Record:
    """Check one lesson. Nulls count as absent, and unknown fields are ignored."""
    if not isinstance(value, dict):
        raise HiveError(f"{place}: expected one JSON object for each lesson, one to a line")
    given = {name.strip().lower(): field for name, field in value.items() if field is not None}
    fields = {name: given[name] for name in FIELDS if name in given}
    for name in ("type", "status"):
        if isinstance(fields.get(name), str):
            fields[name] = fields[name].strip().lower()
    if type(fields.get("id")) is int:
        fields["id"] = str(fields["id"])
    for fault in _RECORD.faults(fields, place):
        raise HiveError(f"{place}: {'.'.join(map(str, fault['loc'][1:]))}: {fault['msg']}")
    if fields.get("id") in (".", ".."):
        raise HiveError(f"{place}: id: a URL cannot name a lesson with this id")
    for name in fields.keys() & {"created_at", "updated_at", "archived_at"}:
        try:
            moment = datetime.fromisoformat(fields[name])
            fields[name] = timestamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
        except (ValueError, OverflowError):
            raise HiveError(f"{place}: {name}: {fields[name]!r} is not an ISO 8601 time") from None
    return Record(place, fields, note)


def stable_id(*parts: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, "\0".join(parts)))


def note_id(file: Path, part: int) -> str:
    """From the whole path, because many projects have a docs/README.md."""
    return stable_id(storable(str(file.resolve())), str(part))


def read_records(path: Path) -> list[Record]:
    if path.is_dir():
        files = [file for file in sorted(path.rglob("*")) if _is_note(file, path)]
        if not files:
            raise HiveError(f"there are no Markdown notes (*.md) in {path}")
        return [note for file in files for note in _read_note(file, path)]
    if path.suffix.lower() in _MARKDOWN:
        return list(_read_note(path, path.parent))
    return list(_read_json_lines(path))


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield from file
    except OSError as error:
        raise HiveError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise HiveError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def _read_json_lines(path: Path) -> Iterable[Record]:
    for number, line in enumerate(_lines(path), start=1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            value = parse_json(line.strip())
        except ValueError as error:
            cause = str(error).replace("line 1 column", "column")
            raise HiveError(f"{place}: expected one JSON object on each line ({cause})") from None
        yield record(place, value)


def _is_note(file: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith(".") or part == "node_modules" for part in file.relative_to(folder).parts)
    return file.suffix.lower() in _MARKDOWN and file.is_file() and not is_hidden


def _read_note(file: Path, folder: Path) -> Iterable[Record]:
    """One lesson, or several numbered ones if the note is too long for one."""
    text, settings = storable("".join(_lines(file))).strip(), {}
    if front_matter := _FRONT_MATTER.match(text):
        settings = {name.lower(): value.strip(" \t\"'") for name, value in _SETTING.findall(front_matter[0])}
        text = text[front_matter.end() :].strip()
    title = settings.get("title")
    if not title and (heading := _HEADING.match(text)):
        title = (heading[1] or heading[2]).strip()
        if len(title) <= _WRITE["title"]["maxLength"]:
            text = text[heading.end() :].strip() or title
    title = title or storable(file.stem).replace("-", " ").replace("_", " ").strip() or file.name
    source = storable(Path(folder.resolve().name, file.relative_to(folder)).as_posix())
    # Other tools put their own kinds under `type`, such as "page".
    kind = settings.get("type", "").lower()
    kind = kind if kind in _WRITE["type"]["enum"] else "instruction"

    parts = _split(text, _WRITE["text"]["maxLength"])
    for number, part in enumerate(parts, start=1):
        suffix = f" ({number}/{len(parts)})" if len(parts) > 1 else ""
        room = _WRITE["title"]["maxLength"] - len(suffix)
        short_title = title if len(title) <= room else f"{title[: room - 1]}…"
        lesson = {"type": kind, "title": short_title + suffix, "text": part, "source": source}
        yield record(str(file), lesson | {"id": note_id(file, number)}, file)


def _split(text: str, limit: int) -> list[str]:
    """Pieces within the limit, cut at a heading, a paragraph or a line where there is one."""
    parts, start = [], 0
    while len(text) - start > limit:
        cuts = (text.rfind(mark, start + limit // 2, start + limit) for mark in ("\n#", "\n\n", "\n", " "))
        end = next((cut for cut in cuts if cut > 0), start + limit)
        parts.append(text[start:end])
        start = end
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]
