"""What a shell command, or a tool's name, tells about its result. Only the program's name is ever sent."""

import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

_LONGEST_COMMAND = 20_000
_INNER_SHELL = r"""(?s)^\s*(?:\S*/)?(?:ba|da|z)?sh -\w*c (['"]?)(.*)\1\s*$"""
# Here-documents, quoted text, comments, `2>&1` and continued lines.
_NOT_COMMANDS = (
    r"""(?s)<<-? ?['"]?(\w+)['"]?.*?(?:\n\s*\1\b|$)"""
    r"""|'[^']*(?:'|$)|"(?:\\.|[^"\\])*(?:"|$)|(?:^|\s)#[^\n]*|\d?>&\d|\\\n"""
)
_LAUNCHER = r"\w+=\S*|sudo|env|time|nohup|exec|timeout|xargs|npx|uvx|(?:uv|poetry) run|python[\d.]* -m|-\S+|\d+[smh]?"
_PROGRAM = rf"\s*(?:(?:{_LAUNCHER})\s+)*(?:\S*[/\\])?([A-Za-z][\w.+-]{{0,39}})(?!\S)"

# These print files, logs or their own arguments, so their output may hold any text.
_READERS = {
    *("cd", "pwd", "echo", "printf", "ls", "find", "cat", "tac", "zcat", "bat", "head", "tail", "less", "more", "nl"),
    *("grep", "egrep", "zgrep", "rg", "ag", "sed", "awk", "cut", "tr", "sort", "uniq", "wc", "jq", "diff", "strings"),
    *("journalctl", "dmesg", "view", "Get-Content"),
}
_READING_SUBCOMMAND = (
    r"\s*(?:git(?: -C \S+| --\S+)* (?:show|log|diff|grep|blame)|(?:docker|kubectl)(?: \S+){0,3} logs)\b"
)
_READING_TOOL = r"read|view|cat|grep|search|browse|retriev\w+|web|url|page|source|files?|logs?|diff|doc(?:ument)?s?"
_RUNNING_TOOL = r"run|exec\w*|shell|bash|tests?|build|compile"
_ASIDES = _READERS | {"export", "set", "true", "tee", "rm", "sleep", "fi", "done"}


def command_in(arguments: Any) -> str:
    """The shell command in a tool call's arguments, which are a mapping or JSON text. Empty if there is none."""
    if isinstance(arguments, str):
        import json

        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    if not isinstance(arguments, Mapping):
        return ""
    command = next((arguments[name] for name in ("command", "cmd", "commands") if arguments.get(name)), "")
    words = arguments.get("args")
    if not command and isinstance(words, list) and words and not str(words[0]).isupper():  # Not Redis's GET or SET.
        command = words
    if not isinstance(command, list):
        return str(command)
    parts = list(map(str, command))
    return "\n".join(parts) if " " in parts[0] else shlex.join(parts)  # Several commands, or the words of one.


def program_of(command: str, error: str = "") -> str:
    """Of a chain of commands, the one that the error names, or else the last that does real work."""
    programs = [step[1] for step in _steps(command)]
    named = [program for program in programs if f"{program}:" in error]
    working = [program for program in programs if program not in _ASIDES]
    return (named or working or programs or [""])[-1]


def readers_in(command: str) -> list[str]:
    """The programs of a command that does nothing but read. Empty for any other command."""
    steps = _steps(command)
    only_reads = all(step[1] in _READERS or re.match(_READING_SUBCOMMAND, step.string) for step in steps)
    return [step[1] for step in steps] if only_reads and not runs_a_script(command) else []


def is_reading_tool(name: str) -> bool:
    """True for the likes of `read_file`, `WebSearch` and `get_logs`."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+", name)]
    reads, runs = (any(re.fullmatch(kind, word) for word in words) for kind in (_READING_TOOL, _RUNNING_TOOL))
    return reads and not runs


def runs_a_script(command: str) -> bool:
    return re.search(r"<<|\bpython[\d.]* (?!-m )", command[:_LONGEST_COMMAND]) is not None


def hides_exit_code(command: str) -> bool:
    """True for the likes of `make | tail` and `make || true`, whose exit code is that of their last part."""
    *earlier, _ = re.split(r"\|+|[;\n]|(?<!&)&(?!&)", _bare(command).strip("; \n"))
    return any(step[1] not in _ASIDES for part in earlier for step in _steps(part))


def _steps(command: str) -> list[re.Match[str]]:
    """The start of each simple command, with its program as the first group."""
    return [start for step in re.split(r"[;&|\n()]+", _bare(command)) if (start := re.match(_PROGRAM, step[:300]))]


def _bare(command: str) -> str:
    return re.sub(_NOT_COMMANDS, " ", re.sub(_INNER_SHELL, r"\2", command[:_LONGEST_COMMAND]))
