"""Anthropic's Messages API on loopback, with its rule that a thinking block is bound to all that came before it."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4


class AnthropicApi(ThreadingHTTPServer):
    """In each turn the model thinks, runs the next of `commands` in the `shell` tool, thinks again and answers."""

    def __init__(self, commands):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commands = list(commands)
        self.accepted, self.refused = [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        super().__exit__(*error)

    def content_for(self, request):
        thinking = {"type": "thinking", "thinking": "Hm.", "signature": _signature(request, len(request["messages"]))}
        if '"tool_use"' in json.dumps([each for each in request["messages"] if each["role"] == "assistant"][-1:]):
            return [thinking, {"type": "text", "text": "done"}]
        arguments = {"command": self.commands.pop(0)}
        return [thinking, {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": "shell", "input": arguments}]


def signatures(request):
    """Each thinking block's signature, with the position of its message."""
    return [
        (position, block["signature"])
        for position, message in enumerate(request["messages"])
        for block in message["content"]
        if block["type"] == "thinking"
    ]


def _signature(request, position):
    prefix = [request.get("system"), request.get("tools"), request["messages"][:position]]
    return hashlib.sha256(json.dumps(prefix, sort_keys=True).encode()).hexdigest()


def _as_the_model_reads(fields):
    """Clients move their cache marks along, and write a lone text in either of two forms."""
    fields.pop("cache_control", None)
    if isinstance(fields.get("content"), str):
        fields["content"] = [{"type": "text", "text": fields["content"]}]
    return fields


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])), object_hook=_as_the_model_reads)
        if any(signature != _signature(request, position) for position, signature in signatures(request)):
            self.server.refused.append(request)
            error = {"type": "invalid_request_error", "message": "The block is bound to a different conversation"}
            return self._send(400, "application/json", json.dumps({"type": "error", "error": error}))
        self.server.accepted.append(request)
        content = self.server.content_for(request)
        message = {
            "id": f"msg_{uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": content,
            "stop_reason": "tool_use" if content[-1]["type"] == "tool_use" else "end_turn",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }
        if not request.get("stream"):
            return self._send(200, "application/json", json.dumps(message))
        events = [f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in _events(message)]
        return self._send(200, "text/event-stream", "".join(events))

    def _send(self, status, content_type, body):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def _events(message):
    yield "message_start", {"message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        texts = [name for name in ("thinking", "signature", "text") if name in block]
        empty, deltas = dict.fromkeys(texts, ""), [{"type": f"{name}_delta", name: block[name]} for name in texts]
        if "input" in block:
            empty, deltas = {"input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        yield "content_block_start", {"index": index, "content_block": block | empty}
        for delta in deltas:
            yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    yield "message_delta", {"delta": {"stop_reason": message["stop_reason"]}, "usage": {"output_tokens": 1}}
    yield "message_stop", {}
