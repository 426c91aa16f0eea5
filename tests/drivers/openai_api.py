"""OpenAI's Chat Completions on loopback, answered by a `Script`. For frameworks that are tested with a real client."""

import functools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

from .base import IMAGE, Seen


class OpenAiApi(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.scripts = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def model_for(self, script):
        """The name of a new model. One with any other name is overloaded."""
        name = f"scripted-{uuid4().hex}"
        self.scripts[name] = script
        return name


openai_api = functools.cache(OpenAiApi)


def _seen(request):
    messages = [(message["role"], _text(message.get("content") or "")) for message in request["messages"]]
    functions = [tool["function"] for tool in request.get("tools") or ()]
    return Seen(messages, {each["name"]: (each["description"], each["parameters"]) for each in functions})


def _text(content):
    return content if isinstance(content, str) else "\n".join(part.get("text", IMAGE) for part in content)


def _reply(answer):
    """A script answers with tool calls, or with the model's text."""
    if not answer or isinstance(answer, str):
        return {"role": "assistant", "content": answer or "done"}
    functions = [(call.id, {"name": call.name, "arguments": json.dumps(call.arguments)}) for call in answer]
    calls = [{"index": n, "id": id, "type": "function", "function": each} for n, (id, each) in enumerate(functions)]
    return {"role": "assistant", "content": None, "tool_calls": calls}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not (script := self.server.scripts.get(request["model"])):
            return self.send_error(503)
        reply = _reply(script.answer(_seen(request)))
        is_stream = request.get("stream")
        choice = {"index": 0, "delta" if is_stream else "message": reply}
        completion = {
            "id": "chatcmpl-1",
            "object": "chat.completion.chunk" if is_stream else "chat.completion",
            "created": 1,
            "model": request["model"],
            "choices": [choice | {"finish_reason": "tool_calls" if "tool_calls" in reply else "stop"}],
            "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
        }
        body = json.dumps(completion)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.end_headers()
        return self.wfile.write((f"data: {body}\n\ndata: [DONE]\n\n" if is_stream else body).encode())

    def log_message(self, *_):
        pass
