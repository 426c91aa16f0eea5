"""Our three parts in one host's files: the hooks, the MCP server and the skill."""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from bhived import ConfigurationError
from bhived_spec.hosts import HOSTS, SKILL

from .edits import Edits, File
from .json_text import JsonText, Keys

_HOOK, _SERVER = "bhived-hook", "bhived"
_MARK_OF_OUR_SKILL = "generated-by: bhived"


class Installation:
    """In a project's files, or in the user's if `project` is None."""

    def __init__(self, name: str, project: Path | None) -> None:
        self.host, self.project = HOSTS[name], project
        self.title: str = self.host["title"]
        files = self.host["project" if project else "user"]
        places = {part: (project or Path()) / _expanded(path) for part, path in files.items()}
        self.hooks_path, self.server_path = places["hooks"], places["mcp"]
        self.skill_path = places["skills"] / "bhived" / "SKILL.md"
        self._our_hook = re.compile(rf"{_HOOK}(?:\.exe)?\W* {name}\b", re.IGNORECASE)

    @property
    def host_is_installed(self) -> bool:
        return _expanded(self.host["folder"]).is_dir() or any(map(shutil.which, self.host["programs"]))

    @property
    def is_connected(self) -> bool:
        """Whether our hooks are in the host's file, even if that file cannot be parsed."""
        try:
            return self._our_hook.search(self.hooks_path.read_text("utf-8", "replace")) is not None
        except OSError:
            return False

    @property
    def steps(self) -> list[str]:
        """What the user must still do."""
        return [step for step in (self.host["project_step"] if self.project else None, self.host["step"]) if step]

    def add(self, edits: Edits) -> list[str]:
        """Returns a remark for each part that was left alone, because something else has its name."""
        self._add_hooks(edits.file(self.hooks_path))
        remarks = []
        if not self._add_server(edits.file(self.server_path)):
            remarks.append(f"kept the other MCP server that is named bhived in {self.server_path}")
        skill = edits.file(self.skill_path)
        if skill.before is None or _MARK_OF_OUR_SKILL in skill.before:
            skill.after = SKILL
        else:
            remarks.append(f"kept the other skill that is named bhived, {self.skill_path}")
        return remarks

    def remove(self, edits: Edits, staying: Iterable["Installation"]) -> None:
        """Some hosts share a skill or an MCP file, and those that stay keep theirs."""
        shared = {path for other in staying for path in (other.server_path, other.skill_path)}
        self._remove_hooks(edits.file(self.hooks_path))
        if self.server_path not in shared:
            self._remove_server(edits.file(self.server_path))
        if self.skill_path not in shared and _MARK_OF_OUR_SKILL in (edits.file(self.skill_path).before or ""):
            edits.file(self.skill_path).after = None

    def faults(self) -> Iterator[str]:
        """What keeps the installed parts from working, each as what to do about it."""
        edits = Edits()
        with edits.file(self.hooks_path).as_json() as document:
            hooks = self._hooks_in(document)
            if document.data.get("disableAllHooks") is True:
                yield f"take disableAllHooks out of {self.hooks_path}"
            if document.has_comments and self.host["refuses_comments"]:
                yield f"take the comments out of {self.hooks_path}, or {self.title} ignores that file"
        with edits.file(self.server_path).as_json_or_toml() as servers:
            server = self._server_in(servers.data)
        missing = [f"the {event} hook" for event in self.host["hooks"].keys() - {keys[1] for keys in hooks}]
        missing += ["the MCP server"] * (server is None) + ["the skill"] * (not self.skill_path.is_file())
        programs = {shlex.split(command)[0] for command in hooks.values()}
        programs |= {server["command"]} if _is_our_server(server) else set()
        missing += [program for program in programs if not shutil.which(program)]
        if missing:
            again = f"bhived setup {self.host['name']}{' --project' if self.project else ''}"
            yield f"run `{again}` again, to bring back {', '.join(sorted(missing))}"

    def _add_hooks(self, file: File) -> None:
        program = json.dumps(shlex.quote(self._program(_HOOK)))[1:-1]
        wanted = json.loads(json.dumps(self.host["hooks"]).replace(_HOOK, program))
        with file.as_json() as document:
            file.make_room(document, ("hooks",), {})
            if self.host["flat_hooks"] and "version" not in document.data:
                document.put(("version",), 1)
            elif self.host["flat_hooks"] and not any(document.data["hooks"].values()):
                file.found_empty["version"] = ""
            for event, entry in wanted.items():
                file.make_room(document, ("hooks", event), [])
                if entry not in (present := document.data["hooks"][event]):
                    document.put(("hooks", event, len(present)), entry)
            # What an earlier setup wrote, for another version or another place of our programs.
            for keys in reversed(self._hooks_in(document)):
                if document.data["hooks"][keys[1]][keys[2]] != wanted.get(keys[1]):
                    self._remove_hook(file, document, keys)

    def _remove_hooks(self, file: File) -> None:
        with file.as_json() as document:
            ours = self._hooks_in(document)
            for keys in reversed(ours):
                self._remove_hook(file, document, keys)
            is_last = ours and not any(document.data.get("hooks", {}).values())
            if is_last and self.host["flat_hooks"] and file.found_empty.pop("version", None) is None:
                with suppress(KeyError):
                    document.delete(("version",))

    def _hooks_in(self, document: JsonText) -> dict[Keys, str]:
        """The commands of our hooks, in the file's order."""
        commands = _commands(document.data.get("hooks"), ("hooks",))
        return {keys: command for keys, command in commands if self._our_hook.search(command)}

    @staticmethod
    def _remove_hook(file: File, document: JsonText, keys: Keys) -> None:
        entry = document.data["hooks"][keys[1]][keys[2]]
        shares_its_group = len(entry.get("hooks", ())) > 1
        document.delete(keys if shares_its_group else keys[:3])
        file.prune(document, keys[:2])
        file.prune(document, keys[:1])

    def _add_server(self, file: File) -> bool:
        with file.as_json_or_toml() as document:
            file.make_room(document, (self.host["servers_key"],), {})
            present = self._server_in(document.data)
            if present is not None and not _is_our_server(present):
                return False
            # The user may have added options, such as --read-only.
            entry = self.host["server"] | (present or {}) | {"command": self._program(_SERVER)}
            if entry != present:
                document.put((self.host["servers_key"], "bhived"), entry)
        return True

    def _remove_server(self, file: File) -> None:
        with file.as_json_or_toml() as document:
            if _is_our_server(self._server_in(document.data)):
                document.delete((self.host["servers_key"], "bhived"))
                file.prune(document, (self.host["servers_key"],))

    def _server_in(self, data: dict[str, Any]) -> Any:
        servers = data.get(self.host["servers_key"])
        return servers.get("bhived") if isinstance(servers, dict) else None

    def _program(self, name: str) -> str:
        """The full path. A project's files are shared, so they get the bare name if any shell would find that."""
        beside = os.pathsep.join([str(Path(sys.argv[0]).absolute().parent), sysconfig.get_path("scripts")])
        if (path := shutil.which(name, path=beside)) is None:
            raise ConfigurationError(f"cannot find the program {name}; install bhived again")
        on_path = shutil.which(name)
        needs_activation = not on_path or (Path(on_path).parent.parent / "pyvenv.cfg").exists()
        return name if self.project and not needs_activation and Path(path).samefile(on_path or "") else path


def _expanded(path: str) -> Path:
    return Path(re.sub(r"\$\{(\w+):-(.*?)\}", lambda found: os.environ.get(found[1]) or found[2], path)).expanduser()


def _commands(events: object, keys: Keys) -> Iterator[tuple[Keys, str]]:
    """Every hook in an object of events, whether an event lists hooks or groups of them."""
    for event, entries in events.items() if isinstance(events, dict) else ():
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            if isinstance(entry, dict) and isinstance(entry.get("command"), str):
                yield (*keys, event, index), entry["command"]
            elif isinstance(entry, dict):
                yield from _commands({"hooks": entry.get("hooks")}, (*keys, event, index))


def _is_our_server(entry: Any) -> bool:
    match entry:
        case {"command": str(command), "args": ["mcp", *_]}:
            return Path(command).stem == _SERVER
    return False
