"""Sends what a conversation's journal finds to the hives that may have it, without holding up the model."""

import atexit
import logging
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from dataclasses import dataclass, replace
from typing import Any, Self

from bhived._client.operations import Operations, recent_writes
from bhived._core import process
from bhived._core.errors import BhivedError
from bhived._policy.audience import is_own
from bhived._transport.flow import Callback, Flow, Start, Wait
from bhived.failures import Failure
from bhived_results.lessons import StoredLesson
from bhived_spec import LIMITS

from ._journal import Finding, Fixed, Outcome, Written, is_worth_learning

_SECONDS_FOR_EARLIER = 1.0
_SECONDS_AT_EXIT = 2.0

logger = logging.getLogger("bhived.learning")
_unsent: dict["Future[None]", str | None] = {}
"""What is on its way, each with the destination of the clients that wait for it."""
process.after_fork(_unsent.clear)


@dataclass(frozen=True)
class Learner:
    """For one conversation."""

    main: Operations
    conversation: str
    learns: bool
    """Whether drafts are kept. Outcomes are recorded either way."""
    may_send_failures: bool = True
    on_learn: Callable[[StoredLesson], object] | None = None
    seen_at: int | None = None
    """For a conversation of the past, in seconds since 1970."""
    own_project_id: str | None = None

    def only_for(self, owner: str) -> Self:
        """What it learns goes into a project of that owner's own, which only the owner's searches name."""
        assert self.main.place
        fields, own_id = self.main.place.fields, f"{self.main.place.ids[0]}-{owner}"
        place = self.main.place._replace(fields=fields | {"earlier_ids": [*fields.get("earlier_ids", ()), own_id]})
        return replace(self, main=self.main.within(place), own_project_id=own_id)

    @property
    def hive(self) -> Operations:
        """Where drafts are kept: on this machine, if there is a private hive."""
        return self.main.others.get("private", self.main)

    def send(self, findings: list[Finding]) -> Flow[None]:
        """In the background. Later searches wait briefly for it, but never for an outcome that crosses a network."""
        for finding in findings:
            is_far = isinstance(finding, Outcome) and not self._source_of(finding).config.is_embedded
            delivery = self.deliver([finding], after=self._earlier())
            future = yield Start(delivery, self.main.destination, self.main.needs_event_loop)
            with process.lock:
                _unsent[future] = None if is_far else self.main.destination
            future.add_done_callback(_forget)
            # Registered anew, so that it runs before an embedded hive that was opened meanwhile is closed.
            atexit.unregister(wait_until_sent)
            atexit.register(wait_until_sent)

    def deliver(self, findings: Iterable[Finding], after: Iterable["Future[None]"] = ()) -> Flow[None]:
        yield from _waiting_for(after)
        for finding in findings:
            match finding:
                case Fixed(failure, fix) if self.learns:
                    yield from _quietly(self._sight(failure, fix=fix._asdict()))
                case Outcome():
                    yield from _quietly(self._record(finding))
                case Written():
                    yield from _quietly(self._attach(finding))

    def catch_up(self) -> Flow[None]:
        """Lets a search see what this process has just learned."""
        return _waiting_for(self._earlier())

    def meet(self, failure: Failure) -> Flow[None]:
        """Counts a failure, which makes a lesson of its draft from another conversation.

        One that is not worth a record, or that `approve` has not seen, is only compared with those that are known.
        """
        if self.learns and is_worth_learning(failure):
            only_if_known = failure.is_own_bug or bool(self.hive.approvers)
            yield from _quietly(self._sight(failure, only_if_known=only_if_known))

    def _sight(self, failure: Failure, **more: Any) -> Flow[None]:
        if not (self.hive.place and (yield from is_own(self.hive))):
            return
        own = {"id": self.own_project_id, "earlier_ids": []} if self.own_project_id else {}
        fields = {"project": self.hive.place.fields | own, "conversation": self.conversation, "failure": _kept(failure)}
        answer = yield from self.hive.call_here("record_sighting", fields | {"seen_at": self.seen_at} | more, dict)
        if self.on_learn and isinstance(learned := answer.get("learned"), dict):
            yield Callback(self.on_learn, StoredLesson.from_api(learned), may_block=True)

    def _record(self, outcome: Outcome) -> Flow[None]:
        lesson, has_worked, failure = outcome
        source = self._source_of(outcome)
        if lesson.tier != "team" or not (yield from is_own(source)):
            return
        fields = {"outcome": "worked" if has_worked else "failed", "conversation": self.conversation}
        place = {"project": source.place.fields} if source.place else {}
        yield from source.call_here("record_outcome", {"memory_id": lesson.id, **fields, **place}, dict)
        if has_worked and self.learns and not lesson.times_seen:
            yield from self._sight(failure, lesson_id=lesson.id, only_if_known=True)
            if self.may_send_failures:
                yield from source.call_here("attach_failure", {"memory_id": lesson.id, "failure": _kept(failure)}, dict)

    def _attach(self, written: Written) -> Flow[None]:
        writer = recent_writes.get(written.lesson_id) or self.main
        if self.may_send_failures and (yield from is_own(writer)):
            fields = {"memory_id": written.lesson_id, "failure": _kept(written.failure)}
            lesson = yield from writer.call_here("attach_failure", fields, StoredLesson.from_api)
            if lesson.status == "waiting":
                return
        if self.learns:
            yield from self._sight(written.failure, lesson_id=written.lesson_id, only_if_known=True)

    def _source_of(self, outcome: Outcome) -> Operations:
        return self.main.others.get(outcome.lesson.origin, self.main)

    def _earlier(self) -> list["Future[None]"]:
        with process.lock:
            return [future for future, destination in _unsent.items() if destination == self.main.destination]


def _kept(failure: Failure) -> dict[str, Any]:
    return failure.fields(LIMITS["served_failure_lines"])


def _waiting_for(futures: Iterable["Future[None]"]) -> Flow[None]:
    deadline = process.now() + _SECONDS_FOR_EARLIER
    for future in futures:
        yield Wait(future, deadline - process.now())


def _quietly(flow: Flow[None]) -> Flow[None]:
    """A hive may be down, too old for this, or read by a key that may not write. The agent must not notice."""
    try:
        yield from flow
    except BhivedError as error:
        logger.debug("bhived could not record what it learned (%s)", type(error).__name__)


def _forget(future: "Future[None]") -> None:
    with process.lock:
        _unsent.pop(future, None)
    if not future.cancelled() and (error := future.exception()):
        logger.warning("bhived could not record what it learned (%s)", type(error).__name__)


def wait_until_sent(seconds: float = _SECONDS_AT_EXIT) -> None:
    """Waits for the drafts and outcomes that are on their way. This happens by itself when the process exits."""
    with process.lock:
        futures = [*_unsent]
    wait(futures, seconds)
