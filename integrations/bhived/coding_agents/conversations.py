"""What the hook remembers of each conversation. It is kept in files, so that it outlasts the helper process."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from bhived.recall import Entry
from bhived_results.rendering.fence import fenced
from bhived_results.rendering.recognition import ids_in

from .files import conversation_file, write_private

_KEPT_SECONDS = 30 * 24 * 3600


@dataclass
class Memory:
    ledger: list[Entry] = field(default_factory=list)


@contextmanager
def remembered(conversation: str) -> Iterator[Memory]:
    """Saves what the caller changes. Of a block only the lessons' ids are kept, so a purge leaves no text here."""
    path = conversation_file(conversation)
    memory = _read(path)
    before = json.dumps(vars(memory))
    yield memory
    if json.dumps(vars(memory)) != before:
        for entry in memory.ledger:
            entry["block"] = entry["block"] and fenced(
                *(f"  (bhived_id `{id}`)" for id in sorted(ids_in(entry["block"])))
            )
        with suppress(OSError):  # With a full disk, a lesson shown twice is better than none.
            write_private(path, json.dumps(vars(memory)))


def forget_old() -> None:
    for path in conversation_file("").parent.glob("*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                path.unlink()


def forget_lesson(lesson_id: str) -> None:
    """Erases each conversation that names the lesson, with whatever it holds. Raises OSError if one has to stay."""
    for path in conversation_file("").parent.glob("*"):
        with suppress(FileNotFoundError):
            if json.dumps(lesson_id)[1:-1].encode() in path.read_bytes():
                path.unlink()


def _read(path: Path) -> Memory:
    try:
        saved = json.loads(path.read_bytes())
        return Memory(**{name: saved[name] for name in vars(Memory()) if name in saved})
    except (OSError, TypeError, ValueError):
        return Memory()
