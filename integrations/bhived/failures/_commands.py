"""What a shell command tells about its result. Only the program's name is ever sent."""

import re

_LONGEST_COMMAND = 20_000
# Here-documents, quoted text, comments, `2>&1` and continued lines.
_NOT_COMMANDS = (
    r"""(?s)<<-? ?['"]?(\w+)['"]?.*?(?:\n\s*\1\b|$)"""
    r"""|'[^']*(?:'|$)|"(?:\\.|[^"\\])*(?:"|$)|(?:^|\s)#[^\n]*|\d?>&\d|\\\n"""
)
_LAUNCHER = r"\w+=\S*|sudo|env|time|nohup|exec|timeout|xargs|npx|uvx|(?:uv|poetry) run|python[\d.]* -m|-\S+|\d+[smh]?"
_PROGRAM = rf"\s*(?:(?:{_LAUNCHER})\s+)*(?:\S*[/\\])?([A-Za-z][\w.+-]{{0,39}})(?!\S)"
_READERS = {"cd", "echo", "cat", "head", "tail", "grep", "rg", "sed", "nl", "less", "awk", "sort", "wc"}
_ASIDES = _READERS | {"export", "set", "true", "tee", "rm", "sleep", "fi", "done"}


def program_of(command: str, error: str = "") -> str:
    """Of a chain of commands, the one that the error names, or else the last that does real work."""
    programs = _programs(command)
    named = [program for program in programs if f"{program}:" in error]
    working = [program for program in programs if program not in _ASIDES]
    return (named or working or programs or [""])[-1]


def only_reads(command: str) -> bool:
    programs = _programs(command)
    return bool(programs) and _READERS.issuperset(programs) and not runs_a_script(command)


def runs_a_script(command: str) -> bool:
    return re.search(r"<<|\bpython[\d.]* (?!-m )", command[:_LONGEST_COMMAND]) is not None


def hides_exit_code(command: str) -> bool:
    """True for the likes of `make | tail` and `make || true`, whose exit code is that of their last part."""
    return re.search(r"(?:\| ?(?:tail|head|tee)|\|\| ?true|(?:;|\|\|) ?echo)\b[^|;&\n]*$", command[-500:]) is not None


def _programs(command: str) -> list[str]:
    steps = re.split(r"[;&|\n()]+", re.sub(_NOT_COMMANDS, " ", command[:_LONGEST_COMMAND]))
    return [start[1] for step in steps if (start := re.match(_PROGRAM, step[:300]))]
