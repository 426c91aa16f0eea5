"""The published retry policy for reads, and what kind of failure an error is."""

import math
import time
from collections.abc import Mapping
from typing import Any

from bhived._core.errors import APIConnectionError, APIError, BhivedError
from bhived._transport.connection import Answer, Connection
from bhived._transport.flow import Flow, Sleep
from bhived_results.readers import as_float

RETRY_WAIT = 0.5
_LONGEST_WARMUP_WAIT = 10


def fetch(connection: Connection, operation: str, fields: Mapping[str, Any]) -> Flow[Answer]:
    """Calls an operation that only reads. A fault is retried once, and a warm-up has a count of its own."""
    warmups, retried = 0, False
    while True:
        try:
            return (yield from connection.attempt(operation, fields, connection.config.timeout))
        except BhivedError as error:
            if _is_warming(error):
                if warmups >= connection.config.warmup_retries:
                    raise
                wait, warmups = min(2.0**warmups, _LONGEST_WARMUP_WAIT), warmups + 1
            elif is_transient(error) and not retried:
                wait, retried = RETRY_WAIT, True
            else:
                raise
        yield Sleep(wait)


def is_transient(error: BaseException) -> bool:
    """A network fault, a server fault, a proxy that gave up (408, 499), or a success that cannot be read."""
    if isinstance(error, APIError) and error.status_code is not None:
        return not 300 <= error.status_code < 500 or error.status_code in (408, 499)
    return isinstance(error, APIConnectionError)


def requested_wait(error: APIError) -> float | None:
    """The seconds that the server asked for, in `Retry-After` or in the body."""
    seconds = _header_seconds(error.retry_after or "")
    if seconds is None or not math.isfinite(seconds):
        seconds = as_float(error.detail.get("retry_after_seconds"))
    return seconds if seconds is not None and math.isfinite(seconds) else None


def _header_seconds(header: str) -> float | None:
    from email.utils import mktime_tz, parsedate_tz

    try:
        date = parsedate_tz(header)
        return mktime_tz(date) - time.time() if date else float(header)
    except (ValueError, OverflowError):
        return None


def _is_warming(error: BhivedError) -> bool:
    return isinstance(error, APIError) and error.status_code == 503 and "models_warming" in error.body
