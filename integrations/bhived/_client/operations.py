"""What a client can do, as flows. The clients' methods, the tools and recall all run these."""

import copy
import sys
import threading
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any, Self, TypeVar
from weakref import WeakKeyDictionary

from bhived._client.projects import LESSONS_FOLDER, Place, repository_config
from bhived._client.sources import read_missing, search_all
from bhived._core.arguments import checked_fields
from bhived._core.errors import APIError, ConfigurationError, InvalidArgumentError, WriteRefusedError
from bhived._core.recent import Recent
from bhived._core.settings import BhivedConfig, user_key
from bhived._core.tracing import SetAttribute, span
from bhived._policy import audience, delivery
from bhived._policy.privacy import (
    Recipient,
    masked_failure,
    prose_in,
    screen_change,
    screen_read,
    screen_search,
    without_keys,
)
from bhived._transport.connection import Answer, Connection
from bhived._transport.exchange import HttpClient
from bhived._transport.flow import Callback, Flow
from bhived._transport.retry import fetch
from bhived_results.hits import Finder, Origin
from bhived_results.lessons import OutgoingLesson, StoredLesson, WriteResult
from bhived_results.search import LAST_QUERY, QueryResult
from bhived_spec import INPUTS, ROUTES

T = TypeVar("T")
Fields = Mapping[str, Any]
"""The arguments of an operation, by their names in the spec. None means unset."""
Approver = Callable[[OutgoingLesson], bool | Awaitable[bool]]
"""Sees each outgoing lesson, and stops it by returning False."""

_ONLY_FOR_ONES_OWN = frozenset({"project", "failure", "failures", "conversation"})
_CHANGES_OF_A_FILE = ("edit_memory", "archive_memory", "restore_memory", "detach_failures")

recent_writes: Recent[str, "Operations"] = Recent(64)
"""Who wrote each lesson, by its id, so that a failure is attached with the writer's key and the writer's approval."""


