"""What a lesson's outcomes say of it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from sqlalchemy import Connection, Row, bindparam, func, select

from bhived_server.keys import LOCAL
from bhived_server.storage.tables import outcomes

_FAILURES_IN_A_ROW = 3
_MOST_FOR_ONE_AUTHOR = 10

_COUNTING = select(outcomes).filter_by(lesson=bindparam("number"), set_aside=False)
_LATEST = _COUNTING.order_by(outcomes.c.created_at.desc()).limit(200)
_TOTALS = _COUNTING.with_only_columns(
    func.count().filter(outcomes.c.has_worked).label("worked_count"),
    func.count().filter(~outcomes.c.has_worked).label("failed_count"),
    func.max(outcomes.c.created_at).filter(outcomes.c.has_worked).label("last_worked_at"),
)


def track_record(connection: Connection, number: int) -> dict[str, Any]:
    """The lesson's columns that follow from its outcomes."""
    latest = connection.execute(_LATEST, {"number": number}).all()
    return {**connection.execute(_TOTALS, {"number": number}).mappings().one(), "merit": _merit(latest)}


def _merit(newest_first: Sequence[Row[Any]]) -> int:
    """Below zero if it keeps failing where it used to work. In a team, it takes two authors to sink or to lift it."""
    worked_in = {each.project for each in newest_first if each.has_worked}
    by_author = defaultdict(list)
    for each in newest_first:
        if each.project in worked_in or not worked_in:
            by_author[each.author].append(each)
    authors_needed = 1 if LOCAL.author in by_author else 2

    streaks = [streak for own in by_author.values() if (streak := list(takewhile(lambda it: not it.has_worked, own)))]
    if len(streaks) >= authors_needed and sum(map(len, streaks)) >= _FAILURES_IN_A_ROW:
        since = min(streak[-1].created_at for streak in streaks)
        if sum(own[0].has_worked and own[0].created_at > since for own in by_author.values()) < len(streaks):
            return -1
    balances = [sum(1 if each.has_worked else -1 for each in own) for own in by_author.values()]
    in_favour = [min(balance, _MOST_FOR_ONE_AUTHOR) for balance in balances if balance > 0]
    return sum(in_favour) if len(in_favour) >= authors_needed else 0
