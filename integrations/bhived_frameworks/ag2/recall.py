"""Automatic recall, as agent middleware."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ag2 import Context, Variable
from ag2.events import (
    BaseEvent,
    DataInput,
    ModelRequest,
    ModelResponse,
    TextInput,
    ToolErrorEvent,
    ToolResultEvent,
    ToolResultsEvent,
)
from ag2.middleware import BaseMiddleware, LLMCall
from ag2.utils import AGENT_CONTEXT_DEPENDENCY_KEY

from bhived import BhivedError, Scope
from bhived.recall import Conversation, Entry, Hook, Message, MessageFormat, Recall, ToolCall, ToolResult

from .variables import resolved

_SCHEMA_REMINDER = "Your previous response could not be validated"


class BhivedRecallEvent(BaseEvent):
    """A ledger entry. It is saved in the stream's history, and never sent to a model."""

    __conversational__ = False

    entry: Entry


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Hook[Context]):
    api_key: str | Variable | None = None  # type: ignore[assignment]
    top_k: int | Variable = 3  # type: ignore[assignment]
    scope: Scope | Variable | None = None  # type: ignore[assignment]

    def __post_init__(self) -> None:
        self._variables = {name: value for name, value in vars(self).items() if isinstance(value, Variable)}
        vars(self).update({name: getattr(Recall, name) for name in self._variables})
        super().__post_init__()

    def __call__(self, event: BaseEvent, context: Context) -> BaseMiddleware:
        return _Turn(event, context, self)

    def for_conversation(self, context: Context) -> Recall[Context] | None:
        """A copy with this conversation's variables. It shares the cache, which keeps keys apart."""
        try:
            return self.recall.with_options(**resolved(self._variables, context))
        except (BhivedError, KeyError) as error:
            if self.raise_on_error:
                raise
            self.logger.warning("bhived recall skipped (%s): %s", type(error).__name__, error)
            return None


class _Turn(BaseMiddleware):
    def __init__(self, event: BaseEvent, context: Context, hook: RecallHook) -> None:
        super().__init__(event, context)
        self._recall = hook.for_conversation(context)
        self._added: list[Entry] = []  # A retry gets the events of its first attempt, which lack that one's entry.

    async def on_llm_call(self, call_next: LLMCall, events: Sequence[BaseEvent], context: Context) -> ModelResponse:
        if self._recall is None:
            return await call_next(events, context)
        saved = [event.entry for event in events if type(event) is BhivedRecallEvent]
        saved += [entry for entry in self._added if entry not in saved]
        message_format = MessageFormat(_read, _with_block)
        conversation = Conversation(events, message_format, saved, context=context, tool_names=_tool_names(context))
        events = await self._recall.amessages_for(conversation)
        if conversation.new_entry:
            self._added.append(conversation.new_entry)
            await context.send(BhivedRecallEvent(entry=conversation.new_entry))
        return await call_next(events, context)


def _read(event: BaseEvent) -> Message:
    if isinstance(event, ModelResponse):
        calls = event.tool_calls.calls if event.tool_calls else ()
        return Message("model", calls=[ToolCall(call.id, call.name, call.arguments) for call in calls])
    if isinstance(event, ModelRequest):
        text = "\n".join(part.content for part in event.parts if isinstance(part, TextInput))
        # The queue that is drained in mid-turn also holds the answers of background agents.
        is_users = type(event) is ModelRequest and not text.startswith(_SCHEMA_REMINDER)
        return Message("user" if is_users else "other", text)
    if isinstance(event, ToolResultsEvent):
        return Message("tool", results=[_result(each) for each in event.results])
    return Message("other")


def _result(event: ToolResultEvent) -> ToolResult:
    if isinstance(event, ToolErrorEvent):
        is_ours = isinstance(event.error, BhivedError)
        return ToolResult("" if is_ours else event.error, call_id=event.parent_id)
    parts = [part.data if isinstance(part, DataInput) else part for part in event.result.parts]
    return ToolResult(parts, call_id=event.parent_id)


def _with_block(event: BaseEvent, block: str) -> list[BaseEvent]:
    if isinstance(event, ModelRequest):
        return [ModelRequest([*event.parts, TextInput(block)])]
    return [event, ModelRequest([TextInput(block)])]


def _tool_names(context: Context) -> list[str]:
    agent: Any = context.dependencies.get(AGENT_CONTEXT_DEPENDENCY_KEY)
    return [each.name for tool in getattr(agent, "tools", ()) for each in getattr(tool, "tools", [tool])]
