"""The option `project`, and the hive that stands for a repository's own lessons."""

import hashlib
import os
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

from bhived._core.errors import InvalidArgumentError
from bhived._core.settings import BhivedConfig, stored_config_path
from bhived_project import Project, named_project
from bhived_project.marks import marks_around

ProjectOption: TypeAlias = str | os.PathLike[str] | Project

LESSONS_FOLDER = Path(".bhived", "lessons")
_UNUSED_CACHE_SECONDS = 30 * 24 * 3600


class Place(NamedTuple):
    """Where an agent works."""

    fields: dict[str, Any]
    """The fields of the API's `Project`."""
    root: str | None = None
    """The top of its worktree, if it is on this machine."""
    marks: frozenset[str] = frozenset()
    """What the project's own file sets, such as `private` or `off`."""

    @classmethod
    def of(cls, project: ProjectOption) -> Self:
        if isinstance(project, str) and not is_path(project):
            if not 0 < len(project.strip()) <= 200:
                raise InvalidArgumentError("project must be a folder, or a name of 1 to 200 characters")
            return cls(named_project(project))
        if not isinstance(project, str | os.PathLike | Project):
            raise InvalidArgumentError(f"project must be a folder or a name, not {type(project).__name__}")
        found = project if isinstance(project, Project) else Project(project)
        return cls(found.fields(), found.root, frozenset().union(*marks_around(found.path).values()))

    @property
    def ids(self) -> list[str]:
        return [self.fields["id"], *self.fields.get("earlier_ids", ())]

    @property
    def has_lessons(self) -> bool:
        """Asked at each search, since a switch of branch may bring the folder or take it away."""
        return self.root is not None and Path(self.root, LESSONS_FOLDER).is_dir()


def is_path(text: str) -> bool:
    """A bare word is a name even if such a folder exists, so that it means the same in every working folder."""
    return text.startswith((".", "~")) or Path(text).is_absolute()


def repository_config(root: str) -> BhivedConfig:
    """An embedded hive that follows one worktree's files. It is only a cache, and is not kept in the worktree."""
    name = hashlib.sha256(os.fsencode(root)).hexdigest()[:20]
    return BhivedConfig(api_url=f"sqlite:///{_caches(stored_config_path().parent) / name}.db", follows=root)


@cache
def _caches(own_folder: Path) -> Path:
    folder = own_folder / "repositories"
    try:
        for each in (own_folder, folder):
            each.mkdir(mode=0o700, exist_ok=True)
    except OSError:  # A container's user often has no home folder.
        return Path(tempfile.mkdtemp(prefix="bhived-"))
    for path in folder.glob("*.db"):  # Worktrees come and go.
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _UNUSED_CACHE_SECONDS and not Path(f"{path}-wal").exists():
                path.unlink()
    return folder
