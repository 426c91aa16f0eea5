"""Makes text that we did not write fit to show."""

import re
from collections.abc import Sequence

# A terminal's colour codes, other control codes except tabs and line breaks, halves of emoji,
# and marks that hide or reorder text.
_UNPRINTABLE = (
    r"\x1b\[[0-9;?]*[ -/]*[@-~]|"
    "[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\ud800-\udfff"
    "\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """The text with nothing that could steer a terminal, and with one kind of line break."""
    lines = text.splitlines()
    return "\n".join(line if line.isprintable() else re.sub(_UNPRINTABLE, "", line) for line in lines)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def fair_limit(lengths: Sequence[int], budget: int) -> int:
    """The largest length to which texts can be cut so that all fit. Short ones leave their share to long ones."""
    for done, length in enumerate(sorted(lengths)):
        share = budget // (len(lengths) - done)
        if length > share:
            return share
        budget -= length
    return max(lengths, default=0)
