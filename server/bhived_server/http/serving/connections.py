"""Time-outs for connections, and a limit on their number. uvicorn has only one, for the pause between requests."""

import asyncio
import logging
import math
import os
import socket
import time
from typing import Any, NoReturn

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from bhived_server.http.serving.monitoring import Monitor

log = logging.getLogger(__name__)

REQUEST_SECONDS = 15.0
"""For a whole request to arrive. For the first one that includes the TLS handshake."""
IDLE_SECONDS = 120
"""Longer than clients and load balancers keep an idle connection, so that none sends into one that is closing."""
ANSWER_SECONDS = 180.0
"""From the end of a request until its answer has been read, and the next one begins."""
HEADER_BYTES = 65_536
MOST_CONNECTIONS = 10_000

_WARNING_PAUSE_SECONDS = 10
_ACCEPT_RETRY_SECONDS = 0.1


class Connection(HttpToolsProtocol):
    """The `on_` methods are called as the parser gets through a request."""

    def __init__(self, server: uvicorn.Server) -> None:
        super().__init__(server.config, server.server_state, app_state={})
        self.quiet_since = self.loop.time()
        self._timeout = asyncio.timeout(REQUEST_SECONDS)
        self._lost = asyncio.Event()
        self._awaits_request = True
        self._header_bytes = 0

    @property
    def is_being_answered(self) -> bool:
        return not self._awaits_request and not self.cycle.response_complete

    async def hold(self, accepted: socket.socket) -> None:
        """Serve until the connection ends. Raises TimeoutError if it is too slow."""
        try:
            async with self._timeout:
                await self.loop.connect_accepted_socket(lambda: self, accepted, ssl=self.config.ssl)
                await self._lost.wait()
        finally:
            if self.transport and not self._lost.is_set():
                self.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._lost.set()

    def data_received(self, data: bytes) -> None:
        self._header_bytes += len(data)  # `on_body` takes off what was body.
        super().data_received(data)
        if self._header_bytes > HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The headers are larger than {HEADER_BYTES:,} bytes.")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        if not self._awaits_request:
            self._allow(REQUEST_SECONDS)
        self._awaits_request = True

    def on_body(self, body: bytes) -> None:
        self._header_bytes -= len(body)
        super().on_body(body)

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._allow(ANSWER_SECONDS)
        self._awaits_request, self._header_bytes = False, 0

    def on_response_complete(self) -> None:
        if self.cycle.response_complete:
            self.cycle.body = bytearray()  # What had arrived of a refused upload would stay in memory.
        super().on_response_complete()

    def _allow(self, seconds: float) -> None:
        self.quiet_since = self.loop.time()
        if not self._timeout.expired():
            self._timeout.reschedule(self.quiet_since + seconds)


class Connections:
    """Accepts connections. When there are too many, the one that has been quiet for longest makes room."""

    def __init__(self, server: uvicorn.Server, monitor: Monitor) -> None:
        self._server, self._dropped = server, monitor.dropped
        self._held: dict[Connection, asyncio.Task[None]] = {}
        self._warned_at: dict[str, float] = {}
        monitor.connections.set_function(lambda: len(self._held))

    async def accept(self, listener: socket.socket) -> NoReturn:
        loop, most = asyncio.get_running_loop(), _most_connections()
        listener.setblocking(False)
        while True:
            try:
                accepted, _ = await loop.sock_accept(listener)
            except ConnectionError:
                continue  # The client has left already.
            except OSError as error:
                self._warn("Cannot accept connections: %s.", error.strerror)
                await self._make_room()
                await asyncio.sleep(_ACCEPT_RETRY_SECONDS)
                continue
            connection = Connection(self._server)
            self._held[connection] = asyncio.create_task(self._hold(connection, accepted))
            if len(self._held) > most:
                self._warn("Reached the limit of %d connections, which follows from the limit on open files.", most)
                await self._make_room()

    async def _hold(self, connection: Connection, accepted: socket.socket) -> None:
        try:
            await connection.hold(accepted)
        except TimeoutError:
            self._dropped.labels("too_slow").inc()
            self._warn("Closing connections that send no whole request within %g s, or do not read.", REQUEST_SECONDS)
        except OSError:
            pass  # A failed TLS handshake, which the client is told about.
        finally:
            del self._held[connection]

    async def _make_room(self) -> None:
        await asyncio.sleep(0)  # A task that is cancelled before it starts would not clean up.
        quiet = (connection for connection in self._held if not connection.is_being_answered)
        if oldest := min(quiet, key=lambda connection: connection.quiet_since, default=None):
            self._dropped.labels("too_many").inc()
            self._held[oldest].cancel()
            await asyncio.wait([self._held[oldest]])

    def _warn(self, message: str, *arguments: Any) -> None:
        """Once in a while, however many connections it is about."""
        if time.monotonic() - self._warned_at.get(message, -math.inf) > _WARNING_PAUSE_SECONDS:
            self._warned_at[message] = time.monotonic()
            log.warning(message, *arguments)


def _most_connections() -> int:
    """A quarter of the files that the process may open is left for the database and the indexes."""
    files = os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else -1
    return min(files * 3 // 4, MOST_CONNECTIONS) if files > 0 else MOST_CONNECTIONS
