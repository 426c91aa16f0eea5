"""The helper process. It keeps the client, and an embedded hive with its model, loaded between a session's hooks."""

import json
import logging
import os
import select
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from . import conversations, settings
from .answers import Answers
from .helper_link import HelperLink

_IDLE_SECONDS = 900
_SECONDS_BETWEEN_CHECKS = 0.5
_PATIENCE_SECONDS = 10
_LONGEST_LOG = 1_000_000

log = logging.getLogger("bhived.helper")


class Helper:
    def __init__(self, listener: socket.socket, path: Path) -> None:
        self._listener = listener
        self._path = path
        self._inode = path.stat().st_ino
        self._link = HelperLink(settings.from_environment())
        self._idle_seconds = float(os.environ.get("BHIVED_HELPER_IDLE_SECONDS") or _IDLE_SECONDS)
        self._last_asked_at = time.monotonic()
        self._answers = Answers()

    def serve(self) -> None:
        while self._is_wanted():
            self._accept(_SECONDS_BETWEEN_CHECKS)
        if self._has_socket():
            self._path.unlink()
        while self._accept(0):  # Those that connected at the last moment.
            pass

    def _is_wanted(self) -> bool:
        """False when idle or dismissed, after an upgrade, and after a change of the stored key."""
        is_idle = time.monotonic() - self._last_asked_at > self._idle_seconds
        try:
            return not is_idle and self._has_socket() and self._link.socket_path() == str(self._path)
        except OSError:  # The package is being replaced or removed.
            return False

    def _has_socket(self) -> bool:
        try:
            return self._path.stat().st_ino == self._inode
        except OSError:
            return False

    def _accept(self, seconds: float) -> bool:
        readable, _, _ = select.select([self._listener], [], [], seconds)
        if readable:
            self._last_asked_at = time.monotonic()
            connection, _ = self._listener.accept()
            threading.Thread(target=self._answer, args=[connection]).start()
        return bool(readable)

    def _answer(self, connection: socket.socket) -> None:
        connection.settimeout(_PATIENCE_SECONDS)
        with connection, connection.makefile("rb") as reader, suppress(ConnectionError, TimeoutError):
            if question := reader.read():
                try:
                    answer = self._answers.to(json.loads(question))
                except Exception:
                    log.exception("Could not answer")
                    answer = None
                connection.sendall(json.dumps(answer).encode())


def main(descriptor: str, path: str) -> None:
    if os.fstat(sys.stderr.fileno()).st_size > _LONGEST_LOG:
        os.ftruncate(sys.stderr.fileno(), 0)
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
    conversations.forget_old()
    with socket.socket(fileno=int(descriptor)) as listener:
        Helper(listener, Path(path)).serve()
    # Python waits for the answers in progress only after it has stopped new threads, which a search needs.
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.main_thread():
            thread.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
