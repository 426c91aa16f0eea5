"""Lessons that come one to a row: JSON Lines, a JSON array, or CSV with a header."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, get_args

from bhived_server.errors import HiveError
from bhived_server.schemas import parse_json, storable
from bhived_server.transfer.records import (
    LESSON_TYPES,
    LONGEST_TITLE,
    LeftOut,
    Record,
    in_parts,
    record,
    shortened,
    stored_time,
)
from bhived_spec import MemoryStatus, MemoryType

Rows = Iterable[tuple[str, Any]]
"""Each row, after its place in the file."""

_TYPES, _STATUSES = get_args(MemoryType), get_args(MemoryStatus)
_DELIMITERS = ",;\t"
_MOST_ROWS_ABOVE_HEADER = 20


@dataclass(frozen=True)
class FieldNames:
    """Where a file that we did not export keeps a lesson's parts."""

    title: str = "title"
    text: tuple[str, ...] = ("text",)
    """Several, such as a symptom and a solution, are joined under their names."""
    id: str = "id"


def read_json(content: str, file: str, names: FieldNames, kind: str | None, left_out: list[LeftOut]) -> list[Record]:
    is_array = content.lstrip().startswith("[") and not file.lower().endswith((".jsonl", ".ndjson"))
    rows = list(_array(content, file) if is_array else _lines(content, file))
    may_be_foreign = kind or is_array  # Otherwise an unknown type or status is a slip, and is refused.
    if names != FieldNames() or (may_be_foreign and any(_is_another_tools(_keyed(row)) for _, row in rows)):
        return list(_from_table(rows, names, kind, left_out))
    # With our own field names the file may be an export, of which every field is kept exactly.
    defaults = {"type": kind or "instruction"} if may_be_foreign else {}
    return [record(place, row, defaults) for place, row in rows]


def read_csv(content: str, file: str, names: FieldNames, kind: str | None, left_out: list[LeftOut]) -> list[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    return list(_from_table(_csv_rows(storable(content), file, names, left_out), names, kind, left_out))


def _is_another_tools(row: object) -> bool:
    kind, status = (_as_text(_values_at(row, name)).lower() for name in ("type", "status"))
    lacks_a_part = any(_values_at(row, name) in ([], [None]) for name in ("title", "text"))
    return lacks_a_part or kind not in ("", *_TYPES) or status not in ("", *_STATUSES)


def _lines(content: str, file: str) -> Rows:
    for number, line in enumerate(content.split("\n"), start=1):
        if line.strip():
            place = f"{file}, line {number}"
            try:
                yield place, parse_json(line.strip())
            except ValueError as error:
                cause = str(error).replace("line 1 column", "column")
                raise HiveError(f"{place}: expected one JSON object on each line, or an array ({cause})") from None


def _array(content: str, file: str) -> Rows:
    try:
        items = parse_json(content)
    except ValueError as error:
        raise HiveError(f"{file} is not valid JSON: {error}") from None
    return ((f"{file}, item {number}", item) for number, item in enumerate(items, start=1))


def _csv_rows(content: str, file: str, names: FieldNames, left_out: list[LeftOut]) -> Rows:
    delimiter, header_line = _find_header(content, file, names)
    *above, table = content.split("\n", header_line)
    for number, line in enumerate(above, start=1):
        if line.strip(_DELIMITERS + " ") and not line.startswith("sep="):
            left_out.append(LeftOut(f"{file}, line {number}", "it stands above the header"))
    reader = csv.reader(io.StringIO(table), delimiter=delimiter, skipinitialspace=True, strict=True)
    place = file
    try:
        written_header = next(reader)
        header = [_key(cell) for cell in written_header]
        for name in ("type", names.id, names.title):
            if header.count(_key(name)) > 1:
                raise HiveError(f"{file}: two columns are named {name!r}")
        place = f"{file}, line {header_line + reader.line_num + 1}"
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise HiveError(f"{place}: more cells than the header has; put quotes around text with {delimiter!r}")
            if any(map(str.strip, cells)) and cells != written_header:
                row = dict.fromkeys(header, "")
                for name, cell in zip(header, cells, strict=False):
                    row[name] += f"{cell}\n"  # Jira repeats a column for each comment.
                yield place, row
            place = f"{file}, line {header_line + reader.line_num + 1}"
    except csv.Error as error:
        raise HiveError(f"{place}: a quote is not closed, or text follows it ({error})") from None


def _find_header(content: str, file: str, names: FieldNames) -> tuple[str, int]:
    """The delimiter, and the number of lines above the first one that names the columns we need."""
    wanted = {_key(name) for name in (names.title, *names.text)}
    lines = content.split("\n", _MOST_ROWS_ABOVE_HEADER)[:_MOST_ROWS_ABOVE_HEADER]
    for number, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            if wanted <= set(map(_key, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))):
                return delimiter, number
    first = shortened(next(filter(str.strip, lines), ""), 200)
    raise HiveError(
        f"{file}: no header has the columns {' and '.join(map(repr, (names.title, *names.text)))}. "
        f"Name yours with --title-field and --text-field. The file starts with {first!r}"
    )


