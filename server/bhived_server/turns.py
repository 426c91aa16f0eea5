"""Lets a server's threads take turns at running Python.

Only one of them can run it at a time anyway. But NumPy, SQLite and each file lock let go of the interpreter for a
moment, hundreds of times in a search. Passing it to another core each time makes a busy server much slower.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_EXPIRY_SECONDS = 0.05
"""A turn holds nobody up once so long has passed since it was asked for. So turns guard nothing, and stall nothing."""


class _OfThisThread(threading.local):
    """Not a context variable: a thread that is handed a copy of the context would end the same turn again."""

    turn: "tuple[Turns, threading.Lock] | None" = None


_own = _OfThisThread()


class Turns:
    """First come, first served."""

    def __init__(self) -> None:
        self._last = threading.Lock(), 0.0  # What is released when the latest turn ends, and when that turn expires.
        self._queueing = threading.Lock()

    def run(self, work: Callable[[], T]) -> T:
        self.take()
        try:
            return work()
        finally:
            end_turn()

    def take(self) -> None:
        (own := threading.Lock()).acquire()
        with self._queueing:
            (earlier, expiry), self._last = self._last, (own, time.monotonic() + _EXPIRY_SECONDS)
        earlier.acquire(timeout=max(expiry - time.monotonic(), 0))
        _own.turn = self, own


def end_turn() -> Turns | None:
    """The thread goes on without one. Returns where it had one, if it did."""
    if turn := _own.turn:
        _own.turn = None
        turn[1].release()
    return turn[0] if turn else None


@contextmanager
def out_of_turn() -> Iterator[None]:
    """For a wait, or for long work that needs no interpreter. Others have their turns meanwhile."""
    turns = end_turn()
    yield
    if turns:
        turns.take()
