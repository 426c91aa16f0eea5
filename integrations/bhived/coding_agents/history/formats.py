"""Each host's transcript, as the JSON that its hooks get. So events.py reads both, and they cannot drift apart.

No host promises to keep its format. A reader may raise on a record of another shape, which is then skipped.
"""

import json
import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlsplit
from urllib.request import url2pathname

from bhived._core.recent import Recent

from ..host_details import at, text_at
from .records import Record

SAID, CALL, FOLDER, UNKNOWN = "said", "call", "folder", "unknown"


class Step(NamedTuple):
    name: str
    """The name of a hook's event, or one of the four constants above."""
    fields: Any
    """For an event, what its input has besides the fields of its call."""
    call: str = ""


class Format(Protocol):
    """Reads the records of one conversation, in order."""

    def steps(self, record: Record) -> Iterator[Step]: ...


class Claude:
    _BOOKKEEPING = re.compile(
        r"(api|agent|file-history|queue|call|tools|last|cost|atis|pr|worktree|permission)-.*|.*-title|.*mode"
        r"|attachment|system|summary|progress|tag"
    )
    _NOT_TYPED = "<command-", "<local-command-", "<bash-", "[Request interrupted"

    def steps(self, record: Record) -> Iterator[Step]:
        if record.get("isMeta") or record.get("isCompactSummary"):
            return
        kind, content = record["type"], record.get("message", {}).get("content")
        if kind == "assistant":
            for block in content:
                if block["type"] == "text":
                    yield Step(SAID, _text([block]))
                elif block["type"] == "tool_use":
                    yield Step(CALL, {"tool_name": block["name"], "tool_input": block["input"]}, block["id"])
        elif kind == "user" and at(content, "0.type") == "tool_result":
            yield from (step for block in content if (step := self._result(block, record.get("toolUseResult"))))
        elif kind == "user" or at(record, "attachment.type") == "queued_command":
            if not (prompt := _text(content or record["attachment"]["prompt"])).startswith(self._NOT_TYPED):
                yield Step("UserPromptSubmit", {"prompt": prompt})
        elif record.get("subtype") == "compact_boundary":
            yield Step("SessionStart", {"source": "compact"})
        elif not self._BOOKKEEPING.fullmatch(kind):
            yield Step(UNKNOWN, kind)

    @staticmethod
    def _result(block: Record, details: object) -> Step | None:
        if block["type"] != "tool_result":
            return None
        text, call = _text(block.get("content", "")), block["tool_use_id"]
        if block.get("is_error"):  # Without an exit code the call was refused, and never ran.
            return Step("PostToolUseFailure", {"error": text}, call) if text.startswith("Exit code ") else None
        if not isinstance(details, dict):
            job = re.match(r"Command .*background with ID: (\w+)", text)
            details = {"stdout": text, "backgroundTaskId": job and job[1]}
        return Step("PostToolUse", {"tool_response": details}, call)


class Codex:
    _BOOKKEEPING = "event_msg", "response_item", "session_meta", "world_state"
    _SHELLS = "exec_command", "shell", "shell_command", "write_stdin", "apply_patch"

    def __init__(self) -> None:
        self._has_items = False
        self._first_own = 0

    def steps(self, record: Record) -> Iterator[Step]:
        body = record["payload"]
        kind = body.get("type", record["type"])
        if kind == "session_meta" and not self._has_items:
            self._has_items = body.get("history_mode") == "paginated"
            self._first_own = body.get("subagent_history_start_ordinal") or 0
        elif record.get("ordinal", self._first_own) < self._first_own:
            return  # A subagent's file may start with its parent's history.
        elif kind == "message" and body["role"] == "assistant":
            yield Step(SAID, _text(body["content"]))
        elif kind == "user_message":
            yield Step("UserPromptSubmit", {"prompt": body["message"]})
        elif kind in ("function_call", "custom_tool_call"):
            yield Step(CALL, self._call(body) if body["name"] in self._SHELLS else {}, body["call_id"])
        elif kind in ("function_call_output", "custom_tool_call_output") and not self._has_items:
            yield Step("PostToolUse", self._output(_text(body["output"])), body["call_id"])
        elif kind == "item_completed":
            yield from self._item(body["item"])
        elif kind == "turn_context":
            yield Step(FOLDER, text_at(body, "cwd"))
        elif kind == "compacted":
            yield Step("SessionStart", {"source": "compact"})
        elif record["type"] not in self._BOOKKEEPING:
            yield Step(UNKNOWN, record["type"])

    def _item(self, item: Record) -> Iterator[Step]:
        if item["type"] == "UserMessage":
            yield Step("UserPromptSubmit", {"prompt": _text(item["content"])})
        elif item["type"] == "CommandExecution" and item["status"] != "declined":
            result = {"tool_response": item.get("aggregated_output"), "exit_code": item.get("exit_code")}
            folder = url2pathname(urlsplit(item["cwd"]).path) if item["cwd"].startswith("file:") else item["cwd"]
            yield Step("PostToolUse", self._running(item["command"]) | result | {"cwd": folder}, item["id"])
        elif item["type"] == "FileChange" and item["status"] == "completed":
            files = [
                f"*** {change['type'].title()} File: {path}\n{change.get('unified_diff', '')}"
                + "".join(f"+{line}\n" for line in change.get("content", "").splitlines() if change["type"] == "add")
                for path, change in sorted(item["changes"].items())
            ]
            yield Step("PostToolUse", self._running("\n".join(["*** Begin Patch", *files])), item["id"])

    def _call(self, body: Record) -> Record:
        if self._has_items:  # Then the completed item has the command too.
            return {}
        arguments = json.loads(body.get("arguments", "{}"))
        command = body.get("input") or arguments.get("cmd") or arguments.get("command") or ""
        job = str(arguments.get("session_id", ""))
        return self._running(command) | {"cwd": text_at(arguments, "workdir"), "job": job}

    @staticmethod
    def _running(command: str | list[str]) -> Record:
        if not isinstance(command, str):
            is_in_a_shell = len(command) > 2 and command[-2] in ("-lc", "-c", "-Command")
            command = command[-1] if is_in_a_shell else shlex.join(command)
        is_patch = re.match(r"\*\*\* Begin Patch|apply_patch\b", command)
        return {"tool_name": "apply_patch" if is_patch else "Bash", "tool_input": {"command": command}}

    def _output(self, text: str) -> Record:
        """Older files have a command's result only as the text that the model was given."""
        if isinstance(code := at(text, "metadata.exit_code"), int):
            return {"tool_response": at(text, "output"), "exit_code": code, "has_failed": code != 0}
        head, _, output = text.partition("\nOutput:\n")
        if job := re.search(r"(?m)^Process running with session ID (\d+)", head):
            return {"is_running": True, "job": job[1]}
        if stated := re.search(r"(?m)^(?:Process exited with code|Exit code:) (-?\d+)", head):
            return {"tool_response": output, "exit_code": int(stated[1]), "has_failed": stated[1] != "0"}
        is_applied = output.startswith("Exit code: 0\n") or text.startswith("Success. Updated")
        return {} if is_applied else {"tool_name": ""}  # Anything else was refused, and never ran.


