"""What a client can do, as flows. The clients' methods, the tools and recall all run these."""

import copy
import enum
import sys
import threading
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Final, Self, TypeVar
from weakref import WeakKeyDictionary

from bhived._client.upstream import read_missing, search_both
from bhived._core.arguments import checked_fields
from bhived._core.errors import APIError, InvalidArgumentError, WriteRefusedError
from bhived._core.settings import BhivedConfig, user_key
from bhived._core.tracing import SetAttribute, span
from bhived._policy import audience, delivery
from bhived._policy.privacy import prose_in, screen_change, screen_read, screen_search, without_keys
from bhived._results.lessons import OutgoingLesson, StoredLesson, WriteResult
from bhived._results.search import QueryResult
from bhived._transport.connection import Answer, Connection
from bhived._transport.exchange import HttpClient
from bhived._transport.flow import Callback, Flow
from bhived._transport.retry import fetch
from bhived_spec import INPUTS, ROUTES

T = TypeVar("T")
Fields = Mapping[str, Any]
"""The arguments of an operation, by their names in the spec. None means unset."""
Approver = Callable[[OutgoingLesson], bool | Awaitable[bool]]


class LastQuery(enum.Enum):
    LAST_QUERY = enum.auto()

    def __repr__(self) -> str:
        return self.name


LAST_QUERY: Final = LastQuery.LAST_QUERY


class Operations(Connection):
    """A connection that checks, guards and retries what goes through it."""

    def __init__(self, config: BhivedConfig, http_client: HttpClient | None, user_agent: str | None) -> None:
        super().__init__(config, http_client, user_agent)
        self.upstream = Operations(config.upstream, None, user_agent) if config.upstream else None
        self.approvers: tuple[Approver, ...] = ()
        self._last_query_ids: WeakKeyDictionary[object, str] = WeakKeyDictionary()

    def with_key(self, api_key: str) -> Self:
        return self._with(replace(self.config, api_key=user_key(api_key), key_source="argument"))

    def with_rules(self, approve: Approver | None, private_only: bool) -> Self:
        """Adds to the rules for writing. It never lifts one."""
        if not (approve or private_only):
            return self
        ruled = self._with(replace(self.config, private_only=private_only or self.config.private_only))
        ruled.approvers += (approve,) if approve else ()
        return ruled

    def with_upstream(self, upstream: "Operations") -> Self:
        joined = self._with(replace(self.config, upstream=upstream.config))
        joined.upstream = upstream
        return joined

    def close(self) -> None:
        super().close()
        if self.upstream:
            self.upstream.close()

    @property
    def last_query_id(self) -> str | None:
        return self._last_query_ids.get(_caller())

    @property
    def changed_at(self) -> float:
        """When this process last tried to change anything in this hive, through any client."""
        return delivery.last_change(self)

    def query(self, fields: Fields) -> Flow[QueryResult]:
        """A search that the caller's next write is linked to."""
        result = yield from self.search_with_upstream(fields)
        if result.query_id:
            self._last_query_ids[_caller()] = result.query_id
        return result

    def search(self, fields: Fields, query_limit: int | None = None) -> Flow[QueryResult]:
        """Searches this hive alone."""
        fields = checked_fields(screen_search(fields, self.config, query_limit), INPUTS["query"])
        if not self.config.is_self_hosted:
            fields = {name: value for name, value in fields.items() if name not in ROUTES["query"].extensions}
        with self._span("search_memory") as set_attribute:
            answer = yield from fetch(self, "query", fields)
            result = QueryResult.from_api(answer.data, fields.get("scope"), fields["query"])
            set_attribute("gen_ai.memory.record.count", len(result.recommendations) + len(result.warnings))
        return result

    def search_with_upstream(self, fields: Fields) -> Flow[QueryResult]:
        if self.upstream is None:
            return self.search(fields)
        return search_both(self.search(fields), self.upstream.search(without_keys(fields, self.config)), self.upstream)

    def read_lesson(self, fields: Fields) -> Flow[StoredLesson]:
        """A search also shows the upstream's ids, so one that this hive lacks is looked for there."""
        try:
            return (yield from self.call("read_memory", fields, StoredLesson.from_api))
        except APIError as error:
            if error.status_code != 404 or self.upstream is None:
                raise
            read = self.upstream.call("read_memory", without_keys(fields, self.config), StoredLesson.from_api)
            return (yield from read_missing(read, self.upstream, error))

    def read_plan(self) -> Flow[str | None]:
        return audience.read_plan(self)

    def write(self, fields: Fields) -> Flow[WriteResult]:
        if fields.get("query_id") is LAST_QUERY:
            fields = {**fields, "query_id": self.last_query_id}
        fields, replaced = screen_change("write_memory", self._checked("write_memory", fields), self.config)
        name = "update_memory" if fields["action"] == "update" else "create_memory"
        with self._span(name) as set_attribute, delivery.pending_write(self, "write_memory", fields) as pending:
            yield from self._get_approval("write_memory", fields)
            visibility = yield from audience.check_audience(self)
            data, response = yield from delivery.deliver(self, "write_memory", fields, pending)
            set_attribute("gen_ai.memory.record.id", data["memory_id"])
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
        fields = self._checked(operation, fields)
        if ROUTES[operation].writes:
            answer = yield from self._change(operation, screen_change(operation, fields, self.config)[0])
        else:
            answer = yield from fetch(self, operation, screen_read(operation, fields, self.config))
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
            if prose_in(operation, fields):
                yield from self._get_approval(operation, fields)
                if audience.must_stay_private(self):
                    yield from audience.check_audience(self)
            try:
                return (yield from delivery.deliver(self, operation, fields, pending))
            except APIError as error:
                if error.status_code == 404 and self.upstream and "memory_id" in fields:
                    error.args = (f"{error}. The upstream's lessons can only be read",)
                raise

    def _get_approval(self, operation: str, fields: Fields) -> Flow[None]:
        self.headers()  # A missing key is reported before anyone is asked.
        for approve in self.approvers:
            text = fields.get("text") or "\n".join(prose_in(operation, fields))
            lesson = OutgoingLesson(
                fields.get("type", operation), fields.get("title", ""), text, MappingProxyType(fields)
            )
            if not (yield Callback(approve, lesson, may_block=True)):
                raise WriteRefusedError("the lesson was not approved, so nothing was sent.", "not_approved")

    def _checked(self, operation: str, fields: Fields) -> dict[str, Any]:
        """The hosted service may ignore an extension, and its answer would then pass for a filtered one."""
        checked, schemas = checked_fields(fields, INPUTS[operation]), INPUTS[operation]["properties"]
        for name in () if self.config.is_self_hosted else checked.keys() & ROUTES[operation].extensions:
            if "default" not in schemas[name]:
                raise InvalidArgumentError(f"{name} works only with a hive of your own")
            if checked[name] == schemas[name]["default"]:
                del checked[name]
        return checked

    def _span(self, name: str) -> AbstractContextManager[SetAttribute]:
        remote = not self.config.is_embedded
        server = {"server.address": self.config.url.host} if remote else {}
        return span(name, {"gen_ai.operation.name": name, **server}, remote=remote)

    def _with(self, config: BhivedConfig) -> Self:
        changed = copy.copy(self)
        changed.config, changed._last_query_ids = config, WeakKeyDictionary()
        return changed


def _caller() -> object:
    """The current task, or else the current thread. A context variable would pass on to child tasks."""
    asyncio = sys.modules.get("asyncio")
    try:
        return (asyncio and asyncio.current_task()) or threading.current_thread()
    except RuntimeError:  # No loop is running.
        return threading.current_thread()
