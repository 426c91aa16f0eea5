import asyncio
import json

from agents import Agent, RunConfig, Runner, SQLiteSession, function_tool
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

from openai_agents_bhived import BhivedRecall, bhived_tools

from .base import IMAGE, BaseDriver, Seen


def scripted_model(script):
    def answer(request):
        flat = [pair for item in request.input for pair in _flat(item)]
        calls = script.answer(Seen(flat, {t.name: (t.description, t.params_json_schema) for t in request.tools}))
        return [function_call(c.name, c.arguments, call_id=c.id) for c in calls] or [assistant_message("done")]

    return ScriptedModel([ModelStep.respond(answer)] * 40)


def _flat(item):
    if item.get("type") == "function_call_output":
        return [("tool", item["output"])]
    content = item.get("content", [])
    texts = [content] if isinstance(content, str) else [part.get("text", IMAGE) for part in content]
    return [(item["role"], text) for text in texts]


class Driver(BaseDriver):
    def build(self, tools, recall):
        tools = [] if tools is None else bhived_tools(**tools)
        tools += [] if recall is None else [function_tool(self.shell)]
        self.agent = Agent("assistant", model=scripted_model(self.script), tools=tools)
        config = RunConfig() if recall is None else BhivedRecall(**recall).run_config()
        self.options = {"run_config": config, "session": SQLiteSession("1")}

    def message(self, text, image):
        picture = {"type": "input_image", "image_url": "data:image/png;base64,AAAA", "detail": "auto"}
        parts = [{"type": "input_text", "text": text}] * bool(text) + [picture]
        return [{"role": "user", "content": parts}] if image else text

    def ask_sync(self, message):
        asyncio.set_event_loop(self.loop.get_loop())
        Runner.run_sync(self.agent, message, **self.options)

    async def ask_async(self, message):
        await Runner.run(self.agent, message, **self.options)

    async def ask_stream(self, message):
        async for _ in Runner.run_streamed(self.agent, message, **self.options).stream_events():
            pass

    def history(self):
        return self.loop.run(self.options["session"].get_items())

    def save(self):
        saved = json.dumps(self.history())
        self.options["session"].close()
        return saved

    def restore(self, saved):
        self.loop.run(self.options["session"].add_items(json.loads(saved)))

    def close(self):
        self.options["session"].close()
        super().close()
