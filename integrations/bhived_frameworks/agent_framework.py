"""Microsoft Agent Framework."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from agent_framework import (
    ChatContext,
    ChatMiddleware,
    ChatMiddlewareLayer,
    ContextProvider,
    FunctionTool,
    SessionContext,
)
from agent_framework import Message as ChatMessage

from bhived.recall import Conversation, Hook, Message, MessageFormat, Recall, Recent, ToolCall, ToolResult
from bhived.tools import Tool, ToolOptions

from ._inputs import ForgivingInput

_loops: Recent[object, bool] = Recent(1024)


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
class RecallHook(Hook[SessionContext], ContextProvider):
    source_id: str = "bhived"

    async def before_run(self, *, agent: Any, session: Any, context: SessionContext, state: Any) -> None:
        question = next((each.text for each in reversed(context.input_messages) if each.role == "user"), None)
        if loop := context.options.get("_agent_loop_iteration"):
            # After its first run, `AgentLoopMiddleware` writes the user's messages, with the model's progress.
            question = None if _loops.get(loop) else question
            _loops.put(loop, True)
        if all(each.role != "assistant" for each in context.input_messages):  # Or the program keeps the history.
            state.setdefault("ledger", [])
        if isinstance(getattr(agent, "client", None), ChatMiddlewareLayer):
            context.extend_middleware(self.source_id, _EachCall(self.recall, context, state, question))
            return
        # A client without middleware shows us no model call, so it can have lessons only for this run's question.
        own_tools = getattr(agent, "default_options", {}).get("tools") or ()
        tools = [*own_tools, *context.tools, *(context.options.get("tools") or ())]
        if block := await self.recall.ablock_for(question, context, [getattr(tool, "name", "") for tool in tools]):
            context.extend_messages(self, [ChatMessage("user", [block])])


@dataclass
class _EachCall(ChatMiddleware):
    recall: Recall[SessionContext]
    run: SessionContext
    state: dict[str, Any]
    """The provider's part of the session."""
    question: str | None

    async def process(self, context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        options = context.options or {}
        conversation = Conversation(
            context.messages,
            MessageFormat(_read, lambda message, block: [message, ChatMessage("user", [block])]),
            self.state.get("ledger"),
            context=self.run,
            tool_names=(getattr(tool, "name", "") for tool in options.get("tools") or ()),
            is_whole=not options.get("conversation_id"),
        )
        if not self.question:  # Other providers add user messages too.
            conversation.question = None
        context.messages = await self.recall.amessages_for(conversation)
        self.state["ledger"] = conversation.ledger.entries
        await call_next()


def _read(message: ChatMessage) -> Message:
    if message.role == "assistant":
        calls = [each for each in message.contents if each.type == "function_call"]
        return Message("model", calls=[ToolCall(call.call_id, call.name or "", call.arguments) for call in calls])
    results = [
        ToolResult(each.exception or each.result, failed=bool(each.exception), call_id=each.call_id)
        for each in message.contents
        if each.type == "function_result"
    ]
    return Message("tool" if results else "user" if message.role == "user" else "other", message.text, results=results)
