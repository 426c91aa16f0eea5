"""How a hive is used. It is counted in memory and saved now and then, so that a search writes nothing."""

import math
import threading
import time
from collections import Counter
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from bhived_server.lessons.counts import add, add_for_project, failure_digest
from bhived_server.lessons.unanswered import UnansweredLog
from bhived_server.storage.database import Database
from bhived_server.storage.tables import failure_days, keys, lessons, now, search_days

_KINDS = {"message": "prompts", "failure": "failures"}
_KEY_USE_SECONDS = 60
"""A key's last use is saved no more often than this."""


class _Search(NamedTuple):
    """What is counted of it. None of its text is."""

    team: str
    day: str
    project: str
    project_name: str
    trigger: str | None
    failure: str | None
    shown: str | None


class Usage:
    def __init__(self) -> None:
        self._searches: Counter[_Search] = Counter()
        self._last_uses: dict[str, str] = {}
        self._use_noted_at: dict[str, float] = {}
        self._unanswered = UnansweredLog()
        self._lock = threading.Lock()

    def note_key(self, key_id: str) -> None:
        if time.monotonic() - self._use_noted_at.get(key_id, -math.inf) >= _KEY_USE_SECONDS:
            with self._lock:
                self._use_noted_at[key_id] = time.monotonic()
                self._last_uses[key_id] = now()

    def note_search(self, team: str, request: dict[str, Any], shown: str | None, secret: bytes) -> None:
        """`shown` is the id of the best lesson that it found."""
        project, trigger = request.get("project", {}), request.get("trigger")
        failure = request.get("failure") or {"lines": request["query"].strip().splitlines()}
        digest = failure_digest(secret, failure) if trigger == "failure" else None
        search = _Search(team, now()[:10], project.get("id", ""), project.get("name", ""), trigger, digest, shown)
        with self._lock:
            self._searches[search] += 1
        if not shown:
            self._unanswered.note(team, request["query"], trigger)

    def save(self, database: Database) -> None:
        if database.is_read_only or not (self._searches or self._last_uses or self._unanswered.has_work(database)):
            return
        with database.write() as transaction:
            with self._lock:
                searches, self._searches = self._searches, Counter()
                last_uses, self._last_uses = self._last_uses, {}
            connection = transaction.connection
            for search, times in searches.items():
                _add_searches(connection, search, times)
            for key_id, moment in last_uses.items():
                connection.execute(keys.update().filter_by(id=key_id).values(last_used_at=moment))
            self._unanswered.save(connection)


def _add_searches(connection: Connection, search: _Search, times: int) -> None:
    key, answered = {"team": search.team, "day": search.day}, times if search.shown else 0
    add(connection, search_days, key, {"searches": times, "answered": answered})
    if search.trigger:
        kind, project = _KINDS[search.trigger], {"id": search.project, "name": search.project_name}
        add_for_project(connection, search.team, project, search.day, **{kind: times, f"{kind}_answered": answered})
    if search.failure:
        lesson = search.shown and connection.scalar(
            select(lessons.c.number).filter_by(team=search.team, id=search.shown)
        )
        link = {"lesson": lesson} if lesson else {}
        add(connection, failure_days, key | {"failure": search.failure}, {"times": times}, **link)
