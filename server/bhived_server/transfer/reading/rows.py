"""Lessons that come one to a row: JSON Lines, a JSON array, or CSV with a header."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, get_args

from bhived_server.errors import HiveError
from bhived_server.schemas import parse_json
from bhived_server.transfer.reading import dates
from bhived_server.transfer.reading.outline import in_parts, shortened
from bhived_server.transfer.reading.reader import FieldNames, Reader
from bhived_server.transfer.reading.rich_text import as_markdown, as_text
from bhived_server.transfer.records import LESSON_TYPES, LONGEST_TITLE, MEMORY_TYPES, Record, record
from bhived_spec import MemoryStatus

Rows = Iterable[tuple[str, Any]]
"""Each row, after its place in the file."""

_STATUSES = get_args(MemoryStatus)
_IN_EVERY_EXPORT = {"id", "type", "title", "text", "status", "source", "author", "created_at", "updated_at"}
_FREE_TEXT = ("title", "text", "source", "failures", "version_history", "votes", "responding_to_query")
_DELIMITERS = ",;\t"
_MOST_ROWS_ABOVE_HEADER = 20


def read_json(content: str, file: str, reader: Reader) -> list[Record]:
    rows, has_lines = _json_rows(content, file, reader.names)
    has_trees = any(isinstance(row, dict) and isinstance(row.get("text"), dict | list) for _, row in rows)
    may_be_foreign = reader.kind or has_trees or not has_lines  # Otherwise an unknown type or status is a slip.
    if reader.names != FieldNames() or (may_be_foreign and any(_is_another_tools(row, place) for place, row in rows)):
        return list(_from_table(rows, reader))
    others = [(place, row) for place, row in rows if isinstance(row, dict) and not _is_exported(row)]
    for (place, row), its_dates in zip(others, _dates(others, reader), strict=True):
        for name, value in row.items():
            if (key := name.strip().lower()) in _FREE_TEXT:
                is_body = key == "text" and isinstance(value, str)
                row[name] = reader.masked(as_markdown(value, place) if is_body else value, place)
        row |= its_dates
    return [record(place, row, {"type": reader.kind or "instruction"}) for place, row in rows]


def read_csv(content: str, file: str, reader: Reader) -> list[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), len(content)))
    return list(_from_table(list(_csv_rows(content, file, reader)), reader))


def _is_exported(row: dict[str, Any]) -> bool:
    """Such a row is restored exactly: nothing in it is masked or converted."""
    return row.keys() >= _IN_EVERY_EXPORT and row["status"] in _STATUSES


def _is_another_tools(row: object, place: str) -> bool:
    kind, status = (as_text(_values_at(row, name), place).lower() for name in ("type", "status"))
    lacks_a_part = any(list(map(type, _values_at(row, name))) != [str] for name in ("title", "text"))
    return lacks_a_part or kind not in ("", *MEMORY_TYPES) or status not in ("", *_STATUSES)


def _json_rows(content: str, file: str, names: FieldNames) -> tuple[list[tuple[str, Any]], bool]:
    """The rows, and whether each had a line of its own."""
    lines = {f"{file}, line {n}": line for n, line in enumerate(content.split("\n"), start=1) if line.strip()}
    first = next(iter(lines.values()), "{}").strip()
    is_one_value = not (file.lower().endswith((".jsonl", ".ndjson")) or (first[0], first[-1]) == ("{", "}"))
    rows, has_lines = list[tuple[str, Any]](), True
    for place, text in {file: content}.items() if is_one_value else lines.items():
        try:
            value = parse_json(text)
        except ValueError as error:
            cause = str(error) if is_one_value else str(error).replace("line 1 column", "column")
            raise HiveError(f"{place}: this is not valid JSON ({cause})") from None
        if items := (is_one_value and isinstance(value, list) and value) or _unwrapped(value, names):
            rows += [(f"{place}, item {number}", item) for number, item in enumerate(items, start=1)]
            has_lines = False
        elif not (is_one_value and value == []):
            rows.append((place, value))
    return rows, has_lines


def _unwrapped(value: object, names: FieldNames) -> list[Any]:
    """The records that an API has wrapped, as in `{"issues": [...]}`. None if the value is a record itself."""
    if not isinstance(value, dict) or _values_at(value, names.title, in_lists=False):
        return _records_within(value, names)
    lists = [each for each in value.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
    is_wrapper = not any(_values_at(value, name, in_lists=False) for name in (names.id, *names.text))
    return _records_within(value, names) or max(lists if is_wrapper else [], key=len, default=[])


def _records_within(value: object, names: FieldNames) -> list[Any]:
    is_record = _values_at(value, names.title, in_lists=False) and _values_at(value, names.text[0])
    records: list[Any] = []
    for name, field in value.items() if isinstance(value, dict) and not is_record else ():
        # A field may be named from the top, as `issues.title`, or from within a record.
        title, text = (_key(each).removeprefix(f"{_key(name)}.") for each in (names.title, names.text[0]))
        items = field if isinstance(field, list) else [field]
        found = [each for item in items for each in _records_within(item, FieldNames(title, (text,))) or [item]]
        if any(_values_at(each, title) and _values_at(each, text) for each in found):
            is_from_top = title != _key(names.title)
            records += [each | {name: each} if is_from_top and isinstance(each, dict) else each for each in found]
    return records


def _csv_rows(content: str, file: str, reader: Reader) -> Rows:
    names = reader.names
    delimiter, header_line = _find_header(content, file, names)
    *above, table = content.split("\n", header_line)
    for number, line in enumerate(above, start=1):
        if line.strip(_DELIMITERS + " ") and not line.startswith("sep="):
            reader.leave_out(f"{file}, line {number}", "it stands above the header")
    cells_by_row = csv.reader(io.StringIO(table), delimiter=delimiter, skipinitialspace=True, strict=True)
    place = file
    try:
        written_header = next(cells_by_row)
        header = [_key(cell) for cell in written_header]
        for name in ("type", names.id, names.title):
            if header.count(_key(name)) > 1:
                raise HiveError(f"{file}: two columns are named {name!r}")
        place = f"{file}, line {header_line + cells_by_row.line_num + 1}"
        for cells in cells_by_row:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise HiveError(f"{place}: more cells than the header has; put quotes around text with {delimiter!r}")
            if any(map(str.strip, cells)) and cells != written_header:
                row = dict.fromkeys(header, "")
                for name, cell in zip(header, cells, strict=False):
                    row[name] += f"{cell}\n"  # Jira repeats a column for each comment.
                yield place, row
            place = f"{file}, line {header_line + cells_by_row.line_num + 1}"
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


def _from_table(rows: list[tuple[str, Any]], reader: Reader) -> Iterator[Record]:
    """Another tool's rows. Their `status` and the like mean something else there, so few fields are taken."""
    names = reader.names
    for place, row in rows:
        if not isinstance(row, dict):
            raise HiveError(f"{place}: expected a JSON object")
    for name in (names.title, *names.text, *({names.id} - {FieldNames.id})):
        if rows and not any(_values_at(row, name) for _, row in rows):
            hint = f"name yours with --title-field and --text-field. It has {shortened(', '.join(rows[0][1]), 200)}"
            raise HiveError(f"{rows[0][0]}: no row has the field {name!r}; {hint}")
    for (place, row), its_dates in zip(rows, _dates(rows, reader), strict=True):
        if lessons := _lessons_in(row, place, reader):
            yield from (record(place, lesson | its_dates) for lesson in lessons)
        else:
            reader.leave_out(place, "it has no text")


