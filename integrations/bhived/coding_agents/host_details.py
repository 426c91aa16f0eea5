"""What a host does not tell its hooks, but leaves in a file. These formats are internal, so each lookup may fail."""

import json
import os
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

Payload = dict[str, Any]

END_OF_FILE_BYTES = 64_000, 4_000_000
"""What is wanted is nearly always in the last lines, so these are read first."""
_JOB_ENDED = (
    r"<task-id>([\w-]+)</task-id>\s*(?:<tool-use-id>(.*)</tool-use-id>\s*)?<output-file>(.*[/\\]\1\.output)</output-file>"
    r"\s*<status>\w+</status>\s*<summary>Background command (?s:.*?)exit code (-?\d+)\)?</summary>"
)
_OUTPUT_IN_FILE = r"(?s)Output too large to read at once [^\n]*Saved to: ([^\n]*-copilot-tool-output-[\w-]+\.txt)\n"


def completed(host: str, payload: Payload) -> Payload:
    lookup = {"claude": _claude, "codex": _codex, "gemini": _gemini, "copilot": _copilot}.get(host)
    return payload | lookup(payload) if lookup else payload


def _claude(payload: Payload) -> Payload:
    """Finds a subagent's own transcript, and reads the end of a background job, which arrives as a prompt."""
    found: Payload = {}
    if (agent := text_at(payload, "agent_id")) and (parents := text_at(payload, "transcript_path")):
        found["transcript_path"] = os.path.join(parents.removesuffix(".jsonl"), "subagents", f"agent-{agent}.jsonl")
    if (prompt := text_at(payload, "prompt")).lstrip().startswith("<task-notification>"):
        if not (ended := re.findall(_JOB_ENDED, prompt)):
            return found | {"means": None}
        job, call, path, code = max(ended, key=lambda each: each[3] != "0")
        output = re.sub(r"\[exited with code -?\d+\]\s*\Z", "", _end_of_output(path))
        found |= {"means": "command", "job": job, "tool_use_id": call, "error": f"Exit code {code}\n{output}"}
    return found


def _codex(payload: Payload) -> Payload:
    """Finds a command's exit code."""
    if (call := text_at(payload, "tool_use_id")) and payload.get("tool_name") == "Bash":
        for record in _last_records(text_at(payload, "transcript_path"), call):
            if at(record, "payload.item.id") == call:
                return {"exit_code": at(record, "payload.item.exit_code")}
    return {}


def _gemini(payload: Payload) -> Payload:
    """Finds out whether a subagent made the call. If so, that subagent's transcript ends with it, unanswered."""
    parents = text_at(payload, "transcript_path")
    if "tool_name" not in payload:
        return {}
    folder = os.path.join(os.path.dirname(parents), text_at(payload, "session_id"))
    has_own_transcripts = bool(parents) and os.path.isdir(folder)
    if payload["tool_name"] == "invoke_agent":
        # Without its own transcript, a subagent passed for its parent, which has not seen those lessons.
        return {"means": None if has_own_transcripts else "restart"}
    with suppress(OSError):
        for file in os.scandir(folder) if has_own_transcripts else ():
            if file.stat().st_mtime < os.stat(parents).st_mtime:  # That subagent is over.
                continue
            for line in end_of(file.path, END_OF_FILE_BYTES[1]).splitlines()[-2:]:
                for call in at(line.decode(errors="replace"), "toolCalls") or ():
                    if "result" not in call and call.get("args") == payload.get("tool_input"):
                        return {"agent_id": file.name.removesuffix(".jsonl"), "transcript_path": file.path}
    return {}


def _copilot(payload: Payload) -> Payload:
    """Finds the transcript, the shell that a command ran in, and the output of a slow or a large command."""
    home = os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")
    usual = os.path.join(home, "session-state", text_at(payload, "parentAgentId", "sessionId"), "events.jsonl")
    found: Payload = {"agent": text_at(payload, "agentId", "sessionId")}
    found["transcript_path"] = text_at(payload, "transcriptPath") or usual
    output = text_at(payload, "toolResult.textResultForLlm")
    if "notification_type" in payload:
        output = _announced_output(text_at(payload, "message"), found["transcript_path"])
        found |= {"toolResult": {"textResultForLlm": output}} if output else {"means": None}
    ending = output[output.rfind("<") :]
    if shell := re.search(r"shellId: ([^\s>]+)", ending):
        found["job"] = shell[1]
    if (moved := re.match(_OUTPUT_IN_FILE, output)) and (whole := _end_of_output(moved[1])):
        found["toolResult"] = {"textResultForLlm": f"{whole.removesuffix(ending)}\n{ending}"}
    return found


def _announced_output(message: str, transcript: str) -> str:
    """Copilot reads a slow command's output for its model without a hook, and writes it down a moment later."""
    shell = re.search(r"\((shellId: \S+)\) has", message)
    for _ in range(10 if shell else 0):
        for record in _last_records(transcript, f"<{shell and shell[1]} completed"):
            if output := text_at(record, "data.result.content"):
                return output
        time.sleep(0.05)
    return ""


def _last_records(path: str, holding: str) -> Iterator[str]:
    """The lines near the end of a file that hold this text, the newest first."""
    for length in END_OF_FILE_BYTES:
        lines = reversed(end_of(path, length).split(b"\n"))
        yield from (line.decode(errors="replace") for line in lines if holding.encode() in line)


def _end_of_output(path: str) -> str:
    """A command can print a path that looks like the host's own, so a link is not followed."""
    return "" if os.path.islink(path) else end_of(path, END_OF_FILE_BYTES[0]).decode(errors="replace")


def end_of(path: str, length: int) -> bytes:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - length, 0))
                return file.read(length)
    return b""


def at(value: Any, path: str) -> Any:
    """Follows a dotted path, also through JSON inside a string."""
    for key in path.split("."):
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and value and key == "0":
            value = value[0]
        elif isinstance(value, str) and value.lstrip().startswith("{"):
            try:
                value = json.loads(value).get(key)
            except (RecursionError, ValueError):
                return None
        else:
            return None
    return value


def first(payload: Any, paths: Iterable[str]) -> Any:
    for path in paths:
        if (value := at(payload, path)) is not None and value is not False:
            return value
    return None


def text_at(payload: Any, *paths: str) -> str:
    for path in paths:
        value = payload.get(path) if type(payload) is dict and "." not in path else at(payload, path)  # For speed.
        if value and isinstance(value, str):
            return value
    return ""
