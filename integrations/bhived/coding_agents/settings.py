"""Which hive a coding agent's session uses. Settings here are `BHIVED_*` variables, by name.

The first of these that names a hive or a key wins: the session's environment, what `bhived setup` saved for the
project, what it saved for the user, `~/.bhived/config.json`, and last the private hive. Setup saves its settings
because an editor seldom inherits the shell's environment. It never touches `config.json`, which every program reads.
"""

# Importing pathlib would slow the hook by a quarter.
# ruff: noqa: PTH109, PTH110, PTH111, PTH118, PTH123

import json
import os

Settings = dict[str, str]

URL, KEY = "BHIVED_API_URL", "BHIVED_API_KEY"
ON_FAILURE = "BHIVED_ON_FAILURE"
EVERY_PROJECT = ""
_UPSTREAM = "BHIVED_UPSTREAM_URL", "BHIVED_UPSTREAM_KEY"
_URL_OPTIONS = "--url", "--db", "--u", "--ur", "--d"  # argparse accepts an option's beginning.


def own_path(*names: str) -> str:
    return os.path.join(os.path.expanduser("~"), ".bhived", *names)


def saved_path() -> str:
    return own_path("coding-agents.json")


def private_hive_url() -> str:
    return f"sqlite:///{own_path('lessons.db')}"


def project_folder(working_folder: str) -> str:
    """Every host but Codex sets this variable. The working folder moves when the agent runs `cd`."""
    return os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or working_folder)


def from_environment() -> Settings:
    return {name: value.strip() for name, value in os.environ.items() if name.startswith("BHIVED_") and value.strip()}


def read_saved() -> dict[str, Settings]:
    """By project folder. A damaged file raises, since any other hive would be the wrong one."""
    try:
        with open(saved_path(), "rb") as file:
            return {folder: dict(settings) for folder, settings in json.load(file).items()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (AttributeError, TypeError, ValueError) as error:
        raise OSError(f"cannot read {saved_path()} ({error}); delete it and run `bhived setup` again") from None


def for_session(folder: str) -> Settings:
    own, by_project = from_environment(), read_saved()
    around = [project for project in by_project if (folder + os.sep).startswith(project + os.sep) or not project]
    saved = by_project[max(around, key=len)] if around else {}
    # A saved key goes only to the URL that it was saved with, and a session's own key never to a saved URL.
    if _differ(own, saved, (URL, KEY)):
        saved = {}
    elif _differ(own, saved, _UPSTREAM):
        saved = {name: value for name, value in saved.items() if name not in _UPSTREAM}
    settings = saved | own
    if not (URL in settings or KEY in settings or os.path.exists(own_path("config.json"))):
        settings[URL] = private_hive_url()
    return settings


def _differ(own: Settings, saved: Settings, names: tuple[str, str]) -> bool:
    return any(name in own and own[name] != saved.get(name) for name in names)


def apply(settings: Settings) -> None:
    """Makes these the settings of this process."""
    for name in from_environment().keys() - settings.keys():
        del os.environ[name]
    os.environ.update(settings)


def apply_to_commands(arguments: list[str]) -> None:
    """Lets `bhived query` and the other commands reach the coding agents' hive, if they have no key and no URL."""
    if arguments[:1] in (["setup"], ["mcp"]):  # These two choose a hive for themselves.
        return
    if any(argument.partition("=")[0] in _URL_OPTIONS for argument in arguments):  # The saved key is not for that URL.
        return
    was_set_up = os.path.exists(saved_path()) or os.path.exists(own_path("lessons.db"))
    if not was_set_up or {URL, KEY} & from_environment().keys() or has_stored_login():
        return
    try:
        apply(for_session(os.getcwd()))
    except OSError:
        return  # The command then says that it has no key, and `bhived doctor` names the damaged file.


def has_stored_login() -> bool:
    """Whether `config.json` names a key or a hive. A file that cannot be read may well do so."""
    if not os.path.exists(own_path("config.json")):
        return False
    from bhived import BhivedConfig, ConfigurationError
    from bhived_spec import DEFAULT_API_URL

    try:
        config = BhivedConfig.resolve()
    except ConfigurationError:
        return True
    return config.api_key is not None or config.api_url != DEFAULT_API_URL
