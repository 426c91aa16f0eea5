import json
from dataclasses import dataclass

from agno.agent import Agent
from agno.db.in_memory import InMemoryDb
from agno.media import Image
from agno.models.base import Model
from agno.models.response import ModelResponse
from agno.session import AgentSession

from agno_bhived import BhivedRecall, bhived_tools

from .base import IMAGE, PNG, BaseDriver, Seen


def scripted_model(script):
    @dataclass
    class Scripted(Model):
        id: str = "scripted"

        def invoke(self, messages, tools=None, **_):
            return answer(messages, tools)

        async def ainvoke(self, messages, tools=None, **_):
            return answer(messages, tools)

        def invoke_stream(self, messages, tools=None, **_):
            yield answer(messages, tools)

        async def ainvoke_stream(self, messages, tools=None, **_):
            yield answer(messages, tools)

        _parse_provider_response = _parse_provider_response_delta = None

    def answer(messages, tools):
        flat = [
            (message.role, text)
            for message in messages
            for text in [message.get_content_string(), *[IMAGE] * len(message.images or ())]
            if text
        ]
        functions = [tool["function"] for tool in tools or ()]
        calls = script.answer(Seen(flat, {f["name"]: (f.get("description"), f["parameters"]) for f in functions}))
        tool_calls = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
            }
            for call in calls
        ]
        return ModelResponse(role="assistant", content=None if calls else "done", tool_calls=tool_calls)

    return Scripted()


class Driver(BaseDriver):
    def build(self, tools, recall):
        model = scripted_model(self.script)
        self.agent = Agent(
            id="agent",
            model=model if recall is None else BhivedRecall(**recall).wrap(model),
            tools=([] if tools is None else bhived_tools(**tools)) + [self.shell] * (recall is not None),
            db=InMemoryDb(),
            session_id="session",
            add_history_to_context=True,
            num_history_runs=100,
            telemetry=False,
        )

    def message(self, text, image):
        return {"input": text, "images": [Image(content=PNG)] if image else None}

    def ask_sync(self, message):
        self.agent.run(**message)

    async def ask_async(self, message):
        await self.agent.arun(**message)

    def ask_stream(self, message):
        list(self.agent.run(**message, stream=True))

    async def ask_async_stream(self, message):
        async for _ in self.agent.arun(**message, stream=True):
            pass

    def history(self):
        return [message.content for message in self.agent.get_session_messages()]

    def save(self):
        return json.dumps(self.agent.get_session().to_dict())

    def restore(self, saved):
        self.agent.save_session(AgentSession.from_dict(json.loads(saved)))
