"""A Strands model that needs no provider: a function of yours decides each answer."""

import json
from collections.abc import AsyncIterator, Callable
from typing import Any
from uuid import uuid4

from strands.models import Model

Answer = str | list[tuple[str, dict[str, Any]]]
"""A text, or the names and arguments of the tools to call."""


class ScriptedModel(Model):
    def __init__(self, answer: Callable[[Any, Any], Answer]) -> None:
        """`answer` is given the messages and the tool specs of each call."""
        self._answer = answer

    async def stream(self, messages: Any, tool_specs: Any = None, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        answer = self._answer(messages, tool_specs or [])
        yield {"messageStart": {"role": "assistant"}}
        if isinstance(answer, str):
            yield {"contentBlockDelta": {"delta": {"text": answer}}}
            yield {"contentBlockStop": {}}
        else:
            for name, arguments in answer:
                yield {"contentBlockStart": {"start": {"toolUse": {"name": name, "toolUseId": uuid4().hex}}}}
                yield {"contentBlockDelta": {"delta": {"toolUse": {"input": json.dumps(arguments)}}}}
                yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": "end_turn" if isinstance(answer, str) else "tool_use"}}

    def structured_output(self, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    def get_config(self) -> dict[str, Any]:
        return {}

    def update_config(self, **config: Any) -> None:
        pass
