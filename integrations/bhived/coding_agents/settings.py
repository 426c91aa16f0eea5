"""Settings, as a mapping of `BHIVED_*` variables, and how one source of them overrides another."""

import json
import os

Settings = dict[str, str]

URL, KEY = "BHIVED_API_URL", "BHIVED_API_KEY"
PRIVATE_URL = "BHIVED_PRIVATE_URL"
UPSTREAM = "BHIVED_UPSTREAM_URL", "BHIVED_UPSTREAM_KEY"
LOCAL_ONLY, OFF, PRIVATE_ONLY = "BHIVED_LOCAL_ONLY", "BHIVED_OFF", "BHIVED_PRIVATE_ONLY"
ON_FAILURE, LEARN, SHARE_LEARNED = "BHIVED_ON_FAILURE", "BHIVED_LEARN", "BHIVED_SHARE_LEARNED"
NOTICES = "BHIVED_NOTICES"

NARROW = {LOCAL_ONLY: True, OFF: True, PRIVATE_ONLY: True, ON_FAILURE: False, LEARN: False, SHARE_LEARNED: False}
"""The switches that concern privacy, each with its narrow value: the one with which less is sent or kept."""
THIS_MACHINE, OWN_SERVER, ANYONE = range(3)

_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
_FOR_ONE_HIVE = URL, KEY, *UPSTREAM, ON_FAILURE, SHARE_LEARNED, "BHIVED_ALLOW_HTTP", "BHIVED_CA_FILE"


def own_path(*names: str) -> str:
    return os.path.join(os.path.expanduser("~"), ".bhived", *names)


def default_private_url() -> str:
    return f"sqlite:///{own_path('lessons.db')}"


def from_environment() -> Settings:
    # A host that hides variables from us hands them over in this one, as lines. See `passes_variables` in the spec.
    for line in os.environ.pop("BHIVED_FROM_HOST", "").splitlines():
        name, _, value = line.partition("=")
        if value:
            os.environ[name] = os.environ.get(name) or value
    return {name: value.strip() for name, value in os.environ.items() if name.startswith("BHIVED_") and value.strip()}


def apply(settings: Settings) -> None:
    """Makes these the settings of this process."""
    for name in from_environment().keys() - settings.keys():
        del os.environ[name]
    os.environ.update(settings)


def stored_login() -> list[str] | None:
    """The values in `config.json`, which only the client reads in full. None if the file cannot be read."""
    try:
        with open(own_path("config.json"), "rb") as file:
            return [value.strip() for value in json.load(file).values() if isinstance(value, str)]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (AttributeError, OSError, RecursionError, ValueError):
        return None


def is_on(settings: Settings, name: str, default: bool = False) -> bool:
    """A value that is neither yes nor no counts as the narrow one."""
    value = settings.get(name, str(default)).lower()
    return value in _YES if value in _YES + _NO else NARROW.get(name, default)


def held_in(settings: Settings) -> Settings:
    """The switches that are set to their narrow value."""
    return {name: settings[name] for name in NARROW.keys() & settings.keys() if is_on(settings, name) == NARROW[name]}


def names_hive(settings: Settings) -> bool:
    return URL in settings or KEY in settings


def reach(settings: Settings) -> int:
    """Where data goes, judged without asking a server: `THIS_MACHINE`, `OWN_SERVER` or `ANYONE`."""
    if (url := settings.get(URL, "")).startswith("sqlite:"):
        return THIS_MACHINE
    keys = [settings[KEY]] if KEY in settings else stored_login() or []
    is_teams = any(key.startswith("bhive_") and not key.startswith("bhive_public_") for key in keys)
    return OWN_SERVER if is_teams or url.startswith("postgres") else ANYONE


def without(settings: Settings, *names: str) -> Settings:
    return {name: value for name, value in settings.items() if name not in names}


def overlaid(lower: Settings, upper: Settings) -> Settings:
    """`upper` over `lower`. If it names another hive, the old hive's key and permissions are dropped.

    If the old hive was the private one, it stays known as that.
    """
    is_other_hive = upper[URL] != lower.get(URL) if URL in upper else _differs(lower, upper, KEY)
    if is_other_hive:
        left = {PRIVATE_URL: lower[URL]} if reach(lower) == THIS_MACHINE else {}
        lower = without(lower, *_FOR_ONE_HIVE) | held_in(lower) | left
    if _differs(lower, upper, *UPSTREAM):
        lower = without(lower, *UPSTREAM)
    return lower | upper


def without_wider_hive(lower: Settings, upper: Settings, is_projects: bool) -> Settings:
    """`upper`, without its hive if that may not replace the one in `lower`.

    A hive that was chosen for a project gives way only to one of less reach. One that was chosen for the user also
    gives way to any hive of their own.
    """
    widest = reach(lower) - 1 if is_projects else max(reach(lower), OWN_SERVER)
    if names_hive(lower) and reach(upper) > widest:
        upper = without(upper, URL, KEY)
    return without(upper, *UPSTREAM) if is_projects else upper


def with_absolute_paths(settings: Settings, folder: str) -> Settings:
    def absolute(name: str, value: str) -> str:
        path = value.removeprefix("sqlite:///")
        if (path == value and not name.endswith(("_FILE", "_DIR"))) or path.startswith(":"):
            return value
        return value.removesuffix(path) + os.path.normpath(os.path.join(folder, os.path.expanduser(path)))

    return {name: absolute(name, value) for name, value in settings.items()}


def _differs(lower: Settings, upper: Settings, *names: str) -> bool:
    return any(name in upper and upper[name] != lower.get(name) for name in names)
