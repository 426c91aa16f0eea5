"""A model on loopback that runs given shell commands one after another and then says "done".

It speaks the streaming APIs of Anthropic, OpenAI (Responses and Chat Completions) and Gemini.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ModelMock(ThreadingHTTPServer):
    def __init__(self, commands):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commands = iter(commands)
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
        command = None
        if body.get("tools"):
            self.server.requests.append(body)
            command = next(self.server.commands, None)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(command, f"call_{len(self.server.requests)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {event if event == '[DONE]' else json.dumps(event)}\n\n".encode())
        return None

    def log_message(self, *_):
        pass


def _anthropic(command, call_id):
    if command:
        block = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "done"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "role": "assistant", "model": "mock", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if command else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(command, call_id):
    if command:
        arguments = json.dumps({"cmd": command})
        item = {"type": "function_call", "call_id": call_id, "name": "exec_command", "arguments": arguments}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
    return [
        {"type": "response.created", "response": {"id": call_id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": call_id}},
    ]


def _chat_completions(command, call_id):
    function = {"name": "bash", "arguments": json.dumps({"command": command, "description": "Run it"})}
    call = {"index": 0, "id": call_id, "type": "function", "function": function}
    delta = {"role": "assistant", **({"tool_calls": [call]} if command else {"content": "done"})}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if command else "stop"}
    return [{"id": call_id, "object": "chat.completion.chunk", "model": "mock", "choices": [choice]}, "[DONE]"]


def _gemini(command, _):
    part = (
        {"functionCall": {"name": "run_shell_command", "args": {"command": command}}} if command else {"text": "done"}
    )
    return [{"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [part]}}]}]


_APIS = {
    "/v1/messages": _anthropic,
    "/v1/responses": _responses,
    "/v1/chat/completions": _chat_completions,
    ":streamGenerateContent": _gemini,
}
