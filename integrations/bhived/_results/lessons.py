"""What writes and reads by id return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Literal, Self

from bhived._hits import Origin, raw_field
from bhived.rendering.fence import code, inline
from bhived.rendering.report import lesson_report
from bhived_api.readers import as_int, as_models, as_str
from bhived_spec import texts

Visibility = Literal["private", "public"]

_MOST_OBJECTIONS, _LONGEST_OBJECTION = 5, 400
_SHOWN_IF_SET = ("only_here", "times_seen", "worked_count", "failed_count")
_VISIBILITY = {"private": texts.VISIBLE_TO_TEAM, "public": texts.VISIBLE_TO_ALL, None: texts.VISIBILITY_UNKNOWN}


@dataclass(frozen=True)
class OutgoingLesson:
    """What an `approve` callback is shown: the lesson exactly as it would be sent."""

    type: str
    title: str
    text: str
    fields: Mapping[str, Any]

    @classmethod
    def of(cls, operation: str, fields: Mapping[str, Any], prose: Sequence[str]) -> Self:
        """A draft has the type `draft`. Any other change that is no lesson has its operation's name."""
        words, kind = fields.get("fix", fields), "draft" if "fix" in fields else fields.get("type", operation)
        text = words.get("text") or "\n".join(prose or fields["failure"]["lines"])
        return cls(kind, words.get("title", ""), text, MappingProxyType(fields))


@dataclass(frozen=True)
class WriteResult:
    """The counts of entities and relations are the hosted service's. Our hive has no graph, and leaves them at 0."""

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
    """None if the service did not say."""
    replaced: tuple[str, ...] = ()
    """The kinds of personal details that became placeholders."""
    status: str | None = None
    """`waiting` if searches will not find it until it is approved. Only our own hive sends a status."""
    requested_type: str | None = field(default=None, compare=False)
    """It differs from `lesson_type` if an edit in place could not change the type."""

    @property
    def bhived_id(self) -> str:
        return self.memory_id

    @classmethod
    def from_api(cls, data: dict[str, Any], *, lesson_type: str, **of_request: Any) -> Self:
        return cls(
            memory_id=as_str(data.get("memory_id")) or "",
            action_performed=as_str(data.get("action_performed")) or "created",
            lesson_type=as_str(data.get("type")) or lesson_type,
            requested_type=lesson_type,
            raw=data,
            **_optional_texts(data, "query_id_linked", "supersedes_id_linked", "status"),
            **_counts(data, "entities_created", "entities_merged", "relations_created", "causal_relations"),
            **_counts(data, "corroborations_created", "contradictions_created"),
            **of_request,
        )

    @property
    def remarks(self) -> tuple[str, ...]:
        """Whatever went otherwise than the writer may assume, in sentences for a model."""
        action, edited = self.action_performed, self.action_performed == "updated"
        not_replaced = self.requested_supersedes_id and not self.supersedes_id_linked and self.status != "waiting"
        has_entities = self.entities_created or self.entities_merged or self.relations_created
        possible = [
            (self.status == "waiting", texts.EDIT_AWAITS_REVIEW if edited else texts.WRITE_AWAITS_REVIEW),
            (self.status in ("archived", "superseded"), texts.WRITE_STAYS_ARCHIVED),
            (self.lesson_type == "mistake" and self.requested_type not in (None, "mistake"), texts.WRITE_STAYS_MISTAKE),
            (self.replaced, texts.WRITE_REPLACED.format(kinds=", ".join(self.replaced))),
            (self.replayed, texts.WRITE_REPLAYED),
            (action == "corroborated", texts.WRITE_CORROBORATED),
            (action == "contradicted", texts.WRITE_CONTRADICTED),
            (self.requested_query_id and not self.query_id_linked and not edited, texts.WRITE_NOT_LINKED),
            (
                not_replaced and action not in ("updated", "superseded"),
                texts.WRITE_NOT_SUPERSEDED.format(lesson_id=code(self.requested_supersedes_id or "")),
            ),
            (self.status is None and action != "corroborated" and not has_entities, texts.WRITE_WITHOUT_ENTITIES),
        ]
        return tuple(remark for applies, remark in possible if applies)

    def to_markdown(self) -> str:
        facts = {
            "type": self.lesson_type,
            "bhived_id": code(self.memory_id),
            "status": self.status and self.status != "active" and inline(self.status, 20),
            "visibility": _VISIBILITY[self.visibility],
            "linked_query": code(self.query_id_linked) if self.query_id_linked else "none",
            "supersedes": self.supersedes_id_linked and code(self.supersedes_id_linked),
        }
        listed = [f"- {name}: {value}" for name, value in facts.items() if value]
        return "\n".join([f"Lesson {inline(self.action_performed, 30)}.", *listed, *self.remarks])


