"""Changes to a user's files, which are written only once all of them have been worked out."""

import codecs
import json
import os
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bhived import ConfigurationError

from ..files import rewrite, write_private
from ..settings import own_path
from .json_text import JsonText, Keys
from .toml_text import TomlText

_WHOLE = "whole"


@dataclass
class File:
    """A file's text before and after setup. None means that the file does not exist."""

    path: Path
    before: str | None
    after: str | None
    encoding: str
    found_empty: dict[str, str]
    """The text of each part that was empty before setup, by its keys. Removal leaves these, and prunes the others."""

    def as_json(self) -> AbstractContextManager[JsonText]:
        return self._editing(JsonText)

    def as_json_or_toml(self) -> AbstractContextManager[JsonText | TomlText]:
        return self._editing(TomlText if self.path.suffix == ".toml" else JsonText)

    @contextmanager
    def _editing(self, kind: type[JsonText | TomlText]) -> Iterator[Any]:
        try:
            document = kind(self.after or "")
            text, was_empty = document.text, not document.data
            yield document
        except (ValueError, RecursionError) as error:
            raise ConfigurationError(f"cannot edit {self.path}: {error}") from None
        if document.text == text:
            return
        if was_empty and self.after is not None:
            self.found_empty[_WHOLE] = self.after
        self.after, found = document.text, _squeezed(self.found_empty.get(_WHOLE, ""))
        if not document.data and _squeezed(document.text) in (found, found + "{}"):
            self.after = self.found_empty.pop(_WHOLE, None)

    def make_room(self, document: JsonText | TomlText, keys: Keys, empty: object) -> None:
        """Sees to it that there is an object or a list like `empty` at these keys. Their parent must exist."""
        parent = _value_at(document, keys[:-1])
        if not isinstance(parent.get(keys[-1], empty), type(empty)):
            raise ValueError(f"`{keys[-1]}` should be {'a list' if empty == [] else 'an object'}")
        if isinstance(document, JsonText) and keys[-1] not in parent:
            document.put(keys, empty)
        elif isinstance(document, JsonText) and not parent[keys[-1]]:
            self.found_empty[repr(keys)] = document.source(keys)

    def prune(self, document: JsonText | TomlText, keys: Keys) -> None:
        """Undoes `make_room`, if nothing is left at these keys."""
        if isinstance(document, JsonText) and not _value_at(document, keys):
            source, found = _squeezed(document.source(keys)), self.found_empty.pop(repr(keys), None)
            if found and source == _squeezed(found):
                document.replace_source(keys, found)
            elif source in ("{}", "[]"):
                document.delete(keys)


class Edits:
    def __init__(self) -> None:
        self._files: dict[Path, File] = {}
        self._record = Path(own_path("found-empty.json"))
        try:
            self._found_empty: dict[str, dict[str, str]] = json.loads(self._record.read_bytes())
        except (OSError, ValueError):
            self._found_empty = {}

    def file(self, path: Path) -> File:
        real = Path(os.path.realpath(path))
        if real not in self._files:
            try:
                content = path.read_bytes()
                encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
                text = content.decode(encoding)
            except FileNotFoundError:
                text, encoding = None, "utf-8"
            except OSError as error:
                raise ConfigurationError(f"cannot read {path}: {error.strerror}") from None
            except UnicodeDecodeError:
                raise ConfigurationError(f"cannot read {path}: save it as UTF-8") from None
            self._files[real] = File(path, text, text, encoding, self._found_empty.setdefault(str(real), {}))
        return self._files[real]

    @property
    def changed(self) -> list[File]:
        return [file for file in self._files.values() if file.after != file.before]

    def check(self) -> None:
        for file in self.changed:
            place = _nearest_existing(file.path)
            if not (os.access(place, os.W_OK) and place.stat().st_mode & stat.S_IWUSR):
                raise ConfigurationError(f"cannot edit {file.path}: {'it' if file.before else place} is read-only")

    def save(self, new_file_mode: int) -> None:
        """If one file cannot be written, those before it are put back."""
        with ExitStack() as undoing:
            try:
                for file in self.changed:
                    undoing.callback(self._put_back, file, file.path.stat().st_mode if file.before else new_file_mode)
                    self._put(file, file.after, new_file_mode)
                if record := {path: parts for path, parts in self._found_empty.items() if parts}:
                    write_private(self._record, json.dumps(record, indent=2))
                else:
                    self._record.unlink(missing_ok=True)
            except OSError as error:
                raise ConfigurationError(f"cannot write {error.filename or 'a file'}: {error.strerror}") from None
            undoing.pop_all()

    def _put(self, file: File, text: str | None, mode: int) -> None:
        path = file.path.resolve()
        if text is None:
            return self._delete(path)
        if not path.exists():
            self._create(path, mode)
        return rewrite(path, text.encode(file.encoding))

    def _put_back(self, file: File, mode: int) -> None:
        with suppress(OSError):  # It may be the very file that could not be written.
            self._put(file, file.before, mode)

    def _create(self, path: Path, mode: int) -> None:
        folder = _nearest_existing(path)
        if not any(folder.iterdir()):
            self._found_empty[str(folder)] = {_WHOLE: ""}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode)

    def _delete(self, path: Path) -> None:
        """Deletes the file, and the folders that this leaves empty."""
        path.unlink()
        with suppress(OSError):
            for folder in path.parents:
                if any(folder.iterdir()) or self._found_empty.pop(str(folder), {}):
                    break
                if folder in (Path.cwd(), Path.home().resolve()):
                    break
                folder.rmdir()


def _value_at(document: JsonText | TomlText, keys: Keys) -> Any:
    value: Any = document.data
    for key in keys:
        value = value[key]
    return value


def _nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.resolve().parents) if place.exists())


def _squeezed(text: str) -> str:
    return "".join(text.split())
