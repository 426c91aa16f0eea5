import json
from dataclasses import asdict

from ag2 import Agent, MemoryStream
from ag2.events import (
    BinaryInput,
    DataInput,
    ImageInput,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    ToolCallEvent,
    ToolCallsEvent,
    ToolResultsEvent,
)
from ag2.events._serialization import deserialize_value, serialize_value
from ag2.testing import TestConfig

from ag2_bhived import BhivedMiddleware, BhivedToolkit

from .base import IMAGE, PNG, BaseDriver, Seen


def scripted_model(script):
    async def answer(events, context, tools=(), **_):
        flat = [pair for event in events for pair in _flat(event)]
        listed = {each.function.name: (each.function.description, each.function.parameters) for each in tools}
        if calls := script.answer(Seen(flat, listed)):
            made = [ToolCallEvent(call.name, arguments=json.dumps(call.arguments)) for call in calls]
            return ModelResponse(tool_calls=ToolCallsEvent(made))
        return ModelResponse(ModelMessage("done"))

    config = TestConfig()
    config.create = lambda: answer
    return config


def _flat(event):
    if isinstance(event, ToolResultsEvent):
        return [("tool", _text(result.result.parts[0])) for result in event.results]
    return [("user", _text(part)) for part in event.parts] if isinstance(event, ModelRequest) else []


def _text(part):
    if isinstance(part, DataInput):
        return json.dumps(asdict(part.data), ensure_ascii=False)
    return IMAGE if isinstance(part, BinaryInput) else part.content


class Driver(BaseDriver):
    hidden = ("top_k", "scope", "model", "supersedes_id", "action")
    fence = None  # Results are JSON.

    def build(self, tools, recall):
        self.stream = MemoryStream()
        self.agent = Agent(
            "assistant",
            config=scripted_model(self.script),
            tools=([] if tools is None else [BhivedToolkit(**tools)]) + [self.shell] * (recall is not None),
            middleware=[] if recall is None else [BhivedMiddleware(**recall)],
        )

    def message(self, text, image):
        return [text] * bool(text) + [ImageInput(data=PNG, media_type="image/png")] * image

    async def ask_async(self, message, **options):
        await self.agent.ask(*message, stream=self.stream, **options)

    def history(self):
        events = self.loop.run(self.stream.history.get_events())
        return [_text(part) for event in events if isinstance(event, ModelRequest) for part in event.parts]

    def save(self):
        return json.dumps(serialize_value(list(self.loop.run(self.stream.history.get_events()))))  # As Redis has them.

    def restore(self, saved):
        self.loop.run(self.stream.history.replace(deserialize_value(json.loads(saved))))
