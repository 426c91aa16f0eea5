"""Google Agent Development Kit."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from google.adk.agents.callback_context import CallbackContext
from google.adk.models.llm_request import LlmRequest
from google.adk.plugins.base_plugin import BasePlugin
from google.adk.tools.base_tool import BaseTool
from google.genai import types

from bhived.recall import Conversation, Hook, Message, MessageFormat, ToolCall, ToolResult
from bhived.tools import Tool


class AdkTool(BaseTool):
    def __init__(self, tool: Tool) -> None:
        super().__init__(name=tool.name, description=tool.description)
        self._tool = tool

    def _get_declaration(self) -> types.FunctionDeclaration:
        schema = self._tool.schema
        return types.FunctionDeclaration(name=self.name, description=self.description, parameters_json_schema=schema)

    async def run_async(self, *, args: dict[str, Any], tool_context: Any) -> dict[str, str]:
        reply = await self._tool.arun(args)
        return {"error" if reply.failed else "result": reply.text}


as_tool = AdkTool


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Hook[CallbackContext], BasePlugin):
    name: str = "bhived"

    async def before_model_callback(self, *, callback_context: CallbackContext, llm_request: LlmRequest) -> None:
        """Plugins run before an agent's own callbacks, which may block or redact a message. So we queue up last."""
        agent: Any = callback_context.get_invocation_context().agent
        callbacks = agent.canonical_before_model_callbacks
        if callbacks[-1:] != [_recall_last]:
            agent.before_model_callback = [*(each for each in callbacks if each is not _recall_last), _recall_last]
        # ADK gives the user's role to other agents' output and to instructions too.
        said = _read(callback_context.user_content or types.Content()).text
        unanswered = Conversation(llm_request.contents, _FORMAT).unanswered
        age = next((age for age, message in enumerate(unanswered) if said and message.text.startswith(said)), None)
        _queued.setdefault(callback_context, []).append((self, age))

    async def add_lessons(self, context: CallbackContext, request: LlmRequest, age_of_question: int | None) -> None:
        # A key for each entry, because a session stores every changed value anew.
        prefix = f"{self.name}:{context.agent_name}:"
        keys = sorted(key for key in context.session.state if key.startswith(prefix))
        saved = [context.session.state[key] for key in keys]
        conversation = Conversation(request.contents, _FORMAT, saved, context=context, tool_names=request.tools_dict)
        asked = (each for age, each in enumerate(conversation.unanswered) if age == age_of_question)
        conversation.question = next((each.text for each in asked if each.role == "user"), None)
        request.contents = await self.recall.amessages_for(conversation)
        if conversation.new_entry:
            context.state[f"{prefix}{len(keys):06}"] = conversation.new_entry


_queued: WeakKeyDictionary[CallbackContext, list[tuple[RecallHook, int | None]]] = WeakKeyDictionary()
"""The plugins that wait for a model call, each with the place of the user's message, counted from the end."""


async def _recall_last(callback_context: CallbackContext, llm_request: LlmRequest) -> None:
    for hook, age_of_question in _queued.pop(callback_context, ()):
        await hook.add_lessons(callback_context, llm_request, age_of_question)


def _read(content: types.Content) -> Message:
    parts = content.parts or ()
    if content.role == "model":
        calls = [part.function_call for part in parts if part.function_call]
        return Message("model", calls=[ToolCall(call.id or call.name, call.name or "", call.args) for call in calls])
    responses = [part.function_response for part in parts if part.function_response]
    results = [ToolResult(each.response, tool=each.name or "", call_id=each.id or each.name) for each in responses]
    if results:  # ADK takes its own call ids out of a request, so a glimpse of the output tells results apart.
        # Only of its strings, which a session's store gives back as they were.
        glimpse = sorted(value[-80:] for value in (results[0].output or {}).values() if isinstance(value, str))
        return Message("tool", " ".join(glimpse), results=results)
    return Message("user", "\n".join(part.text for part in parts if part.text))


def _with_block(content: types.Content, block: str) -> list[types.Content]:
    parts = content.parts or []
    if any(part.function_response for part in parts):  # Gemini wants nothing beside these.
        return [content, types.Content(role="user", parts=[types.Part(text=block)])]
    return [types.Content(role="user", parts=[*parts, types.Part(text=block)])]


_FORMAT = MessageFormat(_read, _with_block)
