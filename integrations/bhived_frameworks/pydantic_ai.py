"""Pydantic AI."""

from dataclasses import dataclass, replace
from typing import Any

import pydantic_ai
from pydantic_ai import ModelRequest, ModelResponse, RunContext, TextContent, UserPromptPart
from pydantic_ai.capabilities import AbstractCapability, WrapModelRequestHandler
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.models import ModelRequestContext

from bhived.recall import Recall
from bhived.tools import Tool


def as_tool(tool: Tool) -> pydantic_ai.Tool[Any]:
    async def run(**arguments: Any) -> str:
        reply = await tool.arun(arguments)
        if reply.failed:
            raise ToolFailed(reply.text)
        return reply.text

    return pydantic_ai.Tool.from_schema(run, tool.name, tool.description, tool.schema)


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Recall[RunContext[Any]], AbstractCapability[Any]):
    async def wrap_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, handler: WrapModelRequestHandler
    ) -> ModelResponse:
        messages = list(request_context.messages)
        for index, message in reversed(list(enumerate(messages))):
            if isinstance(message, ModelRequest) and (question := _question(message)) is not None:
                tool_names = [tool.name for tool in request_context.model_request_parameters.function_tools]
                if block := await self.ablock_for(question, ctx, tool_names):
                    messages[index] = replace(message, parts=[*message.parts, UserPromptPart(block)])
                break
        return await handler(replace(request_context, messages=messages))


def _question(message: ModelRequest) -> str | None:
    """None if the user did not write here. A tool's extra content comes as a user prompt too."""
    prompts = [part.content for part in message.parts if isinstance(part, UserPromptPart)]
    if not prompts or any(part.part_kind == "tool-return" for part in message.parts):
        return None
    items = [item for prompt in prompts for item in ([prompt] if isinstance(prompt, str) else prompt)]
    texts = (item.content if isinstance(item, TextContent) else item for item in items)
    return "\n".join(text for text in texts if isinstance(text, str))
