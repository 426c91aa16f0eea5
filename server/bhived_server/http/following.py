"""An embedded hive that answers from a worktree's `.bhived/lessons/`, as the files are at that moment."""

import logging
from collections.abc import Callable

from bhived_server.errors import StorageError
from bhived_server.hive import Hive
from bhived_server.http.embedded import EmbeddedTransport
from bhived_server.transfer.following import Follower

log = logging.getLogger(__name__)


class FollowingTransport(EmbeddedTransport):
    def __init__(self, url: str, root: str, mask: Callable[[str], str]) -> None:
        super().__init__(url)
        self.problems: list[str] = []
        """The files that could not be read, each with its cause."""
        self._root, self._mask = root, mask
        self._following: tuple[Hive, Follower] | None = None

    def _ready(self) -> Hive:
        hive = super()._ready()
        if not (self._following and self._following[0] is hive):
            self._following = hive, Follower(hive, self._root, self._mask)
        follower = self._following[1]
        try:
            follower.catch_up()
        except StorageError:
            if not hive.database.backend.has_lost_files:
                raise
            self._hive = None  # It is only a cache, which anyone may delete.
            hive.close()
            return self._ready()
        for problem in (each for each in follower.problems if each not in self.problems):
            log.warning("Left out %s", problem)
        self.problems = follower.problems
        return hive
