"""What every detector shares: patterns that compile on first use, and the spans that they find."""

import re
from collections.abc import Callable, Iterable
from functools import cache

ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

# Start, end, and the kind of thing between them.
Span = tuple[int, int, str]


@cache
def regex(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def before(text: str, position: int, length: int = 60) -> str:
    return text[max(0, position - length) : position]


def run_start(text: str, end: int, characters: str) -> int:
    """Where the run of these characters that stops at `end` begins, at most 128 back."""
    window = before(text, end, 128)
    return end - len(window) + len(window.rstrip(characters))


def merge(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with overlapping ones joined under the kind that starts or was found first."""
    merged: list[Span] = []
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if merged and start < merged[-1][1]:
            start, earlier_end, kind = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end, kind))
    return merged


def replace(text: str, spans: Iterable[Span], placeholder: Callable[[str], str]) -> str:
    pieces, position = [], 0
    for start, end, kind in spans:
        pieces += text[position:start], placeholder(kind)
        position = end
    return "".join(pieces) + text[position:]
