"""CrewAI."""

import asyncio
import copy
from dataclasses import dataclass
from typing import Any

from crewai import BaseLLM
from crewai.tools.base_tool import BaseTool, _never_cache_function
from crewai.utilities.llm_utils import create_llm
from pydantic import BaseModel, Field, InstanceOf

from bhived import ConfigurationError
from bhived.function_calling import strict_schema
from bhived.recall import Hook
from bhived.tools import Tool

from .crewai_prompts import DROPPED_REPLY, conversation_of


class CrewTool(BaseTool):
    tool: InstanceOf[Tool] | None = Field(default=None, exclude=True)
    """Left out of checkpoints. A restored tool must not go on with another key, or without `approve`."""

    def _run(self, /, **arguments: Any) -> str:
        if self.tool is None:
            raise ConfigurationError(f"{self.name} is not connected: give the restored agent bhived_tools() again")
        return self.tool.run(arguments).text

    async def _arun(self, /, **arguments: Any) -> str:
        return await asyncio.to_thread(self._run, **arguments)


def as_tool(tool: Tool) -> BaseTool:
    class Arguments(BaseModel, extra="allow"):  # It has no fields, so CrewAI leaves the checks to the runner.
        @classmethod
        def model_json_schema(cls, *args: Any, **kwargs: Any) -> dict[str, Any]:
            return strict_schema(tool.schema)  # CrewAI makes every argument required, so the rest must allow null.

    return CrewTool(
        name=tool.name,
        description=tool.description,
        args_schema=Arguments,
        cache_function=_never_cache_function,  # A cached answer would hide new lessons, and repeat an old failure.
        tool=tool,
    )


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Hook[Any]):
    """CrewAI's own hooks apply to the whole process and store what they add, so recall goes into the model."""

    def wrap(self, llm: BaseLLM | str) -> BaseLLM:
        """A copy of the model that recalls before each call."""
        hook, plain = self, create_llm(llm)
        assert plain is not None

        class Recalling(type(plain)):  # type: ignore[misc]
            def call(self, messages: Any, *args: Any, **call: Any) -> Any:  # Async runs use it too, in a thread.
                if isinstance(messages, list) and messages:
                    sent = hook.recall.messages_for(conversation_of(messages, call))
                    messages = [message for message in sent if message is not DROPPED_REPLY]
                return super().call(messages, *args, **call)

            def __copy__(self) -> Any:
                return with_recall(super().__copy__())  # `LLM` would make its copies without recall.

            def __deepcopy__(self, memo: Any = None) -> Any:
                return with_recall(super().__deepcopy__(memo))

        def with_recall(model: BaseLLM) -> BaseLLM:
            object.__setattr__(model, "__class__", Recalling)
            return model

        return with_recall(copy.copy(plain))
