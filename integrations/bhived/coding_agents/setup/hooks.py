"""Our entries in a host's file of hooks. Setup keeps the user's changes to them, and does not undo a removal."""

import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bhived_spec.hosts import HOOK_COMMANDS

from .edits import File
from .json_text import JsonText, Keys

HOOK = "bhived-hook"
SHELL = "powershell" if sys.platform == "win32" else "posix"
_PROGRAM = re.compile(rf"""'(?:[^']|''|'"'"')*?{HOOK}(?:\.exe)?'|[\w@%+=:,./-]*{HOOK}(?:\.exe)?""", re.IGNORECASE)

Hook = dict[str, Any]


class HookEntries:
    def __init__(self, host: dict[str, Any]) -> None:
        self._host, self._events = host, host["events"]
        self.pattern = re.compile(rf"{HOOK}(?:\.exe)?\W* {host['name']}\b", re.IGNORECASE)

    def add(self, file: File, program: str) -> list[str]:
        """Adds or updates our hooks. Returns remarks on what it kept of the user's changes."""
        with file.as_json() as document:
            file.make_room(document, ("hooks",), {})
            if self._host["flat_hooks"] and "version" not in document.data:
                document.put(("version",), 1)
            elif self._host["flat_hooks"] and not any(document.data["hooks"].values()):
                file.found_empty["version"] = ""
            present, due = self._found_in(document), self._due_in(document)
            for keys, hook in reversed(present.items()):
                event = str(keys[1])
                updated = self._updated(hook, event, program)
                if self._has_earlier_matcher(document, keys):
                    self._append(file, document, event, updated)
                    self._delete(file, document, keys)
                elif updated != hook:
                    document.put(keys, updated)
            # If the user's command filters what the hook gets, it must do so for the new events too.
            own = {str(keys[1]): hook for keys, hook in present.items() if not self._is_plain(hook, str(keys[1]))}
            for event in due:
                like = [hook | {"command": hook["command"].replace(other, event)} for other, hook in own.items()]
                self._append(file, document, event, self._updated(like[-1] if like else {}, event, program))
        left_out = [event for event in self._events if event not in [*due, *(keys[1] for keys in present)]]
        remarks = [f"kept your own command for {', '.join(own)}"] if own else []
        if left_out:
            remarks.append(f"left out {', '.join(left_out)}, as you did (--remove starts afresh)")
        return remarks

    def remove(self, file: File) -> None:
        with file.as_json() as document:
            ours = self._found_in(document)
            for keys in reversed(ours):
                self._delete(file, document, keys)
            is_last = ours and not any(document.data.get("hooks", {}).values())
            if is_last and self._host["flat_hooks"] and file.found_empty.pop("version", None) is None:
                with suppress(KeyError):
                    document.delete(("version",))

    def lacking(self, document: JsonText) -> list[str]:
        """What another setup would add, in words."""
        return [f"the {event} hook" for event in self._due_in(document)]

    def programs(self, document: JsonText) -> set[str]:
        """The programs that our hooks run, leaving out the commands that the user changed."""
        commands = (hook["command"] for keys, hook in self._found_in(document).items() if self._is_plain(hook, keys[1]))
        quoted = {_PROGRAM.findall(command)[0] for command in commands}
        return {shlex.split(each)[0] if SHELL == "posix" else each.strip("'").replace("''", "'") for each in quoted}

    def _found_in(self, document: JsonText) -> dict[Keys, Hook]:
        """Our hooks, in the file's order."""
        hooks = _hooks_in(document.data.get("hooks"), ("hooks",))
        return {keys: hook for keys, hook in hooks if self.pattern.search(hook["command"])}

    def _due_in(self, document: JsonText) -> list[str]:
        """The events that are newer than any of our hooks in the file. The user took out an older one that is gone."""
        revisions = [self._events[keys[1]]["since"] for keys in self._found_in(document) if keys[1] in self._events]
        return [event for event, details in self._events.items() if details["since"] > max(revisions, default=0)]

    def _has_earlier_matcher(self, document: JsonText, keys: Keys) -> bool:
        earlier = self._events.get(keys[1], {}).get("earlier_matcher")
        is_due = bool(earlier and self._due_in(document))
        return is_due and document.data["hooks"][keys[1]][keys[2]].get("matcher") == earlier

    def _command(self, shell: str, program: str, event: object) -> str:
        arguments = f"{self._host['name']} {event}" if self._host["event_as_argument"] else self._host["name"]
        return HOOK_COMMANDS[shell].format(program=program, arguments=arguments)

    def _is_plain(self, hook: Hook, event: object) -> bool:
        """Whether some setup wrote this command, wherever our programs were at the time."""
        return _PROGRAM.sub(HOOK, hook["command"]) in (self._command(shell, HOOK, event) for shell in HOOK_COMMANDS)

    def _updated(self, hook: Hook, event: str, program: str) -> Hook:
        hook = {**self._host["hook"], **hook}
        if hook["command"] and not self._is_plain(hook, event):
            return hook
        if SHELL == "posix":
            return hook | {"command": self._command(SHELL, shlex.quote(program), event)}
        quoted = re.sub("['‘’‚‛]", r"\g<0>\g<0>", program)  # PowerShell takes each of these for a quote.
        return hook | {"command": self._command(SHELL, f"'{quoted}'", event), **self._host["hook_on_windows"]}

    def _append(self, file: File, document: JsonText, event: str, hook: Hook) -> None:
        file.make_room(document, ("hooks", event), [])
        matcher = {"matcher": pattern} if (pattern := self._events[event]["matcher"]) else {}
        entry = matcher | (hook if self._host["flat_hooks"] else {"hooks": [hook]})
        document.put(("hooks", event, len(document.data["hooks"][event])), entry)

    @staticmethod
    def _delete(file: File, document: JsonText, keys: Keys) -> None:
        entry = document.data["hooks"][keys[1]][keys[2]]
        shares_its_group = len(entry.get("hooks", ())) > 1
        document.delete(keys if shares_its_group else keys[:3])
        file.prune(document, keys[:2])
        file.prune(document, keys[:1])


def _hooks_in(events: object, keys: Keys) -> Iterator[tuple[Keys, Hook]]:
    """Every hook in an object of events, whether an event lists hooks or groups of them."""
    for event, entries in events.items() if isinstance(events, dict) else ():
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            if isinstance(entry, dict) and isinstance(entry.get("command"), str):
                yield (*keys, event, index), entry
            elif isinstance(entry, dict):
                yield from _hooks_in({"hooks": entry.get("hooks")}, (*keys, event, index))
