"""Google Agent Development Kit."""

from dataclasses import dataclass
from typing import Any

from google.adk.agents.callback_context import CallbackContext
from google.adk.models.llm_request import LlmRequest
from google.adk.plugins.base_plugin import BasePlugin
from google.adk.tools.base_tool import BaseTool
from google.genai import types

from bhived.recall import Recall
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
class RecallHook(Recall[CallbackContext], BasePlugin):
    name: str = "bhived"

    async def before_model_callback(self, *, callback_context: CallbackContext, llm_request: LlmRequest) -> None:
        # Not the request's last user message: ADK gives that role to other agents' tool output too.
        parts = (callback_context.user_content and callback_context.user_content.parts) or []
        question = "\n".join(part.text for part in parts if part.text)
        if not (block := await self.ablock_for(question, callback_context, llm_request.tools_dict)):
            return
        contents, lessons = llm_request.contents, types.Part(text=block)
        for index, content in reversed(list(enumerate(contents))):
            if content.role == "user" and not any(part.function_response for part in content.parts or ()):
                contents[index] = types.Content(role="user", parts=[*(content.parts or ()), lessons])
                return
        contents.insert(0, types.Content(role="user", parts=[lessons]))
