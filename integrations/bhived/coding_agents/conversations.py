"""What the hook remembers of each conversation. It is kept in files, so that it outlasts the helper process."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakValueDictionary

from bhived.recall import Entry

from .files import write_private
from .quiet_events import memory_path

_KEPT_SECONDS = 30 * 24 * 3600
_LONGEST_WAIT_SECONDS = 2  # With a search of its own after that, an event still ends before its hook gives up.

_locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
_making_a_lock = threading.Lock()


@dataclass
class Memory:
    ledger: list[Entry] = field(default_factory=list)
    unexplained: list[str] = field(default_factory=list)
    """Digests of the commands that failed for a reason which the hive does not know."""
    was_reminded: bool = False


@contextmanager
def remembered(conversation: str) -> Iterator[Memory]:
    """Saves what the caller changes. Events of one conversation take turns, or two could show the same lesson."""
    path = Path(memory_path(conversation))
    with _making_a_lock:
        lock = _locks.setdefault(conversation, threading.Lock())
    if not lock.acquire(timeout=_LONGEST_WAIT_SECONDS):
        raise TimeoutError("an event was skipped, because an earlier search of its conversation still runs")
    try:
        memory = _read(path)
        before = json.dumps(vars(memory))
        yield memory
        if (after := json.dumps(vars(memory))) != before:
            with suppress(OSError):  # With a full disk, a lesson shown twice is better than none.
                write_private(path, after)
    finally:
        lock.release()


def forget_old() -> None:
    for path in Path(memory_path("")).parent.glob("*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                path.unlink()


def _read(path: Path) -> Memory:
    try:
        return Memory(**json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError):
        return Memory()
