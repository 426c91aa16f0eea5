"""Waiting for locks: never past the caller's deadline, and always in Python, where Ctrl-C is heard."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from bhived_server.errors import StorageBusyError
from bhived_server.turns import out_of_turn

LOCK_WAIT_SECONDS = 60.0
_PAUSE_SECONDS = 0.002

_deadline: ContextVar[float] = ContextVar("deadline", default=float("inf"))


@contextmanager
def waiting_at_most(seconds: float | None) -> Iterator[None]:
    """All waits for locks in this block end within `seconds` from now. None sets no limit of the caller's own."""
    token = _deadline.set(time.monotonic() + (seconds_left() if seconds is None else min(seconds, seconds_left())))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    return max(0.0, min(_deadline.get() - time.monotonic(), LOCK_WAIT_SECONDS))


def wait_until(succeeds: Callable[[], object], name: str) -> None:
    """Try again and again for a lock of the database with this name."""
    deadline = time.monotonic() + seconds_left()
    while not succeeds():
        if time.monotonic() >= deadline:
            raise busy(name)
        time.sleep(_PAUSE_SECONDS)


@contextmanager
def holding(lock: "threading.Lock | threading.Semaphore", name: str) -> Iterator[None]:
    if not lock.acquire(blocking=False):
        with out_of_turn():
            if not lock.acquire(timeout=seconds_left()):
                raise busy(name)
    try:
        yield
    finally:
        lock.release()


def busy(name: str) -> StorageBusyError:
    return StorageBusyError(f"{name} is locked by another writer, and the time to wait for it ran out")
