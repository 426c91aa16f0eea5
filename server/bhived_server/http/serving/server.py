"""Runs an application on a socket."""

import asyncio
import socket

import uvicorn
from starlette.types import ASGIApp

from bhived_server.errors import HiveError
from bhived_server.http.serving.connections import IDLE_SECONDS, Connections
from bhived_server.http.serving.monitoring import Monitor

_BACKLOG = 2048
_SHUTDOWN_SECONDS = 10


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, OverflowError) as error:
        raise HiveError(f"cannot listen on {host}, port {port}: {error}") from None
    # Connections inherit this. Without it, each body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server(uvicorn.Server):
    """uvicorn, with connections that are accepted by `Connections` and so have its limits."""

    def __init__(
        self, app: ASGIApp, monitor: Monitor, listener: socket.socket, cert: str | None = None, key: str | None = None
    ) -> None:
        config = uvicorn.Config(
            app,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=IDLE_SECONDS,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
            ssl_certfile=cert,
            ssl_keyfile=key,
        )
        try:
            config.load()
        except OSError as error:
            raise HiveError(f"cannot use the TLS certificate {cert} with the key {key or cert}: {error}") from None
        super().__init__(config)
        self._listener = listener
        self._connections = Connections(self, monitor)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets=[])
        self._accepting = asyncio.create_task(self._connections.accept(self._listener))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self.stop_accepting()
        await super().shutdown()

    async def stop_accepting(self) -> None:
        self._accepting.cancel()
        await asyncio.wait([self._accepting])
        self._listener.close()
