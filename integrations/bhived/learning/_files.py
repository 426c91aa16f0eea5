"""What a conversation has written, so that a file which is written again shows what changed in it."""

import re
from posixpath import basename
from typing import NamedTuple

from bhived._steps import Edit

from ._actions import Run

_MOST_FILES = 16
_LONGEST_FILE = 20_000
_SETTINGS = re.compile(
    r"(?i)(?:^|/)(?:\.[\w.-]+|\w*(?:file|\.lock)|go\.(?:mod|work)|cmakelists\.txt|requirements[\w.-]*|conftest\.py|pom\.xml"
    r"|[\w.-]*(?:config|settings|rc)(?:\.\w+)+|[\w.-]+\.(?:toml|ini|cfg|conf|ya?ml|gradle|kts|properties|env)"
    r"|package\.json|setup\.py)$"
)


class Change(NamedTuple):
    path: str
    added: list[str]
    removed: list[str]
    new_names: set[str]
    """The identifiers that the file did not have before."""
    command: str = ""
    is_new_file: bool = False


class Files:
    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def __contains__(self, path: object) -> bool:
        """Whether this conversation wrote all of that file, or a file in that folder."""
        name = basename(str(path).rstrip("/"))
        return any(name in known.split("/") for known in self._texts)

    def script_of(self, run: Run) -> str:
        """The code that it runs, if the conversation wrote it."""
        return run.script or next((self._texts[path] for path in self._texts if runs_file(run, path)), "")

    def apply(self, edit: Edit) -> Change:
        before = self._texts.pop(edit.path, None)
        if edit.removed is None:
            self._texts[edit.path] = edit.added[:_LONGEST_FILE]
        elif before is not None and not edit.command.startswith(("sed", "perl")):  # Their result is not known.
            after = before.replace(edit.removed, edit.added, 1) if edit.removed else f"{before}\n{edit.added}"
            self._texts[edit.path] = after[:_LONGEST_FILE]
        if len(self._texts) > _MOST_FILES:
            del self._texts[next(iter(self._texts))]
        old = (before or "") if edit.removed is None else edit.removed
        change = difference(edit.path, old, edit.added[:_LONGEST_FILE], before or "")
        return change._replace(command=edit.command, is_new_file=edit.removed is None and before is None)


def difference(path: str, old: str, new: str, context: str = "") -> Change:
    old_lines, new_lines = ([line.strip() for line in text.splitlines()] for text in (old, new))
    was_there, is_there = set(old_lines), set(new_lines)
    added, removed = (
        [each for each in new_lines if each not in was_there],
        [each for each in old_lines if each not in is_there],
    )
    if not added and not removed:  # Only their order has changed.
        added = [line for line, earlier in zip(new_lines, old_lines, strict=False) if line != earlier]
    return Change(path, added, removed, names_in(new) - names_in(old) - names_in(context))


def names_in(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w{2,}", text))


def runs_file(run: Run, path: str) -> bool:
    return any(basename(word) == basename(path) for word in (run.launch[-1], *run.operands[:2]))


def holds_settings(path: str) -> bool:
    return _SETTINGS.search(path) is not None
