"""Strands Agents."""

import re
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

from strands import Agent
from strands.hooks import AfterModelCallEvent, BeforeInvocationEvent
from strands.injection import InjectionContext
from strands.injection.types import InjectionTriggerPredicate
from strands.tools.tools import PythonAgentTool
from strands.types.content import Messages
from strands.types.tools import ToolSpec, ToolUse
from strands.vended_plugins.context_injector import ContextInjector

from bhived import InvalidArgumentError
from bhived.recall import Conversation, Entry, Hook, Message, MessageFormat, ToolCall, ToolResult
from bhived.tools import Tool

try:
    from strands.middleware import InvokeModelStage
except ImportError:  # It is public from 1.62 on.
    from strands._middleware.stages import InvokeModelStage  # type: ignore[no-redef,import-not-found]

# A Graph and a Swarm put the user's task between other agents' answers.
_TASK_OF_NODE = re.compile(
    r"Original Task:(.*?)\n\nInputs from previous nodes:"
    r"|Context:\n(?:Handoff Message: .*?\n\n)?User Request: (.*?)\n\n"
    r"(?:Previous agents who|Shared knowledge from|Other agents available|You have access to swarm)",
    re.DOTALL,
)


class StrandsTool(PythonAgentTool):
    def __init__(self, tool: Tool) -> None:
        spec = ToolSpec(name=tool.name, description=tool.description, inputSchema={"json": tool.schema})
        super().__init__(tool.name, spec, self._use)
        self.tool = tool

    @property
    def supports_hot_reload(self) -> bool:
        return False  # Or a second tool of the same name would silently replace this one.

    async def _use(self, tool_use: ToolUse, /, **_: Any) -> Any:
        reply = await self.tool.arun(tool_use["input"])
        status = "error" if reply.failed else "success"
        return {"toolUseId": tool_use["toolUseId"], "status": status, "content": [{"text": reply.text}]}


def latest_user_text(messages: Messages) -> str:
    """The text of the user's newest message. Messages that hold only tool results are passed over."""
    views = map(_read, reversed(messages))
    return next((each.text for each in views if each.role == "user" or (each.results and each.text)), "")


def _read(message: Any) -> Message:
    content, message_id = message["content"], message.get("tracking_id")
    text = "\n".join(block["text"] for block in content if "text" in block)
    if message["role"] == "assistant":
        uses = [block["toolUse"] for block in content if "toolUse" in block]
        return Message("model", text, message_id, [ToolCall(u["toolUseId"], u["name"], u["input"]) for u in uses])
    results = [
        ToolResult(result["content"], failed=result.get("status") == "error", call_id=result.get("toolUseId"))
        for block in content
        if (result := block.get("toolResult"))
    ]
    return Message("tool" if results else "user", text, message_id, results=results)


def _with_block(message: Any, block: str) -> list[Any]:
    return [{**message, "content": [*message["content"], {"text": f"\n\n{block}"}]}]


@dataclass
class _Held:
    """What we keep for one agent, outside its state, which a session would store."""

    messages: Messages | None = None
    entries: list[Entry] | None = None
    is_stored: bool = False
    """The entries are in `agent.state` too."""
    is_first_call: bool = True
    question: str | None = None
    """The user's words in this turn, until the trigger lets us search for them."""


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Hook[InjectionContext], ContextInjector):
    trigger: InjectionTriggerPredicate | None = None
    """A predicate that says at which model calls recall may search. Lessons stay in view with any trigger."""
    name: str = "bhived"

    def __post_init__(self) -> None:
        if not (self.trigger in (None, "userTurn", "everyTurn") or callable(self.trigger)):
            raise InvalidArgumentError("trigger must be userTurn, everyTurn or a function")
        super().__post_init__()
        ContextInjector.__init__(self, self.render_lessons, name=self.name, trigger=self.trigger)
        self._held: WeakKeyDictionary[Any, _Held] = WeakKeyDictionary()

    async def render_lessons(self, context: InjectionContext) -> str | None:
        tool_names = getattr(context.agent, "tool_names", ())
        return await self.recall.ablock_for(latest_user_text(context.messages), context, tool_names)

    def init_agent(self, agent: Agent) -> None:
        # Not the parent's way, which stores its text in the messages, and shows the model only the newest.
        registry = agent if hasattr(agent, "add_middleware") else agent._middleware_registry
        registry.add_middleware(InvokeModelStage.Input, self._add_lessons)
        agent.hooks.add_callback(BeforeInvocationEvent, self._start_turn)
        agent.hooks.add_callback(AfterModelCallEvent, self._store_if_signed)

    def _start_turn(self, event: BeforeInvocationEvent) -> None:
        agent = event.agent
        held = self._held.get(agent)
        if not agent.messages:  # A new conversation, also if the program has emptied an agent to use it again.
            agent.state.delete(self.name)
        if held is None or not agent.messages:
            entries = agent.state.get(self.name)
            held = self._held[agent] = _Held(agent.messages, entries, is_stored=bool(entries))
        elif held.messages is not agent.messages:  # Another history, whose ledger this process may remember.
            held = self._held[agent] = _Held(agent.messages)
        held.is_first_call = True

    async def _add_lessons(self, call: Any) -> Any:
        agent = call.agent
        held = self._held.setdefault(agent, _Held())
        context = InjectionContext(messages=list(call.messages), state=agent.state, agent=agent)
        conversation = Conversation(
            call.messages,
            MessageFormat(_read, _with_block),
            held.entries,
            context=context,
            tool_names=[spec["name"] for spec in call.tool_specs],
        )
        # Later in a turn, Strands itself writes user messages, as when it asks for structured output.
        if held.is_first_call:
            held.question, held.is_first_call = _users_part(conversation.question), False
        if callable(self.trigger) and not self.recall.call_safely(self.trigger, context):
            conversation.takes_block = False
        else:
            conversation.question, held.question = held.question, None
        messages = await self.recall.amessages_for(conversation)
        held.entries = conversation.ledger.entries
        if held.is_stored and conversation.new_entry:
            agent.state.set(self.name, held.entries)
        return replace(call, messages=messages)

    def _store_if_signed(self, event: AfterModelCallEvent) -> None:
        """Signed thinking is bound to the blocks before it, so a session could not be resumed without them."""
        held = self._held.get(event.agent)
        if not held or held.is_stored or not event.stop_response:
            return
        thoughts = [block.get("reasoningContent", {}) for block in event.stop_response.message["content"]]
        is_signed = any(
            "redactedContent" in each or each.get("reasoningText", {}).get("signature") for each in thoughts
        )
        if is_signed and any(entry["block"] for entry in held.entries or ()):
            event.agent.state.set(self.name, held.entries)
            held.is_stored = True


def _users_part(text: str | None) -> str | None:
    task = _TASK_OF_NODE.match(text or "")
    return task[1] or task[2] if task else text
