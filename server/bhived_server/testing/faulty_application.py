"""What makes a `LocalHive` record requests and misbehave."""

import asyncio
import socket
import threading

from starlette import requests
from starlette.types import Message, Receive, Scope, Send

from bhived_server.faults import Fault
from bhived_server.http.messages import Request, Response
from bhived_server.http.serving.application import Application, core_request, replaying, starlette_response
from bhived_server.testing.threaded_server import ThreadedServer

_TICK_SECONDS = 0.02


class FaultyApplication:
    """Stands in front of the real one. To record every body, it reads them before any key is checked."""

    def __init__(self, real: Application, received: list[Request], listener: socket.socket) -> None:
        self._real, self._received = real, received
        self.server = ThreadedServer(self, real.monitor, listener)
        self.lock = threading.Lock()
        self.scripted: list[tuple[str | None, Fault]] = []
        self.standing: dict[str | None, Fault] = {}
        self.recoveries = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            request = core_request(scope, await requests.Request(scope, receive).body())
        except requests.ClientDisconnect:
            return
        with self.lock:
            self._received.append(request)
            fault, recoveries = self._next_fault(request.path), self.recoveries
        if fault is None or fault.commit:
            await self._real(scope, replaying(request.body, receive), _discard if fault else send)
        if fault is None:
            return
        if isinstance(fault.reply, Response):
            await starlette_response(fault.reply)(scope, receive, send)
            return

        disconnected = asyncio.ensure_future(receive())
        if fault.reply == "drip":
            headers = [(b"content-type", b"application/json")]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
        while fault.reply != "drop" and self.recoveries == recoveries and not disconnected.done():
            if fault.reply == "drip":
                await send({"type": "http.response.body", "body": b" ", "more_body": True})
            await asyncio.wait([disconnected], timeout=_TICK_SECONDS)
        self.server.drop_connections(request.client_port)
        await disconnected

    def _next_fault(self, path: str) -> Fault | None:
        for position, (wanted, _) in enumerate(self.scripted):
            if wanted in (None, path):
                return self.scripted.pop(position)[1]
        return self.standing.get(path) or self.standing.get(None)


async def _discard(message: Message) -> None:
    pass
