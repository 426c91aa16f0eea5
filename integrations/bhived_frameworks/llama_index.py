"""LlamaIndex."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from llama_index.core.llms import ChatMessage, TextBlock
from llama_index.core.memory import BaseMemoryBlock, Memory
from llama_index.core.tools import AsyncBaseTool, ToolMetadata, ToolOutput
from pydantic import Field
from workflows import Context
from workflows.errors import WorkflowRuntimeError

from bhived.recall import (
    Conversation,
    Entry,
    Hook,
    Message,
    MessageFormat,
    Recall,
    ToolResult,
    is_block,
    without_blocks,
)
from bhived.tools import Tool, ToolReply

from ._inputs import ToolInput


class LlamaIndexTool(AsyncBaseTool):
    def __init__(self, tool: Tool, input_model: type[ToolInput]) -> None:
        self._tool = tool
        self._metadata = ToolMetadata(tool.description, tool.name, input_model)

    @property
    def metadata(self) -> ToolMetadata:
        return self._metadata

    def call(self, input: Any = None, **arguments: Any) -> ToolOutput:
        return self._output(self._tool.run(arguments or input), arguments)

    async def acall(self, input: Any = None, **arguments: Any) -> ToolOutput:
        return self._output(await self._tool.arun(arguments or input), arguments)

    def _output(self, reply: ToolReply, arguments: dict[str, Any]) -> ToolOutput:
        text = reply.text
        return ToolOutput(self._tool.name, text, raw_input=arguments, raw_output=text, is_error=reply.failed)


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Hook[list[ChatMessage]]):
    def memory(self, **options: Any) -> Memory:
        """A conversation's memory, with recall. The options are those of `Memory.from_defaults`."""
        return _Memory.from_defaults(**options).model_copy(update={"recall": self.recall})

    def memory_block(self, name: str = "bhived") -> BaseMemoryBlock[str]:
        """For a `Memory` of your own. A block that follows a failed tool is then stored in its history."""
        return _LessonsBlock(name=name, recall=self.recall)


class _Memory(Memory):
    recall: Any = Field(default=None, exclude=True)

    async def aget(self, input: Any = None, **options: Any) -> list[ChatMessage]:
        return await _with_saved_lessons(self.recall, await super().aget(input, **options), self)

    async def aput(self, message: ChatMessage) -> None:
        """A ReAct agent saves a run as one message of its own, where blocks would pass for the model's words."""
        if message.role == "assistant" and (text := message.content or "") != without_blocks(text):
            message = ChatMessage(role="assistant", content=without_blocks(text))
        await super().aput(message)

    async def aput_messages(self, messages: list[ChatMessage]) -> None:
        """A run ends by saving its scratchpad, which has the blocks that followed failed tools."""
        await super().aput_messages([each for each in messages if not is_block(each.content or "")])

    async def areset(self, status: Any = None) -> None:
        await super().areset(status)
        await self.sql_store.delete_messages(_ledger_key(self))


class _LessonsBlock(BaseMemoryBlock[str]):
    """Returns no content, which would go ahead of the history. It edits the messages, fresh from the store, instead."""

    recall: Any = Field(exclude=True)

    async def _aget(self, messages: list[ChatMessage] | None = None, **_: Any) -> str:
        history = list(messages or ())
        if history[-1:] and history[-1].role == "user" and await _of_run("current_tool_calls"):
            del history[-1]  # After a tool call, a block is given the question once more.
        if isinstance(memory := await _of_run("memory"), Memory):
            await _with_saved_lessons(self.recall, history, memory)
        else:
            await _with_lessons(self.recall, history, None)
        return ""

    async def _aput(self, messages: list[ChatMessage]) -> None:
        """Conversations are never sent to bhived."""


def _ledger_key(memory: Memory) -> str:
    return f"{memory.session_id}:bhived"