def _lessons_in(row: dict[str, Any], place: str, reader: Reader) -> list[dict[str, Any]]:
    """One, unless the row's text is empty or too long."""
    names = reader.names

    def cell(name: str) -> str:
        return as_text(_values_at(row, name), place)

    titles = _values_at(row, names.title)
    title = " ".join((" ".join(titles) if all(isinstance(each, str) for each in titles) else cell(names.title)).split())
    parts = [f"{name}: {text}" if names.text[1:] else text for name in names.text if (text := cell(name))]
    if not parts:
        return []
    if (kind := cell("type").lower()) not in MEMORY_TYPES:
        if kind and not reader.kind:
            raise HiveError(f"{place}: type {kind!r} is none of {', '.join(LESSON_TYPES)}; choose one with --type")
        kind = reader.kind or "instruction"
    title, text, source = reader.masked([title, "\n\n".join(parts), cell("source") or None], place)

    key = re.sub(r"^(\d+)\.0$", r"\1", cell(names.id))  # Spreadsheets save 7 as 7.0.
    # What the title cannot hold opens the text, so that no word is lost.
    lessons = in_parts(title, f"{title}\n\n{text}" if len(title) > LONGEST_TITLE else text)
    ids = [key, *(f"{key}-part-{number}" for number in range(2, len(lessons) + 1))]
    shared = {"type": kind, "source": source}
    return [shared | lesson | {"id": own_id if key else None} for lesson, own_id in zip(lessons, ids, strict=True)]


def _dates(rows: list[tuple[str, Any]], reader: Reader) -> Iterator[dict[str, str]]:
    """Those of each row. One that can be read in only one way tells how the file writes all of them."""
    written = [_written_dates(row, reader.names) for _, row in rows]
    is_day_first = reader.is_day_first
    if is_day_first is None:
        is_day_first = dates.has_day_first(text for each in written for text in each.values())
    for (place, _), texts in zip(rows, written, strict=True):
        found = {}
        for column, text in texts.items():
            try:
                found[column] = dates.read_date(text, is_day_first)
            except dates.AmbiguousDateError as error:
                raise HiveError(f"{place}: {error}") from None
            except ValueError as error:
                reader.leave_out(f"{place}: {error}", "only its date")
        yield found


def _written_dates(row: dict[str, Any], names: FieldNames) -> dict[str, str]:
    """They stand at the top of a record, or beside its title, as Jira's `fields.created` does."""
    beside_title = [each for each in _values_at(row, names.title.rpartition(".")[0]) if isinstance(each, dict)]
    return {
        column: str(value).strip()
        for fields in (*beside_title, row)
        for name, value in sorted(fields.items(), key=lambda item: _key(item[0]) != "date")
        if (column := dates.column_for(name)) and isinstance(value, str | int | float) and str(value).strip()
    }


def _values_at(value: object, name: str, *, in_lists: bool = True) -> list[Any]:
    """The values of a field, which may be nested, as in `fields.summary` or `comments.body`."""
    if isinstance(value, list):
        return [found for item in value for found in _values_at(item, name)] if in_lists else []
    if not isinstance(value, dict):
        return []
    found = []
    for key, field in value.items():  # A name may hold dots itself, as Azure's `System.Title` does.
        if _key(key) == _key(name):
            return [field]
        if _key(name).startswith(f"{_key(key)}."):
            found += _values_at(field, _key(name).removeprefix(f"{_key(key)}."), in_lists=in_lists)
    return found


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().lower()
