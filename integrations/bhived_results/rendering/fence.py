"""Keeps a stranger's text inside its own entry.

Only we write at the left margin. Every further line of a lesson starts with a gutter, so nothing in it can
pass for a heading, an entry, a `query_id` or the end of the fence. The text is otherwise left as it is.
"""

import re
import textwrap

from bhived_spec import texts
from bhived_spec.hosts import HOST_TAGS

from ..text import one_line, printable, shorten

OPEN, CLOSE = "<bhived-notes>", "</bhived-notes>"
GUTTER = "\n  | "
# How a tag of the fence can begin: as we write it, as a host escapes it, and as `square_fenced` writes it.
TAG_START = r"(?:<|&lt;|\[)"

# Ours, and those in which a coding agent's host speaks to its model.
_FORGED_TAG = re.compile(rf"{TAG_START}(?=[\s/]{{0,9}}bhived-notes)|<(?=[\s/]{{0,9}}(?:{HOST_TAGS})\b)", re.IGNORECASE)
_LONGEST_LINE = 200


def fenced(*lines: str) -> str:
    return "\n".join([texts.NOTICE, OPEN, *lines, CLOSE])


def square_fenced(block: str) -> str:
    """The block for a host that escapes `<` and `>`, which would garble the fence."""
    return block.replace(OPEN, "[bhived-notes]").replace(CLOSE, "[/bhived-notes]")


def cleaned(text: str) -> str:
    """The text without control codes and without anything that looks like a tag of the fence."""
    text = printable(text)
    if text[:1].isspace():  # Taking the indentation from the first line alone would change what code means.
        text = textwrap.dedent(text)
    return _FORGED_TAG.sub("‹", text.strip())


def guttered(text: str) -> str:
    """A cleaned text, with its line breaks and indentation, kept off the left margin."""
    return text.replace("\n", GUTTER)


def quoted(text: str) -> str:
    return guttered(cleaned(text))


def guttered_length(text: str) -> int:
    return len(text) + text.count("\n") * (len(GUTTER) - 1)


def inline(text: str, limit: int = _LONGEST_LINE) -> str:
    """A title, or any other short value from a server, on one line."""
    return shorten(_FORGED_TAG.sub("‹", one_line(text[: 2 * limit])), limit)


def code(value: str) -> str:
    return f"`{inline(value.replace('`', ''))}`"
