"""LiteLLM has no agent, so this is the usual loop around its completion calls."""

import base64
import json
import os

import litellm

from litellm_bhived import BhivedRecall, BhivedToolkit

from .base import PNG, BaseDriver
from .openai_api import openai_api

SHELL = {
    "type": "function",
    "function": {
        "name": "shell",
        "description": "Runs a command.",
        "parameters": {"type": "object", "properties": {"command": {"type": "string"}}},
    },
}


def scripted_model(script):
    litellm.callbacks.clear()
    os.environ |= {"OPENAI_BASE_URL": openai_api().url, "OPENAI_API_KEY": "unused"}
    return f"openai/{openai_api().model_for(script)}"


class Driver(BaseDriver):
    def build(self, tools, recall):
        self.toolkit = None if tools is None else BhivedToolkit(**tools)
        self.callbacks = [] if recall is None else [BhivedRecall(**recall)]
        self.messages = []
        offered = (self.toolkit.definitions("openai") if self.toolkit else []) + [SHELL] * (recall is not None)
        self.request = {"model": scripted_model(self.script), "messages": self.messages, "tools": offered}

    def message(self, text, image):
        url = f"data:image/png;base64,{base64.b64encode(PNG).decode()}"
        parts = [{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": url}}]
        return {"role": "user", "content": parts if image else text}

    def ask_sync(self, message):
        litellm.callbacks[:] = self.callbacks
        self.messages.append(message)
        while True:
            reply = self._complete().choices[0].message
            self.messages.append(reply)
            if not reply.tool_calls:
                return
            self.messages += [
                {"role": "tool", "tool_call_id": call.id, "content": self._result(call.function)}
                for call in reply.tool_calls
            ]

    ask_async = ask_stream = ask_async_stream = ask_sync

    def _complete(self):
        if self.mode == "sync":
            return litellm.completion(**self.request)
        if self.mode == "stream":
            return litellm.stream_chunk_builder(list(litellm.completion(**self.request, stream=True)))
        return self.loop.run(self._acomplete())

    async def _acomplete(self):
        if self.mode == "async":
            return await litellm.acompletion(**self.request)
        stream = await litellm.acompletion(**self.request, stream=True)
        return litellm.stream_chunk_builder([chunk async for chunk in stream])

    def _result(self, function):
        if function.name != "shell":
            if self.mode.startswith("async"):
                return self.loop.run(self.toolkit.arun(function.name, function.arguments))
            return self.toolkit.run(function.name, function.arguments)
        try:
            return self.shell(**json.loads(function.arguments))
        except OSError as error:
            return f"{type(error).__name__}: {error}"

    def history(self):
        return self.messages

    def close(self):
        litellm.logging_callback_manager._reset_all_callbacks()
        super().close()
