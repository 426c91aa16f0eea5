"""The real Claude Code from the SDK's wheel, with an empty home, a cleared environment and a model on loopback."""

import atexit
import base64
import json
import os
import re
import shlex
import shutil
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, ResultMessage, create_sdk_mcp_server, tool
from claude_agent_sdk._internal.transport.subprocess_cli import SubprocessCLITransport
from hosts.host_programs import claude

from bhived_frameworks.claude_agent_sdk import _sessions
from claude_agent_sdk_bhived import BhivedRecall, bhived_tools

from .base import IMAGE, PNG, BaseDriver, Seen

_REMINDER = re.compile(r"\s*<system-reminder>.*?</system-reminder>\s*", re.S)


def scripted_model(script):
    """Makes the SDK start a Claude Code that asks the script. With this model, a hook's text has the user role."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Anthropic)
    server.script, script.requests = script, []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    home = Path(tempfile.mkdtemp(prefix="claude-"))
    atexit.register(shutil.rmtree, home, ignore_errors=True)

    (program, *_), variables = claude(home, f"http://127.0.0.1:{server.server_port}")
    variables |= {"HOME": home, "PATH": os.environ["PATH"], "DO_NOT_TRACK": 1, "CLAUDE_CODE_ENTRYPOINT": "sdk-py"}
    command = shlex.join(["env", "-i", *(f"{name}={value}" for name, value in variables.items()), str(program)])
    launcher = home / "claude"
    launcher.write_text(f'#!/bin/sh\ncd {shlex.quote(str(home))} && exec {command} "$@"\n')
    launcher.chmod(0o700)
    assert callable(SubprocessCLITransport._find_cli)
    SubprocessCLITransport._find_cli = lambda _: str(launcher)
    return "claude-sonnet-4-5"


class _Anthropic(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/messages":
            return self.send_error(404)
        tools = {each["name"]: (each["description"], each["input_schema"]) for each in body.get("tools", ())}
        calls = []
        if tools:  # Claude Code's own requests, such as one for a title, have none.
            self.server.script.requests.append(body)
            calls = self.server.script.answer(Seen([each for m in body["messages"] for each in _flattened(m)], tools))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in _events(calls):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
        return None

    def log_message(self, *_):
        pass


def _flattened(message):
    """Claude Code wraps a hook's text in a reminder, even inside a tool's result. Its own reminders are left out."""
    role, content = message.get("role", "tool"), message["content"]
    for part in [{"text": content}] if isinstance(content, str) else content:
        if part.get("type") == "tool_result":
            yield from _flattened(part)
        elif part.get("type") == "image":
            yield role, IMAGE
        elif text := part.get("text"):
            yield from [(role, rest)] if (rest := _REMINDER.sub("", text).strip()) else []
            yield from (("user", each.strip()) for each in _REMINDER.findall(text) if "<bhived-notes>" in each)


def _events(calls):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{os.urandom(8).hex()}", "role": "assistant", "model": "mock", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    for index, call in enumerate(calls or [None]):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
        if call:
            name = "mcp__app__shell" if call.name == "shell" else call.name
            block = {"type": "tool_use", "id": call.id, "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


@tool("shell", "Runs a command.", {"command": str})
async def shell(arguments):
    return {"content": [{"type": "text", "text": BaseDriver.shell(arguments["command"])}]}


class Driver(BaseDriver):
    prefix = "mcp__bhived__"
    built_in_tools = ()
    client = model = session_id = None

    def build(self, tools, recall):
        servers = {} if tools is None else {"bhived": bhived_tools(**tools)}
        servers |= {} if recall is None else {"app": create_sdk_mcp_server("app", tools=[shell])}
        if self.model is None:
            self.model = scripted_model(self.script)
            self.launcher = SubprocessCLITransport._find_cli(None)  # The next driver will have its own.
        self.options = ClaudeAgentOptions(
            model=self.model,
            cli_path=self.launcher,
            tools=list(self.built_in_tools),
            mcp_servers=servers,
            allowed_tools=["mcp__bhived", "mcp__app", *self.built_in_tools],
            hooks=None if recall is None else BhivedRecall(**recall).hooks(),
        )

    def message(self, text, image):
        source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(PNG).decode()}
        return [{"type": "image", "source": source}] * image + [{"type": "text", "text": text}] * bool(text)

    async def ask_async(self, content):
        async def prompt():
            yield {"type": "user", "message": {"role": "user", "content": content}}

        if self.client is None:
            self.client = ClaudeSDKClient(self.options)
            await self.client.connect()
        await self.client.query(prompt())
        async for message in self.client.receive_response():
            if isinstance(message, ResultMessage):
                assert not message.is_error, message
                self.session_id = message.session_id

    def save(self):
        self._disconnect()
        _sessions._entries.clear()
        return self.session_id

    def restore(self, saved):
        self.options.resume = saved

    def close(self):
        self._disconnect()
        super().close()

    def _disconnect(self):
        if self.client is not None:
            self.loop.run(self.client.disconnect())
            self.client = None
