"""Lessons that come one to a row: JSON Lines, a JSON array, or CSV with a header."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bhived_server.errors import HiveError
from bhived_server.schemas import parse_json, storable
from bhived_server.transfer.records import LESSON_TYPES, LONGEST_TITLE, LeftOut, Record, record, shortened

Rows = Iterator[tuple[str, Any]]
"""Each row, after its place in the file."""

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
    rows = _array(content, file) if is_array else _lines(content, file)
    if names != FieldNames():
        return list(_from_table(rows, names, kind, left_out))
    # With our own field names the file may be an export, of which every field is kept exactly.
    defaults = {"type": kind or "instruction"} if kind or is_array else {}
    return [record(place, row, defaults) for place, row in rows]


def read_csv(content: str, file: str, names: FieldNames, kind: str | None, left_out: list[LeftOut]) -> list[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    return list(_from_table(_csv_rows(storable(content), file, names, left_out), names, kind, left_out))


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
        header = [_key(cell) for cell in next(reader)]
        for name in ("type", names.id, names.title, *names.text):
            if header.count(_key(name)) > 1:
                raise HiveError(f"{file}: two columns are named {name!r}")
        place = f"{file}, line {header_line + reader.line_num + 1}"
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise HiveError(f"{place}: more cells than the header has; put quotes around text with {delimiter!r}")
            if any(map(str.strip, cells)) and [_key(cell) for cell in cells] != header:
                yield place, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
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
    unseen = {_key(name): name for name in (names.title, *names.text)}
    file = ""
    for place, row in rows:
        if not isinstance(row, dict):
            raise HiveError(f"{place}: expected a JSON object")
        file = place.rpartition(", ")[0]
        cells = {_key(name): _cell_text(value) for name, value in row.items()}
        unseen = {key: name for key, name in unseen.items() if key not in cells}
        title = " ".join(cells.get(_key(names.title), "").split())
        parts = [(name, cell) for name in names.text if (cell := cells.get(_key(name)))]
        if not parts:
            left_out.append(LeftOut(place, "it has no text"))
            continue
        text = "\n\n".join(cell if len(names.text) == 1 else f"{name}: {cell}" for name, cell in parts)
        if len(title) > LONGEST_TITLE:
            title, text = shortened(title, LONGEST_TITLE), f"{title}\n\n{text}"
        own_kind = cells.get("type", "").lower()
        if own_kind not in (*LESSON_TYPES, "note", "") and not kind:
            raise HiveError(f"{place}: type {own_kind!r} is none of {', '.join(LESSON_TYPES)}; choose one with --type")
        lesson = {
            "id": re.sub(r"^(\d+)\.0$", r"\1", cells.get(_key(names.id), "")) or None,  # Spreadsheets save 7 as 7.0.
            "type": own_kind if own_kind in (*LESSON_TYPES, "note") else kind or "instruction",
            "source": cells.get("source") or None,
            **{name: cells[_key(name)] for name in ("created_at", "updated_at") if _is_iso(cells.get(_key(name)))},
        }
        yield record(place, lesson | {"title": title, "text": text})
    if file and unseen:
        raise HiveError(f"{file}: no row has the field {' or '.join(map(repr, unseen.values()))}")


def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().lower()


def _is_iso(time: str | None) -> bool:
    return bool(time and re.match(r"\d{4}-\d\d-\d\d", time))


def _cell_text(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(_cell_text, value))
    return "" if value is None else str(value).strip()
