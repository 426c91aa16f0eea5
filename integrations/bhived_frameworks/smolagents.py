"""smolagents."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import smolagents
from smolagents import ChatMessage, MessageRole, MultiStepAgent
from smolagents.memory import ActionStep, PlanningStep, TaskStep

from bhived.recall import Conversation, Hook, Message, MessageFormat, Step, ToolResult, without_blocks
from bhived.tools import Tool

from ._content import text_of

AnyAgent = TypeVar("AnyAgent", bound=MultiStepAgent)


class _UncheckedType(str):
    """A type that smolagents advertises, but finds no argument to differ from. The runner checks, and accepts "5"."""

    def __ne__(self, other: object) -> bool:
        return False


class SmolTool(smolagents.Tool):  # type: ignore[no-untyped-call]
    output_type = "string"
    skip_forward_signature_validation = True

    def __init__(self, tool: Tool) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.name, self.description, self.inputs, self._tool = tool.name, tool.description, {}, tool
        for name, field in tool.schema["properties"].items():
            optional = {} if name in tool.schema["required"] else {"nullable": True}
            self.inputs[name] = field | optional | {"type": _UncheckedType(field["type"])}

    def forward(self, *values: Any, **arguments: Any) -> str:
        return self._tool.run(dict(zip(self.inputs, values, strict=False)) | arguments).text


as_tool = SmolTool


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Hook[MultiStepAgent]):
    def attach(self, agent: AnyAgent) -> AnyAgent:
        """Gives this agent recall, and returns it. smolagents has no hook before a model call, so we add one."""
        write_memory, execute = agent.write_memory_to_messages, getattr(agent, "execute_tool_call", None)
        results: list[ToolResult] = []

        def execute_and_note(name: str, arguments: Any) -> Any:
            """A step keeps its tools' outputs only as one text, and none of them if one tool raises."""
            noted = ToolResult("", tool=name, arguments=arguments)
            try:
                output = execute(name, arguments)  # type: ignore[misc]
            except Exception as error:
                results.append(noted._replace(output=error.__cause__ or error, failed=True))
                raise
            results.append(noted._replace(output=output))
            return output

        def write_with_lessons(summary_mode: bool = False) -> list[ChatMessage]:
            if summary_mode:  # For a plan, or for a manager agent.
                return write_memory(summary_mode=True)
            conversation = _Steps(agent, write_memory(), results.copy() if execute else None)
            results.clear()
            messages = self.recall.messages_for(conversation)
            if conversation.new_entry:  # On the step, so that it goes wherever the memory goes.
                vars(conversation.step).setdefault("bhived_ledger", []).append(conversation.new_entry)
            return messages

        vars(agent).update(write_memory_to_messages=write_with_lessons)
        vars(agent).update({"execute_tool_call": execute_and_note} if execute else {})
        return agent


class _Steps(Conversation[ChatMessage]):
    """The messages say where blocks go, and the latest step says what to search for."""

    def __init__(self, agent: MultiStepAgent, messages: list[ChatMessage], results: list[ToolResult] | None) -> None:
        steps = agent.memory.steps
        self._plans = {step.plan.strip() for step in steps if isinstance(step, PlanningStep)}
        saved = [entry for step in steps for entry in getattr(step, "bhived_ledger", ())]
        super().__init__(messages, MessageFormat(self._read, _with_block), saved, context=agent, tool_names=agent.tools)
        self.step = next((step for step in reversed(steps) if not isinstance(step, PlanningStep)), None)
        self.question = _users_words(self.step.task, agent) if isinstance(self.step, TaskStep) else None
        self._results = results

    def new_steps(self) -> Sequence[Step]:
        if not isinstance(self.step, ActionStep):
            return []
        return _code_results(self.step) if self._results is None else self._results

    def _read(self, message: ChatMessage) -> Message:
        text = text_of(message.content)
        if message.role in (MessageRole.ASSISTANT, MessageRole.TOOL_CALL):
            return Message("other" if text in self._plans else "model")
        if message.role == MessageRole.TOOL_RESPONSE:
            return Message("tool", text)
        return Message("user" if text.startswith("New task:") else "other", text)


def _users_words(task: str, agent: MultiStepAgent) -> str | None:
    """Neither a manager's orders to this agent, nor the values of `additional_args`."""
    orders = agent.prompt_templates["managed_agent"]["task"].partition("{{")[0]
    return None if orders and task.startswith(orders) else task.partition("\nYou have been provided with these")[0]


def _code_results(step: ActionStep) -> list[ToolResult]:
    """What a `CodeAgent`'s code printed, its last value, and what it raised."""
    outputs = (step.observations or "").split("Last output from code snippet:\n")
    results = [ToolResult(without_blocks(output), "python") for output in outputs]
    if step.error and step.code_action:  # The message first quotes the code.
        results.append(ToolResult(str(step.error).rpartition(" due to: ")[2], "python", failed=True))
    return [*results[:-1], results[-1]._replace(command="", tool="python", arguments={"code": step.code_action})]


def _with_block(message: ChatMessage, block: str) -> list[ChatMessage]:
    return [message, ChatMessage(MessageRole.USER, [{"type": "text", "text": block}])]
