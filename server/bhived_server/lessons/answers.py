"""One tier's matches in the shape that the API shows them."""

from collections.abc import Sequence
from typing import Any

from bhived_server.lessons import feedback
from bhived_server.lessons.retrievals import Retrievals
from bhived_server.lessons.store import Lesson
from bhived_server.search import Match
from bhived_server.storage.database import Database

_COPIED = ("id", "type", "title", "text", "team", "updated_at", "corroboration_count", "contradiction_count")


def tier_lists(
    database: Database, retrievals: Retrievals, found: Sequence[tuple[Lesson, Match]], request: dict[str, Any]
) -> dict[str, list[dict[str, Any]]]:
    """The tier's lists, by their names without `team_` or `public_`. Their lessons count as retrieved."""
    limit = int(request["top_k"])
    advice = [(lesson, match.score) for lesson, match in found if not match.is_mistake][:limit]
    mistakes = [(lesson, m.score) for lesson, m in found if m.is_mistake and request["include_warnings"]][:limit]
    if not request.get("preview"):
        retrievals.count(lesson for lesson, _ in advice + mistakes)

    pairs: list[dict[str, Any]] = []
    if contested := [lesson.number for lesson, _ in advice + mistakes if lesson.contradiction_count]:
        with database.read() as connection:
            pairs = feedback.disputes(connection, contested, limit)
    contradicts = {pair.get("memory_b_id"): {"contradicts_memory_id": pair["memory_a_id"]} for pair in pairs}

    return {
        "recommendations": [
            _shown(lesson) | {"status": lesson.status, "score": score, "times_retrieved": retrievals.total(lesson)}
            for lesson, score in advice
        ],
        "warnings": [
            _shown(lesson) | {"confidence": score} | contradicts.get(lesson.id, {}) for lesson, score in mistakes
        ],
        "disputed": pairs if request["include_disputed"] else [],
        "failed_approaches": [],
        "episodes": [],
    }


def _shown(lesson: Lesson) -> dict[str, Any]:
    return {name: getattr(lesson, name) for name in _COPIED} | {"memory_id": lesson.id}
