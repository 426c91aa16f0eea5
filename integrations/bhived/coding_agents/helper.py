"""The helper process. It keeps the client, and an embedded hive with its model, loaded between a session's hooks.

It takes events from its first moment, and loads the client beside that, so that only a search has to wait for it.
"""

import json
import logging
import os
import select
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from . import settings
from .choice import Choice
from .event_queue import EventQueue
from .helper_link import HelperLink

if TYPE_CHECKING:
    from .answers import Answers

_IDLE_SECONDS = 900
_SECONDS_BETWEEN_CHECKS = 0.5
_PATIENCE_SECONDS = 5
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
        self._events = EventQueue(lambda event, choice: self._answers().advice_for(event, choice))
        self._loading = threading.Lock()
        self._loaded: Answers | None = None

    def serve(self) -> None:
        threading.Thread(target=self._warm_up).start()
        while self._is_wanted():
            self._accept(_SECONDS_BETWEEN_CHECKS)
        if self._has_socket():
            self._path.unlink()
        while self._accept(0):  # Serves the hooks that connected at the last moment.
            pass

    def _answers(self) -> "Answers":
        with self._loading:
            from .answers import Answers

            self._loaded = self._loaded or Answers()
            return self._loaded

    def _warm_up(self) -> None:
        self._answers().warm_up(Choice(self._link.settings, os.sep).private_url)
        from .conversations import forget_old

        forget_old()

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
            threading.Thread(target=_send, args=[connection, self._take(connection)]).start()
        return bool(readable)

    def _take(self, connection: socket.socket) -> Callable[[], object]:
        """Returns what will give the answer. Questions are read one at a time, so that events keep their order."""
        connection.settimeout(_PATIENCE_SECONDS)
        try:
            with connection.makefile("rb") as reader:
                question = json.loads(reader.read() or "{}")
            if "event" in question:
                return self._events.put(question["event"])
        except Exception:
            log.exception("Could not read a question")
            question = {}
        return lambda: self._answers().to(question) if question else None


def _send(connection: socket.socket, answering: Callable[[], object]) -> None:
    try:
        answer = answering()
    except Exception:
        log.exception("Could not answer")
        answer = None
    with connection, suppress(ConnectionError, TimeoutError):
        connection.sendall(json.dumps(answer).encode())


def main(descriptor: str, path: str) -> None:
    os.closerange(int(descriptor) + 1, 1024)  # A host may wait for the pipes that it gave the hook to be closed.
    if os.fstat(sys.stderr.fileno()).st_size > _LONGEST_LOG:
        os.ftruncate(sys.stderr.fileno(), 0)
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
    with socket.socket(fileno=int(descriptor)) as listener:
        Helper(listener, Path(path)).serve()
    # Python waits for the answers in progress only after it has stopped new threads, which a search needs.
    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.main_thread():
            thread.join()


if __name__ == "__main__":
    main(*sys.argv[1:])
