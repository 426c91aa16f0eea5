"""Messages as the model APIs take them: OpenAI's Chat Completions and Responses, and Anthropic's Messages.

The three forms use different keys, so one function reads them all. It does not raise on a malformed message, which
is for the API to refuse.
"""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from bhived.recall import Message, ToolCall, ToolResult

from ._content import text_of, with_text


def read_message(message: Any) -> Message:
    fields = fields_of(message)
    role, content = fields.get("role"), fields.get("content")
    parts = [fields_of(part) for part in listed(content)]
    calls = [_call(each) for each in listed(fields.get("tool_calls"))]
    calls += [_call(part) for part in parts if part.get("type") == "tool_use"]
    results = [
        ToolResult(part.get("content"), failed=bool(part.get("is_error")), call_id=str(part.get("tool_use_id")))
        for part in parts
        if part.get("type") == "tool_result"
    ]
    if role in ("tool", "function"):
        results = [ToolResult(content, call_id=str(fields.get("tool_call_id")))]
    elif str(fields.get("type")).endswith("_output"):
        results = [ToolResult(fields.get("output"), call_id=str(fields.get("call_id")))]
    elif "call_id" in fields:
        calls = [_call(fields)]
    if role == "user":
        # Claude Code puts notes of its own, the project's instructions among them, into the user's message.
        typed = [part for part in parts if not str(part.get("text")).lstrip().startswith("<system-reminder>")]
        return Message("user", text_of(typed if parts else content), results=results)
    if results:
        return Message("tool", results=results)
    return Message("model" if role in ("assistant", None) else "other", text_of(content), calls=calls)


def with_block(message: Any, block: str) -> list[Any]:
    """Within a user's message, because some models refuse two of those in a row."""
    fields = fields_of(message)
    if fields.get("role") == "user" and isinstance(fields.get("content"), str | list):
        return [fields | {"content": with_text(fields["content"], block)}]
    return then_block(message, block)


def then_block(message: Any, block: str) -> list[Any]:
    return [message, {"role": "user", "content": block}]


def tool_names(tools: Any) -> list[str]:
    return [_call(tool).name for tool in listed(tools)]


def fields_of(value: Any) -> dict[str, Any]:
    """Programs put the reply objects of an SDK into their history, among the dicts."""
    return dict(value) if isinstance(value, Mapping | BaseModel) else {}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _call(call: Any) -> ToolCall:
    fields = fields_of(call)
    fields |= fields_of(fields.get("function"))
    arguments = fields.get("arguments") or fields.get("input") or fields.get("action")
    return ToolCall(str(fields.get("call_id") or fields.get("id")), str(fields.get("name") or ""), arguments)
