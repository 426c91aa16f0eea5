"""The thread that does a hive's chores, so that no request waits for them."""

import logging
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress

from bhived_server.errors import StorageError, StorageReadOnlyError
from bhived_server.search.exit_guard import GRACE_SECONDS

log = logging.getLogger(__name__)

ROUND_SECONDS = 5.0

Chores = Mapping[str, Callable[[], object]]
"""Each is named by what it does, in words that follow "Could not"."""


class Upkeep:
    def __init__(self, *, saving: Chores, improving: Chores) -> None:
        """Both kinds are done every few seconds, and `saving` once more at the end."""
        self.stopping = threading.Event()
        self._saving = saving
        self._improving = improving
        self._thread: threading.Thread | None = None
        self._failing: set[str] = set()
        self._lock = threading.Lock()

    def start(self, first: Chores | None = None) -> None:
        """Does nothing if the thread runs already."""
        if self._thread:
            return
        # Python refuses new threads while it exits, and the chores can wait for the next process.
        with self._lock, suppress(RuntimeError):
            if self._thread is None:
                thread = threading.Thread(target=self._run, args=[first or {}], name="hive-upkeep", daemon=True)
                thread.start()
                self._thread = thread

    def stop(self) -> None:
        self.stopping.set()
        if self._thread:
            self._thread.join(GRACE_SECONDS)

    def _run(self, first: Chores) -> None:
        self._do(first)
        while not self.stopping.is_set():
            self._do(self._saving)
            self._do(self._improving)
            self.stopping.wait(ROUND_SECONDS)
        self._do(self._saving)

    def _do(self, chores: Chores) -> None:
        for task, chore in chores.items():
            try:
                chore()
                self._failing.discard(task)
            except StorageReadOnlyError:
                pass  # Such a hive is only for searching.
            except StorageError as error:
                # It is said once, and not at the end, when a temporary hive's folder is often gone already.
                is_news = task not in self._failing and not self.stopping.is_set()
                log.log(logging.WARNING if is_news else logging.DEBUG, "Could not %s: %s", task, error)
                self._failing.add(task)
