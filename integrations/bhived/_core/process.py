"""State that a whole process shares: one lock, bounded tables and daemon threads. All of it survives `fork`."""

import contextvars
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

now = time.monotonic  # Deadlines and ages are read from this, so that tests can move the clock.

# Held only for a few dictionary operations at a time. Always use it as `_process.lock`: a fork replaces it.
lock = threading.RLock()


def after_fork(reset: Callable[[], None]) -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)


class Recent(Generic[K, V]):
    """A thread-safe table that forgets its least recently used entries."""

    def __init__(self, size: int) -> None:
        self._size = max(size, 0)
        self._entries: OrderedDict[K, V] = OrderedDict()

    def get(self, key: K) -> V | None:
        with lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def put(self, key: K, value: V) -> V:
        with lock:
            self._entries[key] = value
            self._entries.move_to_end(key)
            if len(self._entries) > self._size:
                self._entries.popitem(last=False)
        return value

    def forget(self, key: K) -> None:
        with lock:
            self._entries.pop(key, None)


class _Workers:
    """Daemon threads. An executor's would be joined by `asyncio.run` and at exit, which defeats any deadline."""

    MOST = 256
    IDLE_SECONDS = 30

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._threads = 0
        self._unfinished_jobs = 0

    def start(self, job: Callable[[], None]) -> None:
        context = contextvars.copy_context()
        with lock:
            self._unfinished_jobs += 1
            needs_thread = self._threads < min(self._unfinished_jobs, self.MOST)
            self._threads += needs_thread
        self._jobs.put(lambda: context.run(job))
        if needs_thread:
            threading.Thread(target=self._work, name="bhived", daemon=True).start()

    def _work(self) -> None:
        while True:
            try:
                self._jobs.get(timeout=self.IDLE_SECONDS)()
            except Empty:
                with lock:
                    if self._threads > self._unfinished_jobs:
                        self._threads -= 1
                        return
            else:
                with lock:
                    self._unfinished_jobs -= 1


_workers = _Workers()


def in_background(job: Callable[[], None]) -> None:
    """Runs a job, which must not raise, with the caller's context variables."""
    _workers.start(job)


def _reset() -> None:
    global lock, _workers
    lock, _workers = threading.RLock(), _Workers()


after_fork(_reset)
