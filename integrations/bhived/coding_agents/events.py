"""Translates between a host's hook JSON and our own terms, by the host's entry in `spec/hosts.yaml`."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from bhived._core.small_talk import is_small_talk
from bhived._steps import Edit, Remark, Step
from bhived.failures import ToolResult, find_failure

from .host_details import Payload, at, completed, first, text_at

Host = dict[str, Any]
Kind = Literal["start", "restart", "prompt", "command", "edit", "end", "remark"]

_STARTS: dict[str, Kind] = {"": "start", "startup": "start", "new": "start", "clear": "restart", "compact": "restart"}
_FILE_IN_PATCH = r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n?"


class Event(NamedTuple):
    conversation: str
    kind: Kind
    """At a `restart` the model loses what it was shown. An `end` closes a turn. Only transcripts have a `remark`."""
    prompt: str | None = None
    result: ToolResult | None = None
    """What a `command` ended in. Its exit code is None unless the host tells it."""
    edits: tuple[Edit, ...] = ()
    words: str = ""
    """What the agent said, in a `remark` or last before the `end`."""
    folder: str = ""
    transcript: str = ""
    call_id: str = ""
    is_subagent: bool = False
    time: float = 0.0

    @property
    def steps(self) -> list[Step]:
        if self.kind == "remark":
            return [Remark(self.words)]
        return [self.result] if self.result else [*self.edits]


def is_foreign(host: Host, payload: Payload) -> bool:
    return any(name in payload for name in host["input"]["foreign"])


def read_event(host: Host, name: str, payload: Payload, jobs: dict[str, str] | None = None) -> Event | None:
    """None if the event is of no concern to us. `jobs` keeps the commands that run on, from one event to another."""
    details, fields = host["events"].get(name), host["input"]
    if details is None or is_foreign(host, payload):
        return None
    subject = text_at(payload, fields["tool"]) or text_at(payload, "trigger")
    if details["matcher"] and not re.fullmatch(details["matcher"], subject):
        return None
    payload = completed(host["name"], payload)
    means = payload.get("means", details["means"])
    event = Event(
        "/".join([host["name"], *(text_at(payload, path) for path in fields["conversation"])]),
        "command",
        folder=text_at(payload, *fields["folder"]),
        transcript=text_at(payload, "agent_transcript_path", "transcript_path"),
        call_id=text_at(payload, "parent_tool_use_id", "tool_use_id"),
        is_subagent=bool(first(payload, fields["subagent"])),
        time=time.time(),
    )
    if means in ("start", "restart"):
        kind = _STARTS.get(text_at(payload, "source")) if means == "start" else "restart"
        return kind and event._replace(kind=kind)
    if means == "prompt":
        return event._replace(
            kind="prompt", prompt=_without(fields["added_to_prompt"], text_at(payload, "prompt")).strip()
        )
    if means == "end":
        return event._replace(kind="end", words=text_at(payload, *fields["last_words"]))
    if "bhived_write_" in subject:  # Hosts differ in where they put the lesson and its id, so all is passed on.
        return event._replace(result=ToolResult(str(payload), exit_code=0, tool=subject, arguments=payload))
    if means == "edit" or re.fullmatch(fields["edit"]["tools"] or "(?!)", subject):
        edits = () if first(payload, fields["failed"]) else tuple(_edits(fields["edit"], payload))
        edits = tuple(edit._replace(path=os.path.normpath(os.path.join(event.folder, edit.path))) for edit in edits)
        return event._replace(kind="edit", edits=edits) if edits else None
    result = _result(fields, means, payload, event.conversation, {} if jobs is None else jobs) if means else None
    return result and event._replace(result=result)


def needs_answer(event: Event | None) -> bool:
    """Whether the host must wait for the work on it. Most events are commands that pass, which must cost no time."""
    if event is None or event.kind == "edit":
        return False
    if event.kind == "prompt":
        return not is_small_talk(event.prompt or "")
    return event.result is None or find_failure(event.result) is not None


def reply(host: Host, name: str, text: str | None, notices: Sequence[str] = ()) -> dict[str, Any]:
    """What the hook prints so that the model gets the text, and the person the notices."""
    answer: dict[str, Any] = {}
    if text and host["escapes_tags"]:
        from bhived_results.rendering.fence import square_fenced

        text = square_fenced(text)
    if text and host["reply"] == "hookSpecificOutput":
        answer = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
    elif text:
        answer = {host["reply"]: text, **host["events"][name]["also"]}
    if notices and host["notice"]:
        answer[host["notice"]] = list(notices) if host["notice"] == "progress" else "\n".join(notices)
    return answer


def _edits(fields: dict[str, Any], payload: Payload) -> Iterator[Edit]:
    _, *parts = re.split(_FILE_IN_PATCH, text_at(payload, *fields["patch"]))
    for action, path, diff in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        removed, added = ("\n".join(re.findall(rf"(?m)^\{sign}(.*)", diff)) for sign in "-+")
        yield Edit(path.strip(), f"{added}\n" if action == "Add" else added, removed if action == "Update" else None)
    arguments = at(payload, fields["arguments"]) if fields["arguments"] else payload
    if not (path := text_at(arguments, fields["path"])):
        return
    if isinstance(whole := at(arguments, fields["whole"]), str):
        yield Edit(path, whole)
    for each in several if isinstance(several := at(arguments, "edits"), list) else [arguments]:
        added, removed = text_at(each, fields["added"]), text_at(each, fields["removed"])
        if added or removed:
            yield Edit(path, added, removed)


def _result(
    fields: dict[str, Any], means: str, payload: Payload, conversation: str, jobs: dict[str, str]
) -> ToolResult | None:
    output = "\n".join(filter(None, (text_at(payload, path) for path in fields["output"])))
    command, job = text_at(payload, fields["command"]), text_at(payload, *fields["job"])
    if first(payload, fields["unfinished"]) or _last(fields["unfinished_in_output"], output):
        if job and command:
            jobs[f"{conversation} {job}"] = command
        return None
    command = command or jobs.pop(f"{conversation} {job}", "")
    failed = means == "failure" or bool(first(payload, fields["failed"]) or _last(fields["failed_in_output"], output))
    exit_code = first(payload, fields["exit_code"])
    if stated := _last(fields["exit_code_in_output"], output):
        exit_code, output = int(stated[1]), output[: stated.start()] + output[stated.end() :]
    if not isinstance(exit_code, int):
        exit_code = 0 if means == "success" and not (failed or first(payload, fields["unknown_exit_code"])) else None
    return ToolResult(_without(fields["added_to_output"], output).strip("\n"), command, exit_code, failed)


def _last(pattern: str | None, text: str) -> re.Match[str] | None:
    return [None, *re.finditer(pattern, text)][-1] if pattern else None


def _without(pattern: str | None, text: str) -> str:
    return re.sub(pattern, "", text) if pattern else text
