"""The hive on a socket: an ASGI application over the core, run by uvicorn."""

import asyncio
import signal
import socket
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias

import uvicorn

from bhived_server.errors import HiveError
from bhived_server.hive import Hive
from bhived_server.http import dispatch
from bhived_server.http.contract import too_large
from bhived_server.http.messages import Request, Response
from bhived_spec import LIMITS

Message: TypeAlias = dict[str, Any]
Receive: TypeAlias = Callable[[], Awaitable[Message]]
Send: TypeAlias = Callable[[Message], Awaitable[None]]


class Application:
    def __init__(self, hive: Hive) -> None:
        self._hive = hive
        # Writes that wait for the lock, behind a long import say, must leave threads for searches.
        self._readers = ThreadPoolExecutor(4, "hive-read")
        self._writers = ThreadPoolExecutor(2, "hive-write")

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        body, more = bytearray(), True
        while more:
            if max(len(body), int(headers.get("content-length", 0))) > LIMITS["request_bytes"]:
                return await send_response(send, Response.refusing(too_large()))
            message = await receive()
            if message["type"] == "http.disconnect":
                return None
            body += message["body"]
            more = message["more_body"]
        path, query = scope["raw_path"].decode("latin-1"), scope["query_string"].decode("latin-1")
        _, client_port = scope["client"] or ("", 0)
        request = Request(scope["method"], path, query, headers, bytes(body), client_port)
        return await self.respond(request, receive, send)

    async def respond(self, request: Request, receive: Receive, send: Send) -> None:
        await send_response(send, await self.handle(request))

    async def handle(self, request: Request) -> Response:
        is_write = request.method == "POST" and request.path.startswith("/v1/memories")
        threads = self._writers if is_write else self._readers
        return await asyncio.get_running_loop().run_in_executor(threads, dispatch.handle, self._hive, request)

    def close(self) -> None:
        self._readers.shutdown(cancel_futures=True)
        self._writers.shutdown(cancel_futures=True)


async def send_response(send: Send, response: Response) -> None:
    headers = {"Content-Length": str(len(response.body)), **response.headers}
    encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": response.status, "headers": encoded})
    await send({"type": "http.response.body", "body": response.body})


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise HiveError(f"cannot listen on {host}, port {port}: {error}") from None
    # Connections inherit this. Without it, each body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def configure(application: Application, cert: str | None = None, key: str | None = None) -> uvicorn.Config:
    config = uvicorn.Config(
        application,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        # Longer than clients keep an idle connection, so that none sends into one we are closing.
        timeout_keep_alive=120,
        timeout_graceful_shutdown=10,
        ssl_certfile=cert,
        ssl_keyfile=key,
    )
    try:
        config.load()
    except OSError as error:
        raise HiveError(f"cannot use the TLS certificate {cert} with the key {key or cert}: {error}") from None
    return config


def serve(hive: Hive, host: str, port: int, cert: str | None, key: str | None, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the URL once connections are accepted."""
    application = Application(hive)
    config = configure(application, cert, key)
    with listen(host, port) as listener:
        # uvicorn raises the signal again once it has stopped, and SIGTERM would then skip closing the hive.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        hive.warm_up()
        address = f"[{host}]" if ":" in host else host
        announce(f"{'https' if cert else 'http'}://{address}:{listener.getsockname()[1]}")
        try:
            uvicorn.Server(config).run([listener])
        finally:
            application.close()
