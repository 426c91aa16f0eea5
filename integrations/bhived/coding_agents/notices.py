"""What is said at an event: text for the model, and short lines for the person."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from bhived_results.text import one_line, shorten

from .files import conversation_file, write_private

_LONGEST_NOTICE = 200


class Notice(NamedTuple):
    text: str
    once: str | None = None
    """Names a matter, such as one key's expiry, of which the person is told once in all conversations together."""


class Advice(NamedTuple):
    text: str | None = None
    notices: Sequence[Notice] = ()


def lines_to_show(notices: Iterable[Notice]) -> list[str]:
    """Counts the notices as told. They are cleaned, because a lesson's title must not steer a terminal."""
    texts = dict.fromkeys(notice.text for notice in notices if notice.once is None or _is_news(notice.once))
    return [shorten(f"bhived: {one_line(text)}", _LONGEST_NOTICE) for text in texts]


def _is_news(matter: str) -> bool:
    if (mark := conversation_file(f"told {matter}")).exists():
        return False
    with suppress(OSError):
        write_private(mark, "{}")
    return True
