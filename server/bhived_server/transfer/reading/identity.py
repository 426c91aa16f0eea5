"""Which file is which. A file is known by its project and its path, or by a source that the user names.

Outside a repository there is only its place on this machine.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path

from bhived_project import Project
from bhived_server.lessons.store import place_of
from bhived_server.schemas import storable
from bhived_server.transfer.records import Record, stable_id
from bhived_server.transfer.source import GoneFile, Origin, is_note


class Identities:
    def __init__(self, path: Path, files: Collection[str], name: str | None) -> None:
        """`files` are the paths within the imported folder, or the name of the imported file."""
        self._is_whole_folder, self._files, self._name = path.is_dir(), files, name
        self._folder = (path if self._is_whole_folder else path.parent).resolve()
        self._project_of = cache(Project)
        projects = {each.root: each for each in (self._project_of(self._folder), *map(self._project, files))}
        self._roots = {
            f"project:{id}": root for root, each in projects.items() if each.is_repository for id in each.ids
        }

    def origin(self, file: str) -> Origin:
        if self._name is not None:  # A source's rows may come in a file of another name each time.
            return Origin(f"name:{self._name}", storable(file) if is_note(file) else "")
        path, project = self._folder / file, self._project(file)
        if project.is_repository:
            return Origin(f"project:{project.id}", storable(path.relative_to(project.root).as_posix()))
        return Origin(_source_of(path), storable(str(path)))

    def placed(self, file: str, records: list[Record]) -> list[Record]:
        """A note's lessons belong to its project and its folder. Where a file of tickets lies says nothing of them."""
        if not is_note(file):
            return records
        if (project := self._project(file)).is_repository:
            place = place_of({"id": project.id, "name": project.name, "folder": project.folder})
        else:  # Nothing but this may tell a reader staging's note from production's.
            place = {"folder": Path(self._name or self._folder.name, file).parent.as_posix()}
        return [Record(each.place, storable(place) | each.fields) for each in records]

    def find(self, known: Iterable[Origin]) -> tuple[dict[str, list[Origin]], list[GoneFile]]:
        """Of the files that a hive knows: those that were just read, by their paths, and those that are gone."""
        here, gone = defaultdict(list), []
        for origin in known:
            if (path := self._path_of(origin)) is None:
                if origin.source.startswith("file:"):  # Nothing says where it was, so only its content can find it.
                    gone.append(GoneFile(origin))
                continue
            name = path.relative_to(self._folder).as_posix() if path.is_relative_to(self._folder) else ""
            is_of_this_source = self._name is None or origin.source == f"name:{self._name}"
            if name in self._files and is_of_this_source:
                here[name].append(origin)
            elif name in self._files or not os.path.exists(path):  # noqa: PTH110 (Path's raises in a closed folder.)
                gone.append(GoneFile(origin, name if self._is_whole_folder and is_of_this_source else ""))
        return here, gone

    def _project(self, file: str) -> Project:
        return self._project_of((self._folder / file).parent)

    def _path_of(self, origin: Origin) -> Path | None:
        if self._name is not None and origin.source == f"name:{self._name}":
            return self._folder / origin.path
        if origin.source in self._roots:
            return Path(self._roots[origin.source], origin.path)
        path = self._folder.parent / origin.path  # It is absolute, or it starts with the name of the imported folder.
        return path if origin.source == _source_of(path) else None


def _source_of(path: Path) -> str:
    """This is stored, so a change here needs a migration."""
    return f"file:{stable_id(storable(str(path)), '1')}"
