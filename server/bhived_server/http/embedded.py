"""The hive inside the calling process, behind httpx's transport interface."""

import threading
from functools import partial

import httpx

from bhived_server.errors import HiveError, NotSavedError
from bhived_server.hive import Hive
from bhived_server.http import dispatch
from bhived_server.http.messages import Request, Response
from bhived_server.keys import LOCAL, operator
from bhived_server.search.exit_guard import finished_before_exit
from bhived_server.storage.waiting import waiting_at_most

_SHARE_FOR_WAITING = 0.9
"""Of a request's timeout. The rest is for "not saved" to reach the caller before it gives up and knows nothing."""


class EmbeddedTransport(httpx.BaseTransport):
    """Answers requests from a database URL, with no key, as an admin of `team`, by default `local`.

    Threads may share one. After a fork, the child makes its own.
    """

    def __init__(self, url: str, *, create: bool = True, team: str | None = None) -> None:
        self._caller = LOCAL if team is None else operator(team)
        self._open = partial(Hive, url, create=create)
        self._hive: Hive | None = self._open()
        self._reopening = threading.Lock()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        path, _, query = request.url.raw_path.decode("ascii").partition("?")
        message = Request(request.method, path, query, dict(request.headers), request.read())
        timeout = request.extensions.get("timeout", {}).get("read")
        with finished_before_exit(), waiting_at_most(timeout and timeout * _SHARE_FOR_WAITING):
            response = self._answer(message)
        return httpx.Response(response.status, headers=response.headers, stream=httpx.ByteStream(response.body))

    def load(self) -> None:
        """Loads the model and the indexes now, so that the first search need not."""
        if hive := self._hive:
            hive.indexes.load()

    def close(self) -> None:
        if self._hive:
            self._hive.close()

    def _ready(self) -> Hive:
        with self._reopening:
            self._hive = self._hive or self._open()
            return self._hive

    def _answer(self, request: Request) -> Response:
        """The call that finds the files deleted or replaced is refused. The next opens them as a new process would."""
        try:
            hive = self._ready()
        except HiveError as error:
            return dispatch.refusal(NotSavedError(error))
        response = dispatch.handle(hive, request, self._caller)
        with self._reopening:
            if hive is self._hive and hive.database.backend.has_lost_files:
                self._hive = None
                hive.close()
        return response
