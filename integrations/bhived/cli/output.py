"""Printing for people and for scripts. Lessons are strangers' text, so none of it may steer a terminal."""

import json
import shutil
import sys
from collections.abc import Sequence

from bhived._core.text import one_line, printable, shorten


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_text(text: str) -> None:
    print(printable(text))


def print_table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Aligned columns. The last one is cut to the terminal's width."""
    lines = [[one_line(str(cell)) for cell in row] for row in (headers, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)][:-1]
    room = max(shutil.get_terminal_size((200, 0)).columns - sum(widths) - 2 * len(widths), 40)
    for *cells, last in lines:
        print(*map(str.ljust, cells, widths), shorten(last, room), sep="  ")


def print_error(error: Exception) -> None:
    print(f"bhived: {one_line(str(error))}", file=sys.stderr)