def _from_table(rows: Rows, names: FieldNames, kind: str | None, left_out: list[LeftOut]) -> Iterator[Record]:
    """Another tool's rows. Their `status` and the like mean something else there, so few fields are taken."""
    unseen = {names.title, *names.text, *({names.id} - {FieldNames.id})}
    file = ""
    for place, row in rows:
        if not isinstance(row, dict):
            raise HiveError(f"{place}: expected a JSON object")
        file = place.rpartition(", ")[0]
        fields = _keyed(row)
        unseen = {name for name in unseen if not _values_at(fields, name)}
        if lessons := _lessons_in(fields, place, names, kind):
            yield from (record(place, lesson) for lesson in lessons)
        else:
            left_out.append(LeftOut(place, "it has no text"))
    if file and unseen:
        raise HiveError(f"{file}: no row has the field {' or '.join(map(repr, sorted(unseen)))}")


def _lessons_in(row: dict[str, Any], place: str, names: FieldNames, kind: str | None) -> list[dict[str, Any]]:
    """One, unless the row's text is empty or too long."""

    def cell(name: str) -> str:
        return _as_text(_values_at(row, name))

    title = " ".join(cell(names.title).split())
    parts = [f"{name}: {text}" if names.text[1:] else text for name in names.text if (text := cell(name))]
    if not parts:
        return []
    if (own_kind := cell("type").lower()) not in _TYPES:
        if own_kind and not kind:
            raise HiveError(f"{place}: type {own_kind!r} is none of {', '.join(LESSON_TYPES)}; choose one with --type")
        own_kind = kind or "instruction"
    shared = {"type": own_kind, "source": cell("source") or None}
    for name in ("created_at", "updated_at"):
        with suppress(ValueError):
            shared[name] = stored_time(cell(name).removesuffix(" UTC"))

    key = re.sub(r"^(\d+)\.0$", r"\1", cell(names.id))  # Spreadsheets save 7 as 7.0.
    # What the title cannot hold opens the text, so that no word is lost.
    lessons = in_parts(title, "\n\n".join([title, *parts] if len(title) > LONGEST_TITLE else parts))
    ids = [key, *(f"{key}-part-{number}" for number in range(2, len(lessons) + 1))]
    return [shared | lesson | {"id": own_id if key else None} for lesson, own_id in zip(lessons, ids, strict=True)]


def _keyed(value: Any) -> Any:
    """With the names of all fields as `_key` spells them."""
    if isinstance(value, dict):
        return {_key(name): _keyed(field) for name, field in value.items()}
    return list(map(_keyed, value)) if isinstance(value, list) else value


def _values_at(value: object, name: str) -> list[object]:
    """The values of a field, which may be nested, as in `fields.summary` or `comments.body`."""
    if isinstance(value, list):
        return [found for item in value for found in _values_at(item, name)]
    if not isinstance(value, dict):
        return []
    if _key(name) in value:
        return [value[_key(name)]]
    outer, _, inner = name.partition(".")
    return _values_at(_values_at(value, outer), inner) if inner else []


def _as_text(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{name}: {text}" for name, field in value.items() if (text := _as_text(field))]
    if isinstance(value, list):
        return "\n".join(filter(None, map(_as_text, value)))
    return "" if value is None else str(value).strip()


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().lower()
