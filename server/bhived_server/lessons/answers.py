"""One tier's matches in the shape that the API shows them."""

from collections.abc import Sequence
from typing import Any

from bhived_server.lessons import feedback
from bhived_server.lessons.retrievals import Retrievals
from bhived_server.lessons.store import Lesson
from bhived_server.search.results import Found
from bhived_server.storage.database import Database

_COPIED = (
    *("id", "type", "title", "text", "team", "updated_at", "corroboration_count", "contradiction_count"),
    *("project", "project_name", "folder"),
)
_NEARLY_AS_GOOD = 0.1
"""An asked search adds weak runners-up. Only those whose score is this close to the best count as found."""
_RECORD = ("status", "times_seen", "worked_count", "failed_count", "last_worked_at")


def tier_lists(
    database: Database, retrievals: Retrievals, found: Sequence[Found], request: dict[str, Any]
) -> dict[str, list[dict[str, Any]]]:
    """The tier's lists, by their names without `team_` or `public_`. Their lessons count as retrieved."""
    shown = [each for each in found if request["include_warnings"] or not each.is_mistake]
    if not request.get("preview"):
        least = 0 if request.get("trigger") else max((each.score for each in shown), default=0) - _NEARLY_AS_GOOD
        retrievals.count(each.lesson for each in shown if each.score >= least)

    pairs: list[dict[str, Any]] = []
    if contested := [each.lesson.number for each in shown if each.lesson.contradiction_count]:
        with database.read() as connection:
            pairs = feedback.disputes(connection, contested, int(request["top_k"]))
    contradicts = {pair.get("memory_b_id"): {"contradicts_memory_id": pair["memory_a_id"]} for pair in pairs}

    return {
        "recommendations": [_recommendation(each, retrievals) for each in shown if not each.is_mistake],
        "warnings": [
            _hit(each) | {"confidence": each.shown_score} | contradicts.get(each.lesson.id, {})
            for each in shown
            if each.is_mistake
        ],
        "disputed": pairs if request["include_disputed"] else [],
        "failed_approaches": [],
        "episodes": [],
    }


def whole(lesson: Lesson, retrievals: Retrievals) -> dict[str, Any]:
    """As a search shows it, for a lesson that was chosen without one."""
    return _recommendation(Found(lesson, 0, 1.0), retrievals)


def put_first(response: dict[str, Any], lesson: Lesson, retrievals: Retrievals, request: dict[str, Any]) -> None:
    """Adds a lesson that is known to be the one for this search."""
    hits = response["team_recommendations"]
    others = [hit for hit in hits if hit["id"] != lesson.id]
    if len(others) == len(hits) and not request.get("preview"):
        retrievals.count([lesson])
    if lesson.type != "mistake":
        hits[:] = [whole(lesson, retrievals), *others][: request["top_k"]]


def _recommendation(found: Found, retrievals: Retrievals) -> dict[str, Any]:
    return _hit(found) | {
        **{name: getattr(found.lesson, name) for name in _RECORD},
        "score": found.shown_score,
        "times_retrieved": retrievals.total(found.lesson),
        "collapsed_ids": found.copies,
    }


def _hit(found: Found) -> dict[str, Any]:
    lesson = found.lesson
    is_whole = found.excerpt.strip() == lesson.text.strip()
    fields = {name: getattr(lesson, name) for name in _COPIED} | {"memory_id": lesson.id}
    return fields if is_whole else fields | {"passage": found.excerpt}
