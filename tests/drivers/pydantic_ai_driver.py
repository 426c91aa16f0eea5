import asyncio
import json

from pydantic_ai import Agent, BinaryContent, ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from pydantic_ai_bhived import BhivedCapability, bhived_tools

from .base import IMAGE, PNG, BaseDriver, Seen

_ROLES = {"user-prompt": "user", "system-prompt": "system", "tool-return": "tool", "retry-prompt": "tool"}


def scripted_model(script):
    def next_calls(messages, info):
        parts = [part for message in messages for part in message.parts if part.part_kind in _ROLES]
        flat = [
            (_ROLES[part.part_kind], item if isinstance(item, str) else IMAGE)
            for part in parts
            for item in (part.content if isinstance(part.content, list) else [part.content])
        ]
        return script.answer(
            Seen(flat, {t.name: (t.description, t.parameters_json_schema) for t in info.function_tools})
        )

    def whole(messages, info):
        calls = next_calls(messages, info)
        return ModelResponse([ToolCallPart(call.name, call.arguments) for call in calls] or [TextPart("done")])

    async def streamed(messages, info):
        calls = enumerate(next_calls(messages, info))
        yield {index: DeltaToolCall(call.name, json.dumps(call.arguments)) for index, call in calls} or "done"

    return FunctionModel(whole, stream_function=streamed)


def shell(command: str) -> str:
    try:
        return BaseDriver.shell(command)
    except OSError as error:
        raise ToolFailed(str(error)) from error


class Driver(BaseDriver):
    def build(self, tools, recall):
        self.messages = []
        self.agent = Agent(
            scripted_model(self.script),
            tools=([] if tools is None else bhived_tools(**tools)) + [shell] * (recall is not None),
            capabilities=[] if recall is None else [BhivedCapability(**recall)],
        )

    def message(self, text, image):
        return [text] * bool(text) + [BinaryContent(PNG, media_type="image/png")] if image else text

    def ask_sync(self, message):
        asyncio.set_event_loop(self.loop.get_loop())
        self.messages = self.agent.run_sync(message, message_history=self.messages).all_messages()

    async def ask_async(self, message):
        self.messages = (await self.agent.run(message, message_history=self.messages)).all_messages()

    async def ask_stream(self, message):
        async with self.agent.run_stream(message, message_history=self.messages) as run:
            await run.get_output()
            self.messages = run.all_messages()

    def history(self):
        return [message.parts for message in self.messages]

    def save(self):
        return ModelMessagesTypeAdapter.dump_json(self.messages)

    def restore(self, saved):
        self.messages = ModelMessagesTypeAdapter.validate_json(saved)
