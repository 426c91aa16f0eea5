"""Reads from several hives at once. One that fails or is late costs only its own lessons."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bhived._core import process
from bhived._core.errors import APIConnectionError, APIError, APITimeoutError, AuthenticationError, BhivedError
from bhived._core.recent import Recent
from bhived._transport.connection import Connection
from bhived._transport.flow import Flow, Start, Wait
from bhived._transport.retry import is_transient
from bhived_results.lessons import StoredLesson
from bhived_results.search import QueryResult

if TYPE_CHECKING:
    from concurrent.futures import Future

UPSTREAM_SECONDS = 3.0
# After a failure it is still asked each time, so that its recovery is noticed, but it is hardly waited for.
SECONDS_WHILE_FAILING = 0.2

logger = logging.getLogger("bhived")
# Process-wide, because applications often build a client for every request. Hashes keep keys out of memory.
_failing: Recent[int, bool] = Recent(4096)


def search_all(main: Connection, searches: Mapping[Connection, Flow[QueryResult]]) -> Flow[QueryResult]:
    """A failure of the main hive is raised, unless lessons on this machine answer the search."""
    started_at, futures = process.now(), {}
    for source, search in searches.items():
        if source is not main:
            watched = _noting_recovery(search, source, started_at + _patience(source))
            futures[source] = yield Start(watched, source.destination, source.needs_event_loop)
    results: dict[Connection, QueryResult] = {}
    failure: BhivedError | None = None
    try:
        try:
            results[main] = yield from searches[main]
        except BhivedError as error:
            failure = error
            if all(source.origin == "upstream" for source in futures):
                raise
        for source, future in futures.items():
            patience = SECONDS_WHILE_FAILING if _failing.get(hash(source.identity)) else _patience(source)
            yield Wait(future, started_at + patience - process.now())
            if problem := _problem(future, patience):
                _leave_out(source, problem, was_waited_for=patience == _patience(source))
            else:
                results[source] = future.result()
    except BaseException:
        for future in futures.values():
            future.cancel()
        raise
    if failure and all(result.is_empty for result in results.values()):
        raise failure
    missing = tuple(source.origin for source in searches if source not in results)
    joined = results.get(main, QueryResult("")).with_hits_of(results[each] for each in searches if each in results)
    return replace(joined, missing=missing)


def read_missing(read: Flow[StoredLesson], upstream: Connection, missing: APIError) -> Flow[StoredLesson]:
    """Looks for a lesson that the main hive answered with `missing`."""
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


def _patience(source: Connection) -> float:
    """Lessons on this machine are slow only while the model loads, and are worth that wait."""
    return UPSTREAM_SECONDS if source.origin == "upstream" else source.config.timeout


def _problem(future: "Future[Any]", waited: float) -> BaseException | None:
    return future.exception() if future.done() else APITimeoutError(f"it did not answer within {waited:g} s")


def _leave_out(source: Connection, problem: BaseException, was_waited_for: bool) -> None:
    if was_waited_for and is_transient(problem):  # A refusal is quick, and costs no waiting.
        _failing.put(hash(source.identity), True)
    url = source.config.follows or source.config.shown_url
    logger.warning("bhived left out the %s lessons at %s: %s", source.origin, url, _in_words(problem))


def _noting_recovery(search: Flow[QueryResult], source: Connection, deadline: float) -> Flow[QueryResult]:
    if process.now() > deadline:  # It was queued behind others that hang, and nobody waits for it any more.
        raise APITimeoutError("it was not asked in time")
    found = yield from search
    if process.now() <= deadline:
        _failing.forget(hash(source.identity))
    return found


def _in_words(problem: BaseException) -> str:
    if isinstance(problem, APIError) and problem.status_code:  # Its message may echo the query.
        return f"it answered {problem.status_code}"
    return "it has no key; set BHIVED_UPSTREAM_KEY" if isinstance(problem, AuthenticationError) else str(problem)
