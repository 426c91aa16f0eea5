"""Keeps daemon threads out of ONNX Runtime while Python exits, since one caught there aborts the process."""

import atexit
import concurrent.futures.thread  # noqa: F401  # The model's libraries need it, and during exit it cannot load.
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

GRACE_SECONDS = 1.0
"""The longest that exit waits for work under way."""

_exiting = threading.Event()
_working: set[int] = set()


@contextmanager
def finished_before_exit() -> Iterator[None]:
    """Exit waits for this block. A daemon thread that comes later stops here, so enter it holding no lock."""
    thread = threading.get_ident()
    _working.add(thread)
    try:
        if _exiting.is_set() and threading.current_thread().daemon:
            _working.discard(thread)
            threading.Event().wait()
        yield
    finally:
        _working.discard(thread)


@atexit.register
def _wait_for_work() -> None:
    _exiting.set()
    deadline = time.monotonic() + GRACE_SECONDS
    while _working and time.monotonic() < deadline:
        time.sleep(0.002)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_working.clear)
