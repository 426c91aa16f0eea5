"""What every detector shares: patterns that compile on first use, and the spans that they find."""

import re
from collections.abc import Callable, Iterable
from functools import cache

ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
MASK = "<redacted>"
_MOST_ROUNDS = 4

# Start, end, and the kind of thing between them.
Span = tuple[int, int, str]


@cache
def regex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def before(text: str, position: int, length: int = 60) -> str:
    return text[max(0, position - length) : position]


def word_start(text: str, end: int, characters: str) -> int:
    """Where the run of these characters that stops at `end` begins, not counting the letter of an escape."""
    window = before(text, end, 128)
    start = end - len(window) + len(window.rstrip(characters))
    escape = text[start - 1 : start] == "\\" and regex(r"[nrt]|u[0-9a-f]{4}").match(text, start, end)
    return escape.end() if escape else start


def pieces(word: str) -> list[str]:
    """The word cut wherever letter case, digits or punctuation cut it: dbURL2 gives db, URL and 2."""
    return regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+").findall(word)


def merge(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with overlapping ones joined under the kind that starts or was found first."""
    merged: list[Span] = []
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if merged and start < merged[-1][1]:
            start, earlier_end, kind = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end, kind))
    return merged


def replace_all(
    text: str, find: Callable[[str], list[Span]], placeholder: Callable[[str], str]
) -> tuple[str, list[str]]:
    """The text with a placeholder for everything that `find` sees in it, and the kinds of those things."""
    kinds: list[str] = []
    # A placeholder can uncover a neighbour, so search again until nothing is left.
    for _ in range(_MOST_ROUNDS):
        spans = find(text)
        if not spans:
            return text, kinds
        parts: list[str] = []
        position = 0
        for start, end, kind in spans:
            parts += text[position:start], placeholder(kind)
            kinds.append(kind)
            position = end
        text = "".join(parts) + text[position:]
    # Only contrived text gets here. Dropping all of it keeps the time linear and leaks nothing.
    return placeholder(kinds[-1]), kinds
