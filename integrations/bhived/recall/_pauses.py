"""Remembers outages, so that only the first turn of one has to wait.

The record is process-wide because applications often build a new agent for every request.
"""

import copy
import logging
from collections.abc import Hashable
from dataclasses import dataclass

from bhived._client.operations import Operations
from bhived._core import process
from bhived._core.errors import (
    APIError,
    AuthenticationError,
    ConfigurationError,
    InvalidArgumentError,
    NotAllowedError,
    RateLimitError,
)
from bhived._core.recent import Recent
from bhived._transport.retry import requested_wait

COOL_DOWN_SECONDS = 10.0
_LONGEST_COOL_DOWN_SECONDS = 600.0
_QUIET_SECONDS = 600.0


@dataclass
class Pause:
    cause: Exception
    next_probe_at: float

    def claim_probe(self) -> bool:
        """True for one caller per cool-down."""
        with process.lock:
            if process.now() < self.next_probe_at:
                return False
            self.next_probe_at = process.now() + COOL_DOWN_SECONDS
            return True


_pauses: Recent[Hashable, Pause] = Recent(4096)
_warned_at: Recent[Hashable, float] = Recent(256)


def current_pause(hive: Operations) -> Pause | None:
    return _pauses.get(_key(hive)) or _pauses.get(_service(hive))


def record_success(hive: Operations) -> None:
    _pauses.forget(_service(hive))
    _pauses.forget(_key(hive))


def record_late_answer(hive: Operations) -> None:
    """Turns still must not wait, but the next may search again, for the sake of its later model calls."""
    if pause := current_pause(hive):
        pause.next_probe_at = process.now()


def record_failure(hive: Operations, error: Exception) -> None:
    cause, cool_down = copy.copy(error), COOL_DOWN_SECONDS  # The copy has no traceback to keep frames alive.
    if isinstance(error, RateLimitError):
        cool_down = min(requested_wait(error) or cool_down, _LONGEST_COOL_DOWN_SECONDS)
    if concerns_one_key(error):
        if isinstance(error, APIError) and error.status_code:
            _pauses.forget(_service(hive))  # The service answered, so it is up.
        _pauses.put(_key(hive), Pause(cause, process.now() + cool_down))
    elif not _concerns_one_query(error):
        _pauses.put(_service(hive), Pause(cause, process.now() + cool_down))


def log_failure(logger: logging.Logger, hive: Operations, error: Exception) -> None:
    """At WARNING once for each kind of failure, and at DEBUG while it keeps coming."""
    kind = _service(hive), type(error).__name__
    with process.lock:
        last_seen = _warned_at.get(kind)
        _warned_at.put(kind, process.now())
    is_news = last_seen is None or process.now() - last_seen > _QUIET_SECONDS
    level = logging.WARNING if is_news else logging.DEBUG
    logger.log(level, "bhived recall skipped (%s): %s", type(error).__name__, _without_users_text(error))


def concerns_one_key(error: Exception) -> bool:
    return isinstance(error, AuthenticationError | NotAllowedError | RateLimitError | ConfigurationError)


def _concerns_one_query(error: Exception) -> bool:
    rejected = isinstance(error, APIError) and error.status_code in (400, 413, 422)
    return rejected or isinstance(error, InvalidArgumentError)


def _without_users_text(error: Exception) -> str:
    """An error's body may echo the query."""
    if isinstance(error, APIError) and error.status_code:
        return f"the service answered {error.status_code}; `bhived doctor` says more"
    return str(error)


def _service(hive: Operations) -> Hashable:
    return hive.destination, hive.http_client


def _key(hive: Operations) -> Hashable:
    return hive.identity, hive.http_client, hive.config.allow_http
