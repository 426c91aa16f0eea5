"""CrewAI."""

import asyncio
import copy
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from crewai import BaseLLM
from crewai.tools.base_tool import BaseTool, _never_cache_function
from crewai.utilities.llm_utils import create_llm
from pydantic import BaseModel, Field, InstanceOf

from bhived import ConfigurationError
from bhived.function_calling import strict_schema
from bhived.recall import Conversation, Message, MessageFormat, ToolCall, ToolResult
from bhived.tools import Tool
from bhived_spec.texts import BLOCK_HEADING

from ._chat import read_message, tool_names, with_block
from ._content import text_of
from ._hook import Hook

# CrewAI's wording around the user's words, and around a tool's result. It is in crewai/translations/en.json.
_BEFORE_WORDS = re.compile(r"\A(?:.*?^Current Task|User feedback): ", re.S | re.M)
_AFTER_WORDS = re.compile(
    r"\n+(?:This is the expected criteria|Begin! This is VERY|Provide your complete response:|# Memories from past"
    r"|Current Date: |Planning:\n|Trigger Payload: |Instructions: Use this feedback)"
    rf".*?(?={re.escape(BLOCK_HEADING)}|\Z)",
    re.S,
)
_TEXT_CALL = re.compile(r"^Action: *(.*?)\s*^Action Input:(.*?)^Observation: (.*)", re.S | re.M)
_TOOL_ERROR = re.compile(r"\s*(?:Error executing tool|I encountered an error while .*? This was the error): ")
_AFTER_RESULT = re.compile(r"\.\n Tool .* accepts these inputs: |\n+You ONLY have access to|\n+You have called '")
_DROPPED_REPLY = {"role": "assistant"}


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
                    sent = hook.recall.messages_for(_conversation(_with_replies(messages), call))
                    messages = [message for message in sent if message is not _DROPPED_REPLY]
                return super().call(messages, *args, **call)

            def __copy__(self) -> Any:
                return with_recall(super().__copy__())  # `LLM` would make its copies without recall.

            def __deepcopy__(self, memo: Any = None) -> Any:
                return with_recall(super().__deepcopy__(memo))

        def with_recall(model: BaseLLM) -> BaseLLM:
            object.__setattr__(model, "__class__", Recalling)
            return model

        return with_recall(copy.copy(plain))


def _with_replies(messages: list[Any]) -> list[Any]:
    """Before a person's feedback or a reminder of the format, CrewAI drops the model's reply. This marks its place."""
    marked = messages[:1]
    for earlier, message in pairwise(messages):
        is_feedback = text_of(message.get("content")).startswith("User feedback: ")
        is_dropped = message.get("role") == "user" and (is_feedback or earlier.get("role") == "user")
        marked += [_DROPPED_REPLY, message] if is_dropped else [message]
    return marked


def _conversation(messages: list[Any], call: dict[str, Any]) -> Conversation[Any]:
    before = {id(message): earlier for earlier, message in pairwise(messages)}
    agent = call.get("from_agent")
    task: Any = call.get("from_task")
    conversation = Conversation(
        messages,
        MessageFormat(lambda message: _read(message, before.get(id(message), {})), with_block),
        context=task or agent,
        tool_names=[*tool_names(call.get("tools")), *(tool.name for tool in getattr(agent, "tools", None) or ())],
    )
    # CrewAI writes user messages too: summaries, reminders of the format, and the prompts of its planner.
    prompt = text_of(messages[-1].get("content")) if conversation.question else ""
    if not _BEFORE_WORDS.match(prompt):
        is_quoted = task and task.description in prompt  # As it is in the steps of a plan.
        conversation.question = _words(task.description) if is_quoted else None
    conversation.takes_block &= agent is not None  # Without one, CrewAI borrows the model for a job of its own.
    return conversation


def _read(message: Any, earlier: Any) -> Message:
    """A model without function calling gets each result at the end of its own message, and then a prompt to go on."""
    view = read_message(message)
    follows_reply = view.role == "user" and earlier.get("role") == "assistant"
    if follows_reply and (step := _TEXT_CALL.search(text_of(earlier.get("content")))):
        result = ToolResult(step[3], ToolCall(None, step[1], step[2]).command, tool=step[1])
        view = Message("tool", f"{step[3]}\n{view.text}", results=[result])
    text = _words(view.text) if view.role == "user" else view.text
    return view._replace(text=text, results=[_unwrapped(result) for result in view.results])


def _words(prompt: str) -> str:
    return _AFTER_WORDS.sub("", _BEFORE_WORDS.sub("", prompt))


def _unwrapped(result: ToolResult) -> ToolResult:
    output = _AFTER_RESULT.split(text_of(result.output))[0]
    error = _TOOL_ERROR.match(output)
    return result._replace(output=output[error.end() :] if error else output, failed=bool(error))
