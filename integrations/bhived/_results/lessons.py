"""What writes and reads by id return."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from bhived._results.search import raw_field
from bhived.rendering.report import lesson_report, write_report
from bhived_api.models.memory import Memory
from bhived_api.models.write_response import WriteResponse

Visibility = Literal["private", "public"]


@dataclass(frozen=True)
class OutgoingLesson:
    """What an `approve` callback is shown: the lesson exactly as it would be sent."""

    type: str
    title: str
    text: str
    fields: Mapping[str, Any]


@dataclass(frozen=True)
class WriteResult:
    """`visibility` is None if the service did not say. `replaced` names what became placeholders."""

    memory_id: str
    action_performed: str
    lesson_type: str
    query_id_linked: str | None = None
    supersedes_id_linked: str | None = None
    entities_created: int = 0
    entities_merged: int = 0
    relations_created: int = 0
    causal_relations: int = 0
    corroborations_created: int = 0
    contradictions_created: int = 0
    replayed: bool = False
    requested_query_id: str | None = None
    requested_supersedes_id: str | None = None
    raw: Mapping[str, Any] = raw_field()
    visibility: Visibility | None = None
    replaced: tuple[str, ...] = ()

    @property
    def bhived_id(self) -> str:
        return self.memory_id

    @classmethod
    def from_api(cls, data: dict[str, Any], *, lesson_type: str, **of_request: Any) -> Self:
        return cls.from_model(WriteResponse.from_dict(data), lesson_type=lesson_type, **of_request)

    @classmethod
    def from_model(cls, answer: WriteResponse, **of_request: Any) -> Self:
        return cls(
            memory_id=answer.memory_id,
            action_performed=answer.action_performed or "created",
            query_id_linked=answer.query_id_linked,
            supersedes_id_linked=answer.supersedes_id_linked,
            entities_created=answer.entities_created,
            entities_merged=answer.entities_merged,
            relations_created=answer.relations_created,
            causal_relations=answer.causal_relations,
            corroborations_created=answer.corroborations_created,
            contradictions_created=answer.contradictions_created,
            raw=answer.raw,
            **of_request,
        )

    def to_markdown(self) -> str:
        return write_report(self)


@dataclass(frozen=True)
class StoredLesson:
    """A lesson as the hive holds it. Its earlier versions are in `raw`."""

    id: str
    title: str
    text: str
    type: str
    status: str
    created_at: str
    updated_at: str
    corroboration_count: int
    contradiction_count: int
    superseded_count: int
    times_retrieved: int
    version_count: int
    source: str
    version_hash: str
    responding_to_query: str | None
    archived_at: str | None
    restore_count: int
    raw: Mapping[str, Any] = raw_field()

    @classmethod
    def from_model(cls, memory: Memory) -> Self:
        return cls(
            id=memory.id or memory.raw.get("memory_id") or "unknown",
            title=memory.title,
            text=memory.text,
            type=memory.type_ or "note",
            status=memory.status or "active",
            created_at=memory.created_at,
            updated_at=memory.updated_at,
            corroboration_count=memory.corroboration_count or 0,
            contradiction_count=memory.contradiction_count or 0,
            superseded_count=memory.superseded_count or 0,
            times_retrieved=memory.times_retrieved or 0,
            version_count=memory.version_count or 1,
            source=memory.source or "unknown",
            version_hash=memory.version_hash or "",
            responding_to_query=memory.responding_to_query,
            archived_at=memory.archived_at,
            restore_count=memory.restore_count or 0,
            raw=memory.raw,
        )

    def to_markdown(self) -> str:
        return lesson_report(self)


@dataclass(frozen=True)
class LessonPage:
    """`total` counts the matches on all pages."""

    lessons: tuple[StoredLesson, ...]
    total: int
