import tempfile
import warnings
from pathlib import Path

from strands import Agent, tool
from strands.session import FileSessionManager

from examples.scripted_strands import ScriptedModel
from strands_bhived import BhivedPlugin, bhived_tools

from .base import IMAGE, PNG, BaseDriver, Seen


def scripted_model(script):
    def answer(messages, specs):
        flat = [_flat(message["role"], block) for message in messages for block in message["content"]]
        calls = script.answer(Seen(flat, {s["name"]: (s["description"], s["inputSchema"]["json"]) for s in specs}))
        return [(call.name, call.arguments) for call in calls] or "done"

    class Model(ScriptedModel):
        async def stream(self, *args, **kwargs):
            async for event in super().stream(*args, **kwargs):
                yield event
                if "messageStart" in event and script.signs_thinking:
                    yield {"contentBlockDelta": {"delta": {"reasoningContent": {"text": "Hm."}}}}
                    yield {"contentBlockDelta": {"delta": {"reasoningContent": {"signature": "signed"}}}}
                    yield {"contentBlockStop": {}}

    return Model(answer)


def _flat(role, block):
    if "toolResult" in block:
        return "tool", block["toolResult"]["content"][0]["text"]
    return role, IMAGE if "image" in block else block.get("text", "")


def _session(folder):
    with warnings.catch_warnings(action="ignore"):  # It is deprecated, and the only kind that 1.45 has too.
        return FileSessionManager("1", folder)


class Driver(BaseDriver):
    folder = None

    def build(self, tools, recall):
        self.folder = self.folder or tempfile.TemporaryDirectory()
        self.agent = Agent(
            scripted_model(self.script),
            tools=([] if tools is None else bhived_tools(**tools)) + ([] if recall is None else [tool(self.shell)]),
            plugins=[] if recall is None else [BhivedPlugin(**recall)],
            session_manager=_session(self.folder.name),
            callback_handler=None,
        )

    def save(self):
        """The text of the session's files."""
        return "".join(path.read_text() for path in Path(self.folder.name).rglob("*.json"))

    def restore(self, saved):
        """The new agent has read the session's files."""

    def close(self):
        self.folder.cleanup()
        super().close()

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
