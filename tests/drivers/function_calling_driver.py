import json

from bhived.function_calling import FunctionTools

from .base import ToolsOnlyDriver


class Driver(ToolsOnlyDriver):
    def build(self, tools, recall):
        self.tools = FunctionTools(**tools)

    def listed(self):
        return {
            tool["name"]: (tool["description"], tool["input_schema"]) for tool in self.tools.definitions("anthropic")
        }

    def invoke(self, name, arguments):
        if self.mode == "sync":
            return self.tools.run(name, json.dumps(arguments))
        return self.loop.run(self.tools.arun(name, arguments))
