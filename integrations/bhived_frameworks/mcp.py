"""The Model Context Protocol, on the SDK's low-level server, which hands over arguments as they came."""

import argparse
import sys
from collections.abc import Callable, Sequence
from typing import Any, get_args

import anyio
import uvicorn
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from bhived import BhivedError, Scope, StoredLesson, WriteResult, __version__
from bhived.tools import Tool, ToolReply

_ID_FIELDS = ("id", "memory_id")


def server_for(tools: Sequence[Tool]) -> Server[Any]:
    by_name = {tool.name: tool for tool in tools}

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in tools])

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in by_name:
            return types.CallToolResult(content=[types.TextContent(text="There is no such tool.")], is_error=True)
        reply = await by_name[call.name].arun(call.arguments)
        content: list[Any] = [types.TextContent(text=reply.text)]
        return types.CallToolResult(content=content, structured_content=_structured(reply), is_error=reply.failed)

    return Server("bhived", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def _listed(tool: Tool) -> types.Tool:
    reads = not tool.definition.writes
    hints = types.ToolAnnotations(
        read_only_hint=reads, idempotent_hint=reads, destructive_hint=False, open_world_hint=True
    )
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints)


def _structured(reply: ToolReply) -> dict[str, Any] | None:
    if not isinstance(reply.outcome, WriteResult | StoredLesson):
        return None
    fields = vars(reply.outcome).items()
    return {"bhived_id" if name in _ID_FIELDS else name: value for name, value in fields if name != "raw"}


def serve(build_server: Callable[..., Server[Any]]) -> None:
    parser = argparse.ArgumentParser(description="bhived's tools over MCP, on stdio unless --http is given.")
    parser.add_argument("--http", type=int, metavar="PORT", help="serve http://127.0.0.1:PORT/mcp")
    parser.add_argument("--read-only", action="store_true", help="leave out the write tools")
    parser.add_argument("--private-only", action="store_true", help="refuse writes that would be public")
    parser.add_argument("--scope", choices=get_args(Scope), help="the widest scope that the model may search")
    options = vars(parser.parse_args())
    port = options.pop("http")
    try:
        server = build_server(**options)
    except BhivedError as error:
        sys.exit(f"bhived-mcp: {error}")
    if port is None:
        anyio.run(_serve_stdio, server)
    else:
        uvicorn.run(server.streamable_http_app(host="127.0.0.1"), host="127.0.0.1", port=port)


async def _serve_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
