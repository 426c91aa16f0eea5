"""The console of an embedded hive: no API and no keys, for one browser on this machine."""

import secrets

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.routing import Router
from starlette.types import Receive, Scope, Send

from bhived_server.console.application import Console
from bhived_server.console.client_side import ClientSide
from bhived_server.console.sessions import LinkSession
from bhived_server.http.serving.gate import Gate
from bhived_server.keys import Caller

HOST = "127.0.0.1"

_ELSEWHERE = "Open the link that `bhived console` printed."


class LoopbackConsole:
    def __init__(self, gate: Gate, caller: Caller, client_side: ClientSide, port: int) -> None:
        # A browser sends a cookie to every port of a host. Under a secret path, no other local server gets this one.
        path, session = f"/console/{secrets.token_hex(8)}", LinkSession(caller)
        self.link = f"http://{HOST}:{port}{path}/sign-in?code={session.code}"
        routes = [Console(gate, session, client_side, path).route]
        self._router = Router(routes, redirect_slashes=False, default=PlainTextResponse(_ELSEWHERE, 404))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A website can point its own name at this machine (DNS rebinding). Its requests still carry that name.
        is_local = Headers(scope=scope).get("host", "").partition(":")[0] in (HOST, "localhost")
        await (self._router if is_local else PlainTextResponse(_ELSEWHERE, 403))(scope, receive, send)
