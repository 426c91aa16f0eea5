"""Sends one request and reads its answer, within a time limit and a size limit."""

import time
from collections.abc import Callable
from contextlib import aclosing, closing
from contextvars import ContextVar
from typing import Any, NamedTuple

import httpx

from bhived._transport.flow import off_loop
from bhived_spec import LIMITS

HttpClient = httpx.Client | httpx.AsyncClient

_deadline: ContextVar[float | None] = ContextVar("bhived_deadline", default=None)


class Exchange(NamedTuple):
    """A step of a flow."""

    request: httpx.Request
    timeout: float
    http_client: HttpClient | None
    """The user's own, if any."""
    shared_transport: Callable[[], httpx.BaseTransport]
    destination: str
    is_embedded: bool

    def run(self) -> tuple[httpx.Response, bytes]:
        body = _Body(self.timeout)
        outer = _deadline.set(body.deadline)
        try:
            with closing(self._send()) as response:
                for chunk in response.iter_bytes():
                    body.add(chunk)
        finally:
            _deadline.reset(outer)
        return response, body.content()

    async def arun(self) -> tuple[httpx.Response, bytes]:
        import asyncio

        client = self.http_client
        if self.is_embedded and client is None:  # It keeps to the timeout itself, and knows if a write was saved.
            return await off_loop(self.run, self.destination)
        async with asyncio.timeout(self.timeout):
            if not isinstance(client, httpx.AsyncClient):
                return await off_loop(self.run, self.destination)
            body = _Body(self.timeout)
            response = await client.send(self._built_by(client), stream=True, follow_redirects=False)
            async with aclosing(response):
                async for chunk in response.aiter_bytes():
                    body.add(chunk)
            return response, body.content()

    def _send(self) -> httpx.Response:
        if isinstance(self.http_client, httpx.Client):
            request = self._built_by(self.http_client)
            request.extensions["trace"] = _limit_new_connections
            return self.http_client.send(request, stream=True, follow_redirects=False)
        self.request.extensions = {"timeout": httpx.Timeout(self.timeout).as_dict(), "trace": _limit_new_connections}
        return self.shared_transport().handle_request(self.request)

    def _built_by(self, client: HttpClient) -> httpx.Request:
        """The request, with the default headers of the user's own client."""
        ours = self.request
        return client.build_request(
            ours.method, ours.url, content=ours.read(), headers=ours.headers, timeout=self.timeout
        )


def _limit_new_connections(event: str, info: dict[str, Any]) -> None:
    """httpx times each read by itself, so a server that drips its headers could hold us for ever.

    This is called through httpx's `trace` extension, and makes every read on a new socket end at our deadline.
    """
    if not event.endswith(("connect_tcp.complete", "connect_unix_socket.complete", "start_tls.complete")):
        return
    stream = info["return_value"]
    read = stream.read

    def read_until_deadline(max_bytes: int, timeout: float | None = None) -> Any:
        if (deadline := _deadline.get()) is not None and (timeout := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return read(max_bytes, timeout)

    stream.read = read_until_deadline


class _Body:
    """Stops a body that drips or never ends, whatever transport it comes through."""

    def __init__(self, timeout: float) -> None:
        self.deadline = time.monotonic() + timeout
        self._chunks: list[bytes] = []
        self._size = 0

    def add(self, chunk: bytes) -> None:
        if self._chunks and time.monotonic() > self.deadline:
            raise TimeoutError
        self._chunks.append(chunk)
        self._size += len(chunk)
        if self._size > LIMITS["response_bytes"]:
            raise httpx.ReadError(f"it is larger than {LIMITS['response_bytes'] // 2**20} MiB")

    def content(self) -> bytes:
        return b"".join(self._chunks)
