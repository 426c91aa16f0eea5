"""Stored lessons in the shape that the API shows them."""

import hashlib
from typing import Any

from sqlalchemy import Connection, func, select

from bhived_server.errors import RequestError
from bhived_server.keys import Caller
from bhived_server.lessons.retrievals import Retrievals
from bhived_server.lessons.store import Lesson
from bhived_server.storage.tables import PUBLIC, lessons, versions

_LISTED_FIELDS = (
    *("id", "title", "text", "type", "status", "source", "created_at", "updated_at"),
    *("contradiction_count", "superseded_count", "version_count"),
)


def not_found() -> RequestError:
    """One answer for a lesson that does not exist and for one that is out of reach."""
    return RequestError(404, "There is no such lesson.")


def read_lesson(connection: Connection, retrievals: Retrievals, caller: Caller, lesson_id: str) -> dict[str, Any]:
    readable = select(lessons).where(lessons.c.team.in_(caller.readable_teams), lessons.c.id == lesson_id)
    lesson = connection.execute(readable.order_by(lessons.c.team == PUBLIC)).first()
    if lesson is None:
        raise not_found()
    return _listed(lesson, retrievals) | {
        "version_history": version_history(connection, lesson),
        "version_hash": hashlib.sha256(f"{lesson.title}\0{lesson.text}".encode()).hexdigest(),
        "responding_to_query": lesson.responding_to_query,
        "archived_at": lesson.archived_at,
        "restore_count": lesson.restore_count,
    }


def list_lessons(
    connection: Connection, retrievals: Retrievals, caller: Caller, parameters: dict[str, Any]
) -> dict[str, Any]:
    matching = select(lessons.c.number).where(lessons.c.team.in_(caller.readable_teams))
    for column in ("status", "type"):
        if wanted := parameters.get(f"{column}_filter"):
            matching = matching.where(lessons.c[column] == wanted)
    newest_first = (lessons.c.created_at.desc(), lessons.c.number.desc())
    # The page is chosen from an index alone, and only its lessons are read.
    page = matching.order_by(*newest_first).limit(parameters["limit"]).offset(parameters["offset"])
    rows = connection.execute(select(lessons).where(lessons.c.number.in_(page)).order_by(*newest_first))
    memories = [_listed(lesson, retrievals) for lesson in rows]
    total = connection.scalar(matching.with_only_columns(func.count()))
    return {"memories": memories, "count": len(memories), "total": total}


def version_history(connection: Connection, lesson: Lesson) -> list[dict[str, str]]:
    if lesson.version_count == 1:
        return []
    earlier = select(*versions.c["title", "text", "updated_at"]).where(versions.c.lesson == lesson.number)
    return [dict(row) for row in connection.execute(earlier.order_by(versions.c.version)).mappings()]


def _listed(lesson: Lesson, retrievals: Retrievals) -> dict[str, Any]:
    fields = {name: getattr(lesson, name) for name in _LISTED_FIELDS}
    return fields | {
        "corroboration_count": len(lesson.corroborated_by),
        "times_retrieved": retrievals.total(lesson),
    }
