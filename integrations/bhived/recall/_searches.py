"""Searches that run in the background, are waited for only until a deadline, and are remembered."""

from collections.abc import Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, Self

import httpx

from bhived._client.operations import Operations
from bhived._core import process
from bhived._core.errors import APITimeoutError
from bhived._core.text import keep_both_ends
from bhived._policy.privacy import LONGEST_SCANNED
from bhived._results.search import QueryResult
from bhived._transport.flow import Flow, arun, on_thread, run

from . import _pauses
from ._ledger import digest

Outcome = QueryResult | Exception
Wanted = Mapping[str, tuple[Operations, Mapping[str, Any]]]
"""For each search, by a name of the caller's choice: the hive to ask, and the fields to send."""


class Found(NamedTuple):
    result: QueryResult
    trigger: str


class Answers(NamedTuple):
    found: dict[str, Found]
    late: dict[str, str]
    """The cache keys of searches that go on in the background."""
    errors: list[tuple[Operations, Exception]]


class _Search(NamedTuple):
    started_at: float
    trigger: str
    outcome: Future[Outcome]

    @property
    def age(self) -> float:
        return process.now() - self.started_at

    def finished(self) -> Outcome | None:
        return self.outcome.result() if self.outcome.done() and not self.outcome.cancelled() else None

    def found(self) -> Found | None:
        return Found(result, self.trigger) if isinstance(result := self.finished(), QueryResult) else None


class Searches:
    def __init__(self, cache_size: int, cache_ttl: float, deadline: float, query_limit: int) -> None:
        self._cache: process.Recent[str, _Search] = process.Recent(cache_size)
        self._cache_ttl = cache_ttl
        self._deadline = deadline
        self._query_limit = query_limit

    def __deepcopy__(self, _: object) -> Self:
        return self  # Frameworks copy agents, and a running search cannot be copied.

    def find(self, wanted: Wanted, late: Mapping[str, str], may_reuse: bool) -> Flow[Answers]:
        """Runs the searches side by side under one deadline, and collects those that were late last time.

        A conversation does not reuse another's answer, because a lesson may have been corrected in between.
        """
        answers = Answers({}, {}, [])
        awaited = []
        for name, (hive, fields) in wanted.items():
            fields = {**fields, "query": keep_both_ends(fields["query"], LONGEST_SCANNED)}
            # Everything that changes the answer is in the key; being a digest, it keeps no user's text.
            key = digest(hive.identity, fields)
            search = self._cached(key)
            if search and (may_reuse or name in late) and (found := search.found()):
                answers.found[name] = found
            elif pause := _pauses.current_pause(hive):
                answers.errors.append((hive, pause.cause))
                if pause.claim_probe():
                    yield from self._start(key, hive, fields)
                    answers.late[name] = key
            else:
                if not search or search.outcome.done() or search.age >= self._deadline:
                    search = yield from self._start(key, hive, fields)
                awaited.append((name, key, hive, search))

        for name, key, hive, search in awaited:
            yield _Wait(search.outcome, self._deadline - search.age)
            outcome = search.finished()
            if isinstance(outcome, QueryResult):
                answers.found[name] = Found(outcome, search.trigger)
                continue
            if outcome is None:
                outcome = APITimeoutError(f"the search timed out after {self._deadline:g} s")
                answers.late[name] = key
            _pauses.record_failure(hive, outcome)
            answers.errors.append((hive, outcome))

        self._collect(late, answers)
        return answers

    def _collect(self, late: Mapping[str, str], answers: Answers) -> None:
        for name, key in late.items():
            if name not in answers.found and (search := self._cached(key)):
                if not search.outcome.done():
                    answers.late[name] = key
                elif found := search.found():
                    answers.found[name] = found

    def _cached(self, key: str) -> _Search | None:
        search = self._cache.get(key)
        return search if search and search.age < self._cache_ttl else None

    def _start(self, key: str, hive: Operations, fields: Mapping[str, Any]) -> Flow[_Search]:
        started_at = process.now()
        outcome = yield _InBackground(self._search(hive, fields, started_at), hive)
        return self._cache.put(key, _Search(started_at, fields["trigger"], outcome))

    def _search(self, hive: Operations, fields: Mapping[str, Any], started_at: float) -> Flow[Outcome]:
        try:
            result = yield from hive.search(fields, self._query_limit)
        except Exception as error:
            # Other failures count only if a turn still waits: this one may be old news by now.
            if _pauses.concerns_one_key(error):
                _pauses.record_failure(hive, error)
            return error
        # An embedded hive is slow only once, while it loads its model. A slow server is likely to stay so.
        if process.now() - started_at < self._deadline or hive.config.is_embedded:
            _pauses.record_success(hive)
        else:
            _pauses.record_late_answer(hive)
        return result


class _InBackground(NamedTuple):
    flow: Flow[Outcome]
    hive: Operations

    def run(self) -> Future[Outcome]:
        return on_thread(partial(run, self.flow))

    async def arun(self) -> Future[Outcome]:
        import asyncio

        if isinstance(self.hive.http_client, httpx.AsyncClient):  # The user's own, which belongs to this loop.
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
