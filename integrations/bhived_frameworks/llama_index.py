"""LlamaIndex."""

from typing import Any

from llama_index.core.llms import ChatMessage
from llama_index.core.memory import BaseMemoryBlock, Memory
from llama_index.core.tools import AsyncBaseTool, ToolMetadata, ToolOutput
from pydantic import Field, InstanceOf

from bhived.recall import Recall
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


class RecallHook(Recall[list[ChatMessage]]):
    def memory_block(self) -> BaseMemoryBlock[list[ChatMessage]]:
        """For a `Memory` of your own."""
        return _LessonsBlock(name="bhived", recall=self)

    def memory(self, **options: Any) -> Memory:
        """A new conversation's memory, with recall. The options are those of `Memory.from_defaults`."""
        blocks = [*options.pop("memory_blocks", ()), self.memory_block()]
        return Memory.from_defaults(memory_blocks=blocks, **options)


class _LessonsBlock(BaseMemoryBlock[list[ChatMessage]]):
    """Gives a message, not a string, which LlamaIndex would put in the system role."""

    recall: InstanceOf[RecallHook] = Field(exclude=True)

    async def _aget(self, messages: list[ChatMessage] | None = None, **_: Any) -> list[ChatMessage]:
        question = next((each.content for each in reversed(messages or ()) if each.role == "user"), None)
        block = await self.recall.ablock_for(question, messages)
        return [ChatMessage(role="user", content=block)] if block else []

    async def _aput(self, messages: list[ChatMessage]) -> None:
        """Conversations are never sent to bhived."""
