"""Printing for people and for scripts. Lessons are strangers' text, so none of it may steer a terminal."""

import io
import json
import os
import shutil
import sys
import textwrap
from collections.abc import Sequence
from contextlib import suppress

from bhived_results.text import one_line, printable, shorten


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_text(text: str, indent: str = "") -> None:
    print(textwrap.indent(printable(text), indent))


def print_table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Aligned columns. The last one is cut to the terminal's width."""
    lines = [[one_line("" if cell is None else str(cell)) for cell in row] for row in (headers, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)][:-1]
    room = max(shutil.get_terminal_size((200, 0)).columns - sum(widths) - 2 * len(widths), 40)
    for *cells, last in lines:
        print("  ".join([*map(str.ljust, cells, widths), shorten(last, room)]).rstrip())


def print_facts(facts: Sequence[tuple[str, object]]) -> None:
    """Names and their values, which are never cut."""
    width = max((len(name) for name, _ in facts), default=0)
    for name, value in facts:
        print(name.ljust(width), one_line(str(value)), sep="  ")


def print_done(sentence: str, result: object, as_json: bool) -> None:
    """Reports a change that has been made. If that fails, the command has still succeeded, and says so on stderr.

    So the sentence must hold no secret, and nothing that exists only there.
    """
    try:
        if as_json:
            print_json(result)
        else:
            print_text(sentence)
        sys.stdout.flush()
    except OSError as error:
        drop_unwritten_output()
        say(f"bhived: done, but the output could not be written ({error.strerror}).\n{printable(sentence)}")


def say(message: str) -> None:
    """A remark for the person, kept out of what a script reads."""
    sys.stdout.flush()  # A log of both streams keeps their order, and a full disk fails before success is announced.
    with suppress(OSError):
        print(message, file=sys.stderr, flush=True)


def print_error(error: Exception) -> None:
    drop_unwritten_output()
    for line in (f"bhived: {error}", *getattr(error, "__notes__", ())):
        say(one_line(line))


def prepare_streams() -> None:
    for name, mode in {"stdin": "r", "stdout": "w", "stderr": "w"}.items():
        if getattr(sys, name) is None:  # It was closed, as by `2>&-`.
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Its encoding may lack a lesson's letters.


def drop_unwritten_output() -> None:
    """Otherwise Python fails again when it flushes at exit, and changes the exit code."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
