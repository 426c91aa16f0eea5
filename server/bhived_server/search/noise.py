"""Cuts a pasted error down to what went wrong. Frames, quoted source and paths only say where."""

import re

from bhived_server.search.words import FILLER, terms

LONG = 600
"""Characters. Past this, the lines that are neither trouble nor prose are left out."""
LONGEST = 1200
"""Past this, the middle is too. The model reads no more."""

_NOISE = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"\x1b\[[0-9;]*m",  # colours
        r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d[\d:.,]*Z?",  # times in a log
        r"^ *(?:\d+ *\|.*|\d+ [-+~] .*|--> .*|\|)",  # a compiler's gutter, and the source in it
        r"^.*Traceback \(most recent call last\):",
        r'^( *)File ".*", line \d.*(?:\n\1 .*)*',  # a Python frame, and the source under it
        r"^[ \t]+at .*[\d)](?: \{)?$",  # a JavaScript, Java or .NET frame
        r"(?<!\S)\S+\.[A-Za-z]+(?::\d+)+:?",  # file.py:12:5
        r"^\S*sh: (?:line )?\d+: ",  # where a shell was in its script
        r"(?<![^\s'\"(<])(?:https?://|[A-Za-z]:\\|~?/)(?:[^\s/\\]+[/\\])+",  # the folders of a path
        r"(?<!\w)[-^~=_*]{3,}",  # underlining
    )
]
_ERROR_LINE = re.compile(r"(?i:error|exception|fatal|panic)(?:\[\w+\]| \w*\d+)?:|ERROR|: (?:command )?not found")
_TROUBLE = re.compile(r"error|exception|fail|fatal|panic|denied|refused|cannot", re.IGNORECASE)


def gist(text: str) -> str:
    """The text on one line, without noise and cut to length."""
    kept = "\n".join(text.splitlines())
    for pattern in _NOISE:
        kept = pattern.sub("", kept)
    # Of lines that differ only in their numbers, one is enough.
    by_shape = {re.sub(r"\d+", "0", line): line for line in kept.splitlines() if line.strip()}
    lines = [" ".join(line.split()) for line in by_shape.values()]
    if len(" ".join(lines)) > LONG:
        lines = _telling(lines)
    return _both_ends(" ".join(lines) or text)


def error_lines(text: str) -> list[str]:
    """The different lines of a log that look most like an error's message."""
    return list(dict.fromkeys(line.strip() for line in text.splitlines() if _ERROR_LINE.search(line[:LONG])))


def _telling(lines: list[str]) -> list[str]:
    """Of a long log: what a person wrote, and each line that reports trouble, with the line after it."""
    trouble = {index for index, line in enumerate(lines) if _TROUBLE.search(line)}
    if not trouble:
        return lines
    return [line for index, line in enumerate(lines) if trouble & {index - 1, index} or _is_prose(line)]


def _is_prose(line: str) -> bool:
    return len(FILLER.intersection(terms(line))) >= 2


def _both_ends(text: str) -> str:
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]} {text[-LONGEST // 2 :]}"
