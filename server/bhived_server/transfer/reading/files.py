"""Reads a file or a folder for import, and names all that it leaves out."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from bhived_server.errors import HiveError
from bhived_server.schemas import storable
from bhived_server.transfer.reading.identity import Identities
from bhived_server.transfer.reading.notes import read_note
from bhived_server.transfer.reading.reader import Reader, decoded
from bhived_server.transfer.reading.rows import read_csv, read_json
from bhived_server.transfer.records import Record
from bhived_server.transfer.source import HTML, MARKDOWN, NOTES, Origin, Source, SourceFile

LARGEST_NOTE_BYTES = 20 * 2**20

_OTHER_FORMATS = {
    suffix: name
    for name, suffixes in {
        "AsciiDoc": ".adoc .asciidoc .asc",
        "Word": ".doc .docx",
        "Excel": ".xls .xlsx",
        "OpenDocument": ".odt .ods",
        "Org": ".org",
        "YAML": ".yaml .yml",
        "Jupyter": ".ipynb",
        "plain text": ".txt",
    }.items()
    for suffix in suffixes.split()
}
_JSON = (".json", ".jsonl", ".ndjson", "")


def read_files(path: Path, reader: Reader) -> dict[str, list[Record]]:
    """The records of each file, by its path within the folder."""
    if not path.is_dir():
        return {path.name: _read(path, path.parent, reader)}
    files = {}
    for file in sorted(_notes_in(path, reader)):
        try:
            files[file.relative_to(path).as_posix()] = _read(file, path, reader)
        except HiveError as error:
            if file.suffix.lower() in MARKDOWN:
                raise
            reader.leave_out(storable(str(file)), str(error).removeprefix(f"{file}: "))
    return files


def as_source(path: Path, files: dict[str, list[Record]], known: Iterable[Origin], name: str | None = None) -> Source:
    """Says which files these are among those that the hive has `known`. `name` is the user's for their source."""
    identities = Identities(path, files, name)
    here, gone = identities.find(known)
    return Source(
        [
            SourceFile(storable(file), identities.placed(file, records), identities.origin(file), here[file])
            for file, records in files.items()
        ],
        gone,
    )


def _read(file: Path, folder: Path, reader: Reader) -> list[Record]:
    place, suffix = storable(str(file)), file.suffix.lower()
    try:
        if suffix in NOTES and file.stat().st_size > LARGEST_NOTE_BYTES:
            raise HiveError(f"{place}: it is larger than {LARGEST_NOTE_BYTES // 2**20} MiB; split it")
        content = file.read_bytes()
    except OSError as error:
        raise HiveError(f"cannot read {place}: {error.strerror}") from None
    if suffix in (".csv", ".tsv"):
        return read_csv(storable(decoded(content, place)), place, reader)
    if suffix not in NOTES:
        if suffix not in _JSON and (
            suffix == ".ipynb" or not content.lstrip(b"\xef\xbb\xbf \r\n").startswith((b'{"', b"[{"))
        ):
            kind = _OTHER_FORMATS.get(suffix, suffix[1:].upper())
            raise HiveError(f"{place}: {kind} cannot be imported; save it as Markdown, HTML, CSV or JSON")
        return read_json(decoded(content, place), place, reader)

    note = text = storable(decoded(content, place))
    if suffix not in MARKDOWN:
        from bhived_server.transfer.reading.markup import from_html, from_restructured_text

        note = from_html(text, place) if suffix in HTML else from_restructured_text(text, place, reader)
    source = storable(f"{folder.resolve().name}/{file.relative_to(folder).as_posix()}")
    return read_note(note, place, source, reader, text)


def _notes_in(folder: Path, reader: Reader) -> Iterator[Path]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        path, cause = Path(entry), None
        if entry.name.startswith(".") or entry.name == "node_modules":
            cause = "it is hidden" if entry.name.startswith(".") else "it holds other people's packages"
        elif entry.is_dir() and entry.is_symlink():
            cause = "it is a link to a folder; import that folder by itself"
        elif entry.is_dir():
            yield from _notes_in(path, reader)
        elif path.suffix.lower() not in NOTES:
            cause = "it is not Markdown, HTML or reStructuredText"
        elif not entry.is_file():
            cause = "it is a broken link, or not a file"
        else:
            yield path
        if cause:
            reader.leave_out(storable(str(path)), cause)
