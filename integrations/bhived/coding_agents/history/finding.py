"""Finds transcripts, and tells by their content whose they are."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from bhived_spec.hosts import HOSTS

from ..files import expanded
from ..host_details import text_at
from .records import Record, Warn, records_in
from .transcript import Transcript

_RECORDS_TO_TELL_BY = 500

log = logging.getLogger("bhived")


def conversations(paths: Iterable[str | Path] = (), warn: Warn = log.warning) -> Iterator[Transcript]:
    """The transcripts at these paths, or without any, those where each host keeps its own. The oldest come first.

    `warn` gets a sentence for each thing that could not be read.
    """
    files = [file for path in paths for file in _files_in(Path(path).expanduser(), "**/*", warn)] if paths else _usual()
    statuses = {}
    for file in files:
        with suppress(OSError):  # The host has just cleaned up.
            statuses[file.resolve()] = file.stat()
    for path, status in sorted(statuses.items(), key=lambda each: each[1].st_mtime):
        if path.suffix == ".zst" and path.with_suffix("") in statuses:  # Codex is compressing it just now.
            continue
        problems: list[str] = []
        records = islice(records_in(path, problems.append), _RECORDS_TO_TELL_BY)
        if found := next(filter(None, (_described_by(record, path) for _, record in records)), None):
            host, session, agent, folder = found
            name = f"{host}/{session}" if host == "copilot" else f"{host}/{session}/{agent}"
            yield (whole := Transcript(name, host, path, folder, bool(agent), status.st_size, status.st_mtime))
            yield from _subagents_in(whole) if host == "copilot" else ()
        elif status.st_size:
            unreadable = (each for each in problems if "cannot be read" in each)
            warn(next(unreadable, f"{path}: holds no conversation that we know"))


def _usual() -> list[Path]:
    places = (place.partition("/*") for host in HOSTS.values() for place in host["transcripts"])
    return [file for folder, _, rest in places for file in _files_in(expanded(folder), f"*{rest}", lambda _: None)]


def _files_in(path: Path, pattern: str, warn: Warn) -> list[Path]:
    if path.is_dir():
        return [file for file in path.glob(pattern) if file.name.endswith((".jsonl", ".jsonl.zst")) and file.is_file()]
    if path.is_file():
        return [path]
    warn(f"{path}: there is no such file or folder")
    return []


def _described_by(record: Record, path: Path) -> tuple[str, str, str, str] | None:
    """The host, the session, the subagent and the working folder, if this record tells them."""
    kind = record.get("type")
    if kind == "session_meta":
        own, session = text_at(record, "payload.id"), text_at(record, "payload.session_id", "payload.id")
        return "codex", session, own if own != session else "", text_at(record, "payload.cwd")
    if kind == "session.start":
        return "copilot", text_at(record, "data.sessionId"), "", text_at(record, "data.context.cwd")
    if kind in ("user", "assistant") and "sessionId" in record:
        return "claude", text_at(record, "sessionId"), text_at(record, "agentId"), text_at(record, "cwd")
    if "projectHash" in record and "messages" not in record:
        own, folder = text_at(record, "sessionId"), text_at(record, "directories.0")
        for parent in path.parents[:3]:
            with suppress(OSError, ValueError):
                folder = folder or (parent / ".project_root").read_text("utf-8").strip()
        session, agent = (path.parent.name, own) if record.get("kind") == "subagent" else (own, "")
        return "gemini", session, agent, folder
    return None


def _subagents_in(parent: Transcript) -> Iterator[Transcript]:
    spans: dict[str, range] = {}
    for place, record in records_in(parent.path, lambda _: None, holding=b'"agentId"'):
        if agent := text_at(record, "agentId"):
            spans[agent] = range(spans[agent].start if agent in spans else place, place + 1)
    for agent, span in spans.items():
        yield replace(parent, id=f"{parent.host}/{agent}", is_subagent=True, span=span)
