"""Decides which hives hold in a folder, and what may be sent to them, for the hook, the MCP server and the commands.

Settings are read in this order, and a later source overrides an earlier one: `config.json`, what setup saved for the
user, what it saved for the project, the environment, and the repository's own file. The environment cannot undo a
choice for privacy, and the repository's file can only make less be sent.
"""

import os

from bhived_project import Project
from bhived_project.marks import NARROWING, marks_around

from .saved import EVERY_PROJECT, Saved
from .settings import (
    KEY,
    LEARN,
    LOCAL_ONLY,
    NOTICES,
    OFF,
    OWN_SERVER,
    PRIVATE_URL,
    SHARE_LEARNED,
    THIS_MACHINE,
    UPSTREAM,
    URL,
    Settings,
    default_private_url,
    from_environment,
    held_in,
    is_on,
    names_hive,
    overlaid,
    reach,
    stored_login,
    with_absolute_paths,
    without,
    without_wider_hive,
)

MARKS = {"private": LOCAL_ONLY, "off": OFF, "learn": LEARN}
"""The setting that each mark of a repository stands for."""
ENVIRONMENT, DEFAULT = "the environment", "the default"


class Choice:
    """What holds in one folder. A client that has `settings` as its environment uses the chosen hive."""

    def __init__(self, settings: Settings, folder: str, sources: dict[str, Settings] | None = None) -> None:
        self.settings, self.folder, self.sources = settings, folder, sources or {}
        self.url = settings.get(URL)
        """The hive that writes go to. None stands for the one in `config.json`, or else the hosted service."""
        self.private_url = _private_url(settings)
        """The private hive on this machine. It is also `url`, unless the user has joined another hive."""
        self.is_off = is_on(settings, OFF)
        self.is_private = self.is_off or is_on(settings, LOCAL_ONLY)
        self.learns = is_on(settings, LEARN, default=True) and not self.is_off
        self.shows_notices = is_on(settings, NOTICES, default=True)
        self.shares_learned = self.learns and is_on(settings, SHARE_LEARNED) and reach(settings) == OWN_SERVER
        """Whether learned lessons go to the team. The client must still check that the key is not a public one."""

    @property
    def project(self) -> Project:
        return Project(self.folder)

    def source_of(self, *names: str) -> str:
        """In words, the source of the first of these settings that is set."""
        for name in filter(self.settings.get, names):
            for source, settings in reversed(self.sources.items()):
                if settings.get(name) == self.settings[name]:
                    return source
        return DEFAULT

    @property
    def ignored_variables(self) -> list[str]:
        """The variables of the environment that were overruled, because they would have sent more or further."""
        given = self.sources.get(ENVIRONMENT, {})
        return sorted(name for name in without(given, *held_in(given)) if given[name] != self.settings.get(name))


def choice_for(
    folder: str | None = None, environment: Settings | None = None, saved: Saved | None = None, session: str = ""
) -> Choice:
    """The choice for an agent that works in `folder`. The choices of the folder where its session began hold too.

    That second folder is found from this process. For a conversation that ran elsewhere, pass it as `session`.
    Raises OSError if what was saved cannot be read. Then nothing may be sent.
    """
    # Codex runs us in that folder, and the other hosts set this variable.
    session = os.path.realpath(session or os.environ.get("CLAUDE_PROJECT_DIR") or os.curdir)
    folder, saved = os.path.realpath(folder or session), saved or Saved()
    places = saved.places_for(session)
    sure = [place for place in places if places[place]]
    settings, sources = saved_for(saved, sure, session)
    is_projects = any(names_hive(saved.settings[place]) for place in sure)

    for place in places | (saved.places_for(folder) if folder != session else {}):
        if place not in sure and place in saved.settings:  # A fork, or a project that the agent has entered.
            sources[f"setup in {place}"] = entry = saved.settings[place]
            settings = _narrowed(settings, entry, is_projects)
            is_projects = is_projects or names_hive(entry)
    sources[ENVIRONMENT] = as_meant(from_environment() if environment is None else environment, settings, session)
    settings = _narrowed(settings, sources[ENVIRONMENT], is_projects)
    for path, marks in marks_around(folder, session).items():
        sources[path] = {MARKS[mark]: str(int(NARROWING[mark])) for mark in marks}
        settings |= sources[path]
    return Choice(settled(settings), folder, sources)


def saved_for(saved: Saved, places: list[str], folder: str) -> tuple[Settings, dict[str, Settings]]:
    """What was saved for the user and then for these projects, as a whole and by its source."""
    stored = next(({URL: value} for value in stored_login() or () if value.startswith("sqlite:")), {})
    sources = {"~/.bhived/config.json": with_absolute_paths(stored, folder)}
    sources["setup"] = saved.settings.get(EVERY_PROJECT, {})
    sources |= {f"setup in {place}": saved.settings[place] for place in places}
    settings: Settings = {}
    for each in sources.values():
        settings = overlaid(without(settings, *UPSTREAM) if names_hive(each) else settings, each)
    return settings, sources


def as_meant(environment: Settings, saved: Settings, folder: str) -> Settings:
    """The environment with absolute paths.

    A shell that exports `sqlite:///lessons.db` does so in every folder. If setup saved that file, it is the one meant.
    """
    given = with_absolute_paths(environment, folder)
    for name in given.keys() & saved.keys():
        relative = environment[name].removeprefix("sqlite:///").lstrip("./")
        is_same = given[name] != environment[name] and saved[name].endswith(os.sep + os.path.normpath(relative))
        if is_same and saved[name] != default_private_url():
            given[name] = saved[name]
    return given


def settled(settings: Settings) -> Settings:
    """Makes the private hive the one that writes go to, if the user asked for that or has no other."""
    if is_on(settings, LOCAL_ONLY) or is_on(settings, OFF):
        settings = without(overlaid(settings, {URL: _private_url(settings)}), *UPSTREAM)
    elif not names_hive(settings) and stored_login() == []:
        settings = settings | {URL: _private_url(settings)}
    return without(settings, PRIVATE_URL, KEY) if reach(settings) == THIS_MACHINE else settings


def _narrowed(lower: Settings, upper: Settings, is_projects: bool) -> Settings:
    return overlaid(lower, without_wider_hive(lower, upper, is_projects)) | held_in(lower)


def _private_url(settings: Settings) -> str:
    urls = (settings.get(name, "") for name in (URL, PRIVATE_URL))
    return next((url for url in urls if url.startswith("sqlite:")), default_private_url())
