"""Delivers a lesson at most once, and never claims more about its fate than is known."""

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
)
from bhived._transport.flow import Flow, Sleep
from bhived._transport.link import Link
from bhived._transport.retry import RETRY_WAIT, is_transient, requested_wait
from bhived_api.api.default import write_memory
from bhived_api.errors import UnreadableBodyError
from bhived_api.models.write_request import WriteRequest
from bhived_api.models.write_response import WriteResponse

_DEADLINE = 150.0
_SHORTEST_ATTEMPT = 1.0
_POLL_WAIT, _SHORTEST_POLL_WAIT, _LONGEST_POLL_WAIT = 5.0, 0.25, 30.0


@dataclass
class PendingWrite:
    """One logical write, shared by identical calls that overlap it or that follow an unknown outcome."""

    idempotency_key: str = field(default_factory=lambda: os.urandom(16).hex())
    callers: int = 0
    attempts_that_may_have_landed: int = 0
    doubt: UnknownReason = "in_progress"


_pending: process.Recent[bytes, PendingWrite] = process.Recent(20_000)


@contextmanager
def pending_write(link: Link, fields: Mapping[str, Any]) -> Iterator[PendingWrite]:
    """Once any attempt may have landed, a failure inside this block means "unknown", not "not saved"."""
    digest = hashlib.sha256(json.dumps([link.identity, fields], sort_keys=True).encode()).digest()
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
        raise WriteOutcomeUnknownError(
            f"write outcome unknown: the lesson may or may not have been saved ({error})", write.doubt
        ) from error
    finally:
        with process.lock:
            write.callers -= 1
            if not write.callers and (settled or not write.attempts_that_may_have_landed):
                _pending.forget(digest)


def deliver(link: Link, fields: dict[str, Any], write: PendingWrite) -> Flow[tuple[WriteResponse, bool]]:
    """The server's answer, and whether it is the replay of an earlier attempt."""
    request = write_memory.build_request(link.api, WriteRequest.from_dict(fields), write.idempotency_key)
    deadline, retried = process.now() + _DEADLINE, False
    while True:
        timeout = min(link.config.timeout, max(deadline - process.now(), _SHORTEST_ATTEMPT))
        # Counted before it is sent, so that the doubt remains if the caller is cancelled.
        with process.lock:
            write.attempts_that_may_have_landed += 1
        try:
            answer, headers = yield from link.attempt(request, _parse_receipt, timeout)
            return answer, headers.get("Idempotency-Replayed", "").strip().lower() == "true"
        except BhivedError as error:
            doubt = _doubt(error)
            with process.lock:
                write.attempts_that_may_have_landed -= doubt is None
                write.doubt = doubt or write.doubt
            if isinstance(error, APIError) and doubt == "in_progress":
                asked = requested_wait(error)
                wait = _POLL_WAIT if asked is None else min(max(asked, _SHORTEST_POLL_WAIT), _LONGEST_POLL_WAIT)
            elif is_transient(error) and not retried:
                wait, retried = RETRY_WAIT, True
            else:
                raise
            if process.now() + wait + _SHORTEST_ATTEMPT > deadline:
                raise
        yield Sleep(wait)


def _parse_receipt(content: bytes) -> WriteResponse:
    answer = write_memory.parse_success(content)
    if not answer.memory_id:
        raise UnreadableBodyError("the answer names no lesson")
    return answer


def _doubt(error: BhivedError) -> UnknownReason | None:
    """Why the attempt may have landed, or None if it surely did not."""
    if isinstance(error, APIConnectionError) and error.may_have_arrived:
        return "timeout" if isinstance(error, APITimeoutError) else "network"
    if not isinstance(error, APIError) or error.code == "storage_full":
        return None
    if error.code == "write_in_progress":
        return "in_progress"
    return "server_error" if is_transient(error) else None


def _is_verdict(error: Exception) -> bool:
    """The server judged the lesson itself, so it would have judged every earlier attempt alike."""
    return isinstance(error, DuplicateLessonError) or (isinstance(error, APIError) and error.status_code == 422)
