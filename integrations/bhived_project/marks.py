"""The file with which a repository narrows where its data goes. It can name no hive, and can widen nothing."""

import json
import os

PROJECT_FILE = os.path.join(".bhived", "project.json")
NARROWING = {"private": True, "off": True, "learn": False}
"""What that file can say. The other value of each changes nothing."""
_LARGEST_FILE = 10_000


def folders_around(folder: str) -> list[str]:
    """The folder, and those above it."""
    parent = os.path.dirname(folder)
    return [folder, *(folders_around(parent) if parent != folder else ())]


def marks_around(*folders: str) -> dict[str, set[str]]:
    """The marks that hold in these folders, by the file that they are from. One that cannot be read means `off`."""
    found: dict[str, set[str]] = {}
    for each in dict.fromkeys(above for folder in folders for above in folders_around(folder)):
        if os.path.lexists(path := os.path.join(each, PROJECT_FILE)):
            marks = _marks_in(path)
            found |= {f"{path}, which cannot be read": {"off"}} if marks is None else {path: marks}
    return found


def _marks_in(path: str) -> set[str] | None:
    """None if the file cannot be read, or says anything else. It may be a stranger's, and a link to a device."""
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            said = [(name.strip().lower(), value) for name, value in json.loads(file.read(_LARGEST_FILE)).items()]
    except (AttributeError, OSError, RecursionError, ValueError):
        return None
    if not all(name in NARROWING and isinstance(value, bool) for name, value in said):
        return None
    return {name for name, value in said if value == NARROWING[name]}
