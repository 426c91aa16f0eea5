"""Chooses the hive that the coding agents will use, and saves the choice for their sessions."""

import json
import re
import shutil
from pathlib import Path

from .. import settings
from ..files import write_private
from ..helper_link import sockets_folder
from ..settings import EVERY_PROJECT, KEY, URL, Settings


def choose(project: Path | None) -> Settings:
    """The settings that setup runs with, else those of an earlier setup, else the private hive. They are applied."""
    chosen = {name: _absolute(name, value) for name, value in settings.for_session(_scope(project)).items()}
    if chosen.get(URL) == settings.private_hive_url() and URL not in settings.from_environment():
        del chosen[URL]  # It was chosen for want of a key, and the user may have got one since.
    settings.apply(chosen)
    if not (URL in chosen or KEY in chosen or settings.has_stored_login()):
        chosen[URL] = settings.private_hive_url()
        settings.apply(chosen)
    return chosen


def save(project: Path | None, chosen: Settings | None) -> bool:
    """None forgets the choice. Returns whether anything changed."""
    before = settings.read_saved()
    after = {scope: saved for scope, saved in before.items() if scope != _scope(project)}
    if chosen is not None:
        after[_scope(project)] = chosen
    if after == before:
        return False
    if after:
        write_private(Path(settings.saved_path()), json.dumps(after, indent=2) + "\n")
    else:
        Path(settings.saved_path()).unlink()
        for folder in (sockets_folder(), settings.own_path("conversations")):  # A helper without its socket exits.
            shutil.rmtree(folder, ignore_errors=True)
        Path(settings.own_path("helper.log")).unlink(missing_ok=True)
    return True


def _scope(project: Path | None) -> str:
    return str(project) if project else EVERY_PROJECT


def _absolute(name: str, value: str) -> str:
    if name.endswith(("_FILE", "_DIR")):
        return str(Path(value).expanduser().absolute())
    return re.sub(r"(?<=^sqlite:///)[^/~:].*", lambda path: str(Path(path[0]).absolute()), value)
