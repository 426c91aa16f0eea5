"""LangChain."""

import operator
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import Annotated, Any, ClassVar, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState, ExtendedModelResponse, ModelRequest, ModelResponse
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langchain_core.tools import BaseTool, ToolException
from langgraph.types import Command
from pydantic import ConfigDict, Field

from bhived import BhivedClients, Scope
from bhived.recall import Conversation, Entry, Hook, Ledger, Message, MessageFormat, Recent, ToolCall, ToolResult
from bhived.tools import Tool, ToolDefinition, ToolReply

from ._content import text_of, with_text


class LangChainTool(BaseTool):
    model_config = ConfigDict(extra="forbid")  # An `api_key=` that was ignored would mean the operator's key.

    definition: ClassVar[ToolDefinition]
    clients: BhivedClients = Field(exclude=True)
    scope: Scope | None = None
    handle_tool_error: bool = True

    def model_post_init(self, context: Any, /) -> None:
        super().model_post_init(context)
        if "description" not in self.model_fields_set:  # The write tools have another one for a hive of one's own.
            self.description = self._tool().description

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


class _State(AgentState[Any]):
    bhived: NotRequired[Annotated[dict[str, list[Entry]], PrivateStateAttr, operator.or_]]
    """Each recall's ledger, by the name of its middleware. A checkpointer saves it with the thread."""


Response = ModelResponse[Any] | ExtendedModelResponse[Any]


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Hook[ModelRequest], AgentMiddleware[_State]):
    state_schema = _State

    def __post_init__(self) -> None:
        super().__post_init__()
        # The state changes only after a model call succeeds. Until then its ledger is here, for a retry to find.
        self._awaiting_answer: Recent[str, Ledger] = Recent(256)

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]) -> Response:
        conversation = self._conversation(request)
        messages = self.recall.messages_for(conversation)
        return self._with_ledger(handler(request.override(messages=messages)), conversation, request)

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> Response:
        conversation = self._conversation(request)
        messages = await self.recall.amessages_for(conversation)
        return self._with_ledger(await handler(request.override(messages=messages)), conversation, request)

    def _saved(self, request: ModelRequest) -> list[Entry] | None:
        state: Any = request.state or {}
        ledgers: dict[str, list[Entry]] = state.get("bhived", {})
        return ledgers.get(self.name)

    def _conversation(self, request: ModelRequest) -> Conversation[AnyMessage]:
        tool_names = (tool.name for tool in request.tools if isinstance(tool, BaseTool))
        message_format = MessageFormat(_read, _with_block)
        attempts = (self._awaiting_answer.get(message_id) for message_id in _unanswered_ids(request))
        saved = next((ledger.entries for ledger in attempts if ledger), self._saved(request))
        conversation = Conversation(request.messages, message_format, saved, context=request, tool_names=tool_names)
        for message_id in _unanswered_ids(request)[:1]:
            self._awaiting_answer.put(message_id, conversation.ledger)
        return conversation

    def _with_ledger(self, response: ModelResponse, conversation: Conversation[Any], request: ModelRequest) -> Response:
        for message_id in _unanswered_ids(request):
            self._awaiting_answer.forget(message_id)
        entries = conversation.ledger.entries
        if entries == self._saved(request):
            return response
        return ExtendedModelResponse(response, Command(update={"bhived": {self.name: entries}}))


def _unanswered_ids(request: ModelRequest) -> list[str]:
    """Newest first."""
    unanswered = takewhile(lambda message: not isinstance(message, AIMessage), reversed(request.messages))
    return [message.id for message in unanswered if message.id]


def _read(message: AnyMessage) -> Message:
    if isinstance(message, AIMessage):
        calls = [ToolCall(call["id"], call["name"], call["args"]) for call in message.tool_calls]
        return Message("model", id=message.id, calls=calls)
    if isinstance(message, ToolMessage):
        result = ToolResult(message.content, failed=message.status == "error", call_id=message.tool_call_id)
        return Message("tool", id=message.id, results=[result])
    is_users = isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs  # As a summary has.
    return Message("user" if is_users else "other", text_of(message.content), message.id)


def _with_block(message: AnyMessage, block: str) -> list[AnyMessage]:
    if isinstance(message, HumanMessage):
        return [message.model_copy(update={"content": with_text(message.content, block)})]
    return [message, HumanMessage(block)]
