"""`/mcp` on a served hive. The hive never imports the client, so `bhived serve` hands it this route."""

from functools import partial

import anyio
import httpx
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from bhived import BhivedClient, BhivedConfig
from bhived._core.recent import Recent
from bhived.tools import Tool, ToolOptions, ToolReply
from bhived.tools._definition import Arguments

_THREADS_FOR_A_KEY = 4


def hive_route(api: ASGIApp) -> ASGIApp:
    """The tools call `api` with the caller's key, as any client would: through the guard, roles and rate limit.

    The hive has checked the key, and put it in the scope's state together with whether it may write.
    """
    http = httpx.Client(transport=_IntoTheApp(api))
    limiters: Recent[int, anyio.CapacityLimiter] = Recent(4096)

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST":  # There is no session to end, and no stream to listen to.
            return await Response(status_code=405, headers={"Allow": "POST"})(scope, receive, send)
        headers = Headers(scope=scope)
        if "origin" in headers and headers["origin"].lower().partition("://")[2] != headers.get("host", "").lower():
            # The protocol demands this check.
            return await Response("A page of another site may not call this hive.", 403)(scope, receive, send)
        key, writes = scope["state"]["key"], scope["state"]["writes"]
        limiter = limiters.setdefault(hash(key), anyio.CapacityLimiter(_THREADS_FOR_A_KEY))
        # The SDK takes a second to load. Neither the hive's start nor its other requests should wait for that.
        answer = await anyio.to_thread.run_sync(_endpoint, http, key, writes, limiter)
        return await answer(scope, receive, send)

    return route


def _endpoint(http: httpx.Client, key: str, writes: bool, limiter: anyio.CapacityLimiter) -> ASGIApp:
    from .server import server_for
    from .transports import HttpEndpoint

    async def run(tool: Tool, arguments: Arguments) -> ToolReply:
        """On the key's own few threads, because the guard's work on a long text would hold up the event loop."""
        return await anyio.to_thread.run_sync(partial(tool.run, arguments), limiter=limiter)

    client = BhivedClient(config=BhivedConfig(key, "http://localhost"), http_client=http, user_agent="mcp")
    return HttpEndpoint(server_for(ToolOptions(client=client, read_only=not writes), run=run))


class _IntoTheApp(httpx.BaseTransport):
    """Hands a worker thread's request to the app, on the event loop that the thread came from."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = httpx.ASGITransport(app, raise_app_exceptions=False)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        return anyio.from_thread.run(self._send, request)

    async def _send(self, request: httpx.Request) -> httpx.Response:
        with anyio.fail_after(request.extensions["timeout"]["read"]):
            response = await self._app.handle_async_request(request)
            body = b"".join([chunk async for chunk in response.aiter_raw()])
        return httpx.Response(response.status_code, headers=response.headers, stream=httpx.ByteStream(body))
