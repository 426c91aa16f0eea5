"""Small operations on text that we did not write."""

import re
from collections.abc import Sequence

# A terminal's colour codes, other control codes except tabs and line breaks, halves of emoji,
# and marks that hide or reorder text.
_UNPRINTABLE = (
    r"\x1b\[[0-9;?]*[ -/]*[@-~]|"
    "[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\ud800-\udfff"
    "\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
)
_GAP = "\n…\n"


def printable(text: str) -> str:
    """The text with nothing that could steer a terminal, and with one kind of line break."""
    lines = text.splitlines()
    return "\n".join(line if line.isprintable() else re.sub(_UNPRINTABLE, "", line) for line in lines)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def sendable(text: str) -> str:
    """The text without NULs, and with any half of an emoji replaced: neither survives JSON and SQL."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", "")


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def keep_both_ends(text: str, limit: int) -> str:
    """Drops the middle of a long paste: the question is usually at its start and the error at its end."""
    if len(text) <= limit:
        return text
    end = max((limit - len(_GAP)) // 2, 1)
    return (text[:end] + _GAP + text[-end:])[:limit]


def fair_limit(lengths: Sequence[int], budget: int) -> int:
    """The largest length to which texts can be cut so that all fit. Short ones leave their share to long ones."""
    for done, length in enumerate(sorted(lengths)):
        share = budget // (len(lengths) - done)
        if length > share:
            return share
        budget -= length
    return max(lengths, default=0)
