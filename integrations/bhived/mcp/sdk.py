"""The MCP SDK's low-level server, which hands over a tool's arguments as they came.

`bhived[server]` is installed beside frameworks that need the SDK's version 1, and beside others that need version 2.
This module is the only one that tells them apart. The others speak in the protocol's own JSON, which both read.
"""

from collections.abc import Awaitable, Callable
from typing import Any

import mcp
from mcp import types
from mcp.server.lowlevel import Server

from bhived_spec import VERSION

Json = dict[str, Any]
_IS_VERSION_1 = hasattr(Server, "list_tools")


def tool_server(
    instructions: str, tools: list[Json], call: Callable[[str, Json | None], Awaitable[Json]]
) -> Server[Any]:
    """A server that lists `tools`, and answers a call with what `call` returns for its name and arguments."""

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": tools})

    async def call_tool(_: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        return types.CallToolResult.model_validate(await call(request.name, request.arguments))

    if not _IS_VERSION_1:
        return Server(
            "bhived", version=VERSION, instructions=instructions, on_list_tools=list_tools, on_call_tool=call_tool
        )
    server: Any = Server("bhived", version=VERSION, instructions=instructions)
    server.request_handlers[types.ListToolsRequest] = list_tools
    server.request_handlers[types.CallToolRequest] = lambda request: call_tool(None, request.params)
    return server  # type: ignore[no-any-return]


def invalid_request(message: str) -> Exception:
    """Raised in a call, it makes the answer an error of the protocol and not a tool's result."""
    error = types.ErrorData(code=types.INVALID_PARAMS, message=message)
    return vars(mcp)["McpError"](error) if _IS_VERSION_1 else mcp.MCPError.from_error_data(error)
