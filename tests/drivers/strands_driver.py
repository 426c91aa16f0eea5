from strands import Agent

from examples.scripted_strands import ScriptedModel
from strands_bhived import BhivedPlugin, bhived_tools

from .base import IMAGE, PNG, BaseDriver, Seen


def scripted_model(script):
    def answer(messages, specs):
        flat = [_flat(message["role"], block) for message in messages for block in message["content"]]
        call = script.answer(Seen(flat, {s["name"]: (s["description"], s["inputSchema"]["json"]) for s in specs}))
        return (call.name, call.arguments) if call else "done"

    return ScriptedModel(answer)


def _flat(role, block):
    if "toolResult" in block:
        return "tool", block["toolResult"]["content"][0]["text"]
    return role, IMAGE if "image" in block else block.get("text", "")


class Driver(BaseDriver):
    def build(self, tools, recall):
        self.agent = Agent(
            scripted_model(self.script),
            tools=[] if tools is None else bhived_tools(**tools),
            plugins=[] if recall is None else [BhivedPlugin(**recall)],
            callback_handler=None,
        )

    def message(self, text, image):
        return [{"text": text}] * bool(text) + [{"image": {"format": "png", "source": {"bytes": PNG}}}] * image

    def ask_sync(self, message):
        self.agent(message)

    async def ask_async(self, message):
        await self.agent.invoke_async(message)

    async def ask_stream(self, message):
        async for _ in self.agent.stream_async(message):
            pass

    def history(self):
        return self.agent.messages
