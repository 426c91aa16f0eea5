"""Our three parts in one host's files: the hooks, the MCP server and the skill."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from bhived import ConfigurationError
from bhived_spec.hosts import HOSTS, SKILL

from ..files import expanded
from .edits import Edits, File
from .hooks import HOOK, HookEntries

_SERVER = "bhived"
_GROWING_LISTS = "args", "env_vars"
_MARK_OF_OUR_SKILL = "generated-by: bhived"


class Installation:
    """One host's files in a project, or those of the user if `project` is None."""

    def __init__(self, name: str, project: Path | None) -> None:
        self.host, self.project = HOSTS[name], project
        self.title: str = self.host["title"]
        files = self.host["project" if project else "user"]
        places = {part: (project or Path()) / expanded(path) for part, path in files.items()}
        self.hooks_path, self.server_path = places["hooks"], places["mcp"]
        self.skill_path = places["skills"] / "bhived" / "SKILL.md"
        self._hooks = HookEntries(self.host)

    @property
    def host_is_installed(self) -> bool:
        return expanded(self.host["folder"]).is_dir() or any(map(shutil.which, self.host["programs"]))

    @property
    def is_connected(self) -> bool:
        """Whether our hooks are in the host's file, even if that file cannot be parsed."""
        try:
            return self._hooks.pattern.search(self.hooks_path.read_text("utf-8", "replace")) is not None
        except OSError:
            return False

    @property
    def steps(self) -> list[str]:
        """What the user must still do."""
        steps = [self.host["project_step"] if self.project else None, self.host["step"]]
        if (unattended := self.host["unattended"]) and not self._allows_tools():
            steps.append(unattended["step"].format(setup=self._setup_command))
        return [step for step in steps if step]

    @property
    def _setup_command(self) -> str:
        return f"bhived setup {self.host['name']}{' --project' if self.project else ''}"

    def add(self, edits: Edits, allow_tools: bool) -> list[str]:
        """Returns a remark for each part that was left alone, because the user changed it or something has its name."""
        remarks = self._hooks.add(edits.file(self.hooks_path), self._program(HOOK))
        allowed = (self.host["unattended"] or {}) if allow_tools else {}
        if allowed.get("permission"):
            self._permit(edits.file(self.hooks_path), allowed["permission"])
        if not self._add_server(edits.file(self.server_path), allowed.get("server", {})):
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
        self._withdraw_permission(edits.file(self.hooks_path))
        self._hooks.remove(edits.file(self.hooks_path))
        if self.server_path not in shared:
            self._remove_server(edits.file(self.server_path))
        if self.skill_path not in shared and _MARK_OF_OUR_SKILL in (edits.file(self.skill_path).before or ""):
            edits.file(self.skill_path).after = None

    def faults(self) -> Iterator[str]:
        """What keeps the installed parts from working, each as what to do about it."""
        edits = Edits()
        with edits.file(self.hooks_path).as_json() as document:
            missing, programs = self._hooks.lacking(document), self._hooks.programs(document)
            if document.data.get("disableAllHooks") is True:
                yield f"take disableAllHooks out of {self.hooks_path}"
            if document.has_comments and self.host["refuses_comments"]:
                yield f"take the comments out of {self.hooks_path}, or {self.title} ignores that file"
        with edits.file(self.server_path).as_json_or_toml() as servers:
            server = self._server_in(servers.data)
        if not self.skill_path.is_file():
            missing.append("the skill")
        if server is None:
            missing.append("the MCP server")
        elif _is_our_server(server):
            programs.add(server["command"])
            if _completed(server, self.host["server"]) != server:
                missing.append("the MCP server's newer options")
        missing += [program for program in programs if not shutil.which(program)]
        if missing:
            yield f"run `{self._setup_command}` again, to add {', '.join(sorted(missing))}"

    def _allows_tools(self) -> bool:
        unattended, edits = self.host["unattended"], Edits()
        with suppress(ConfigurationError), edits.file(self.server_path).as_json_or_toml() as servers:
            if unattended["permission"]:
                return f'"{unattended["permission"]}' in (edits.file(self.hooks_path).before or "")
            return bool(unattended["server"].keys() & (self._server_in(servers.data) or {}))
        return False

    @staticmethod
    def _permit(file: File, permission: str) -> None:
        with file.as_json() as document:
            file.make_room(document, ("permissions",), {})
            file.make_room(document, ("permissions", "allow"), [])
            if permission not in (present := document.data["permissions"]["allow"]):
                document.put(("permissions", "allow", len(present)), permission)

    def _withdraw_permission(self, file: File) -> None:
        permission = (self.host["unattended"] or {}).get("permission")
        with file.as_json() as document:
            match document.data:
                case {"permissions": {"allow": list(present)}} if permission and permission in present:
                    document.delete(("permissions", "allow", present.index(permission)))
                    file.prune(document, ("permissions", "allow"))
                    file.prune(document, ("permissions",))

    def _add_server(self, file: File, more: dict[str, Any]) -> bool:
        with file.as_json_or_toml() as document:
            file.make_room(document, (self.host["servers_key"],), {})
            present = self._server_in(document.data)
            if present is not None and not _is_our_server(present):
                return False
            entry = _completed(present or {}, self.host["server"]) | more | {"command": self._program(_SERVER)}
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


def _completed(present: dict[str, Any], wanted: dict[str, Any]) -> dict[str, Any]:
    """The server's entry with what it lacks. The user may have added options, such as --read-only."""
    entry = wanted | present
    for name in present.keys() & wanted.keys():
        if name in _GROWING_LISTS and isinstance(present[name], list):
            entry[name] = present[name] + [each for each in wanted[name] if each not in present[name]]
        elif name == "env" and isinstance(present[name], dict):
            entry[name] = wanted[name] | present[name]
    return entry


def _is_our_server(entry: Any) -> bool:
    match entry:
        case {"command": str(command), "args": ["mcp", *_]}:
            return Path(command).stem == _SERVER
    return False