@dataclass(frozen=True)
class Vote:
    author: str
    verdict: str
    """`worked` or `wrong`."""
    reason: str
    created_at: str
    counts: bool
    """False once the lesson has been rewritten, or an admin has set the vote aside."""

    @classmethod
    def from_api(cls, data: dict[str, Any]) -> Self:
        return cls(**_texts(data, "author", "verdict", "reason", "created_at"), counts=data.get("counts") is not False)


@dataclass(frozen=True)
class LessonVersion:
    type: str
    title: str
    text: str
    updated_at: str
    edited_by: str

    @classmethod
    def from_api(cls, data: dict[str, Any]) -> Self:
        return cls(**_texts(data, "type", "title", "text", "updated_at", "edited_by"))


@dataclass(frozen=True)
class StoredLesson:
    """A lesson as the hive holds it. Only our own hive is known to send the fields after `raw`."""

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
    team: str | None = None
    author: str | None = None
    edited_by: str | None = None
    edits_id: str | None = None
    """Set on an edit that waits for review: the lesson that it is for."""
    votes: tuple[Vote, ...] = ()
    """Newest first."""
    earlier_versions: tuple[LessonVersion, ...] = ()
    """Oldest first."""
    origin: Origin = "own"
    project_name: str | None = None
    folder: str | None = None
    only_here: bool = False
    times_seen: int = 0
    """If it was learned from agents' steps, the conversations that met its failure."""
    worked_count: int = 0
    failed_count: int = 0
    failures: tuple[str, ...] = ()
    """The most telling line of each failure that it keeps."""

    @classmethod
    def from_api(cls, data: dict[str, Any]) -> Self:
        return cls(
            id=as_str(data.get("id")) or as_str(data.get("memory_id")) or "unknown",
            type=as_str(data.get("type")) or "note",
            status=as_str(data.get("status")) or "active",
            source=as_str(data.get("source")) or "unknown",
            version_count=as_int(data.get("version_count")) or 1,
            votes=tuple(as_models(data.get("votes"), Vote.from_api) or ()),
            earlier_versions=tuple(as_models(data.get("version_history"), LessonVersion.from_api) or ()),
            raw=data,
            **_texts(data, "title", "text", "created_at", "updated_at", "version_hash"),
            **_optional_texts(data, "responding_to_query", "archived_at", "team", "author", "edited_by", "edits_id"),
            **_counts(data, "corroboration_count", "contradiction_count", "superseded_count"),
            **_counts(data, "times_retrieved", "restore_count", "times_seen", "worked_count", "failed_count"),
            **_optional_texts(data, "project_name", "folder"),
            only_here=data.get("only_here") is True,
            failures=tuple(as_models(data.get("failures"), _first_line) or ()),
        )

    @property
    def facts(self) -> dict[str, str | int | None]:
        """The short fields, without the id and the title."""
        others: tuple[str, ...] = ("id", "title", "text", "raw", "votes", "earlier_versions", "origin", "failures")
        others += tuple(name for name in _SHOWN_IF_SET if not getattr(self, name))
        facts = {name: value for name, value in vars(self).items() if name not in others}
        return facts if self.origin == "own" else {"origin": self.origin, **facts}

    @property
    def objections(self) -> list[str]:
        """The latest reasons for which it is called wrong, each on one line."""
        reasons = [vote.reason for vote in self.votes if vote.counts and vote.verdict == "wrong" and vote.reason]
        return [inline(reason, _LONGEST_OBJECTION) for reason in reasons[:_MOST_OBJECTIONS]]

    def to_markdown(self) -> str:
        return lesson_report(self.id, self.title, self.text, self.facts, self.objections)


@dataclass(frozen=True)
class LessonPage:
    """`total` counts the matches on all pages."""

    lessons: tuple[StoredLesson, ...]
    total: int

    @classmethod
    def from_api(cls, data: dict[str, Any]) -> Self:
        return cls(tuple(as_models(data.get("memories"), StoredLesson.from_api) or ()), as_int(data.get("total")) or 0)


def _first_line(failure: Mapping[str, Any]) -> str:
    lines = failure.get("lines")
    return (as_str(lines[0]) if lines and isinstance(lines, list) else None) or ""


def _optional_texts(data: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: as_str(data.get(name)) for name in names}


def _texts(data: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: as_str(data.get(name)) or "" for name in names}


def _counts(data: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: as_int(data.get(name)) or 0 for name in names}
