"""What a tool call costs in each framework, beyond an empty tool there and a bare httpx request."""

import asyncio
import json
import os
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module
from typing import Any

import httpx

from .apart import run_each
from .harness import QUESTION, TRACEBACK, row, server, side_by_side, table

# Yields our tool, an empty tool, and a function that calls either as the framework does.
Setup = AsyncIterator[tuple[Any, Any, Callable[[Any, dict[str, str]], object]]]


async def empty(query: str) -> str:
    """Does nothing."""
    return ""


def blocking_empty(query: str) -> str:
    """Does nothing.

    Args:
        query: Anything.
    """
    return ""


async def strands() -> Setup:
    from strands import tool

    from strands_bhived import bhived_tools

    async def call(each: Any, arguments: dict[str, str]) -> object:
        return [event async for event in each.stream({"toolUseId": "1", "name": "q", "input": arguments}, {})]

    yield bhived_tools()[0], tool(empty), call


async def nemo() -> Setup:
    from nat.builder.workflow_builder import WorkflowBuilder

    from nemo_agent_toolkit_bhived.register import BhivedToolsConfig

    builder: Any = WorkflowBuilder()
    async with builder:
        group = await builder.add_function_group("bhived", BhivedToolsConfig(read_only=True))
        group.add_function("empty", empty)
        found = await group.get_accessible_functions()
        yield found["bhived__query"], found["bhived__empty"], lambda each, arguments: each.ainvoke(arguments)


async def ag2() -> Setup:
    from ag2 import Context, MemoryStream, tool
    from ag2.events import ToolCallEvent

    from ag2_bhived import BhivedToolkit

    context = Context(MemoryStream())
    yield (
        BhivedToolkit().query(),
        tool(empty),
        lambda each, given: each(ToolCallEvent("q", arguments=json.dumps(given)), context),
    )


async def dify() -> Setup:
    from bhived.tools import ToolDefinition
    from bhived_frameworks.dify import DifyTool, dify_plugin  # type: ignore[attr-defined]
    from bhived_spec.tools import TOOLS

    ours: Any = type("Ours", (DifyTool,), {"definition": ToolDefinition(**TOOLS[0]), "user_agent": "benchmark"})
    nothing: Any = type("Empty", (dify_plugin.Tool,), {"_invoke": lambda self, _: [self.create_text_message("")]})
    settings = {"api_key": os.environ["BHIVED_API_KEY"], "api_url": os.environ["BHIVED_API_URL"]}
    yield ours.from_credentials(settings), nothing.from_credentials({}), lambda each, given: list(each.invoke(given))


async def mcp() -> Setup:
    from mcp import Client
    from mcp.server.mcpserver import MCPServer

    from bhived_mcp import build_server

    nothing = MCPServer("empty", log_level="ERROR")
    nothing.add_tool(empty, "bhived_query", structured_output=False)
    async with Client(build_server()) as ours, Client(nothing) as theirs:
        yield ours, theirs, lambda each, arguments: each.call_tool("bhived_query", arguments)


async def langchain() -> Setup:
    from langchain_core.tools import tool

    from langchain_bhived import BhivedQueryTool

    yield BhivedQueryTool(), tool(empty), lambda each, arguments: each.ainvoke(arguments)


async def agent_framework() -> Setup:
    from agent_framework import tool

    from agent_framework_bhived import bhived_tools

    yield bhived_tools()[0], tool(empty), lambda each, arguments: each.invoke(arguments=arguments)


async def pydantic_ai() -> Setup:
    from pydantic_ai import Tool

    from pydantic_ai_bhived import bhived_tools

    def call(each: Any, arguments: dict[str, str]) -> object:
        return each.function_schema.call(each.function_schema.validator.validate_python(arguments), None)

    yield bhived_tools()[0], Tool(empty), call


async def openai_agents() -> Setup:
    from agents import function_tool
    from agents.tool_context import ToolContext

    from openai_agents_bhived import bhived_tools

    context = ToolContext(None, tool_name="q", tool_call_id="1", tool_arguments="{}")
    yield bhived_tools()[0], function_tool(empty), lambda each, given: each.on_invoke_tool(context, json.dumps(given))


