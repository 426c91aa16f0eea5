"""`/mcp` on a served hive. The hive never imports the client, so `bhived serve` hands it this route."""

import asyncio

import httpx
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from bhived import AsyncBhivedClient, BhivedConfig
from bhived.tools import ToolOptions


def hive_route(api: ASGIApp) -> ASGIApp:
    """The tools call `api` with the caller's key, as any client would: through the guard, roles and rate limit.

    The hive has checked the key, and put it in the scope's state together with whether it may write.
    """
    http = httpx.AsyncClient(transport=httpx.ASGITransport(api, raise_app_exceptions=False))

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST":  # There is no session to end, and no stream to listen to.
            return await Response(status_code=405, headers={"Allow": "POST"})(scope, receive, send)
        # The SDK takes a second to load. Neither the hive's start nor its other requests should wait for that.
        answer = await asyncio.to_thread(_endpoint, http, scope["state"]["key"], scope["state"]["writes"])
        return await answer(scope, receive, send)

    return route


def _endpoint(http: httpx.AsyncClient, key: str, writes: bool) -> ASGIApp:
    from .server import server_for
    from .transports import HttpEndpoint

    client = AsyncBhivedClient(config=BhivedConfig(key, "http://localhost"), http_client=http, user_agent="mcp")
    return HttpEndpoint(server_for(ToolOptions(async_client=client, read_only=not writes)))
