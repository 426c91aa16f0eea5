"""What a whole process shares: a clock, and one lock that survives `fork`."""

import os
import threading
import time
from collections.abc import Callable

now = time.monotonic  # Deadlines and ages are read from this, so that tests can move the clock.

# Held only for a few dictionary operations at a time. Always write `process.lock`, because a fork replaces it.
lock = threading.RLock()


def after_fork(reset: Callable[[], None]) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)


def _replace_lock() -> None:
    global lock
    lock = threading.RLock()


after_fork(_replace_lock)
