"""The tools' typed results. A model gets them as JSON, in which a lesson cannot leave its own string."""

from dataclasses import dataclass, field
from typing import Any

from bhived import DuplicateLessonError, QueryResult, WriteResult
from bhived.tools import ToolReply, fitted, inline, shown_fields
from bhived_spec import texts


@dataclass(slots=True)
class BhivedLesson:
    id: str
    title: str
    text: str
    type: str
    tier: str
    score: float
    corroborations: int = 0
    contradictions: int = 0
    status: str = "active"
    updated_at: str | None = field(default=None, compare=False)
    origin: str = "own"


@dataclass(slots=True)
class BhivedWarning:
    id: str
    title: str
    text: str
    tier: str
    confidence: float
    origin: str = "own"


@dataclass(slots=True)
class BhivedFailedApproach:
    title: str
    text: str
    tier: str
    origin: str = "own"


@dataclass(slots=True)
class BhivedQueryResponse:
    query: str
    query_id: str
    lessons: list[BhivedLesson] = field(default_factory=list)
    warnings: list[BhivedWarning] = field(default_factory=list)
    failed_approaches: list[BhivedFailedApproach] = field(default_factory=list)
    note: str = field(default="", compare=False)


@dataclass(slots=True)
class BhivedWriteResult:
    saved: bool
    lesson_type: str
    bhived_id: str | None = None
    action: str | None = None
    query_id_linked: str | None = None
    duplicate_of: str | None = None
    similarity: float | None = None
    visibility: str | None = field(default=None, compare=False)
    note: str = field(default="", compare=False)


def typed_result(reply: ToolReply, arguments: dict[str, Any]) -> BhivedQueryResponse | BhivedWriteResult | str:
    """Text, for a tool that has no type of its own. Raises every failure but a duplicate."""
    match reply.outcome:
        case QueryResult() as found:
            return _query_response(arguments.get("query", found.query), found)
        case WriteResult() as written:
            facts = shown_fields(written, "lesson_type", "bhived_id", "query_id_linked", "visibility")
            return BhivedWriteResult(
                True, **facts, action=inline(written.action_performed), note=" ".join(written.remarks)
            )
        case DuplicateLessonError() as error if reply.definition.saves_lessons:
            lesson_type = reply.definition.fixed.get("type") or arguments["type"]
            return BhivedWriteResult(
                False, lesson_type, **shown_fields(error, "duplicate_of", "similarity"), note=reply.text
            )
        case Exception() as error:
            raise error
    return reply.text


def _query_response(query: str, found: QueryResult) -> BhivedQueryResponse:
    advice, mistakes, dead_ends = fitted([found.lessons, found.warnings, found.failed_approaches], found.query)
    lessons = [
        BhivedLesson(
            **shown_fields(each, "id", "title", "type", "tier", "score", "status", "updated_at", "origin"),
            text=each.text,
            corroborations=each.corroboration_count,
            contradictions=each.contradiction_count,
        )
        for each in advice
    ]
    warnings = [
        BhivedWarning(**shown_fields(each, "id", "title", "tier", "confidence", "origin"), text=each.text)
        for each in mistakes
    ]
    failed = [
        BhivedFailedApproach(**shown_fields(each, "title", "tier", "origin"), text=each.text) for each in dead_ends
    ]
    note = texts.NOTICE if lessons or warnings or failed else texts.NO_LESSONS
    note += "".join(f" {texts.SOURCE_MISSING.format(source=source)}" for source in found.missing)
    return BhivedQueryResponse(query, inline(found.query_id), lessons, warnings, failed, note)
