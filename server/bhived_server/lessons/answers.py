"""One tier's matches in the shape that the API shows them."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam, select

from bhived_server.lessons.retrievals import Retrievals
from bhived_server.lessons.store import Lesson
from bhived_server.search import Match
from bhived_server.storage.database import Database
from bhived_server.storage.tables import SEARCHABLE, disputes, lessons

_disputed, _challenger = lessons.alias("disputed"), lessons.alias("challenger")
_DISPUTES = (
    select(
        _disputed.c.id.label("memory_a_id"),
        _disputed.c.text.label("memory_a_text"),
        _challenger.c.id.label("memory_b_id"),
        _challenger.c.text.label("memory_b_text"),
        disputes.c.confidence,
    )
    .join_from(disputes, _disputed, disputes.c.lesson == _disputed.c.number)
    .join(_challenger, disputes.c.challenger == _challenger.c.number)
    .where(disputes.c.lesson.in_(bindparam("numbers", expanding=True)), _challenger.c.status.in_(SEARCHABLE))
    .order_by(disputes.c.confidence.desc(), disputes.c.challenger)
    .limit(bindparam("limit"))
)


def tier_lists(
    database: Database, retrievals: Retrievals, found: Sequence[tuple[Lesson, Match]], request: dict[str, Any]
) -> dict[str, list[dict[str, Any]]]:
    """The tier's lists, by the end of their names. Counts the lessons in them as retrieved."""
    advice = [(lesson, match.score) for lesson, match in found if not match.is_mistake]
    mistakes = [(lesson, m.score) for lesson, m in found if m.is_mistake and request["include_warnings"]]
    retrievals.count(lesson for lesson, _ in advice + mistakes)

    pairs: list[dict[str, Any]] = []
    if contested := [lesson.number for lesson, _ in advice + mistakes if lesson.contradiction_count]:
        with database.read() as connection:
            rows = connection.execute(_DISPUTES, {"numbers": contested, "limit": int(request["top_k"])})
            pairs = [dict(row) for row in rows.mappings()]
    contradicts = {pair["memory_b_id"]: {"contradicts_memory_id": pair["memory_a_id"]} for pair in pairs}

    return {
        "recommendations": [
            _named(lesson)
            | {
                "status": lesson.status,
                "score": score,
                "corroboration_count": len(lesson.corroborated_by),
                "contradiction_count": lesson.contradiction_count,
                "times_retrieved": retrievals.total(lesson),
            }
            for lesson, score in advice
        ],
        "warnings": [
            _named(lesson) | {"confidence": score} | contradicts.get(lesson.id, {}) for lesson, score in mistakes
        ],
        "disputed": pairs if request["include_disputed"] else [],
        "failed_approaches": [],
        "episodes": [],
    }


def _named(lesson: Lesson) -> dict[str, Any]:
    return {
        "id": lesson.id,
        "memory_id": lesson.id,
        "type": lesson.type,
        "title": lesson.title,
        "text": lesson.text,
    }
