"""Delivers a change at most once, and never claims more about its fate than is known."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from bhived._core import process
from bhived._core.errors import (
    APIConnectionError,
    APIError,
    APITimeoutError,
    BhivedError,
    DuplicateLessonError,
    UnknownReason,
    WriteOutcomeUnknownError,
    unknown_change,
)
from bhived._core.recent import Recent
from bhived._transport.connection import Answer, Connection
from bhived._transport.flow import Flow, Sleep
from bhived._transport.retry import RETRY_WAIT, is_transient, requested_wait
from bhived_results.readers import as_str
from bhived_spec import ROUTES

_DEADLINE = 150.0
_SHORTEST_ATTEMPT = 1.0
_POLL_WAIT, _SHORTEST_POLL_WAIT, _LONGEST_POLL_WAIT = 5.0, 0.25, 30.0
# Codes with which a hive says that it stored nothing, although the status is that of a server's fault.
_SURELY_NOT_STORED = ("storage_full", "storage_busy", "storage_read_only", "not_saved")


@dataclass
class PendingWrite:
    """One logical change, shared by identical calls that overlap it or that follow an unknown outcome."""

    idempotency_key: str = field(default_factory=lambda: os.urandom(16).hex())
    callers: int = 0
    attempts_that_may_have_landed: int = 0
    doubt: UnknownReason = "in_progress"


_pending: Recent[bytes, PendingWrite] = Recent(20_000)
_changed_at: Recent[str, float] = Recent(4096)


def last_change(connection: Connection) -> float:
    return _changed_at.get(connection.destination) or 0.0


@contextmanager
def pending_write(connection: Connection, operation: str, fields: Mapping[str, Any]) -> Iterator[PendingWrite]:
    """Turns an error inside this block into "outcome unknown", if any attempt at this change may have been stored."""
    digest = hashlib.sha256(json.dumps([connection.identity, operation, fields], sort_keys=True).encode()).digest()
    with process.lock:
        write = _pending.get(digest) or _pending.put(digest, PendingWrite())
        write.callers += 1
    settled = False
    try:
        yield write
        settled = True
    except Exception as error:
        settled = _is_verdict(error)
        if settled or not (write.attempts_that_may_have_landed or write.callers > 1):
            raise
        if operation != "write_memory":
            raise unknown_change(error, write.doubt) from error
        message = f"write outcome unknown: the lesson may or may not have been saved ({error})"
        raise WriteOutcomeUnknownError(message, write.doubt) from error
    finally:
        _changed_at.put(connection.destination, process.now())
        with process.lock:
            write.callers -= 1
            if not write.callers and (settled or not write.attempts_that_may_have_landed):
                _pending.forget(digest)


def deliver(connection: Connection, operation: str, fields: Mapping[str, Any], write: PendingWrite) -> Flow[Answer]:
    """An attempt that may have landed is repeated only if the spec says that this cannot double the change."""
    cannot_double = ROUTES[operation].repeatable or ROUTES[operation].takes_idempotency_key
    deadline, retried = process.now() + _DEADLINE, False
    while True:
        timeout = min(connection.config.timeout, max(deadline - process.now(), _SHORTEST_ATTEMPT))
        # Counted before it is sent, so that the doubt remains if the caller is cancelled.
        with process.lock:
            write.attempts_that_may_have_landed += 1
        try:
            answer = yield from connection.attempt(operation, fields, timeout, write.idempotency_key)
            if operation == "write_memory" and not as_str(answer.data.get("memory_id")):
                raise APIError.from_response(answer.response.status_code, "", "the answer names no lesson")
            return answer
        except BhivedError as error:
            doubt = _doubt(error)
            with process.lock:
                write.attempts_that_may_have_landed -= doubt is None
                write.doubt = doubt or write.doubt
            may_repeat = cannot_double if doubt else isinstance(error, APIConnectionError)
            if isinstance(error, APIError) and doubt == "in_progress":
                asked = requested_wait(error)
                wait = _POLL_WAIT if asked is None else min(max(asked, _SHORTEST_POLL_WAIT), _LONGEST_POLL_WAIT)
            elif may_repeat and not retried:
                wait, retried = RETRY_WAIT, True
            else:
                raise
            if process.now() + wait + _SHORTEST_ATTEMPT > deadline:
                raise
        yield Sleep(wait)


def _doubt(error: BhivedError) -> UnknownReason | None:
    """Why the attempt may have landed, or None if it surely did not."""
    if isinstance(error, APIConnectionError) and error.may_have_arrived:
        return "timeout" if isinstance(error, APITimeoutError) else "network"
    if not isinstance(error, APIError) or error.code in _SURELY_NOT_STORED:
        return None
    if error.code == "write_in_progress":
        return "in_progress"
    return "server_error" if is_transient(error) else None


def _is_verdict(error: Exception) -> bool:
    """Whether the server refused the content. It would have refused earlier attempts too, so no doubt remains."""
    return isinstance(error, DuplicateLessonError) or (isinstance(error, APIError) and error.status_code == 422)
