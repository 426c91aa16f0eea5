"""What writes and reads by id return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Literal, Self

from bhived_spec import texts

from .base import Result, raw_field, reader_for
from .hits import UNKNOWN_ID, Origin, id_in, standing_in
from .readers import as_int, as_str
from .rendering.fence import code, inline
from .rendering.report import lesson_report

Visibility = Literal["private", "public"]

_MOST_OBJECTIONS, _LONGEST_OBJECTION = 5, 400
_FACTS = (
    *("type", "status", "created_at", "updated_at", "corroboration_count", "contradiction_count", "superseded_count"),
    *("times_retrieved", "version_count", "source", "version_hash", "responding_to_query", "archived_at"),
    *("restore_count", "team", "author", "edited_by", "edits_id", "project_name", "folder"),
)
_FACTS_IF_SET = ("only_here", "times_seen", "worked_count", "failed_count")
_VISIBILITY = {"private": texts.VISIBLE_TO_TEAM, "public": texts.VISIBLE_TO_ALL, None: texts.VISIBILITY_UNKNOWN}


@dataclass(frozen=True)
class OutgoingLesson:
    """What an `approve` callback is shown: the lesson exactly as it would be sent."""

    type: str
    """A draft has the type `draft`. Any other change that is no lesson has the name of its operation."""
    title: str
    text: str
    fields: Mapping[str, Any]
    """All of the request, by the API's names."""

    @classmethod
    def of(cls, operation: str, fields: Mapping[str, Any], prose: Sequence[str]) -> Self:
        words, kind = fields.get("fix", fields), "draft" if "fix" in fields else fields.get("type", operation)
        text = words.get("text") or "\n".join(prose or fields["failure"]["lines"])
        return cls(kind, words.get("title", ""), text, MappingProxyType(fields))


@dataclass(frozen=True)
class WriteResult(Result):
    """What a write did."""

    memory_id: str
    action_performed: str
    """`created`, `updated`, `superseded`, `corroborated` or `contradicted`."""
    lesson_type: str
    query_id_linked: str | None = None
    supersedes_id_linked: str | None = None
    entities_created: int = 0
    """This count and the next five are the hosted service's. Our hive has no graph."""
    entities_merged: int = 0
    relations_created: int = 0
    causal_relations: int = 0
    corroborations_created: int = 0
    contradictions_created: int = 0
    replayed: bool = False
    """Whether an earlier attempt had saved it already."""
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
        """The id of the lesson."""
        return self.memory_id

    @classmethod
    def from_api(cls, data: dict[str, Any], *, lesson_type: str = "", **of_request: Any) -> Self:
        action, saved_type = as_str(data.get("action_performed")) or "created", as_str(data.get("type")) or lesson_type
        given = {"action_performed": action, "lesson_type": saved_type, "requested_type": lesson_type}
        return cls._read(data, given | of_request)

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
        """As a write tool reports it."""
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
class Vote(Result):
    """What one author says of a lesson."""

    author: str
    verdict: str
    """`worked` or `wrong`."""
    reason: str
    created_at: str
    counts: bool = True
    """False once the lesson has been rewritten, or an admin has set the vote aside."""
    mistake_id: str | None = None
    """The mistake that the vote came with."""
    raw: Mapping[str, Any] = raw_field()


@dataclass(frozen=True)
class LessonVersion(Result):
    """An earlier wording of a lesson."""

    type: str
    title: str
    text: str
    updated_at: str
    edited_by: str
    raw: Mapping[str, Any] = raw_field()


@dataclass(frozen=True)
class StoredLesson(Result):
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
    """Pass it with an edit or a decision, which is then refused if the lesson has changed since."""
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
    earlier_versions: tuple[LessonVersion, ...] = field(default=(), metadata={"key": "version_history"})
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
    project: str | None = None
    """The id of the project that it was written in."""
    last_worked_at: str | None = None
    is_failing: bool = False
    """Its fix keeps failing, so it is disputed until it works again or an admin settles it."""
    supersedes_id: str | None = None
    superseded_by: tuple[str, ...] = ()
    waiting_edits: tuple[str, ...] = ()
    """The ids of its edits that wait for review."""

    @classmethod
    def from_api(cls, data: dict[str, Any]) -> Self:
        failures = reader_for(tuple[dict[str, Any], ...])(data.get("failures")) or ()
        given = {
            "id": id_in(data) or UNKNOWN_ID,
            "source": as_str(data.get("source")) or "unknown",
            "version_count": as_int(data.get("version_count")) or 1,
            "failures": tuple(map(_first_line, failures)),
            "origin": "own",
        }
        return cls._read(data, given | standing_in(data))

    @property
    def facts(self) -> dict[str, str | int | None]:
        """The short fields that a report lists, without the id and the title."""
        names = [*_FACTS, *(name for name in _FACTS_IF_SET if getattr(self, name))]
        return {name: getattr(self, name) for name in (names if self.origin == "own" else ["origin", *names])}

    @property
    def objections(self) -> list[str]:
        """The latest reasons for which it is called wrong, each on one line."""
        reasons = [vote.reason for vote in self.votes if vote.counts and vote.verdict == "wrong" and vote.reason]
        return [inline(reason, _LONGEST_OBJECTION) for reason in reasons[:_MOST_OBJECTIONS]]

    def to_markdown(self) -> str:
        """The whole lesson, fenced for a model."""
        return lesson_report(self.id, self.title, self.text, self.facts, self.objections)


@dataclass(frozen=True)
class LessonPage(Result):
    """One page of a list of lessons."""

    lessons: tuple[StoredLesson, ...] = field(metadata={"key": "memories"})
    total: int
    """The matches on all pages."""
    raw: Mapping[str, Any] = raw_field()


def _first_line(failure: Mapping[str, Any]) -> str:
    lines = failure.get("lines")
    return (as_str(lines[0]) if lines and isinstance(lines, list) else None) or ""
