"""What a client can do, as flows. The blocking and the async client are both made from these."""

import enum
import sys
import threading
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from types import MappingProxyType, ModuleType
from typing import Any, Final
from weakref import WeakKeyDictionary

from bhived._core.arguments import checked_fields
from bhived._core.errors import WriteRefusedError
from bhived._core.settings import BhivedConfig
from bhived._policy.audience import check_audience, read_plan
from bhived._policy.delivery import deliver, pending_write
from bhived._policy.privacy import screen_lesson, screen_search
from bhived._results.lessons import LessonPage, OutgoingLesson, StoredLesson, WriteResult
from bhived._results.search import QueryResult
from bhived._transport.flow import Callback, Flow
from bhived._transport.link import Link
from bhived._transport.retry import fetch
from bhived.guard import mask_credentials
from bhived_api.api.default import (
    archive_memory,
    list_memories,
    query,
    read_memory,
    restore_memory,
)
from bhived_api.models.query_request import QueryRequest
from bhived_spec import INPUTS, LessonType, MemoryStatus, MemoryType, Scope, WriteAction

Approver = Callable[[OutgoingLesson], bool | Awaitable[bool]]


class _LastQuery(enum.Enum):
    LAST_QUERY = enum.auto()

    def __repr__(self) -> str:
        return self.name


LAST_QUERY: Final = _LastQuery.LAST_QUERY


class Operations:
    def __init__(self, link: Link, approvers: tuple[Approver, ...] = ()) -> None:
        self.link = link
        self.config, self.http_client = link.config, link.http_client
        self.destination, self.identity = link.destination, link.identity
        self.approvers = approvers
        self._last_query_ids: WeakKeyDictionary[object, str] = WeakKeyDictionary()

    def with_config(self, config: BhivedConfig) -> "Operations":
        return Operations(Link(config, self.link.http_client, self.link.user_agent), self.approvers)

    def with_rules(self, approve: Approver | None, private_only: bool) -> "Operations":
        """Adds to the rules for writing. It never lifts one."""
        ruled = self.with_config(replace(self.link.config, private_only=True)) if private_only else self
        return Operations(ruled.link, (*self.approvers, approve)) if approve else ruled

    @property
    def last_query_id(self) -> str | None:
        return self._last_query_ids.get(_caller())

    def search(self, fields: Mapping[str, Any], query_limit: int | None = None) -> Flow[QueryResult]:
        """A search from wire fields, so that a field new to the spec needs no code here."""
        fields = checked_fields(screen_search(fields, self.link.config, query_limit), INPUTS["query"])
        if not self.config.is_self_hosted:
            fields = {name: value for name, value in fields.items() if name not in INPUTS["query"]["extensions"]}
        request = query.build_request(self.link.api, QueryRequest.from_dict(fields))
        found = yield from fetch(self.link, request, query.parse_success)
        return QueryResult.from_model(found, fields.get("scope"))

    def write(self, fields: Mapping[str, Any]) -> Flow[WriteResult]:
        """A write from wire fields."""
        fields, replaced = screen_lesson(checked_fields(fields, INPUTS["write_memory"]), self.link.config)
        _ = self.link.api  # A missing key is reported before anyone is asked to approve.
        with pending_write(self.link, fields) as pending:
            lesson = OutgoingLesson(fields["type"], fields["title"], fields["text"], MappingProxyType(fields))
            for approve in self.approvers:
                if not (yield Callback(approve, lesson, may_block=True)):
                    raise WriteRefusedError("the lesson was not approved, so nothing was sent.", "not_approved")
            visibility = yield from check_audience(self.link)
            answer, replayed = yield from deliver(self.link, fields, pending)
        return WriteResult.from_model(
            answer,
            lesson_type=fields["type"],
            replayed=replayed,
            requested_query_id=fields.get("query_id"),
            requested_supersedes_id=fields.get("supersedes_id"),
            visibility=visibility,
            replaced=replaced,
        )

    def query(
        self,
        query: str,
        *,
        context: str | None = None,
        top_k: int = 10,
        scope: Scope | None = None,
        include_warnings: bool = True,
        include_episodes: bool = True,
        include_disputed: bool = True,
    ) -> Flow[QueryResult]:
        """Searches the lessons. `top_k` applies to each tier."""
        result = yield from self.search(
            {
                "query": query,
                "context": context,
                "top_k": top_k,
                "scope": scope,
                "include_warnings": include_warnings,
                "include_episodes": include_episodes,
                "include_disputed": include_disputed,
            }
        )
        if result.query_id:
            self._last_query_ids[_caller()] = result.query_id
        return result

    def write_lesson(
        self,
        lesson_type: LessonType,
        /,
        text: str,
        title: str,
        *,
        query_id: str | _LastQuery | None = LAST_QUERY,
        supersedes_id: str | None = None,
        action: WriteAction = "new",
        model: str | None = None,
    ) -> Flow[WriteResult]:
        """Saves a lesson, linked by default to this client's last query in this thread or task."""
        return self.write(
            {
                "type": lesson_type,
                "text": text,
                "title": title,
                "query_id": self.last_query_id if query_id is LAST_QUERY else query_id,
                "supersedes_id": supersedes_id,
                "action": action,
                "model": model,
            }
        )

    def get_lesson(self, lesson_id: str) -> Flow[StoredLesson]:
        """Reads one lesson in full. An unknown id is an `APIError` with status 404."""
        return self._by_id(read_memory, lesson_id)

    def archive(self, lesson_id: str) -> Flow[StoredLesson]:
        """Takes a lesson out of search. Only our own hive is known to offer this."""
        return self._by_id(archive_memory, lesson_id)

    def restore(self, lesson_id: str) -> Flow[StoredLesson]:
        """Puts an archived lesson back into search. Only our own hive is known to offer this."""
        return self._by_id(restore_memory, lesson_id)

    def list_lessons(
        self,
        *,
        status: MemoryStatus | None = None,
        type: MemoryType | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> Flow[LessonPage]:
        """One page of the readable lessons, newest first."""
        fields = {"status_filter": status, "type_filter": type, "limit": limit, "offset": offset}
        fields = checked_fields(fields, INPUTS["list_memories"])
        request = list_memories.build_request(self.link.api, **fields)  # type: ignore[arg-type]
        page = yield from fetch(self.link, request, list_memories.parse_success)
        return LessonPage(tuple(map(StoredLesson.from_model, page.memories)), page.total)

    def get_plan(self) -> Flow[str | None]:
        """The key's plan. With `team` its writes are private; with `free` or `pro` they are public."""
        return read_plan(self.link)

    def _by_id(self, endpoint: ModuleType, lesson_id: str) -> Flow[StoredLesson]:
        fields = checked_fields({"memory_id": lesson_id}, INPUTS["read_memory"])
        fields["memory_id"] = mask_credentials(fields["memory_id"])
        memory = yield from fetch(self.link, endpoint.build_request(self.link.api, **fields), endpoint.parse_success)
        return StoredLesson.from_model(memory)


def _caller() -> object:
    """The current task, or else the current thread. A context variable would pass on to child tasks."""
    asyncio = sys.modules.get("asyncio")
    try:
        return (asyncio and asyncio.current_task()) or threading.current_thread()
    except RuntimeError:  # No loop is running.
        return threading.current_thread()
