"""Cuts a pasted error down to what went wrong. Frames, quoted source and paths only say where."""

import re

from bhived_server.search.words import FILLER, terms
from bhived_spec import errors

LONG = 600
"""Characters. Past this, the lines that are neither trouble nor prose are left out."""
LONGEST = 1200
"""Past this, the middle is too. The model reads no more."""


def gist(text: str) -> str:
    """The text on one line, without noise and cut to length."""
    kept = re.sub(errors.NOISE, "", re.sub(errors.ESCAPE, "", "\n".join(text.splitlines())))
    # Of lines that differ only in their numbers, one is enough.
    by_shape = {re.sub(r"\d+", "0", line): line for line in kept.splitlines() if line.strip()}
    lines = [" ".join(line.split()) for line in by_shape.values()]
    if len(" ".join(lines)) > LONG:
        lines = _telling(lines)
    kept = " ".join(lines) or text
    return kept if len(kept) <= LONGEST else f"{kept[: LONGEST // 2]} {kept[-LONGEST // 2 :]}"


def error_lines(text: str) -> list[str]:
    """The last lines of a log that are marked as errors, the last first."""
    lines = (line.strip()[:LONG] for line in reversed(text.splitlines()))
    return list(dict.fromkeys(line for line in lines if re.search(errors.ERROR_LINE, line)))[:4]


def _telling(lines: list[str]) -> list[str]:
    """Of a long log: what a person wrote, and each line that reports trouble, with the line after it."""
    trouble = {index for index, line in enumerate(lines) if re.search(f"{errors.ERROR_LINE}|{errors.TROUBLE}", line)}
    is_prose = [len(FILLER.intersection(terms(line))) >= 2 for line in lines]
    return [line for index, line in enumerate(lines) if not trouble or trouble & {index - 1, index} or is_prose[index]]
