"""What the hook remembers of each conversation. It is kept in files, so that it outlasts the helper process."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bhived.recall import Entry
from bhived_results.rendering.fence import fenced
from bhived_results.rendering.recognition import ids_in

from .files import conversation_file, write_private

_KEPT_SECONDS = 30 * 24 * 3600


@contextmanager
def remembered(conversation: str) -> Iterator[list[Entry]]:
    """Gives the ledger, and saves a change to it. A block is saved as its lessons' ids, so a purge leaves no text."""
    path = conversation_file(conversation)
    before = _read(path)
    yield (entries := before.copy())
    if entries != before:
        ledger = [entry | {"block": entry["block"] and _ids_only(entry["block"])} for entry in entries]
        with suppress(OSError):  # With a full disk, a lesson shown twice is better than none.
            write_private(path, json.dumps({"ledger": ledger}))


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


def _ids_only(block: str) -> str:
    return fenced(*(f"  (bhived_id `{each}`)" for each in sorted(ids_in(block))))


def _read(path: Path) -> list[Entry]:
    try:
        return list(json.loads(path.read_bytes())["ledger"])
    except (LookupError, OSError, TypeError, ValueError):
        return []
