"""The few fixes that agents in a project keep needing."""

from collections import Counter
from typing import Any

from sqlalchemy import Connection, func, select

from bhived_server.keys import Caller
from bhived_server.lessons.store import Lesson, project_ids
from bhived_server.storage.tables import lessons, outcomes, problems

_MOST = 6
_LEAST_NEEDED = 2
_CANDIDATES = 50


def briefing(connection: Connection, caller: Caller, project: dict[str, Any]) -> list[Lesson]:
    """The most needed first. The counts never fade, since a briefing that works makes its failure rare."""
    ids = project_ids(project)
    times_met = select(problems.c.lesson, func.sum(problems.c.times_seen).label("times")).filter_by(team=caller.team)
    times_met = times_met.where(problems.c.project.in_(ids), problems.c.lesson.is_not(None))
    # Only where enough keys agree that it works: one key alone cannot put a lesson before a whole team.
    proven = select(lessons.c.number).filter_by(team=caller.team, status="active").where(lessons.c.merit > 0)
    times_worked = select(outcomes.c.lesson, func.count().label("times")).filter_by(has_worked=True, set_aside=False)
    times_worked = times_worked.where(outcomes.c.project.in_(ids), outcomes.c.lesson.in_(proven))

    needed: Counter[int] = Counter()
    for counted in (times_met.where(problems.c.author == caller.author), times_worked):
        needed |= Counter({number: int(times) for number, times in connection.execute(counted.group_by("lesson"))})
    numbers = [number for number, times in needed.most_common(_CANDIDATES) if times >= _LEAST_NEEDED]
    found = connection.execute(select(lessons).filter_by(status="active").where(lessons.c.number.in_(numbers)))
    usable = [each for each in found if each.type != "mistake" and (each.project in ids or not each.only_here)]
    return sorted(usable, key=lambda lesson: numbers.index(lesson.number))[:_MOST]
