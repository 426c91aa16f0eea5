"""What the lessons have done in a period. It gives counts, and estimates nothing."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, func, select

from bhived_server.learning.drafts import IS_DRAFT, MOST_SEEN_FIRST, draft_id, without_lesson
from bhived_server.learning.matching import wording
from bhived_server.learning.problems import LEARNED
from bhived_server.lessons.counts import COUNTED, failure_digest
from bhived_server.lessons.reading import IS_SEARCHABLE, ORDERS, Conditions, Reader
from bhived_server.lessons.store import Lesson
from bhived_server.storage.tables import failure_days, lessons, problems, project_days, unanswered

_LISTED = 10
_PLOTTED = 3


def report(reader: Reader, secret: bytes, days: int, project: str | None = None) -> dict[str, Any]:
    today = datetime.now(UTC).date()
    period = [(today - timedelta(days=ago)).isoformat() for ago in reversed(range(days))]
    own: list[ColumnElement[bool]] = [lessons.c.team == reader.caller.team, IS_SEARCHABLE]
    if project:
        own.append((lessons.c.project == project) | (lessons.c.project_name == project))

    def listed(*conditions: ColumnElement[bool]) -> list[dict[str, Any]]:
        return [reader.in_brief(each) for each in reader.first([*own, *conditions], ORDERS["newest"], _LISTED)]

    return {
        "since": period[0],
        "projects": _projects(reader, period[0], project),
        "learned": listed(lessons.c.times_seen > 0, lessons.c.source == LEARNED, lessons.c.created_at >= period[0]),
        "failing": listed(lessons.c.merit < 0),
        "recurring": _recurring(reader, period[0], project),
        "trends": [trend for lesson in _most_needed(reader, own) if (trend := _trend(reader, secret, lesson, period))],
    }


def _projects(reader: Reader, since: str, project: str | None) -> list[dict[str, Any]]:
    name = func.max(project_days.c.project_name)
    sums = (func.sum(project_days.c[each]).label(each) for each in COUNTED)
    counted = select(project_days.c.project, name.label("name"), *sums).filter_by(team=reader.caller.team)
    counted = counted.where(project_days.c.day >= since).group_by(project_days.c.project)
    rows = reader.connection.execute(counted).mappings()
    wanted = [row for row in rows if project in (None, row["project"], row["name"])]
    projects = [{**row, **{each: int(row[each]) for each in COUNTED}} for row in wanted]
    return sorted(projects, key=lambda each: (-each["failures"], each["name"]))


def _recurring(reader: Reader, since: str, project: str | None) -> list[dict[str, Any]]:
    """Failures without a lesson: those that learning keeps, and for admins those that the team chose to log."""
    caller, connection = reader.caller, reader.connection
    kept = select(problems, IS_DRAFT.label("has_fix")).where(*without_lesson(caller, project))
    kept = kept.where(problems.c.decision.is_(None), problems.c.times_seen > 1, problems.c.last_seen_at >= since)
    found = {
        wording(each.failures[0]): {
            "line": each.failures[0]["lines"][0],
            "times": each.times_seen,
            "project_name": each.project_name,
            "draft_id": draft_id(each) if each.has_fix else None,
        }
        for each in connection.execute(kept.order_by(*MOST_SEEN_FIRST).limit(_LISTED))
    }
    if caller.is_admin and not project:
        logged = select(unanswered).filter_by(team=caller.team, trigger="failure")
        logged = logged.where(unanswered.c.times > 1, unanswered.c.last_searched_at >= since)
        for each in connection.execute(logged.order_by(unanswered.c.times.desc()).limit(_LISTED)):
            if found.keys().isdisjoint(wording({"lines": [line]}) for line in each.query.splitlines()):
                found[each.query] = {"line": each.query, "times": each.times}
    return sorted(found.values(), key=lambda each: -each["times"])[:_LISTED]


def _most_needed(reader: Reader, own: Conditions) -> list[Lesson]:
    needed = lessons.c.times_seen + lessons.c.worked_count
    return reader.first([*own, needed > 0], [needed.desc(), lessons.c.number], _PLOTTED)


def _trend(reader: Reader, secret: bytes, lesson: Lesson, period: list[str]) -> dict[str, Any] | None:
    """How often, each day, the failures were met that this lesson keeps or was shown for."""
    shown_for = select(failure_days.c.failure).filter_by(lesson=lesson.number)
    kept = [failure_digest(secret, failure) for failure in lesson.failures]
    met = select(failure_days.c.day, func.sum(failure_days.c.times)).filter_by(team=lesson.team)
    met = met.where(failure_days.c.failure.in_([*kept, *set(reader.connection.scalars(shown_for))]))
    rows = reader.connection.execute(met.where(failure_days.c.day >= period[0]).group_by(failure_days.c.day))
    times = {day: int(count) for day, count in rows}
    return {"memory": reader.in_brief(lesson), "times": [times.get(day, 0) for day in period]} if times else None
