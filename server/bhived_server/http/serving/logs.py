"""What a served hive's log looks like, and how it is written."""

import json
import logging
import os
import re
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_PLAIN = re.compile(r"[\w./:{}@-]+", re.ASCII)
_FLUSH_SECONDS = 0.1
_MOST_WAITING_LINES = 10_000
_LAST_ROUND_SECONDS = 2


def fields(**values: object) -> str:
    """As `name=value` pairs, without those that are None. No value can pass for another pair or line."""
    texts = {name: str(value) for name, value in values.items() if value is not None}
    return " ".join(f"{name}={text if _PLAIN.fullmatch(text) else json.dumps(text)}" for name, text in texts.items())


class Formatter(logging.Formatter):
    """Only a record's first line starts in the first column, so an error that quotes a caller cannot forge one."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(message)s", "%Y-%m-%dT%H:%M:%S%z")

    def format(self, record: logging.LogRecord) -> str:
        lines = super().format(record).splitlines()
        return "\n    ".join(line if line.isprintable() else repr(line) for line in lines)


class _Backlog(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.setFormatter(Formatter())
        self._lines: deque[str] = deque(maxlen=_MOST_WAITING_LINES)

    def emit(self, record: logging.LogRecord) -> None:
        try:
            self._lines.append(f"{self.format(record)}\n")
        except Exception:
            self.handleError(record)

    def write_out(self) -> None:
        lines = [self._lines.popleft() for _ in range(len(self._lines))]
        if len(lines) == _MOST_WAITING_LINES:
            lines.insert(0, "Earlier lines were dropped, because the log was not read in time.\n")
        # Not through sys.stderr, whose lock a thread that is stuck here would keep.
        unwritten = "".join(lines).encode(errors="backslashreplace")
        with suppress(OSError):
            while unwritten:
                unwritten = unwritten[os.write(sys.stderr.fileno(), unwritten) :]


@contextmanager
def written_in_background() -> Iterator[None]:
    """Meanwhile a thread writes the log to stderr, so that a full pipe or a paused terminal cannot stall the hive."""
    root, backlog = logging.getLogger(), _Backlog()
    before, root.handlers = root.handlers, [backlog]
    try:
        with repeating(backlog.write_out, _FLUSH_SECONDS):
            yield
    finally:
        root.handlers = before


@contextmanager
def repeating(task: Callable[[], None], pause_seconds: float) -> Iterator[None]:
    """Runs a task again and again on a thread of its own, and a last time when the block ends."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(pause_seconds):
            task()
        task()

    thread = threading.Thread(target=repeat, name="hive-log", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join(_LAST_ROUND_SECONDS)
