"""LangChain."""

from collections.abc import Awaitable, Callable
from typing import Any, ClassVar

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain_core.messages import HumanMessage
from langchain_core.tools import BaseTool, ToolException
from pydantic import ConfigDict, Field

from bhived import BhivedClients, Scope
from bhived.recall import Recall
from bhived.tools import Tool, ToolDefinition, ToolReply

from ._content import text_of, with_text


class LangChainTool(BaseTool):
    model_config = ConfigDict(extra="forbid")  # An `api_key=` that was ignored would mean the operator's key.

    definition: ClassVar[ToolDefinition]
    clients: BhivedClients = Field(exclude=True)
    scope: Scope | None = None
    handle_tool_error: bool = True

    @property
    def tool_call_schema(self) -> dict[str, Any]:
        return self._tool().schema | {"description": self.description}

    def _parse_input(self, tool_input: str | dict[str, Any], tool_call_id: str | None) -> dict[str, Any]:
        """The runner validates."""
        return self.definition.from_bare_text(tool_input) if isinstance(tool_input, str) else tool_input

    def _run(self, /, **arguments: Any) -> str:
        return _text(self._tool().run(arguments))

    async def _arun(self, /, **arguments: Any) -> str:
        return _text(await self._tool().arun(arguments))

    def _tool(self) -> Tool:
        return Tool(self.definition, self.clients, self.scope)


def _text(reply: ToolReply) -> str:
    if reply.failed:
        raise ToolException(reply.text)
    return reply.text


class RecallHook(Recall[ModelRequest], AgentMiddleware):
    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]) -> ModelResponse:
        return handler(_with_block(request, self.block_for(*_turn(request))))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        return await handler(_with_block(request, await self.ablock_for(*_turn(request))))


def _question(request: ModelRequest) -> HumanMessage | None:
    return next((each for each in reversed(request.messages) if isinstance(each, HumanMessage)), None)


def _turn(request: ModelRequest) -> tuple[str, ModelRequest, list[str]]:
    question = _question(request)
    tool_names = [tool.name for tool in request.tools if isinstance(tool, BaseTool)]
    return text_of(question and question.content), request, tool_names


def _with_block(request: ModelRequest, block: str | None) -> ModelRequest:
    if block is None:
        return request
    if (question := _question(request)) is None:
        return request.override(messages=[*request.messages, HumanMessage(block)])
    extended = question.model_copy(update={"content": with_text(question.content, block)})
    return request.override(messages=[extended if each is question else each for each in request.messages])
