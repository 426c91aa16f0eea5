"""What a step does: it runs something, edits a file, or only looks around."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename
from typing import Any

from bhived._steps import Edit
from bhived.failures import ToolResult, command_in

from ._shell import Command, commands_in

_LAUNCHERS = re.compile(
    r"(?:(?:\w+=\S*|sudo|env|time|nohup|exec|timeout \S+|npx|uvx|bundle exec|(?:uv|poetry|pipenv) run|-\S+"
    r"|\S*python[\d.]* -m|then|do|if|!) )*"
)
_ONLY_LOOK = frozenset(
    """[ awk bat cat cut df diff done du echo egrep else env false fi file find for grep head hexdump id jq ldd less ls
    lsof netstat nl od printenv printf ps pwd readlink realpath rg sed sleep sort ss stat strings tail tr tree true type
    uname uniq wc whereis which whoami xxd""".split()  # noqa: SIM905
)
_ASKS = re.compile(
    r"(?i)--?(?:version|help|list)|version|help|list|ls|show|status|info|env|log|logs|diff|grep|blame|ps|inspect"
    r"|freeze|describe|explain|type|pragma|why|view|rev-parse|\\d\w*"
)
_HANDLE_FILES = frozenset(["cd", "chmod", "chown", "cp", "ln", "mkdir", "mv", "rm", "rmdir", "touch"])
_PATH_FIELDS = ("path", "file_path", "file", "filename")
_OLD_FIELDS, _NEW_FIELDS = ("old_string", "old_str", "old_text"), ("new_string", "new_str", "new_text")
_WHOLE_FIELDS = ("content", "contents", "file_text", "text")
_MOST_ARGUMENTS = 100


@dataclass(frozen=True)
class Run:
    """One simple shell command, or one call of a tool that is no shell."""

    text: str
    """As it was typed, without a script that it brought along."""
    launch: tuple[str, ...]
    """The variables and launchers before its program, and the program as it was typed."""
    arguments: tuple[str, ...]
    """A tool's are `name=value`."""
    script: str = ""
    is_tool: bool = False

    @property
    def program(self) -> str:
        return basename(self.launch[-1]).rstrip("0123456789.") or self.launch[-1]

    @property
    def words(self) -> tuple[str, ...]:
        return (*self.launch, *self.arguments)

    @cached_property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not is_setting(word) or self.is_tool]

    @property
    def only_looks(self) -> bool:
        if self.is_tool:
            return any(_ASKS.fullmatch(word.partition("=")[2].partition(" ")[0]) for word in self.arguments[:1])
        changes_files = self.program == "find" and not {"-delete", "-exec"}.isdisjoint(self.arguments)
        is_reader = self.program in _ONLY_LOOK or self.launch == ("test",) or self.launch == ("command",)
        asking = [*self.operands[:1], *(word for word in self.arguments if word.startswith("-"))]
        is_setter = "-w" in self.arguments or (self.program == "make" and "--version" not in self.arguments)
        return not changes_files if is_reader else any(map(_ASKS.fullmatch, asking)) and not is_setter

    @property
    def handles_files(self) -> bool:
        return not self.is_tool and self.program in _HANDLE_FILES


Action = Run | Edit


def is_setting(word: str) -> bool:
    """An option, or a variable."""
    return re.match(r"--?\w|[A-Za-z_]\w*=", word) is not None


def actions_of(result: ToolResult) -> list[Action]:
    arguments = _mapping(result.arguments)
    if edit := _edit_by_tool(arguments):
        return [edit]
    if command := result.command or command_in(arguments):
        return list(shell_actions(command))
    if not result.tool:
        return []
    if isinstance(code := arguments.get("code"), str):
        return [Run(result.tool, (result.tool,), (), code)]
    pairs = tuple(f"{name}={value}" for name, value in _flattened(arguments))[:_MOST_ARGUMENTS]
    return [Run(result.tool, (result.tool,), pairs, is_tool=True)]


def shell_actions(line: str) -> Iterator[Action]:
    earlier = Command()
    for command in commands_in(line):
        run = _run(command)
        if run.program == "tee" and run.operands and not earlier.output_file and _written_text(earlier):
            yield Edit(run.operands[0], _written_text(earlier), "" if "-a" in run.arguments else None)
        elif command.output_file and (text := _written_text(command)):
            is_short = not command.input and "\n" not in text
            typed = f"{run.text} {'>>' if command.appends else '>'} {command.output_file}" if is_short else ""
            yield Edit(command.output_file, text, "" if command.appends else None, typed)
        elif run.program in ("sed", "perl") and any(re.match(r"-[a-zE]*i|--in-place", each) for each in run.arguments):
            yield Edit(run.arguments[-1], " ".join(run.operands[:-1]), "", run.text)
        elif run.program != "tee" and not (command.is_piped_to and run.only_looks):
            yield run
        earlier = command


def _run(command: Command) -> Run:
    words, typed = command.words, command.typed
    script, launchers = command.input, _LAUNCHERS.match(" ".join(re.sub(r"\s", "_", word) for word in words))
    start = launchers[0].count(" ") + 1 if launchers else 1
    if (
        len(words) > start + 1
        and words[start] in ("-c", "-e")
        and re.match(r"python|node|ruby", basename(words[start - 1]))
    ):
        script, words, typed = words[start + 1], words[: start + 1], [*typed[: start + 1], "…"]
    return Run(" ".join(typed), tuple(words[:start]), tuple(words[start:]), script)


def _written_text(command: Command) -> str:
    program, *arguments = command.words or [""]
    return command.input if program in ("cat", "tee") else " ".join(arguments) if program in ("echo", "printf") else ""


def _edit_by_tool(arguments: Mapping[str, Any]) -> Edit | None:
    """The frameworks' file tools all name their arguments in one of a few ways."""

    def first(names: tuple[str, ...]) -> str | None:
        return next((arguments[name] for name in names if isinstance(arguments.get(name), str)), None)

    path, new, whole = first(_PATH_FIELDS), first(_NEW_FIELDS), first(_WHOLE_FIELDS)
    if not path or "method" in arguments:
        return None
    return Edit(path, new, first(_OLD_FIELDS) or "") if new is not None else Edit(path, whole) if whole else None


def _mapping(arguments: Any) -> Mapping[str, Any]:
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    return arguments if isinstance(arguments, Mapping) else {"input": arguments} if arguments else {}


def _flattened(value: Any, name: str = "", depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and value.startswith("{") and depth:
        value = _mapping(value)
    if isinstance(value, Mapping) and depth < 4:
        for key, item in value.items():
            yield from _flattened(item, f"{name}.{key}" if name else str(key), depth + 1)
    elif isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        yield name, " ".join(value)
    else:
        yield name, value if isinstance(value, str) else json.dumps(value, default=str)
