"""A search of two hives at once. An upstream that fails or is late costs only its own lessons."""

import logging

from bhived._core import process
from bhived._core.errors import APIError, AuthenticationError
from bhived._results.search import QueryResult
from bhived._transport.connection import Connection
from bhived._transport.flow import Flow, Start, Wait

UPSTREAM_SECONDS = 3.0

logger = logging.getLogger("bhived")


def search_both(
    own_search: Flow[QueryResult], upstream_search: Flow[QueryResult], upstream: Connection
) -> Flow[QueryResult]:
    deadline = process.now() + UPSTREAM_SECONDS
    future = yield Start(upstream_search, upstream.destination, upstream.needs_event_loop)
    try:
        found = yield from own_search
        yield Wait(future, deadline - process.now())
        problem = future.exception() if future.done() else f"it did not answer within {UPSTREAM_SECONDS:g} s"
    finally:
        future.cancel()
    if problem is None:
        return found.with_upstream(future.result())
    if isinstance(problem, APIError) and problem.status_code:  # Its message may echo the query.
        problem = f"it answered {problem.status_code}"
    elif isinstance(problem, AuthenticationError):
        problem = "it has no key; set BHIVED_UPSTREAM_KEY"
    logger.warning("bhived left out the upstream at %s: %s", upstream.config.shown_url, problem)
    return found
