"""The tools' typed results. A model gets them as JSON, in which a lesson cannot leave its own string."""

from dataclasses import dataclass, field
from typing import Any

from bhived import DuplicateLessonError, QueryResult, WriteResult
from bhived.rendering.fence import NOTICE
from bhived.rendering.report import text_cutter, write_remarks
from bhived.tools import ToolDefinition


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


@dataclass(slots=True)
class BhivedWarning:
    id: str
    title: str
    text: str
    tier: str
    confidence: float


@dataclass(slots=True)
class BhivedFailedApproach:
    title: str
    text: str
    tier: str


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


def typed_result(
    tool: ToolDefinition, arguments: dict[str, Any], outcome: Any
) -> BhivedQueryResponse | BhivedWriteResult:
    """Raises every failure but a duplicate."""
    match outcome:
        case QueryResult():
            return _query_response(arguments["query"], outcome)
        case WriteResult():
            saved = (outcome.lesson_type, outcome.bhived_id, outcome.action_performed, outcome.query_id_linked)
            return BhivedWriteResult(True, *saved, visibility=outcome.visibility, note=" ".join(write_remarks(outcome)))
        case DuplicateLessonError(duplicate_of=existing, similarity=similarity):
            return BhivedWriteResult(False, tool.fixed["type"], duplicate_of=existing, similarity=similarity)
    raise outcome


def _query_response(query: str, found: QueryResult) -> BhivedQueryResponse:
    cut = text_cutter(found)
    lessons = [
        BhivedLesson(
            *(each.id, each.title, cut(each.text), each.type, each.tier, each.score),
            *(each.corroboration_count, each.contradiction_count, each.status),
        )
        for each in found.lessons
    ]
    warnings = [
        BhivedWarning(each.id, each.title, cut(each.text), each.tier, each.confidence) for each in found.warnings
    ]
    failed = [BhivedFailedApproach(each.title, cut(each.text), each.tier) for each in found.failed_approaches]
    note = NOTICE if lessons or warnings or failed else "No lessons matched."
    return BhivedQueryResponse(query, found.query_id, lessons, warnings, failed, note)
