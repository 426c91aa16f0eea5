"""The few fixes that agents in a project keep needing."""

from collections import Counter
from typing import Any

from sqlalchemy import Connection, String, bindparam, func, select

from bhived_server.keys import Caller
from bhived_server.lessons.store import Lesson, project_ids
from bhived_server.storage.tables import lessons, outcomes, problems

_MOST = 6
_LEAST_NEEDED = 2
_CANDIDATES = 50

_TEAM, _PROJECTS = bindparam("team", type_=String), bindparam("projects", type_=String, expanding=True)
_TIMES_MET = (
    select(problems.c.lesson, func.sum(problems.c.times_seen))
    .filter_by(team=_TEAM, author=bindparam("author"))
    .where(problems.c.project.in_(_PROJECTS), problems.c.lesson.is_not(None))
    .group_by(problems.c.lesson)
)
# Only where enough keys agree that it works: one key alone cannot put a lesson before a whole team.
_PROVEN = select(lessons.c.number).filter_by(team=_TEAM, status="active").where(lessons.c.merit > 0)
_TIMES_WORKED = (
    select(outcomes.c.lesson, func.count())
    .filter_by(has_worked=True, set_aside=False)
    .where(outcomes.c.project.in_(_PROJECTS), outcomes.c.lesson.in_(_PROVEN))
    .group_by(outcomes.c.lesson)
)
_LESSONS = select(lessons).filter_by(status="active").where(lessons.c.number.in_(bindparam("numbers")))


def briefing(connection: Connection, caller: Caller, project: dict[str, Any]) -> list[Lesson]:
    """The most needed first. The counts never fade, since a briefing that works makes its failure rare."""
    ids, needed = project_ids(project), Counter[int]()
    for counting in (_TIMES_MET, _TIMES_WORKED):
        counted = connection.execute(counting, {"team": caller.team, "author": caller.author, "projects": ids})
        needed |= Counter({number: int(times) for number, times in counted})
    numbers = [number for number, times in needed.most_common(_CANDIDATES) if times >= _LEAST_NEEDED]
    found = connection.execute(_LESSONS, {"numbers": numbers})
    usable = [each for each in found if each.type != "mistake" and (each.project in ids or not each.only_here)]
    return sorted(usable, key=lambda lesson: numbers.index(lesson.number))[:_MOST]
