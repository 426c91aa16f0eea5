"""What `bhived setup` saved, for the user and for single projects, and which of it holds in a folder.

An editor seldom inherits the shell's environment, which is why setup saves its settings. The file maps the folder in
which setup ran to them, and keeps that project's identity beside them, so that they follow it to other folders.
"""

import json
import os

from bhived_project.marks import folders_around

from .settings import URL, Settings, own_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from bhived_project import Project

EVERY_PROJECT = ""
TOKEN_FILE = os.path.join(".bhived", "id")
"""Holds a random name for a project that has no remote and no commit to be known by."""


def saved_path() -> str:
    return own_path("coding-agents.json")


class Saved:
    """The file's contents. A damaged file raises OSError, since going on without it could choose the wrong hive."""

    def __init__(self, *, is_draft: bool = False) -> None:
        """Unless it `is_draft`, it rewrites the file by itself when a project has moved or got a new identity."""
        self._is_draft = is_draft
        self.settings: dict[str, Settings] = {}
        self.identities: dict[str, dict[str, Any]] = {}
        try:
            with open(saved_path(), "rb") as file:
                for place, entry in json.load(file).items():
                    self.identities[place] = dict(entry.pop("project", {}))
                    self.settings[place] = {name: value.strip() for name, value in entry.items()}
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (AttributeError, RecursionError, TypeError, ValueError) as error:
            raise OSError(
                f"cannot read {saved_path()} ({error}); repair it, or delete it and run setup again"
            ) from None

    def write(self) -> None:
        from pathlib import Path

        from .files import write_private

        entries = {
            place: settings | ({"project": self.identities[place]} if self.identities.get(place) else {})
            for place, settings in self.settings.items()
        }
        if entries:
            write_private(Path(saved_path()), json.dumps(entries, indent=2) + "\n")
        else:
            Path(saved_path()).unlink(missing_ok=True)

    def places_for(self, folder: str) -> dict[str, bool]:
        """The projects whose settings hold in this folder, the nearest last, and whether each is surely this one.

        One that has only the first commit in common may be this project under a new remote, or a fork of it.
        """
        if not (places := [place for place in self.settings if place != EVERY_PROJECT]):
            return {}
        before, around = repr(vars(self)), folders_around(folder)
        repositories = _repositories_around(folder)
        tokens = {token: each for each in around if (token := _token_in(each))}
        ranks = {}
        for place in places:
            if not self.identities.get(place, {}).get("has_remote") and os.path.isdir(place):
                self.identify(place)  # It may have got its first commit or a remote since.
            if tops := [each for each in self._tops_of(place, repositories, tokens) if each[0] in around]:
                top, is_sure = max(tops, key=lambda each: (len(each[0]), each[1]))
                if is_sure and not os.path.exists(place) and top not in self.settings:
                    place = self._follow(place, top)
                ranks[place] = len(top), is_sure, place == top
        if repr(vars(self)) != before and not self._is_draft:
            from contextlib import suppress

            with suppress(OSError):  # It is only a record: the answer is right without it.
                self.write()
        sure = {depth for depth, is_sure, _ in ranks.values() if is_sure}
        ranked = sorted(ranks.items(), key=lambda each: each[1])
        return {place: is_sure for place, (depth, is_sure, _) in ranked if is_sure or depth not in sure}

    def identify(self, place: str) -> None:
        from bhived_project import Project

        project, known = Project(place), self.identities.get(place, {})
        self.identities[place] = {
            "ids": list(dict.fromkeys([*project.ids, *known.get("ids", ())])),
            "folder": project.folder,
            "has_remote": project.remote is not None,
            "token": _token_in(place) or known.get("token", ""),
        }

    def _tops_of(self, place: str, repositories: "list[Project]", tokens: dict[str, str]) -> list[tuple[str, bool]]:
        """The folders in which a saved project may be now, and whether each is surely that project."""
        identity = self.identities.get(place, {})
        tops = [(place, True), (tokens.get(identity.get("token", ""), ""), True)]
        for project in repositories:
            if set(project.ids) & set(identity.get("ids", ())):
                top = os.path.normpath(os.path.join(project.root, identity["folder"]))
                tops.append((top, project.id == identity["ids"][0]))
        return tops

    def _follow(self, old: str, new: str) -> str:
        """Moves a project's entry to its new folder, and returns the folder that it is now saved under.

        If the project's hive was inside it and the new folder lacks that hive, this is a copy, and nothing is moved.
        """
        if (url := self.settings[old].get(URL, "")).startswith(inside := f"sqlite:///{old}{os.sep}"):
            if not os.path.exists(path := os.path.join(new, url.removeprefix(inside))):
                return old
            self.settings[old][URL] = f"sqlite:///{path}"
        self.settings[new], self.identities[new] = self.settings.pop(old), self.identities.pop(old)
        return new


def _repositories_around(folder: str) -> "list[Project]":
    """A submodule is also part of the repository that holds it."""
    from bhived_project import Project

    project = Project(folder)
    if not project.is_repository:
        return []
    parent = os.path.dirname(project.root)
    return [project, *(_repositories_around(parent) if parent != project.root else ())]


def _token_in(folder: str) -> str:
    if not os.path.isfile(path := os.path.join(folder, TOKEN_FILE)):
        return ""
    with open(path, "rb") as file:
        return file.read(100).strip().decode("latin-1")
