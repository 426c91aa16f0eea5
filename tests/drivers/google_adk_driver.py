from google.adk.agents import Agent, RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.apps import App
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import InMemoryRunner
from google.adk.sessions import Session
from google.genai import types

from google_adk_bhived import BhivedPlugin, bhived_tools

from .base import IMAGE, PNG, BaseDriver, Seen

WHO = {"user_id": "user-7", "session_id": "1"}


def scripted_model(script):
    class Model(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            flat = [_flat(content.role, part) for content in llm_request.contents for part in content.parts]
            declared = [each for tool in llm_request.config.tools or () for each in tool.function_declarations]
            calls = script.answer(Seen(flat, {d.name: (d.description, d.parameters_json_schema) for d in declared}))
            parts = [types.Part.from_function_call(name=call.name, args=call.arguments) for call in calls]
            yield LlmResponse(content=types.Content(role="model", parts=parts or [types.Part(text="done")]))

    return Model(model="scripted")


def _flat(role, part):
    if part.function_response:
        return "tool", next(iter(part.function_response.response.values()))
    return "assistant" if role == "model" else role, IMAGE if part.inline_data else part.text or ""


class Driver(BaseDriver):
    def build(self, tools, recall):
        self.agent = agent = Agent(
            name="assistant",
            model=scripted_model(self.script),
            tools=([] if tools is None else bhived_tools(**tools)) + [self.shell] * (recall is not None),
            on_tool_error_callback=lambda tool, args, tool_context, error: {"error": str(error)},
        )
        plugins = [] if recall is None else [BhivedPlugin(**recall)]
        self.runner = InMemoryRunner(app=App(name="app", root_agent=agent, plugins=plugins))
        self.loop.run(self.runner.session_service.create_session(app_name="app", **WHO))

    def message(self, text, image):
        picture = types.Part.from_bytes(data=PNG, mime_type="image/png")
        return types.Content(role="user", parts=[types.Part(text=text)] * bool(text) + [picture] * image)

    def ask_sync(self, message):
        list(self.runner.run(new_message=message, **WHO))

    async def ask_async(self, message, config=None):
        async for _ in self.runner.run_async(new_message=message, run_config=config, **WHO):
            pass

    async def ask_stream(self, message):
        await self.ask_async(message, RunConfig(streaming_mode=StreamingMode.SSE))

    def _session(self):
        return self.loop.run(self.runner.session_service.get_session(app_name="app", **WHO))

    def history(self):
        return [event.content for event in self._session().events]

    def save(self):
        return self._session().model_dump_json()

    def restore(self, saved):
        session = self._session()
        for event in Session.model_validate_json(saved).events:
            self.loop.run(self.runner.session_service.append_event(session, event))
