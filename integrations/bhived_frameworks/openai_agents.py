"""OpenAI Agents SDK."""

import inspect
from dataclasses import replace
from typing import Any

from agents import FunctionTool, RunConfig
from agents.run import CallModelData, ModelInputData

from bhived.function_calling import strict_schema
from bhived.recall import Recall
from bhived.tools import Tool

from ._content import text_of, with_text


def as_tool(tool: Tool) -> FunctionTool:
    async def run(_: object, arguments: str) -> str:
        return (await tool.arun(arguments)).text

    return FunctionTool(tool.name, tool.description, strict_schema(tool.schema), run)


class RecallHook(Recall[CallModelData[Any]]):
    """It is a `call_model_input_filter`."""

    def run_config(self, config: RunConfig | None = None) -> RunConfig:
        """A copy of your config with recall. A run has one filter, so yours is kept, and runs first."""
        config = config or RunConfig()
        own_filter = config.call_model_input_filter

        async def both(call: CallModelData[Any]) -> ModelInputData:
            filtered = own_filter(call) if own_filter else call.model_data
            return await self(replace(call, model_data=await filtered if inspect.isawaitable(filtered) else filtered))

        return replace(config, call_model_input_filter=both)

    async def __call__(self, call: CallModelData[Any]) -> ModelInputData:
        items: list[Any] = call.model_data.input
        question = next((item for item in reversed(items) if item.get("role") == "user"), None)
        tool_names = [tool.name for tool in call.agent.tools]
        if not question or not (block := await self.ablock_for(text_of(question["content"]), call, tool_names)):
            return call.model_data
        extended = question | {"content": with_text(question["content"], block, "input_text")}
        return replace(call.model_data, input=[extended if item is question else item for item in items])
