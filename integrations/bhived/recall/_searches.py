"""Searches that run in the background, are waited for only until a deadline, and are remembered."""

import hashlib
from collections.abc import Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import httpx

from bhived._client.operations import Operations
from bhived._core import process
from bhived._core.errors import APITimeoutError
from bhived._core.text import keep_both_ends
from bhived._policy.privacy import LONGEST_SCANNED
from bhived._results.search import QueryResult
from bhived._transport.flow import Flow, arun, on_thread, run
from bhived._transport.link import Link

from . import _pauses

Outcome = QueryResult | Exception


class _Search(NamedTuple):
    started_at: float
    outcome: Future[Outcome]

    @property
    def age(self) -> float:
        return process.now() - self.started_at

    def finished(self) -> Outcome | None:
        return self.outcome.result() if self.outcome.done() and not self.outcome.cancelled() else None


class Searches:
    def __init__(self, cache_size: int, cache_ttl: float, deadline: float, query_limit: int) -> None:
        self._cache: process.Recent[bytes, _Search] = process.Recent(cache_size)
        self._cache_ttl = cache_ttl
        self._deadline = deadline
        self._query_limit = query_limit

    def find(self, operations: Operations, fields: Mapping[str, Any]) -> Flow[Outcome]:
        """The lessons, or the error that explains why there are none."""
        link = operations.link
        fields = {**fields, "query": keep_both_ends(fields["query"], LONGEST_SCANNED)}
        # Everything that changes the answer is in the key; being a digest, it keeps no user's text.
        key = hashlib.sha256(repr((link.identity, fields)).encode()).digest()
        search = self._cache.get(key)
        if search and search.age < self._cache_ttl and isinstance(result := search.finished(), QueryResult):
            return result

        if pause := _pauses.current_pause(link):
            if pause.claim_probe():
                yield from self._start(key, operations, fields)
            return pause.cause

        if not search or search.outcome.done() or search.age >= self._deadline:
            search = yield from self._start(key, operations, fields)
        yield _Wait(search.outcome, self._deadline - search.age)
        outcome = search.finished() or APITimeoutError(f"the search timed out after {self._deadline:g} s")
        if isinstance(outcome, Exception):
            _pauses.record_failure(link, outcome)
        return outcome

    def _start(self, key: bytes, operations: Operations, fields: Mapping[str, Any]) -> Flow[_Search]:
        outcome = yield _InBackground(self._search(operations, fields), operations.link)
        return self._cache.put(key, _Search(process.now(), outcome))

    def _search(self, operations: Operations, fields: Mapping[str, Any]) -> Flow[Outcome]:
        try:
            result = yield from operations.search(fields, self._query_limit)
        except Exception as error:
            # Other failures count only if a turn still waits: this one may be old news by now.
            if _pauses.concerns_one_key(error):
                _pauses.record_failure(operations.link, error)
            return error
        _pauses.record_success(operations.link)
        return result


class _InBackground(NamedTuple):
    flow: Flow[Outcome]
    link: Link

    def run(self) -> Future[Outcome]:
        return on_thread(partial(run, self.flow))

    async def arun(self) -> Future[Outcome]:
        import asyncio

        if isinstance(self.link.http_client, httpx.AsyncClient):  # The user's own, which belongs to this loop.
            return asyncio.run_coroutine_threadsafe(arun(self.flow), asyncio.get_running_loop())
        return self.run()


class _Wait(NamedTuple):
    """Gives up quietly, and leaves the search running."""

    future: Future[Outcome]
    seconds: float

    def run(self) -> None:
        wait([self.future], self.seconds)

    async def arun(self) -> None:
        import asyncio

        loop, finished = asyncio.get_running_loop(), asyncio.Event()

        def wake(_: object) -> None:
            with suppress(RuntimeError):  # The loop has closed in the meantime.
                loop.call_soon_threadsafe(finished.set)

        self.future.add_done_callback(wake)
        with suppress(TimeoutError):
            async with asyncio.timeout(self.seconds):
                await finished.wait()
