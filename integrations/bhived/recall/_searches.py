"""Searches that run in the background, and are waited for only until a deadline."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, NamedTuple, Self

from bhived._client.operations import Operations
from bhived._core import process
from bhived._core.errors import APIError, APITimeoutError
from bhived._core.recent import Recent
from bhived._core.text import keep_both_ends
from bhived._policy.audience import is_own
from bhived._policy.privacy import LONGEST_SCANNED, without_keys
from bhived._transport.flow import Flow, Start, Wait
from bhived.learning import Learner
from bhived_results.search import QueryResult
from bhived_spec import LIMITS

from . import _pauses
from ._answers import Answers, Found
from ._ledger import Ledger, digest
from ._options import RecallOptions
from ._subjects import Subject

_ALL_LINES = 200


class _Request(NamedTuple):
    name: str
    """What the ledger calls it."""
    key: str
    """For the cache: a digest of everything that changes the answer, so it keeps no user's text."""
    hive: Operations
    subject: Subject
    fields: Mapping[str, Any]
    learner: Learner


class _Search(NamedTuple):
    started_at: float
    outcome: Future[Found | Exception]

    @property
    def age(self) -> float:
        return process.now() - self.started_at

    def finished(self) -> Found | Exception | None:
        return self.outcome.result() if self.outcome.done() and not self.outcome.cancelled() else None


class Searches:
    def __init__(self, size: int) -> None:
        self._cache: Recent[str, _Search] = Recent(size)

    def __deepcopy__(self, _: object) -> Self:
        return self  # Frameworks copy their hooks, and a running search cannot be copied.

    def find(
        self, options: RecallOptions[Any], learner: Learner, subjects: Sequence[Subject], ledger: Ledger | None
    ) -> Flow[Answers]:
        """Runs the searches side by side under one deadline, and collects those that were late last time."""
        main, late = learner.main, ledger.late if ledger else {}
        answers = Answers(options.include_warnings, main.place.fields.get("folder", "") if main.place else "")
        awaited, errors = [], []
        for request in _requests(options, learner, subjects):
            if ledger and ledger.has_searched(request.name):
                continue
            search = self._cached(request.key, options)
            # A conversation never takes another's answer: any process may have corrected a lesson since.
            may_reuse = ledger is None or request.name in late
            is_current = search is not None and search.started_at > request.hive.changed_at
            if search and may_reuse and is_current and isinstance(found := search.finished(), Found):
                answers.found[request.name] = found
            elif pause := _pauses.current_pause(request.hive):
                errors.append((request, pause.cause))
                if pause.claim_probe():
                    yield from self._start(request, options)
                    answers.late[request.name] = request.key
            elif search and is_current and not search.outcome.done() and search.age < options.deadline:
                awaited.append((request, search))
            else:
                awaited.append((request, (yield from self._start(request, options))))

        for request, search in awaited:
            yield Wait(search.outcome, options.deadline - search.age)
            if isinstance(outcome := search.finished(), Found):
                answers.found[request.name] = outcome
                continue
            if outcome is None:
                outcome = APITimeoutError(f"the search timed out after {options.deadline:g} s")
                answers.late[request.name] = request.key
            _pauses.record_failure(request.hive, outcome)
            errors.append((request, outcome))

        for request, error in errors:
            if options.raise_on_error and request.hive is main:
                raise copy.copy(error)
            _pauses.log_failure(options.logger, request.hive, error)
        self._collect(late, answers, options)
        return answers

    def _collect(self, late: Mapping[str, str], answers: Answers, options: RecallOptions[Any]) -> None:
        for name, key in late.items():
            if name not in answers.found and (search := self._cached(key, options)):
                if not search.outcome.done():
                    answers.late[name] = key
                elif isinstance(found := search.finished(), Found):
                    answers.found[name] = found

    def _cached(self, key: str, options: RecallOptions[Any]) -> _Search | None:
        search = self._cache.get(key)
        return search if search and search.age < options.cache_ttl else None

    def _start(self, request: _Request, options: RecallOptions[Any]) -> Flow[_Search]:
        started_at, hive = process.now(), request.hive
        outcome = yield Start(_search(request, options, started_at), hive.destination, hive.needs_event_loop)
        return self._cache.put(request.key, _Search(started_at, outcome))


def _requests(options: RecallOptions[Any], learner: Learner, subjects: Sequence[Subject]) -> Iterator[_Request]:
    main = learner.main
    for subject in subjects:
        fields = {
            "query": keep_both_ends(subject.query, LONGEST_SCANNED),
            # Hives that know no `failure` read the program from the first line here.
            "context": "\n".join(filter(None, [subject.failure and subject.failure.program, options.context])) or None,
            "trigger": subject.trigger,
            "top_k": options.top_k,
            "scope": options.scope,
            "include_warnings": options.include_warnings,
            "include_episodes": False,
            "include_disputed": False,
        }
        for hive in main.sources(options.scope):
            if _may_get(hive, subject, options):
                own = fields if hive is main else without_keys(fields, main.config)
                name = f"{subject.id}@{digest(hive.identity)[:8]}"
                yield _Request(name, digest(hive.identity, hive.place, subject.id, own), hive, subject, own, learner)


def _may_get(hive: Operations, subject: Subject, options: RecallOptions[Any]) -> bool:
    may_be_own = hive.config.may_be_own and hive.origin != "upstream"
    if subject.trigger == "failure" and options.on_failure is not None:
        return options.on_failure
    return may_be_own or subject.trigger == "message"


def _search(request: _Request, options: RecallOptions[Any], started_at: float) -> Flow[Found | Exception]:
    hive = request.hive
    try:
        result = yield from _ask(request, options)
    except Exception as error:
        # Other failures count only if a turn still waits: this one may be old news by now.
        if _pauses.concerns_one_key(error):
            _pauses.record_failure(hive, error)
        return error
    # An embedded hive is slow only once, while it loads its model. A slow server is likely to stay so.
    if process.now() - started_at < options.deadline or hive.config.is_embedded:
        _pauses.record_success(hive)
    else:
        _pauses.record_late_answer(hive)
    return Found(result if hive is request.learner.main else replace(result, query_id=""), request.subject)


def _ask(request: _Request, options: RecallOptions[Any]) -> Flow[QueryResult]:
    hive, subject, fields, learner = request.hive, request.subject, request.fields, request.learner
    if subject.trigger == "message":
        return (yield from hive.search(fields, options.max_query_chars))
    if not (yield from is_own(hive)):
        may_go = options.on_failure and subject.query
        return (yield from hive.search(fields, options.max_query_chars)) if may_go else QueryResult("")
    yield from learner.catch_up()
    if subject.failure is None:
        return (yield from _briefing(hive))
    if hive is learner.hive:
        yield from learner.meet(subject.failure)
    failure = subject.failure.fields(_ALL_LINES if hive.config.is_embedded else LIMITS["served_failure_lines"])
    fields = {**fields, "query": fields["query"] or failure["lines"][0], "failure": failure}
    return (yield from hive.search(fields, options.max_query_chars))


def _briefing(hive: Operations) -> Flow[QueryResult]:
    assert hive.place
    try:
        return (yield from hive.call_here("read_briefing", {"project": hive.place.fields}, hive.result_of))
    except APIError as error:
        if error.status_code != 404:  # A hive of 0.3 has none.
            raise
        return QueryResult("")
