"""Daemon threads. An executor's threads are joined by `asyncio.run` and at exit, which defeats any deadline.

Threads are grouped in lanes, one for each server, so that calls to a server that hangs cannot delay those to another.
"""

import contextvars
import threading
from collections.abc import Callable, Hashable
from queue import Empty, SimpleQueue

from bhived._core import process

_MOST_IN_A_LANE = 256
_IDLE_SECONDS = 30


class _Lane:
    def __init__(self, name: Hashable) -> None:
        self.name = name
        self.jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self.threads = 0
        self.unfinished_jobs = 0

    def work(self) -> None:
        while True:
            try:
                self.jobs.get(timeout=_IDLE_SECONDS)()
            except Empty:
                if self._retire():
                    return
            else:
                with process.lock:
                    self.unfinished_jobs -= 1

    def _retire(self) -> bool:
        """Gives up one thread, unless a job has just arrived for it. The last thread takes the lane with it."""
        with process.lock:
            if self.threads <= self.unfinished_jobs:
                return False
            self.threads -= 1
            if not self.threads:
                del _lanes[self.name]
            return True


_lanes: dict[Hashable, _Lane] = {}
process.after_fork(_lanes.clear)


def in_background(job: Callable[[], None], lane_name: Hashable) -> None:
    """Runs a job, which must not raise, with the caller's context variables."""
    context = contextvars.copy_context()
    with process.lock:
        lane = _lanes.get(lane_name) or _lanes.setdefault(lane_name, _Lane(lane_name))
        lane.unfinished_jobs += 1
        needs_thread = lane.threads < min(lane.unfinished_jobs, _MOST_IN_A_LANE)
        lane.threads += needs_thread
    lane.jobs.put(lambda: context.run(job))
    if needs_thread:
        threading.Thread(target=lane.work, name="bhived", daemon=True).start()
