"""Our tools and their replies in the protocol's terms."""

from collections.abc import Awaitable, Callable
from typing import Any

from mcp.server.lowlevel import Server

from bhived import BhivedClients
from bhived.tools import Tool, ToolDefinition, ToolOptions, ToolReply
from bhived_results.lessons import StoredLesson, WriteResult
from bhived_results.rendering.fence import inline
from bhived_results.rendering.report import whole_text
from bhived_spec import texts
from bhived_spec.tools import MCP_TOOLS

from .sdk import Json, invalid_request, tool_server

__all__ = ["server_for", "server_of", "tools_for"]

_Run = Callable[[Tool, Json | None], Awaitable[ToolReply]]

_DEFINITIONS = [ToolDefinition(**fields) for fields in MCP_TOOLS]


def server_for(
    options: ToolOptions, clients_class: type[BhivedClients] = BhivedClients, run: _Run = Tool.arun
) -> Server[Any]:
    """An MCP server with the tools that these options ask for."""
    return server_of(tools_for(options, clients_class), run)


def tools_for(options: ToolOptions, clients_class: type[BhivedClients] = BhivedClients) -> list[Tool]:
    """The tools, with the names and arguments that MCP clients know."""
    return options.bind(_DEFINITIONS, clients_class)


def server_of(tools: list[Tool], run: _Run = Tool.arun, *, structured: bool = True) -> Server[Any]:
    """An MCP server with these tools. With `structured`, a lesson or a write also comes back as typed fields."""
    by_name = {tool.name: tool for tool in tools}

    async def call(name: str, arguments: Json | None) -> Json:
        if name not in by_name:
            raise invalid_request(texts.UNKNOWN_TOOL.format(name=inline(name, 64), names=", ".join(by_name)))
        reply = await run(by_name[name], arguments)
        result = {"content": [{"type": "text", "text": reply.text}], "isError": reply.failed}
        return result | ({"structuredContent": fields} if structured and (fields := _structured(reply)) else {})

    return tool_server(texts.MCP_INSTRUCTIONS, [_listed(tool) for tool in tools], call)


def _listed(tool: Tool) -> Json:
    hints = {
        "readOnlyHint": not tool.definition.writes,
        "destructiveHint": tool.definition.writes,  # A write can overwrite a lesson, and a vote an earlier vote.
        "idempotentHint": tool.definition.repeatable,
        "openWorldHint": True,
    }
    return {"name": tool.name, "description": tool.description, "inputSchema": tool.schema, "annotations": hints}


def _structured(reply: ToolReply) -> Json | None:
    """Some hosts show a model this in place of the text, so it is as clean as the text and says as much."""
    match reply.outcome:
        case WriteResult() as written:
            fields = {name: value for name, value in vars(written).items() if name not in ("memory_id", "raw")}
            return {"note": reply.text, **_cleaned({"bhived_id": written.bhived_id, **fields})}
        case StoredLesson() as lesson:
            fields = _cleaned({"bhived_id": lesson.id, "title": lesson.title, **lesson.facts})
            return {"note": texts.NOTICE, **fields, "text": whole_text(lesson.text), "objections": lesson.objections}
    return None


def _cleaned(fields: Json) -> Json:
    return {name: inline(value) if isinstance(value, str) else value for name, value in fields.items()}
