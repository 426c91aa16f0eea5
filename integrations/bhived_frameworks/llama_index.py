"""LlamaIndex."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from llama_index.core.llms import ChatMessage, TextBlock
from llama_index.core.memory import BaseMemoryBlock, Memory
from llama_index.core.tools import AsyncBaseTool, ToolMetadata, ToolOutput
from pydantic import Field
from workflows import Context
from workflows.errors import WorkflowRuntimeError

from bhived.recall import Conversation, Entry, Message, MessageFormat, Recall, ToolCall, ToolResult
from bhived.rendering.recognition import is_block
from bhived.tools import Tool, ToolReply

from ._hook import Hook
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
        """For a `Memory` of your own, which cannot save the ledger."""
        return _LessonsBlock(name=name, recall=self.recall)


class _Memory(Memory):
    """Keeps the ledger in the chat store, under a key of its own."""

    recall: Any = Field(default=None, exclude=True)
    entries: list[Entry] = Field(default_factory=list, exclude=True)

    async def aget(self, input: Any = None, **options: Any) -> list[ChatMessage]:
        history = await super().aget(input, **options)
        if input is None:  # A run starts, and another process may have had the last one.
            records = await self.sql_store.get_messages(self._ledger_key)
            self.entries = [record.additional_kwargs["entry"] for record in records]
        history, conversation = await _with_lessons(self.recall, history, self.entries)
        self.entries = conversation.ledger.entries
        if entry := conversation.new_entry:
            await self.sql_store.add_message(self._ledger_key, ChatMessage(additional_kwargs={"entry": entry}))
        return history

    async def aput_messages(self, messages: list[ChatMessage]) -> None:
        """A run ends by saving its scratchpad, which has the blocks that followed failed tools."""
        await super().aput_messages([each for each in messages if not is_block(each.content or "")])

    async def areset(self, status: Any = None) -> None:
        await super().areset(status)
        await self.sql_store.delete_messages(self._ledger_key)

    @property
    def _ledger_key(self) -> str:
        return f"{self.session_id}:bhived"


class _LessonsBlock(BaseMemoryBlock[str]):
    """Returns no content, which would go ahead of the history. It edits the messages, fresh from the store, instead."""

    recall: Any = Field(exclude=True)

    async def _aget(self, messages: list[ChatMessage] | None = None, **_: Any) -> str:
        history = list(messages or ())
        if len(history) > 1 and history[-1].content == history[-2].content:
            del history[-1]  # After a tool call, a block is given the question once more.
        await _with_lessons(self.recall, history, None)
        return ""

    async def _aput(self, messages: list[ChatMessage]) -> None:
        """Conversations are never sent to bhived."""


async def _with_lessons(
    recall: Recall[Any], history: list[ChatMessage], saved: list[Entry] | None
) -> tuple[list[ChatMessage], Conversation[ChatMessage]]:
    """An agent sends its memory and then its scratchpad, where this run's tool calls are. Both can get blocks."""
    try:
        run = Context.get_step_context().store
        calls = {call.tool_id: call for call in await run.get("current_tool_calls", default=[])}
        scratchpad = await run.get("scratchpad", default=[]) if calls else []
    except WorkflowRuntimeError:  # The program itself reads the memory.
        calls, scratchpad = {}, []
    steps = [each for each in scratchpad if not is_block(each.content or "")]
    message_format = MessageFormat(lambda message: _read(message, calls), _with_block)
    conversation = Conversation(history + steps, message_format, saved, context=history)
    if calls and not steps:  # A ReAct agent keeps its steps in another form.
        conversation.takes_block = False
    messages = await recall.amessages_for(conversation)
    if steps:
        start = next(index for index, message in enumerate(messages) if message is steps[0])
        await run.set("scratchpad", messages[start:])
        del messages[start:]
    return messages, conversation


def _read(message: ChatMessage, calls: Mapping[str, Any]) -> Message:
    if message.role == "tool":
        call_id = message.additional_kwargs.get("tool_call_id")
        result = ToolResult(message.content, call_id=call_id)
        if call := calls.get(call_id or ""):  # The message does not say that the tool raised.
            output, command = call.tool_output, ToolCall(call_id, call.tool_name, call.tool_kwargs).command
            result = ToolResult(
                output.exception or message.content, command, None, output.is_error, call.tool_name, call_id
            )
        return Message("tool", results=[result])
    roles: dict[str, Any] = {"user": "user", "assistant": "model"}
    return Message(roles.get(message.role.value, "other"), message.content or "")


def _with_block(message: ChatMessage, block: str) -> list[ChatMessage]:
    if message.role == "tool":
        return [message, ChatMessage(role="user", content=block)]
    message.blocks = [*message.blocks, TextBlock(text=f"\n\n{block}")]
    return [message]
