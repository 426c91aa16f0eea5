import asyncio
import json

from pydantic_ai import Agent, BinaryContent, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from pydantic_ai_bhived import BhivedCapability, bhived_tools

from .base import IMAGE, PNG, BaseDriver, Seen

_ROLES = {"user-prompt": "user", "system-prompt": "system", "tool-return": "tool", "retry-prompt": "tool"}


def scripted_model(script):
    def next_call(messages, info):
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
        call = next_call(messages, info)
        return ModelResponse([ToolCallPart(call.name, call.arguments) if call else TextPart("done")])

    async def streamed(messages, info):
        call = next_call(messages, info)
        yield {0: DeltaToolCall(call.name, json.dumps(call.arguments))} if call else "done"

    return FunctionModel(whole, stream_function=streamed)


class Driver(BaseDriver):
    def build(self, tools, recall):
        self.messages = []
        self.agent = Agent(
            scripted_model(self.script),
            tools=[] if tools is None else bhived_tools(**tools),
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
        return self.messages
