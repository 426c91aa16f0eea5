"""A scripted LangChain model, which NeMo's agents use too."""

from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool

from .base import IMAGE, Seen

_ROLES = {"human": "user", "ai": "assistant", "AIMessageChunk": "assistant"}


class ScriptedChatModel(BaseChatModel):
    script: Any
    tools: dict = {}  # noqa: RUF012
    texts: Any = None  # What it says in each call, if not "done".

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        functions = [convert_to_openai_tool(tool)["function"] for tool in tools]
        return self.model_copy(update={"tools": {f["name"]: (f["description"], f["parameters"]) for f in functions}})

    def _generate(self, messages, *_, **__):
        flat = [
            (_ROLES.get(message.type, message.type), block.get("text", IMAGE * (block["type"] == "image")))
            for message in messages
            for block in message.content_blocks
        ]
        planned = self.script.answer(Seen(flat, self.tools))
        calls = [{"name": call.name, "args": call.arguments, "id": call.id} for call in planned]
        text = "" if calls else self.texts.pop(0) if self.texts else "done"
        return ChatResult(generations=[ChatGeneration(message=AIMessage(text, tool_calls=calls))])