async def _with_saved_lessons(recall: Recall[Any], history: list[ChatMessage], memory: Memory) -> list[ChatMessage]:
    """The ledger is in the memory's chat store, under a key of its own."""
    store, key = memory.sql_store, _ledger_key(memory)
    if await _of_run("current_tool_calls"):  # In mid-run, which spares us a query.
        saved = await _of_run("bhived_ledger")
    else:
        saved = [record.additional_kwargs["entry"] for record in await store.get_messages(key)]
        if saved and all(each.role != "assistant" for each in history):  # Emptied, so a new conversation.
            saved = []
            await store.delete_messages(key)
    messages, conversation = await _with_lessons(recall, history, saved)
    if conversation.new_entry:
        await store.add_message(key, ChatMessage(additional_kwargs={"entry": conversation.new_entry}))
    with suppress(WorkflowRuntimeError):
        await Context.get_step_context().store.set("bhived_ledger", conversation.ledger.entries)
    return messages


async def _with_lessons(
    recall: Recall[Any], history: list[ChatMessage], saved: list[Entry] | None
) -> tuple[list[ChatMessage], Conversation[ChatMessage]]:
    """An agent sends its memory and then the steps of this run, which it keeps apart. Both can get blocks."""
    calls = {call.tool_id: call for call in await _of_run("current_tool_calls")}
    scratchpad, reasoning = (await _of_run("scratchpad"), await _of_run("current_reasoning")) if calls else ([], [])
    # ReAct and CodeAct agents write a tool's result as text in the user's role. Recall sees it as a tool's message.
    is_text = bool(reasoning) or (bool(scratchpad) and all(each.role != "tool" for each in scratchpad))
    steps = _as_messages(calls) if is_text else [each for each in scratchpad if not is_block(each.content or "")]
    message_format = MessageFormat(lambda message: _read(message, calls), _with_block)
    conversation = Conversation(history + steps, message_format, saved, context=history)
    if calls and not steps:  # The run has ended, or was handed to another agent.
        conversation.takes_block = False
    messages = await recall.amessages_for(conversation)
    if not steps:
        return messages, conversation

    start = next(index for index, message in enumerate(messages) if message is steps[0])
    if not is_text:
        scratchpad[:] = messages[start:]
    elif conversation.new_entry and (block := conversation.new_entry["block"]):
        if reasoning:
            reasoning[-1].observation += f"\n\n{block}"
        else:
            _with_block(scratchpad[-1], block)
    return messages[:start], conversation


async def _of_run(name: str) -> Any:
    """What the running agent has stored. Empty if the program itself reads the memory."""
    with suppress(WorkflowRuntimeError):
        return await Context.get_step_context().store.get(name, default=[])
    return []


def _as_messages(calls: Mapping[str, Any]) -> list[ChatMessage]:
    results = [ChatMessage(role="tool", additional_kwargs={"tool_call_id": call_id}) for call_id in calls]
    return [message for result in results for message in (ChatMessage(role="assistant"), result)]


def _read(message: ChatMessage, calls: Mapping[str, Any]) -> Message:
    if message.role == "tool":
        call_id = message.additional_kwargs.get("tool_call_id")
        result = ToolResult(message.content, call_id=call_id)
        if call := calls.get(call_id or ""):  # The message does not say that the tool raised.
            output = call.tool_output
            result = result._replace(output=output.exception or output.content, failed=output.is_error)
            result = result._replace(tool=call.tool_name, arguments=call.tool_kwargs)
        return Message("tool", results=[result])
    roles: dict[str, Any] = {"user": "user", "assistant": "model"}
    return Message(roles.get(message.role.value, "other"), message.content or "")


def _with_block(message: ChatMessage, block: str) -> list[ChatMessage]:
    if message.role == "tool":
        return [message, ChatMessage(role="user", content=block)]
    message.blocks = [*message.blocks, TextBlock(text=f"\n\n{block}")]
    return [message]
