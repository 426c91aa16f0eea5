"""What a tool's name, its arguments or its shell command tell about its result.

Of all this, only the program's name and the first name in a request's path are ever sent.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from bhived_spec import errors

from ._output import parsed

_LONGEST_COMMAND = 20_000
_INNER_SHELL = r"""(?s)^\s*(?:\S*/)?(?:ba|da|z)?sh -\w*c (['"]?)(.*)\1\s*$"""
# Here-documents, quoted text, comments, `2>&1` and continued lines.
_NOT_COMMANDS = (
    r"""(?s)<<-? ?['"]?(\w+)['"]?.*?(?:\n\s*\1\b|$)"""
    r"""|'[^']*(?:'|$)|"(?:\\.|[^"\\])*(?:"|$)|(?:^|\s)#[^\n]*|\d?>&\d|&(?=>)|\\\n"""
)
_LAUNCHER = r"\w+=\S*|sudo|env|time|nohup|exec|timeout|xargs|npx|uvx|(?:uv|poetry) run|python[\d.]* -m|-\S+|\d+[smh]?"
_PROGRAM = rf"\s*(?:(?:{_LAUNCHER})\s+)*(?:\S*[/\\])?([A-Za-z][\w.+-]{{0,39}})(?!\S)"
_LOG = r"(?:\.|\s(?:--)?)log(?:s|ging)?(?![\w/-])"
_WRITTEN = r"(?:>|\btee(?: -a)? ) ?([^\s;&|>]+)"

# These print files, logs or their own arguments, so their output may hold any text.
_PRINTERS = {"cat", "tac", "zcat", "bat", "head", "tail", "less", "more", "nl", "strings", "view", "Get-Content"}
READERS = _PRINTERS | {
    *("cd", "pwd", "echo", "printf", "ls", "find", "journalctl", "dmesg"),
    *("grep", "egrep", "zgrep", "rg", "ag", "sed", "awk", "cut", "tr", "sort", "uniq", "wc", "jq", "diff"),
}
_READING_SUBCOMMAND = r"\s*(?:git(?: -C \S+| --\S+)* (?:show|log|diff|grep|blame)|\S+(?: \S+){0,3} logs)(?!\S)"
_READING_TOOL = r"read|view|cat|grep|search|browse|retriev\w+|web|url|page|source|files?|logs?|diff|doc(?:ument)?s?"
_RUNNING_TOOL = r"run|exec\w*|shell|bash|tests?|build|compile"
_ASIDES = READERS | {"export", "set", "true", "tee", "rm", "sleep", "fi", "done"}


def command_in(arguments: Any) -> str:
    """The shell command in a tool call's arguments, which are a mapping or JSON text. Empty if there is none."""
    fields = _fields(arguments)
    command = next((fields[name] for name in ("command", "cmd", "commands") if fields.get(name)), "")
    words = fields.get("args")
    if not command and isinstance(words, list) and words and not str(words[0]).isupper():  # Not Redis's GET or SET.
        command = words
    if not isinstance(command, list):
        return str(command)
    import shlex

    parts = list(map(str, command))
    return "\n".join(parts) if " " in parts[0] else shlex.join(parts)  # Several commands, or the words of one.


def endpoint_of(command: str, arguments: Any) -> str | None:
    """Of an HTTP request, such as "/refunds", and None for any other call.

    The rest of a path may hold a person's name or a secret, and so may a first name that is no plain word.
    """
    fields = _fields(arguments) or {"url": arguments}
    places = [command] if command else [fields.get(name) for name in ("url", "uri", "endpoint", "text")]
    if command and not any(step[1] in ("curl", "wget", "http", "xh") for step in _steps(command)):
        return None
    for place in places:
        if isinstance(place, str) and (url := re.search(r"(?:https?://[^\s/'\"]+|^(?=/))(\S*)", place[:2000])):
            name = re.search(errors.ENDPOINT, f"GET {url[1]}")
            return f"/{name[1]}" if name and re.fullmatch(r"[a-z._-]{1,24}(?:[A-Z][a-z]+){0,2}", name[1]) else ""
    return None


def program_of(command: str, error: str = "") -> str:
    """Of a chain of commands, the one that the error names, or else the last that does real work."""
    programs = [step[1] for step in _steps(command)]
    named = [program for program in programs if f"{program}:" in error]
    working = [step[1] for step in _steps(command) if step[1] not in _ASIDES and "git status" not in step.string]
    return (named or working or programs or [""])[-1]


def readers_in(command: str) -> list[str]:
    """The programs of a command that does nothing but read. Empty for any other command."""
    steps = _steps(command)
    only_reads = all(step[1] in READERS or re.match(_READING_SUBCOMMAND, step.string) for step in steps)
    return [step[1] for step in steps] if only_reads and not runs_a_script(command) else []


def prints_old_text(command: str) -> bool:
    """Whether it also prints a file or a log that it did not write, as in `make; cat old.log` or `ssh a tail b`."""
    written = re.findall(_WRITTEN, _bare(command))
    starts = (pipeline.partition("|")[0] for pipeline in re.split(r"[;&\n]+|\|\|", _bare(command)))
    return any(
        re.match(_READING_SUBCOMMAND, start) or _PRINTERS & set(start.split()) or re.search(_LOG, start)
        for start in starts
        if ">" not in start and not any(file in start for file in written)
    )


def is_reading_tool(name: str) -> bool:
    """True for the likes of `read_file`, `WebSearch` and `get_logs`."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+", name)]
    reads, runs = (any(re.fullmatch(kind, word) for word in words) for kind in (_READING_TOOL, _RUNNING_TOOL))
    return reads and not runs


def runs_a_script(command: str) -> bool:
    return re.search(r"<<|\bpython[\d.]* (?!-m )", command[:_LONGEST_COMMAND]) is not None


def hides_exit_code(command: str) -> bool:
    """True for the likes of `make | tail` and `make; git status`, whose exit code is that of their last part."""
    *earlier, _ = re.split(r"\|+|[;\n]|(?<!&)&(?!&)", _bare(command).strip("; \n"))
    return any(step[1] not in _ASIDES for part in earlier for step in _steps(part))


def _fields(arguments: Any) -> Mapping[str, Any]:
    fields = parsed(arguments) if isinstance(arguments, str) else arguments
    return fields if isinstance(fields, Mapping) else {}


@lru_cache(4)  # One result asks several times.
def _steps(command: str) -> list[re.Match[str]]:
    """The start of each simple command, with its program as the first group."""
    return [start for step in re.split(r"[;&|\n()]+", _bare(command)) if (start := re.match(_PROGRAM, step[:300]))]


def _bare(command: str) -> str:
    return re.sub(_NOT_COMMANDS, " ", re.sub(_INNER_SHELL, r"\2", command[:_LONGEST_COMMAND]))