class Gemini:
    """Gemini CLI writes a message again whenever one of its calls changes state."""

    _BOOKKEEPING = "sessionId", "$set", "$patch", "$rewindTo"

    def __init__(self) -> None:
        self._seen: Recent[tuple[str, str], bool] = Recent(1000)

    def steps(self, record: Record) -> Iterator[Step]:
        kind = record.get("type")
        if kind == "user":
            prompt = _text(record.get("displayContent") or record["content"])
            if prompt and not prompt.startswith("<session_context>") and self._is_new("said", record["id"]):
                yield Step("BeforeAgent", {"prompt": prompt})
        elif kind == "gemini":
            if (words := _text(record.get("content") or "")) and self._is_new("said", record["id"]):
                yield Step(SAID, words)
            for call in record.get("toolCalls", ()):
                if self._is_new("called", call["id"]):
                    yield Step(CALL, {"tool_name": call["name"], "tool_input": call["args"]}, call["id"])
                if call["status"] == "success" and call["name"] != "invoke_agent" and self._is_new("ended", call["id"]):
                    output = text_at(call, "result.0.functionResponse.response.output").partition("\n\n<hook_context>")
                    yield Step("AfterTool", {"tool_response": {"llmContent": output[0]}}, call["id"])
        elif kind not in ("info", "warning", "error") and not record.keys() & self._BOOKKEEPING:
            yield Step(UNKNOWN, kind or next(iter(record)))

    def _is_new(self, what: str, name: str) -> bool:
        return not self._seen.get((what, name)) and self._seen.put((what, name), True)


class Copilot:
    _BOOKKEEPING = re.compile(r"(session|assistant|hook|subagent|system|tool|permission|skill|user_input)\..*|abort")

    def steps(self, record: Record) -> Iterator[Step]:
        kind, data = record["type"], record["data"]
        if kind == "user.message":
            yield Step("userPromptSubmitted", {"prompt": data["content"]})
        elif kind == "assistant.message":
            yield Step(SAID, _text(data["content"] or ""))
        elif kind == "tool.execution_start":
            yield Step(CALL, {"toolName": data["toolName"], "toolArgs": data.get("arguments")}, data["toolCallId"])
        elif kind == "tool.execution_complete" and data["success"]:
            output = re.split(r'\n\nTool "\w+" succeeded\. Additional guidance', text_at(data, "result.content"))[0]
            yield Step("postToolUse", {"toolResult": {"textResultForLlm": output}}, data["toolCallId"])
        elif kind == "session.context_changed":
            yield Step(FOLDER, text_at(data, "cwd"))
        elif kind == "session.compaction_complete":
            yield Step("preCompact", {})
        elif not self._BOOKKEEPING.fullmatch(kind):
            yield Step(UNKNOWN, kind)


FORMATS: dict[str, type[Format]] = {"claude": Claude, "codex": Codex, "gemini": Gemini, "copilot": Copilot}


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(filter(None, (block.get("text") for block in content)))
