"""Translates between a host's hook JSON and recall's terms, by the host's entry in `spec/hosts.yaml`."""

# Importing pathlib would slow the hook.
# ruff: noqa: PTH113, PTH123

import json
import os
import re
from contextlib import suppress
from typing import Any, NamedTuple

from bhived.failures import ToolResult

Host = dict[str, Any]

_END_OF_TRANSCRIPT_BYTES = 4_000_000


class Event(NamedTuple):
    conversation: str
    prompt: str | None = None
    result: ToolResult | None = None
    is_reset: bool = False


def read_event(host: Host, name: str, payload: dict[str, Any]) -> Event | None:
    """None if the event is of no concern to recall."""
    kind, fields = host["events"].get(name), host["input"]
    if kind is None:
        return None
    conversation = "/".join([host["name"], *(_text(payload, path) for path in fields["conversation"])])
    if kind["means"] == "prompt":
        return Event(conversation, prompt=_without(fields["added_to_prompt"], _text(payload, "prompt")))
    subject = _text(payload, fields["tool"]) or _text(payload, "source") or _text(payload, "trigger")
    if kind["matcher"] and not re.fullmatch(kind["matcher"], subject):
        return None
    if kind["means"] == "reset":
        return Event(conversation, is_reset=True)
    result = _result(fields, kind["means"], payload)
    return result and Event(conversation, result=result)


def reply(host: Host, name: str, text: str) -> dict[str, Any]:
    """What the hook prints so that the model gets this text."""
    if host["escapes_tags"]:
        from bhived.rendering.fence import square_fenced

        text = square_fenced(text)
    if tag := host["wrapper_tag"]:
        text = re.sub(rf"(?i)<(?=[\s/]{{0,9}}{tag})", "‹", text)
    if host["reply"] == "hookSpecificOutput":
        return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
    return {host["reply"]: text}


def _result(fields: dict[str, Any], means: str, payload: dict[str, Any]) -> ToolResult | None:
    output = "\n".join(filter(None, (_text(payload, path) for path in fields["output"])))
    if any(_at(payload, path) for path in fields["unfinished"]) or _last(fields["unfinished_in_output"], output):
        return None
    exit_code = _at(payload, fields["exit_code"]) if fields["exit_code"] else None
    if stated := _last(fields["exit_code_in_output"], output):
        exit_code, output = int(stated[1]), output[: stated.start()]
    elif fields["exit_code_in_transcript"]:
        exit_code = _exit_code_in_transcript(payload)
    if not isinstance(exit_code, int):
        exit_code = 0 if means == "success" else None
    output = _without(fields["added_to_output"], output)
    return ToolResult(output, _text(payload, fields["command"]), exit_code, failed=means == "failure")


def _exit_code_in_transcript(payload: dict[str, Any]) -> object:
    """Codex tells a hook no exit code. Its transcript's format is internal, so the output decides if this fails."""
    call, path = _text(payload, "tool_use_id"), _text(payload, "transcript_path")
    if not (call and os.path.isfile(path)):
        return None
    with suppress(OSError), open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        for length in (_END_OF_TRANSCRIPT_BYTES // 64, _END_OF_TRANSCRIPT_BYTES):  # It is nearly always the last line.
            file.seek(max(size - length, 0))
            for line in reversed(file.read().split(b"\n")):
                item = _at(line.decode(errors="replace"), "payload.item") if call.encode() in line else None
                if _at(item, "id") == call:
                    return _at(item, "exit_code")
    return None


def _at(value: Any, path: str) -> Any:
    for key in path.split("."):
        if isinstance(value, str):
            with suppress(ValueError):
                value = json.loads(value)
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(payload: dict[str, Any], path: str) -> str:
    return value if isinstance(value := _at(payload, path), str) else ""


def _last(pattern: str | None, text: str) -> re.Match[str] | None:
    return [None, *re.finditer(pattern, text)][-1] if pattern else None


def _without(pattern: str | None, text: str) -> str:
    return re.sub(pattern, "", text) if pattern else text
