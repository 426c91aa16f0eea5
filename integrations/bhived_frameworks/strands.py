"""Strands Agents."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Any

from strands import Agent
from strands.injection import InjectionContext
from strands.injection.types import InjectionTriggerPredicate
from strands.tools.tools import PythonAgentTool
from strands.types.content import Messages
from strands.types.tools import ToolResult, ToolSpec, ToolUse
from strands.vended_plugins.context_injector import ContextInjector

from bhived import InvalidArgumentError
from bhived.recall import Recall
from bhived.tools import Tool


class StrandsTool(PythonAgentTool):
    def __init__(self, tool: Tool) -> None:
        spec = ToolSpec(name=tool.name, description=tool.description, inputSchema={"json": tool.schema})
        super().__init__(tool.name, spec, self._use)
        self.tool = tool

    @property
    def supports_hot_reload(self) -> bool:
        return False  # Or a second tool of the same name would silently replace this one.

    async def _use(self, tool_use: ToolUse, /, **_: Any) -> ToolResult:
        reply = await self.tool.arun(tool_use["input"])
        status: Any = "error" if reply.failed else "success"
        return {"toolUseId": tool_use["toolUseId"], "status": status, "content": [{"text": reply.text}]}


def latest_user_text(messages: Messages) -> str:
    """The text of the user's newest message. Messages that hold only tool results are passed over."""
    for message in reversed(messages):
        texts = [block["text"] for block in message["content"] if "text" in block]
        if message["role"] == "user" and (texts or not _has_tool_result(message)):
            return "\n".join(texts)
    return ""


def _has_tool_result(message: Any) -> bool:
    return any("toolResult" in block for block in message["content"])


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Recall[InjectionContext], ContextInjector):
    trigger: InjectionTriggerPredicate | None = None
    """`"userTurn"` (the default), `"everyTurn"` to show the lessons after tool calls too, or a predicate."""
    name: str = "bhived"

    def __post_init__(self) -> None:
        if not (self.trigger in (None, "userTurn", "everyTurn") or callable(self.trigger)):
            raise InvalidArgumentError("trigger must be userTurn, everyTurn or a function")
        super().__post_init__()
        ContextInjector.__init__(self, self.render_lessons, name=self.name, trigger=self.trigger)

    async def render_lessons(self, context: InjectionContext) -> str | None:
        tool_names = getattr(context.agent, "tool_names", ())
        return await self.ablock_for(latest_user_text(context.messages), context, tool_names)

    def init_agent(self, agent: Agent) -> None:
        # From 1.65 the parent stores what it injects. Public middleware, there from 1.62, stores nothing.
        if find_spec("strands.middleware") is None:
            return super().init_agent(agent)
        from strands.middleware import InvokeModelStage

        agent.add_middleware(InvokeModelStage.Input, self._add_lessons)
        return None

    async def _add_lessons(self, call: Any) -> Any:
        if not call.messages or call.messages[-1]["role"] != "user":
            return call
        *earlier, last = call.messages
        context = InjectionContext(messages=list(call.messages), state=call.agent.state, agent=call.agent)
        if callable(self.trigger):
            triggered = self.call_safely(self.trigger, context)
        else:
            triggered = self.trigger == "everyTurn" or not _has_tool_result(last)
        if not triggered or not (block := await self.render_lessons(context)):
            return call
        last = {**last, "content": [*last["content"], {"text": f"\n\n{block}"}]}
        return replace(call, messages=[*earlier, last], dynamic_trailing_blocks=call.dynamic_trailing_blocks + 1)
