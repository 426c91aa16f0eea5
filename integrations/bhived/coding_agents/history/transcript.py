"""One conversation in a transcript, as events."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from bhived._core.recent import Recent
from bhived_results.text import one_line
from bhived_spec.hosts import HOSTS

from ..events import Event, read_event
from ..host_details import END_OF_FILE_BYTES, end_of
from .formats import CALL, FOLDER, FORMATS, SAID, UNKNOWN, Step
from .records import Record, Warn, parsed, records_in

_MOST_OPEN_CALLS = 100
_MOST_KINDS_NAMED = 10
_OTHER_SHAPE = AttributeError, LookupError, StopIteration, RuntimeError, TypeError, ValueError


@dataclass(frozen=True)
class Transcript:
    id: str
    """The same as `Event.conversation` in a hook."""
    host: str
    path: Path
    folder: str
    """Where the conversation began. Empty if the host did not record it."""
    is_subagent: bool
    size: int
    """The size of the file in bytes. It tells whether the conversation has gone on since it was last read."""
    modified: float
    span: range | None = None
    """Where its records lie, if it shares the file with its parent."""

    def events(self, warn: Warn) -> Iterator[Event]:
        """Reads the file anew, a record at a time. Each turn is closed with an `end`."""
        previous = None
        for event in self._with_remarks(warn):
            if previous and previous.kind not in ("start", "restart", "prompt") and event.kind == "prompt":
                yield from _ending_with(previous)
            elif previous:
                yield previous
            previous = event
        yield from _ending_with(previous) if previous else ()

    def _with_remarks(self, warn: Warn) -> Iterator[Event]:
        calls: Recent[str, Record] = Recent(_MOST_OPEN_CALLS)
        jobs: dict[str, str] = {}
        own: dict[str, Any] = {"conversation": self.id, "transcript": str(self.path), "is_subagent": self.is_subagent}
        folder, now = self.folder, 0.0
        for number, (record, step) in enumerate(self._steps(warn)):
            folder, now = str(record.get("cwd") or folder), max(now, _time_of(record))
            if number == 0:
                yield Event(**own, kind="start", folder=folder, time=now)
            if step.name == CALL:
                calls.put(str(step.call), step.fields)
            elif step.name == FOLDER:
                folder = step.fields or folder
            elif step.name == SAID and step.fields.strip():
                yield Event(**own, kind="remark", words=step.fields.strip(), folder=folder, time=now)
            elif step.name != SAID:
                payload = {**(calls.get(call := str(step.call)) or {}), **step.fields}
                payload["cwd"] = str(Path(folder, payload["cwd"])) if payload.get("cwd") else folder
                calls.forget(call)
                if event := read_event(HOSTS[self.host], step.name, payload, jobs):
                    yield event._replace(**own, time=now, call_id=call or event.call_id)

    def _steps(self, warn: Warn) -> Iterator[tuple[Record, Step]]:
        unknown: Counter[str] = Counter()
        records = (record for _, record in records_in(self.path, warn, self.span))
        for record, step in _steps_in(records, self.id, self.is_subagent):
            if step.name != UNKNOWN:
                yield record, step
            else:
                kind = one_line(str(step.fields))[:40]
                unknown[kind if kind in unknown or len(unknown) < _MOST_KINDS_NAMED else "others"] += 1
        if unknown:
            warn(f"{self.path}: skipped {unknown.total()} records that are new to us ({', '.join(unknown)})")


def last_remark(event: Event, wait: float = 0.0) -> str:
    """What the agent said just before a hook's command, edit or end of a turn. Empty if nothing, or if we cannot tell.

    Claude Code and Copilot write their transcripts about 0.1 s late. For up to `wait` seconds, this looks again.
    """
    has_transcript = event.transcript and Path(event.transcript).parent.is_dir()
    if not has_transcript or event.conversation.partition("/")[0] not in FORMATS:
        return ""
    give_up_at = time.monotonic() + wait
    while True:
        for length in END_OF_FILE_BYTES:
            records = filter(None, map(parsed, end_of(event.transcript, length).split(b"\n")))
            steps = _steps_in(records, event.conversation, event.is_subagent)
            if (words := _said_before(event, steps)) is not None:
                return words
        if time.monotonic() >= give_up_at:
            return ""
        time.sleep(0.05)


def _ending_with(event: Event) -> Iterator[Event]:
    """A turn's last event, and its `end`. A last remark becomes that `end`."""
    if event.kind != "remark":
        yield event
    yield event._replace(kind="end", prompt=None, result=None, edits=(), call_id="")


def _said_before(event: Event, steps: Iterable[tuple[Record, Step]]) -> str | None:
    """The agent's words directly before the event, or None if the steps do not include that event."""
    words = found = call = last = None
    for record, step in steps:
        if step.name in (FOLDER, UNKNOWN):
            continue
        if (last := step.name) == SAID:
            words = step.fields.strip()
        elif step.name != CALL:
            words = ""
            if step.call == call and step.name == "postToolUse" and _time_of(record) < event.time:
                found = None  # That was an earlier run of the same command.
        elif _is_call_of(event, step):
            found, call = words, step.call
    return (words if last == SAID else None) if event.kind == "end" else found


def _is_call_of(event: Event, call: Step) -> bool:
    """If the hook got no id, a command is known by its text, and an edit by its file and its first new line."""
    if event.call_id:
        return call.call == event.call_id
    texts = [text for edit in event.edits[:1] for text in (Path(edit.path).name, edit.added.partition("\n")[0])]
    marks = [json.dumps(event.result.command)] if event.result else [json.dumps(text)[1:-1] for text in texts]
    return all(mark in json.dumps(call.fields) for mark in marks)


def _steps_in(records: Iterable[Record], conversation: str, is_subagent: bool) -> Iterator[tuple[Record, Step]]:
    """Copilot puts a subagent's records among its parent's."""
    host = conversation.partition("/")[0]
    reader, agent = FORMATS[host](), conversation.rpartition("/")[2] if is_subagent else None
    for record in records:
        if host != "copilot" or record.get("agentId") == agent:
            try:
                steps = list(reader.steps(record))
            except _OTHER_SHAPE:
                steps = [Step(UNKNOWN, f"{record.get('type')} of another shape")]
            for step in steps:
                yield record, step


def _time_of(record: Record) -> float:
    try:
        return datetime.fromisoformat(record["timestamp"]).timestamp()
    except (KeyError, TypeError, ValueError):
        return 0.0
