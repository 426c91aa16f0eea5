"""Reads from a second hive. An upstream that fails or is late costs only its own lessons."""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bhived._core import process
from bhived._core.errors import APIConnectionError, APIError, APITimeoutError, AuthenticationError
from bhived._core.recent import Recent
from bhived._results.lessons import StoredLesson
from bhived._results.search import QueryResult
from bhived._transport.connection import Connection
from bhived._transport.flow import Flow, Start, Wait
from bhived._transport.retry import is_transient

if TYPE_CHECKING:
    from concurrent.futures import Future

UPSTREAM_SECONDS = 3.0
# After a failure it is still asked each time, so that its recovery is noticed, but it is hardly waited for.
SECONDS_WHILE_FAILING = 0.2

logger = logging.getLogger("bhived")
# Process-wide, because applications often build a client for every request. Hashes keep keys out of memory.
_failing: Recent[int, bool] = Recent(4096)


def search_both(
    own_search: Flow[QueryResult], upstream_search: Flow[QueryResult], upstream: Connection
) -> Flow[QueryResult]:
    name, started_at = hash(upstream.identity), process.now()
    patience = SECONDS_WHILE_FAILING if _failing.get(name) else UPSTREAM_SECONDS
    watched = _noting_recovery(upstream_search, name, started_at + UPSTREAM_SECONDS)
    future = yield Start(watched, upstream.destination, upstream.needs_event_loop)
    try:
        found = yield from own_search
        yield Wait(future, started_at + patience - process.now())
    except BaseException:
        future.cancel()
        raise
    if (problem := _problem(future, patience)) is None:
        return found.with_upstream(future.result())
    if patience == UPSTREAM_SECONDS and is_transient(problem):  # A refusal is quick, and costs no waiting.
        _failing.put(name, True)
    logger.warning("bhived left out the upstream at %s: %s", upstream.config.shown_url, _in_words(problem))
    return replace(found, lacks_upstream=True)


def read_missing(read: Flow[StoredLesson], upstream: Connection, missing: APIError) -> Flow[StoredLesson]:
    """Looks for a lesson that the first hive answered with `missing`."""
    future = yield Start(read, upstream.destination, upstream.needs_event_loop)
    try:
        yield Wait(future, UPSTREAM_SECONDS)
        problem = _problem(future, UPSTREAM_SECONDS)
    finally:
        future.cancel()
    if problem is None:
        lesson: StoredLesson = future.result()
        return replace(lesson, origin="upstream")
    if isinstance(problem, APIError) and problem.status_code == 404:
        raise missing
    raise APIConnectionError(f"this hive has no such lesson, and the upstream cannot be read: {_in_words(problem)}")


def _problem(future: "Future[Any]", waited: float) -> BaseException | None:
    return future.exception() if future.done() else APITimeoutError(f"it did not answer within {waited:g} s")


def _noting_recovery(search: Flow[QueryResult], name: int, deadline: float) -> Flow[QueryResult]:
    if process.now() > deadline:  # It was queued behind others that hang, and nobody waits for it any more.
        raise APITimeoutError("it was not asked in time")
    found = yield from search
    if process.now() <= deadline:
        _failing.forget(name)
    return found


def _in_words(problem: BaseException) -> str:
    if isinstance(problem, APIError) and problem.status_code:  # Its message may echo the query.
        return f"it answered {problem.status_code}"
    return "it has no key; set BHIVED_UPSTREAM_KEY" if isinstance(problem, AuthenticationError) else str(problem)