class Operations(Connection):
    """A connection that checks, guards and retries what goes through it."""

    def __init__(self, config: BhivedConfig, http_client: HttpClient | None, user_agent: str | None) -> None:
        super().__init__(config, http_client, user_agent)
        self.others: dict[Origin, Operations] = {}
        """The hives that are read beside this one."""
        if config.upstream:
            self.others["upstream"] = Operations(config.upstream, None, user_agent).labelled("upstream")
        self.place: Place | None = None
        self.approvers: tuple[Approver, ...] = ()
        self._last_query_ids: WeakKeyDictionary[object, str] = WeakKeyDictionary()

    def with_key(self, api_key: str) -> Self:
        return self._with(config=replace(self.config, api_key=user_key(api_key), key_source="argument"))

    def with_rules(self, approve: Approver | None, private_only: bool) -> Self:
        """Adds to the rules for writing. It never lifts one."""
        if not (approve or private_only):
            return self
        config = replace(self.config, private_only=private_only or self.config.private_only)
        return self._with(config=config, approvers=(*self.approvers, approve) if approve else self.approvers)

    def labelled(self, origin: Origin) -> Self:
        return self._with(origin=origin)

    def beside(self, origin: Origin, other: "Operations") -> Self:
        """Reads from another hive too."""
        config = replace(self.config, upstream=other.config) if origin == "upstream" else self.config
        return self._with(config=config, others=self.others | {origin: other.labelled(origin)})

    def without(self, origin: Origin) -> Self:
        return self._with(others={name: other for name, other in self.others.items() if name != origin})

    def within(self, place: Place | None) -> Self:
        """A copy that works in this project, and also reads its repository's lessons."""
        joined = self
        if place and place.root:
            joined = self.beside("repository", Operations(repository_config(place.root), None, self.user_agent))
        others = {origin: other._with(place=place) for origin, other in joined.others.items()}
        return self._with(place=place, others=others)

    def sources(self, scope: str | None = None) -> list["Operations"]:
        """Where a search looks, the nearest first."""
        near = [self.others.get("repository") if self.place and self.place.has_lessons else None]
        near.append(self.others.get("private"))
        far = [self.others.get("upstream")] if scope != "team_only" else []
        return [each for each in (*(near if scope != "global_only" else ()), self, *far) if each]

    def close(self) -> None:
        for each in self.others.values():
            each.close()
        super().close()

    @property
    def last_query_id(self) -> str | None:
        return self._last_query_ids.get(_caller())

    @property
    def changed_at(self) -> float:
        """When this process last tried to change anything in this hive, through any client."""
        return delivery.last_change(self)

    def query(self, fields: Fields) -> Flow[QueryResult]:
        """A search that the caller's next write is linked to."""
        result = yield from self.search_everywhere(fields)
        if result.query_id:
            self._last_query_ids[_caller()] = result.query_id
        return result

    def search(self, fields: Fields, query_limit: int | None = None) -> Flow[QueryResult]:
        """Searches this hive alone."""
        to = yield from self._recipient()
        fields = checked_fields(screen_search(fields, to, query_limit), INPUTS["query"])
        if not self.config.is_self_hosted:
            fields = {name: value for name, value in fields.items() if name not in ROUTES["query"].extensions}
        with self._span("search_memory") as set_attribute:
            answer = yield from fetch(self, "query", self._for(to, "query", fields))
            result = self.result_of(answer.data, fields.get("scope"), fields["query"])
            set_attribute("gen_ai.memory.record.count", len(result.recommendations) + len(result.warnings))
        return result

    def result_of(self, data: dict[str, Any], scope: str | None = None, query: str = "") -> QueryResult:
        return QueryResult.from_api(data, scope, query, Finder(self.origin, self.place.ids if self.place else ()))

    def search_everywhere(self, fields: Fields) -> Flow[QueryResult]:
        if (sources := self.sources(fields.get("scope"))) == [self]:
            return self.search(fields)
        fields = without_keys(fields, self.config)
        return search_all(self, {source: source.search(fields) for source in sources})

    def read_lesson(self, fields: Fields) -> Flow[StoredLesson]:
        """A search shows the ids of every source, so a lesson is looked for in each."""
        try:
            holder = yield from self._holder(fields)
            lesson = yield from holder.call_here("read_memory", fields, StoredLesson.from_api)
            return replace(lesson, origin=holder.origin)
        except APIError as error:
            if error.status_code != 404 or not (upstream := self.others.get("upstream")):
                raise
            read = upstream.call_here("read_memory", without_keys(fields, self.config), StoredLesson.from_api)
            return (yield from read_missing(read, upstream, error))

    def read_plan(self) -> Flow[str | None]:
        return audience.read_plan(self)

    def write(self, fields: Fields) -> Flow[WriteResult]:
        if fields.get("query_id") is LAST_QUERY:
            fields = {**fields, "query_id": self.last_query_id}
        fields = self._checked("write_memory", fields)
        screen_change("write_memory", fields, Recipient(self.config, is_own=True))  # A credential is refused at once.
        to = yield from self._recipient()
        if fields.get("only_here"):
            yield from self._check_only_here(to)
        fields, replaced = screen_change("write_memory", self._for(to, "write_memory", fields), to)
        name = "update_memory" if fields["action"] == "update" else "create_memory"
        with self._span(name) as set_attribute, delivery.pending_write(self, "write_memory", fields) as pending:
            yield from self._get_approval("write_memory", fields)
            visibility = yield from audience.check_audience(self)
            data, response = yield from delivery.deliver(self, "write_memory", fields, pending)
            set_attribute("gen_ai.memory.record.id", data["memory_id"])
        recent_writes.put(data["memory_id"], self)
        return WriteResult.from_api(
            data,
            lesson_type=fields["type"],
            replayed=response.headers.get("Idempotency-Replayed", "").strip().lower() == "true",
            requested_query_id=fields.get("query_id"),
            requested_supersedes_id=fields.get("supersedes_id"),
            visibility=visibility,
            replaced=replaced,
        )

    def call(self, operation: str, fields: Fields, read: Callable[[Any], T]) -> Flow[T]:
        """Any operation of the spec. `read` makes the result from the answer's JSON."""
        holder = (yield from self._holder(fields)) if "memory_id" in fields else self
        if holder.origin == "repository" and operation in _CHANGES_OF_A_FILE:
            raise InvalidArgumentError(f"this lesson is a file in {LESSONS_FOLDER}, so change it there")
        return (yield from holder.call_here(operation, fields, read))

    def _holder(self, fields: Fields) -> Flow["Operations"]:
        """The source that has this lesson. Those on this machine come first, so that nothing leaves it in vain."""
        for source in takewhile(lambda source: source is not self, self.sources()):
            with suppress(APIError, ConfigurationError):
                yield from source.call_here("read_memory", {"memory_id": fields["memory_id"]}, dict)
                return source
        return self

    def call_here(self, operation: str, fields: Fields, read: Callable[[Any], T]) -> Flow[T]:
        """`call`, in this hive alone."""
        fields = self._checked(operation, fields)
        private = fields.keys() & _ONLY_FOR_ONES_OWN if ROUTES[operation].in_body else set()
        needs_to_know = private or prose_in(operation, fields)
        to = (yield from self._recipient()) if needs_to_know else Recipient(self.config, self.config.may_be_own)
        if private and not to.is_own:
            raise InvalidArgumentError(f"{min(private)} is sent only to a hive of your own")
        fields = self._for(to, operation, fields) if private else fields
        if ROUTES[operation].writes:
            answer = yield from self._change(operation, screen_change(operation, fields, to)[0])
        else:
            answer = yield from fetch(self, operation, screen_read(operation, fields, to))
        try:
            return read(answer.data)
        except (TypeError, ValueError) as error:  # Such as a date that is none.
            message = f"bhived did what was asked, but its answer cannot be read ({type(error).__name__})"
            raise APIError(message, status_code=answer.response.status_code) from None

    def _change(self, operation: str, fields: Fields) -> Flow[Answer]:
        with (
            self._span("update_memory" if "memory_id" in fields else operation),
            delivery.pending_write(self, operation, fields) as pending,
        ):
            if prose_in(operation, fields) or operation == "attach_failure":
                yield from self._get_approval(operation, fields)
                if audience.must_stay_private(self):
                    yield from audience.check_audience(self)
            try:
                return (yield from delivery.deliver(self, operation, fields, pending))
            except APIError as error:
                if error.status_code == 404 and "upstream" in self.others and "memory_id" in fields:
                    error.args = (f"{error}. The upstream's lessons can only be read",)
                raise

    def _get_approval(self, operation: str, fields: Fields) -> Flow[None]:
        self.headers()  # A missing key is reported before anyone is asked.
        for approve in self.approvers:
            lesson = OutgoingLesson.of(operation, fields, prose_in(operation, fields))
            if not (yield Callback(approve, lesson, may_block=True)):
                raise WriteRefusedError("the lesson was not approved, so nothing was sent.", "not_approved")

    def _checked(self, operation: str, fields: Fields) -> dict[str, Any]:
        """Also refuses a field that only our own hive knows, since the hosted service would silently ignore it."""
        checked, schemas = checked_fields(fields, INPUTS[operation]), INPUTS[operation]["properties"]
        if self.config.is_self_hosted:
            return checked
        for name in checked.keys() & ROUTES[operation].extensions:
            if checked[name] is False and "default" not in schemas[name]:
                del checked[name]
            elif "default" not in schemas[name]:
                raise InvalidArgumentError(f"{name} works only with a hive of your own")
            elif checked[name] == schemas[name]["default"]:
                del checked[name]
        return checked

    def _recipient(self) -> Flow[Recipient]:
        return Recipient(self.config, (yield from audience.is_surely_own(self)))

    def _for(self, to: Recipient, operation: str, fields: Fields) -> dict[str, Any]:
        """A hive of one's own gets the project, and failures with their secrets masked. Any other gets neither."""
        if not to.is_own:
            return {name: value for name, value in fields.items() if name not in _ONLY_FOR_ONES_OWN}
        fields = dict(fields)
        if self.place and operation in ("query", "write_memory"):
            fields["project"] = self.place.fields
        stays_in_this_process = operation == "query" and self.config.is_embedded
        if "failure" in fields and not stays_in_this_process:
            fields["failure"] = masked_failure(fields["failure"], to)
        if "failures" in fields:
            fields["failures"] = [masked_failure(each, to) for each in fields["failures"]]
        return fields

    def _check_only_here(self, to: Recipient) -> Flow[None]:
        """A hive that ignored the field would show the lesson everywhere."""
        if not (to.is_own and self.place):
            raise InvalidArgumentError("only_here needs a hive of your own, and the option `project`")
        try:
            yield from fetch(self, "read_briefing", {"project": self.place.fields})
        except APIError as error:
            if error.status_code == 404:
                raise InvalidArgumentError("only_here needs a hive of version 0.4 or later") from None
            raise

    def _span(self, name: str) -> AbstractContextManager[SetAttribute]:
        remote = not self.config.is_embedded
        server = {"server.address": self.config.url.host} if remote else {}
        return span(name, {"gen_ai.operation.name": name, **server}, remote=remote)

    def _with(self, **attributes: Any) -> Self:
        """A copy on the same connections, which has made no search yet."""
        changed = copy.copy(self)
        vars(changed).update(attributes, _last_query_ids=WeakKeyDictionary())
        return changed


def _caller() -> object:
    """The current task, or else the current thread. A context variable would pass on to child tasks."""
    asyncio = sys.modules.get("asyncio")
    try:
        return (asyncio and asyncio.current_task()) or threading.current_thread()
    except RuntimeError:  # No loop is running.
        return threading.current_thread()
