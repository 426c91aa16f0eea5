"""Pydantic AI."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import pydantic_ai
from pydantic_ai import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    RunContext,
    TextContent,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.models import ModelRequestContext

from bhived.recall import Conversation, Hook, Message, MessageFormat, ToolCall, ToolResult
from bhived.tools import Tool


def as_tool(tool: Tool) -> pydantic_ai.Tool[Any]:
    async def run(**arguments: Any) -> str:
        reply = await tool.arun(arguments)
        if reply.failed:
            raise ToolFailed(reply.text)
        return reply.text

    return pydantic_ai.Tool.from_schema(run, tool.name, tool.description, tool.schema)


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Hook[RunContext[Any]], AbstractCapability[Any]):
    """The ledger is saved an entry at a time in the messages' metadata, which no model sees."""

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="innermost")  # After any capability that hides or blocks text.

    def durable_unsupported_reason(self, spec: Any) -> str:
        return "its searches run on threads and cannot be replayed"

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        records = [each.metadata["bhived"] for each in ctx.messages if each.metadata and "bhived" in each.metadata]
        saved = [entry for record, _copies in groupby(records) for entry in record]
        conversation = Conversation(
            request_context.messages,
            MessageFormat(_read, _with_block),
            saved,
            context=ctx,
            tool_names=(tool.name for tool in request_context.model_request_parameters.function_tools),
        )
        if ctx.run_step > 1:  # Later in a run, a user prompt is a history processor's, such as a summary.
            conversation.question = None
        messages = await self.recall.amessages_for(conversation)
        if conversation.new_entry:
            request = ctx.messages[-1]
            metadata = request.metadata or {}
            request.metadata = metadata | {"bhived": [*metadata.get("bhived", ()), conversation.new_entry]}
        return replace(request_context, messages=messages)

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        """History processors often build requests anew, without their metadata. So the response gets a copy."""
        request = next(each for each in reversed(ctx.messages) if isinstance(each, ModelRequest))
        if request.metadata and "bhived" in request.metadata:
            response.metadata = (response.metadata or {}) | {"bhived": request.metadata["bhived"]}
        return response


def _read(message: ModelMessage) -> Message:
    if isinstance(message, ModelResponse):
        return Message("model", calls=[ToolCall(c.tool_call_id, c.tool_name, c.args) for c in message.tool_calls])
    prompts = [part.content for part in message.parts if isinstance(part, UserPromptPart)]
    items = [item for prompt in prompts for item in ([prompt] if isinstance(prompt, str) else prompt)]
    texts = (item.content if isinstance(item, TextContent) else item for item in items)
    text = "\n".join(text for text in texts if isinstance(text, str))
    results = [
        ToolResult(part.content, failed=part.outcome in ("failed", "retried"), call_id=part.tool_call_id)
        for part in message.parts
        if isinstance(part, ToolReturnPart)
    ]
    # A tool's extra content comes as a user prompt too.
    return Message("tool" if results else "user" if prompts else "other", text, results=results)


def _with_block(message: ModelMessage, block: str) -> list[ModelMessage]:
    assert isinstance(message, ModelRequest)
    return [replace(message, parts=[*message.parts, UserPromptPart(block)])]
