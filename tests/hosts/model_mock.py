"""A model on loopback that takes given steps one after another and then says "done". A string is a shell command.

It speaks the streaming APIs of Anthropic, OpenAI (Responses and Chat Completions) and Gemini.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Step(NamedTuple):
    """Without a tool or a command, it ends the turn. A subagent takes the steps that follow the one which starts it."""

    says: str = ""
    tool: str | None = None
    arguments: dict | None = None
    command: str | None = None

    def call(self, shell, argument, **more):
        """The tool's name and arguments, in a host whose shell tool has this name and argument."""
        return (shell, {argument: self.command, **more}) if self.command else (self.tool, self.arguments)


DONE = Step("done")


class ModelMock(ThreadingHTTPServer):
    def __init__(self, steps):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps = (Step(command=step) if isinstance(step, str) else step for step in steps)
        self.requests = []
        """The bodies of the agent's own requests. Those without tools, such as one for a title, are left out."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def text_of(self, number):
        """All the strings in one request."""
        return "\n".join(_strings(self.requests[number]))


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        stream = next((stream for ending, stream in _APIS.items() if path.endswith(ending)), None)
        if stream is None:
            return self.send_error(404)
        step = DONE
        if body.get("tools"):
            self.server.requests.append(body)
            step = next(self.server.steps, DONE)
            step = step(body) if callable(step) else step
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(step, f"call_{len(self.server.requests)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {event if event == '[DONE]' else json.dumps(event)}\n\n".encode())
        return None

    def log_message(self, *_):
        pass


def _anthropic(step, call_id):
    tool, arguments = step.call("Bash", "command")
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": step.says})] * bool(step.says)
    if tool:
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        blocks.append(({"type": "tool_use", "id": call_id, "name": tool, "input": {}}, delta))
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "role": "assistant", "model": "mock", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(step, call_id):
    tool, arguments = step.call("exec_command", "cmd")
    yield {"type": "response.created", "response": {"id": call_id}}
    if step.says:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step.says}]}
        yield {"type": "response.output_item.done", "item": item}
    if tool:
        namespace, _, name = tool.rpartition(".")
        item = {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(arguments)}
        yield {"type": "response.output_item.done", "item": item | ({"namespace": namespace} if namespace else {})}
    yield {"type": "response.completed", "response": {"id": call_id}}


def _chat_completions(step, call_id):
    tool, arguments = step.call("bash", "command", description="Run it")
    function = {"name": tool, "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": call_id, "type": "function", "function": function}
    delta = {"role": "assistant", "content": step.says or None, **({"tool_calls": [call]} if tool else {})}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if tool else "stop"}
    return [{"id": call_id, "object": "chat.completion.chunk", "model": "mock", "choices": [choice]}, "[DONE]"]


def _gemini(step, _):
    tool, arguments = step.call("run_shell_command", "command")
    parts = [{"text": step.says}] * bool(step.says) + [{"functionCall": {"name": tool, "args": arguments}}] * bool(tool)
    return [{"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": parts}}]}]


_APIS = {
    "/v1/messages": _anthropic,
    "/v1/responses": _responses,
    "/v1/chat/completions": _chat_completions,
    ":streamGenerateContent": _gemini,
}
