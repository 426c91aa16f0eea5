"""Works out what a run of setup changes in the saved settings, and in a project's own file."""

import secrets
import shutil
from pathlib import Path

from bhived import BhivedConfig
from bhived_project import Project
from bhived_project.marks import PROJECT_FILE
from bhived_spec import DEFAULT_API_URL

from .. import settings
from ..choice import MARKS, Choice, as_meant, saved_for, settled
from ..helper_link import sockets_folder
from ..saved import EVERY_PROJECT, TOKEN_FILE, Saved
from ..settings import KEY, LOCAL_ONLY, NARROW, NOTICES, OFF, PRIVATE_URL, URL, Settings, names_hive, overlaid, without
from .edits import Edits


def choose(saved: Saved, project: Path | None, environment: Settings, options: Settings) -> None:
    """Puts the hive that this run of setup chooses into `saved`, without writing its file.

    Only `options` can move a hive to a wider audience. A key in the environment may be there for another program.
    """
    folder, (place, places) = str(Path.cwd().resolve()), _place_of(saved, project)
    own, (before, _) = saved.settings.get(place, {}), saved_for(saved, places, folder)
    is_projects = bool(project) and names_hive(own)
    if before.get(URL) == settings.default_private_url() and PRIVATE_URL not in before and not is_projects:
        before = without(before, URL)  # It was chosen for want of a key, and the user may have got one since.
    given = as_meant(environment, before, folder)
    if URL not in options:
        is_new_key = given.get(URL) == before.get(URL) and settings.reach(given) <= settings.reach(before)
        given = given if is_new_key else settings.without_wider_hive(before, given, is_projects)
    elif given.get(URL, options[URL]) != options[URL]:
        given = without(given, KEY)  # It belongs to the environment's URL.
    given |= settings.with_absolute_paths(options, folder)

    chosen = overlaid(before, given)
    if chosen.get(URL, "").startswith("sqlite:"):
        chosen = without(chosen, KEY) | {PRIVATE_URL: chosen[URL]}
    elif not names_hive(chosen) and not _has_stored_login():
        chosen[URL] = settings.default_private_url()
    for other in saved.settings.values():  # A key that is renewed is so for every project that used it.
        if KEY in chosen and not project and (other.get(URL), other.get(KEY)) == (chosen.get(URL), before.get(KEY)):
            other[KEY] = chosen[KEY]
    # A project keeps its hive whatever the user joins later, and follows the user's switches unless it has its own.
    saved.settings[place] = without(chosen, *{*NARROW, NOTICES} - given.keys() - own.keys())


def switch(saved: Saved, project: Path | None, options: Settings) -> None:
    """Changes these switches, and leaves the hive as it is."""
    place, _ = _place_of(saved, project)
    saved.settings[place] = saved.settings.get(place, {}) | options


def holding_for(saved: Saved, project: Path | None) -> Choice:
    """What the saved settings come to for this project, or else for any that has no choice of its own."""
    folder = str(Path.cwd())
    return Choice(settled(saved_for(saved, _place_of(saved, project)[1], folder)[0]), folder)


def mark(edits: Edits, project: Path, options: Settings) -> None:
    """Writes "private" and "off" into the project's file, so that they hold for colleagues too."""
    for word, name in MARKS.items():
        if name in (LOCAL_ONLY, OFF) and name in options:
            with edits.file(project / PROJECT_FILE).as_json() as document:
                if settings.is_on(options, name):
                    document.put((word,), True)
                elif word in document.data:
                    document.delete((word,))
    if len(Project(project).ids) == 1 and (token := edits.file(project / TOKEN_FILE)).before is None:
        token.after = f"{secrets.token_hex(16)}\n"


def forget(saved: Saved, edits: Edits, project: Path | None) -> bool:
    """Returns whether anything was saved. The user's switches stay for as long as a project follows them."""
    gone = saved.settings.pop(_place_of(saved, project)[0], None)
    if project:
        edits.file(project / TOKEN_FILE).after = None
    elif saved.settings and (held := settings.held_in(gone or {})):
        saved.settings[EVERY_PROJECT] = held
    return gone is not None


def clear_away() -> None:
    """Deletes our working files once nothing is connected any more. A helper exits when its socket is gone."""
    for folder in (sockets_folder(), settings.own_path("conversations")):
        shutil.rmtree(folder, ignore_errors=True)
    Path(settings.own_path("helper.log")).unlink(missing_ok=True)


def _place_of(saved: Saved, project: Path | None) -> tuple[str, list[str]]:
    """The folder under which a project's settings are saved, and all the saved projects that hold in it.

    That folder may be another worktree of the same repository.
    """
    if project is None:
        return EVERY_PROJECT, []
    here = Project(project)
    places = list(saved.places_for(here.path))
    for place in reversed(places):
        known = saved.identities.get(place)
        if place == here.path or (known and (known["ids"][0], known["folder"]) == (here.id, here.folder)):
            return place, places
    return here.path, places


def _has_stored_login() -> bool:
    settings.apply({})
    config = BhivedConfig.resolve()
    return config.api_key is not None or config.api_url != DEFAULT_API_URL
