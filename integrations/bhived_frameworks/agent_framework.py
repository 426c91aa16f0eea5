"""Microsoft Agent Framework."""

from dataclasses import dataclass
from typing import Any, Literal

from agent_framework import ContextProvider, FunctionTool, Message, SessionContext

from bhived.recall import Recall
from bhived.tools import Tool, ToolOptions

from ._inputs import ForgivingInput


@dataclass(kw_only=True, eq=False, repr=False)
class Options(ToolOptions):
    write_approval_mode: Literal["always_require", "never_require"] | None = None
    """The framework's own approval step, for the write tools."""


def as_tool(tool: Tool, input_model: type[ForgivingInput], options: Options) -> FunctionTool:
    async def run(**arguments: Any) -> str:
        return (await tool.arun(arguments)).text

    return FunctionTool(
        name=tool.name,
        description=tool.description,
        func=run,
        input_model=input_model,
        approval_mode=options.write_approval_mode if tool.definition.writes else None,
    )


@dataclass(eq=False, repr=False)
class RecallHook(Recall[SessionContext], ContextProvider):
    source_id: str = "bhived"

    async def before_run(self, *, agent: Any, session: Any, context: SessionContext, state: Any) -> None:
        question = next((each.text for each in reversed(context.input_messages) if each.role == "user"), None)
        own_tools = getattr(agent, "default_options", {}).get("tools") or ()
        tools = [*own_tools, *context.tools, *(context.options.get("tools") or ())]
        if block := await self.ablock_for(question, context, [getattr(tool, "name", "") for tool in tools]):
            context.extend_messages(self, [Message("user", [block])])
