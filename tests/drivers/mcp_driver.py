from mcp import Client

from bhived_mcp import build_server

from .base import ToolsOnlyDriver


class Driver(ToolsOnlyDriver):
    def build(self, tools, recall):
        self.server = build_server(**tools)

    def listed(self):
        tools = self.loop.run(self._request("list_tools")).tools
        return {tool.name: (tool.description, tool.input_schema) for tool in tools}

    def invoke(self, name, arguments):
        return self.loop.run(self._request("call_tool", name, arguments)).content[0].text

    async def _request(self, method, *arguments):
        async with Client(self.server) as client:
            return await getattr(client, method)(*arguments)
