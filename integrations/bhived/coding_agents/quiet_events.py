"""Recognises the events that are sure to have no answer, so that the hook need not wait for a helper to start."""

# Importing pathlib or hashlib would slow the hook.
# ruff: noqa: PTH123

import json
from _blake2 import blake2b
from typing import Any

from bhived._core.small_talk import is_small_talk
from bhived.failures import find_failure
from bhived_spec.hosts import HOSTS

from .events import read_event
from .settings import own_path


def is_quiet(host: str, name: str, payload: dict[str, Any]) -> bool:
    event = read_event(HOSTS[host], name, payload) if host in HOSTS else None
    if event is None:
        return True
    if event.is_reset:
        return not _remembers(event.conversation, "ledger")
    if event.result is None:
        return is_small_talk(event.prompt or "")
    failure = find_failure(event.result)
    return not (failure.lines if failure else _remembers(event.conversation, "unexplained"))


def memory_path(conversation: str) -> str:
    return own_path("conversations", f"{blake2b(ascii(conversation).encode(), digest_size=16).hexdigest()}.json")


def _remembers(conversation: str, field: str) -> bool:
    """Whether that field of the conversation's `Memory` holds anything."""
    try:
        with open(memory_path(conversation), "rb") as file:
            return bool(json.load(file)[field])
    except (OSError, LookupError, TypeError, ValueError):
        return False
