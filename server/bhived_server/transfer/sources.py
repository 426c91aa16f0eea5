"""Reads a file or a folder for import, and names all that it leaves out."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bhived_server.errors import HiveError
from bhived_server.schemas import storable
from bhived_server.transfer.notes import read_note
from bhived_server.transfer.records import LeftOut, Record
from bhived_server.transfer.rows import FieldNames, read_csv, read_json

MARKDOWN = (".md", ".markdown", ".mdx")
LARGEST_NOTE_BYTES = 20 * 2**20


@dataclass(frozen=True)
class SourceFile:
    path: str
    """Within the folder that is imported."""
    records: list[Record]
    note: str | None = None
    """The whole text, if it is Markdown."""


@dataclass(frozen=True)
class Source:
    folder: str
    """The absolute path of the folder that is imported, or of the one that holds the file. Empty without a file."""
    files: list[SourceFile]
    is_whole_folder: bool = False
    left_out: list[LeftOut] = field(default_factory=list)


def read_source(path: Path, names: FieldNames | None = None, kind: str | None = None) -> Source:
    """`kind` is the type of the lessons that name none."""
    left_out: list[LeftOut] = []
    folder = path if path.is_dir() else path.parent
    folder_name = folder.resolve().name

    def read(file: Path) -> SourceFile:
        within, place, content = storable(file.relative_to(folder).as_posix()), storable(str(file)), _text_of(file)
        if file.suffix.lower() in MARKDOWN:
            source = storable(f"{folder_name}/{within}")
            return SourceFile(within, read_note(content, place, source, kind, left_out), content)
        read_rows = read_csv if file.suffix.lower() in (".csv", ".tsv") else read_json
        return SourceFile(within, read_rows(content, place, names or FieldNames(), kind, left_out))

    files = [read(file) for file in (sorted(_notes_in(path, left_out)) if path.is_dir() else [path])]
    if not files:
        raise HiveError(f"there are no Markdown notes (*.md) in {path}")
    return Source(storable(str(folder.resolve())), files, path.is_dir(), left_out)


def _text_of(file: Path) -> str:
    try:
        if file.suffix.lower() in MARKDOWN and file.stat().st_size > LARGEST_NOTE_BYTES:
            raise HiveError(f"{file} is larger than {LARGEST_NOTE_BYTES // 2**20} MiB; split it")
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise HiveError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise HiveError(f"{file} is not UTF-8 text; save it as UTF-8") from None


def _notes_in(folder: Path, left_out: list[LeftOut]) -> Iterator[Path]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        path, cause = Path(entry), None
        if entry.name.startswith(".") or entry.name == "node_modules":
            cause = "it is hidden" if entry.name.startswith(".") else "it holds other people's packages"
        elif entry.is_dir() and entry.is_symlink():
            cause = "it is a link to a folder; import that folder by itself"
        elif entry.is_dir():
            yield from _notes_in(path, left_out)
        elif path.suffix.lower() not in MARKDOWN:
            cause = "it is not Markdown"
        elif not entry.is_file():
            cause = "it is a broken link, or not a file"
        else:
            yield path
        if cause:
            left_out.append(LeftOut(storable(str(path)), cause))