async def google_adk() -> Setup:
    from google.adk.tools.function_tool import FunctionTool

    from google_adk_bhived import bhived_tools

    yield bhived_tools()[0], FunctionTool(empty), lambda each, given: each.run_async(args=given, tool_context=None)


async def llama_index() -> Setup:
    from llama_index.core.tools import FunctionTool

    from llama_index_bhived import bhived_tools

    yield bhived_tools()[0], FunctionTool.from_defaults(async_fn=empty), lambda each, given: each.acall(**given)


async def claude_agent_sdk() -> Setup:
    from claude_agent_sdk import create_sdk_mcp_server, tool
    from mcp import Client

    from claude_agent_sdk_bhived import bhived_tools

    async def nothing(_: object) -> dict[str, Any]:
        return {"content": []}

    server: Any = create_sdk_mcp_server("empty", tools=[tool("query", "Does nothing.", {"query": str})(nothing)])
    async with Client(bhived_tools()["instance"]) as ours, Client(server["instance"]) as theirs:
        yield ours, theirs, lambda each, arguments: each.call_tool("query", arguments)


async def agno() -> Setup:
    from agno.tools.function import Function, FunctionCall

    from agno_bhived import bhived_tools

    nothing = Function.from_callable(blocking_empty)
    yield bhived_tools()[0], nothing, lambda each, given: FunctionCall(function=each, arguments=given).execute()


async def smolagents() -> Setup:
    from smolagents import tool

    from smolagents_bhived import bhived_tools

    yield bhived_tools()[0], tool(blocking_empty), lambda each, arguments: each(**arguments)


async def crewai() -> Setup:
    tools = import_module("crewai_bhived").bhived_tools()[0], import_module("crewai.tools").tool(blocking_empty)
    ours, nothing = (each.to_structured_tool() for each in tools)
    yield ours, nothing, lambda each, arguments: each.invoke(arguments)


async def litellm() -> Setup:
    """It runs no tools, so the program calls ours."""
    ours = partial(import_module("litellm_bhived").BhivedToolkit().run, "bhived_query")
    yield ours, json.loads, lambda each, arguments: each(json.dumps(arguments))


async def langflow() -> Setup:
    form = {"api_key": os.environ["BHIVED_API_KEY"], "api_url": os.environ["BHIVED_API_URL"]}
    ours, *_ = await import_module("langflow_bhived").BhivedSearchComponent().set(**form).to_toolkit()
    yield ours, import_module("langchain_core.tools").tool(blocking_empty), lambda each, given: each.invoke(given)


TARGETS = (
    *(strands, nemo, ag2, dify, mcp, langchain, agent_framework, pydantic_ai, openai_agents, google_adk, llama_index),
    *(claude_agent_sdk, agno, smolagents, crewai, litellm, langflow),
)


async def measure(target: Callable[[], Setup]) -> None:
    cells = []
    async with asynccontextmanager(target)() as (ours, nothing, call):
        with httpx.Client(base_url=os.environ["BHIVED_API_URL"]) as http:
            for arguments in ({"query": QUESTION}, {"query": TRACEBACK}):
                outcome = call(ours, arguments)
                assert "Wrap raw SQL" in repr(_readable(await outcome if asyncio.iscoroutine(outcome) else outcome))
                request = partial(http.post, "/v2/query", json=arguments)
                whole, *parts = await side_by_side(
                    [partial(call, ours, arguments), partial(call, nothing, arguments), request]
                )
                cells.append(f"{whole - sum(parts):+.2f} ms ({whole / sum(parts):.2f}x)")
    row(target.__name__, *cells)


def _readable(outcome: Any) -> object:
    """Two frameworks leave the text out of their results' repr."""
    if isinstance(outcome, list):
        return [getattr(each, "text", each) for each in outcome]
    return outcome.result.parts[0].data if hasattr(outcome, "parent_id") else outcome


def main() -> None:
    table("Tool call, 5 lessons back", "100-character query", "2,000-character traceback")
    with server(5) as url:
        run_each(__spec__.name, TARGETS, BHIVED_API_URL=url, BHIVED_API_KEY="bhv_benchmark")


if __name__ == "__main__":
    asyncio.run(measure(globals()[sys.argv[1]])) if sys.argv[1:] else main()
