"""The MCP server of a coding agent. It outlives changes to the user's choice, so it looks again at every call."""

import os
from pathlib import Path
from typing import Any

from mcp.server.lowlevel import Server

from bhived import ConfigurationError
from bhived.mcp.sdk import Json, invalid_request
from bhived.mcp.server import server_of, tools_for
from bhived.tools import Tool, ToolOptions, ToolReply

from . import settings
from .choice import Choice, choice_for
from .shared_hive import agent_client


def agent_server(folder: str | None, options: dict[str, Any]) -> Server[Any]:
    if folder and "${" not in folder:  # With no project open, a host may leave its placeholder as it is.
        os.chdir(Path(folder).expanduser())
    environment = settings.from_environment()
    tools: dict[str, list[Tool]] = {}

    def current_tools() -> list[Tool]:
        try:
            choice = choice_for(os.curdir, environment)
        except OSError as error:
            raise ConfigurationError(str(error)) from None
        if (key := repr([choice.settings, choice.folder, settings.stored_login()])) not in tools:
            tools[key] = [] if choice.is_off else _tools(choice, options)
        return tools[key]

    async def run(listed: Tool, arguments: Json | None) -> ToolReply:
        try:
            tool = next((tool for tool in current_tools() if tool.name == listed.name), None)
        except ConfigurationError as error:
            raise invalid_request(str(error)) from None
        if tool is None:
            raise invalid_request("The user has switched this tool off for this project. Nothing was sent.")
        return await tool.arun(arguments)

    return server_of(current_tools(), run)


def _tools(choice: Choice, options: dict[str, Any]) -> list[Tool]:
    return tools_for(ToolOptions(client=agent_client(choice), **options))
