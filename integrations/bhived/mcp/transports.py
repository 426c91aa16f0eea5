"""The ways in which a server is reached: standard input and output, or HTTP."""

from typing import Any

import anyio
import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

# Without a key to check, only these keep a web page in the user's browser from reaching the server.
_LOOPBACK_ONLY = TransportSecuritySettings(
    allowed_hosts=["127.0.0.1:*", "localhost:*"], allowed_origins=["http://127.0.0.1:*", "http://localhost:*"]
)


def serve_stdio(server: Server[Any]) -> None:
    async def run() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)


def serve_loopback(server: Server[Any], port: int) -> None:
    endpoint = HttpEndpoint(server, _LOOPBACK_ONLY)
    app = Starlette(routes=[Route(path, endpoint, methods=["POST"]) for path in ("/mcp", "/mcp/")])
    uvicorn.run(app, host="127.0.0.1", port=port)


class HttpEndpoint:
    """Streamable HTTP without sessions: each POST stands alone, so any replica of a hive can answer it."""

    def __init__(self, server: Server[Any], security: TransportSecuritySettings | None = None) -> None:
        self._server, self._security = server, security

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        manager = StreamableHTTPSessionManager(
            self._server, json_response=True, stateless=True, security_settings=self._security
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)
