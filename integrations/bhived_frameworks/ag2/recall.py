"""Automatic recall, as agent middleware."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ag2 import Context, Variable
from ag2.events import BaseEvent, ModelRequest, ModelResponse, TextInput
from ag2.middleware import BaseMiddleware, LLMCall
from ag2.utils import AGENT_CONTEXT_DEPENDENCY_KEY

from bhived import BhivedError, Scope
from bhived.recall import Recall

from .variables import resolved


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Recall[Context]):
    api_key: str | Variable | None = None  # type: ignore[assignment]
    top_k: int | Variable = 3  # type: ignore[assignment]
    scope: Scope | Variable | None = None  # type: ignore[assignment]

    def __post_init__(self) -> None:
        self._variables = {name: value for name, value in vars(self).items() if isinstance(value, Variable)}
        vars(self).update({name: getattr(Recall, name) for name in self._variables})
        super().__post_init__()

    def __call__(self, event: BaseEvent, context: Context) -> BaseMiddleware:
        return _Turn(event, context, self)

    def for_conversation(self, context: Context) -> "RecallHook | None":
        """A copy with this conversation's variables. It shares the cache, which keeps keys apart."""
        try:
            values = resolved(self._variables, context)
            if key := values.pop("api_key", None):
                values["clients"] = self.clients.with_key(key)
        except (BhivedError, KeyError) as error:
            if self.raise_on_error:
                raise
            self.logger.warning("bhived recall skipped (%s): %s", type(error).__name__, error)
            return None
        own = copy.copy(self)
        vars(own).update(values)
        return own


class _Turn(BaseMiddleware):
    def __init__(self, event: BaseEvent, context: Context, hook: RecallHook) -> None:
        super().__init__(event, context)
        self._recall = hook.for_conversation(context)

    async def on_llm_call(self, call_next: LLMCall, events: Sequence[BaseEvent], context: Context) -> ModelResponse:
        request = next((event for event in reversed(events) if isinstance(event, ModelRequest)), None)
        if request and self._recall:
            question = "\n".join(part.content for part in request.parts if isinstance(part, TextInput))
            if block := await self._recall.ablock_for(question, context, _tool_names(context)):
                extended = ModelRequest([*request.parts, TextInput(block)])
                events = [extended if event is request else event for event in events]
        return await call_next(events, context)


def _tool_names(context: Context) -> list[str]:
    agent: Any = context.dependencies.get(AGENT_CONTEXT_DEPENDENCY_KEY)
    return [each.name for tool in getattr(agent, "tools", ()) for each in getattr(tool, "tools", [tool])]
