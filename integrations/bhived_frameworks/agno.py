"""Agno."""

import copy
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from agno.models.base import Model
from agno.models.message import Message as AgnoMessage
from agno.tools.function import Function

from bhived.recall import Conversation, Hook, Message, MessageFormat, ToolCall, ToolResult
from bhived.tools import Tool

from ._content import text_of

AnyModel = TypeVar("AnyModel", bound=Model)


def as_tool(tool: Tool) -> Function:
    def run(**arguments: Any) -> str:  # Agno moves it to a thread in an async run.
        return tool.run(arguments).text

    return Function(
        name=tool.name,
        description=tool.description,
        parameters=tool.schema,
        entrypoint=run,
        skip_entrypoint_processing=True,
        strict=False,  # An output schema would turn it on, and make every argument required.
    )


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Hook[Any]):
    """Agno's own hooks run once a turn and store what they add, so recall goes into the model."""

    def wrap(self, model: AnyModel) -> AnyModel:
        """A copy of the model that recalls before each call."""
        hook, wrapped = self, copy.copy(model)

        class Recalling(type(model)):  # type: ignore[misc]
            def invoke(self, **call: Any) -> Any:
                return super().invoke(**hook._with_lessons(call))

            def invoke_stream(self, **call: Any) -> Iterator[Any]:
                yield from super().invoke_stream(**hook._with_lessons(call))

            async def ainvoke(self, **call: Any) -> Any:
                return await super().ainvoke(**await hook._awith_lessons(call))

            async def ainvoke_stream(self, **call: Any) -> AsyncIterator[Any]:
                async for part in super().ainvoke_stream(**await hook._awith_lessons(call)):
                    yield part

        Recalling.__name__, Recalling.__module__ = type(model).__name__, type(model).__module__  # Agno goes by these.
        wrapped.__class__ = Recalling
        return wrapped

    def _with_lessons(self, call: dict[str, Any]) -> dict[str, Any]:
        conversation = _conversation(call)
        return _sending(call, conversation, self.recall.messages_for(conversation)) if conversation else call

    async def _awith_lessons(self, call: dict[str, Any]) -> dict[str, Any]:
        conversation = _conversation(call)
        return _sending(call, conversation, await self.recall.amessages_for(conversation)) if conversation else call


def _conversation(call: dict[str, Any]) -> Conversation[AgnoMessage] | None:
    """None if Agno borrows the model for a job of its own, such as a summary or the user's memories."""
    if (run := call.get("run_response")) is None:
        return None
    conversation = Conversation(
        call["messages"],
        MessageFormat(_read, lambda message, block: [message, AgnoMessage(role="user", content=block)]),
        [entry for each in call["messages"] if each.provider_data for entry in each.provider_data.get("bhived", ())],
        context=run,
        tool_names=(each.get("function", each).get("name", "") for each in call.get("tools") or ()),
    )
    if any(message.role == "tool" for message in conversation.unanswered):
        conversation.question = None  # A tool's images come as a user message too.
    elif conversation.question and run.input and isinstance(run.input.input_content, str):
        conversation.question = run.input.input_content  # Without the knowledge and dependencies that Agno appends.
    return conversation


def _sending(
    call: dict[str, Any], conversation: Conversation[AgnoMessage], messages: list[AgnoMessage]
) -> dict[str, Any]:
    """A new ledger entry is saved with its message, in a field that the session stores and no model sees."""
    if conversation.new_entry:
        message = conversation.messages[conversation.end]
        data = message.provider_data or {}
        message.provider_data = data | {"bhived": [*data.get("bhived", ()), conversation.new_entry]}
    return call | {"messages": messages}


def _read(message: AgnoMessage) -> Message:
    if message.role == "tool":
        result = ToolResult(message.content, failed=bool(message.tool_call_error), call_id=message.tool_call_id)
        return Message("tool", id=message.id, results=[result])
    if message.role in ("assistant", "model"):
        calls = [(each.get("id"), each.get("function", {})) for each in message.tool_calls or ()]
        return Message("model", calls=[ToolCall(id, each.get("name", ""), each.get("arguments")) for id, each in calls])
    is_users = message.role == "user" and not message.temporary
    return Message("user" if is_users else "other", text_of(message.content), message.id)
