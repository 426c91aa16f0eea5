"""The log of searches that found nothing. It is the only place where a query is stored, and a team must turn it on."""

import hashlib
import time
from collections import deque
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from bhived_server.errors import RequestError
from bhived_server.keys import Caller, changes
from bhived_server.storage.database import Database
from bhived_server.storage.tables import now, teams, unanswered
from bhived_spec import LIMITS

QUERY_CHARACTERS = 2000
MOST_PER_TEAM = 10_000
_MOST_UNSAVED = 1000
_EXPIRY_CHECK_SECONDS = 600

_SHOWN = select(*unanswered.c["id", "query", "trigger", "times", "last_searched_at"])


class _Search(NamedTuple):
    team: str
    query: str
    trigger: str | None
    moment: str


class UnansweredLog:
    """Holds searches for a few seconds. Whether their team wants them is asked when saving, off the search's path."""

    def __init__(self) -> None:
        self._unsaved: deque[_Search] = deque(maxlen=_MOST_UNSAVED)
        self._next_expiry_check = 0.0

    def note(self, team: str, query: str, trigger: str | None) -> None:
        if len(query) > QUERY_CHARACTERS:  # A long paste usually has its error at the end.
            query = f"{query[: QUERY_CHARACTERS // 2 - 1]}…{query[-QUERY_CHARACTERS // 2 :]}"
        self._unsaved.append(_Search(team, query.strip(), trigger, now()))

    def has_work(self, database: Database) -> bool:
        if self._unsaved or time.monotonic() < self._next_expiry_check:
            return bool(self._unsaved)
        self._next_expiry_check = time.monotonic() + _EXPIRY_CHECK_SECONDS
        with database.read() as connection:
            return connection.scalar(select(unanswered.c.id).where(_has_expired()).limit(1)) is not None

    def save(self, connection: Connection) -> None:
        connection.execute(unanswered.delete().where(_has_expired()))
        logs_since = {team.name: team.logs_unanswered_since for team in connection.execute(select(teams))}
        searches = [self._unsaved.popleft() for _ in range(len(self._unsaved))]
        wanted = [each for each in searches if (since := logs_since.get(each.team)) and each.moment >= since]
        for search in wanted:
            entry = {"team": search.team, "id": hashlib.sha256(search.query.encode()).hexdigest()[:16]}
            latest = {"trigger": search.trigger, "last_searched_at": search.moment}
            again = unanswered.update().filter_by(**entry).values(times=unanswered.c.times + 1, **latest)
            if not connection.execute(again).rowcount:
                connection.execute(unanswered.insert(), {**entry, **latest, "query": search.query, "times": 1})
        for team in {search.team for search in wanted}:
            newest_first = select(unanswered.c.id).filter_by(team=team).order_by(unanswered.c.last_searched_at.desc())
            surplus = unanswered.c.id.in_(newest_first.offset(MOST_PER_TEAM))
            connection.execute(unanswered.delete().filter_by(team=team).where(surplus))


def list_unanswered(connection: Connection, team: str, *, limit: int, offset: int) -> dict[str, Any]:
    kept = _SHOWN.filter_by(team=team).where(~_has_expired())
    order = (unanswered.c.times.desc(), unanswered.c.last_searched_at.desc())
    return {
        "searches": [
            dict(row) for row in connection.execute(kept.order_by(*order).limit(limit).offset(offset)).mappings()
        ],
        "total": connection.scalar(kept.with_only_columns(func.count(unanswered.c.id))),
    }


def dismiss(connection: Connection, caller: Caller, search_id: str) -> dict[str, Any]:
    delete = unanswered.delete().filter_by(team=caller.team, id=search_id).returning(*_SHOWN.selected_columns)
    entry = connection.execute(delete).mappings().one_or_none()
    if entry is None:
        raise RequestError(404, "There is no such search in the log.")
    changes.record(connection, caller, "search.dismissed")
    return dict(entry)


def _has_expired() -> ColumnElement[bool]:
    return unanswered.c.last_searched_at < now(hours_ago=24 * LIMITS["unanswered_days"])
