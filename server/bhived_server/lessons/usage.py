"""How a hive is used. It is counted in memory and saved now and then, so that a search writes nothing."""

import math
import threading
import time
from collections import Counter

from sqlalchemy import Connection

from bhived_server.lessons.unanswered import UnansweredLog
from bhived_server.storage.database import Database
from bhived_server.storage.tables import keys, now, search_days

_KEY_USE_SECONDS = 60
"""A key's last use is saved no more often than this."""


class Usage:
    def __init__(self) -> None:
        self._searches: Counter[tuple[str, str, bool]] = Counter()  # By team, day and whether they were answered.
        self._last_uses: dict[str, str] = {}
        self._use_noted_at: dict[str, float] = {}
        self._unanswered = UnansweredLog()
        self._lock = threading.Lock()

    def note_key(self, key_id: str) -> None:
        if time.monotonic() - self._use_noted_at.get(key_id, -math.inf) >= _KEY_USE_SECONDS:
            with self._lock:
                self._use_noted_at[key_id] = time.monotonic()
                self._last_uses[key_id] = now()

    def note_search(self, team: str, query: str, trigger: str | None, *, answered: bool) -> None:
        with self._lock:
            self._searches[team, time.strftime("%Y-%m-%d", time.gmtime()), answered] += 1
        if not answered:
            self._unanswered.note(team, query, trigger)

    def save(self, database: Database) -> None:
        if database.is_read_only or not (self._searches or self._last_uses or self._unanswered.has_work(database)):
            return
        with database.write() as transaction:
            with self._lock:
                searches, self._searches = self._searches, Counter()
                last_uses, self._last_uses = self._last_uses, {}
            connection = transaction.connection
            for (team, day, answered), times in searches.items():
                _add_searches(connection, team, day, times, times if answered else 0)
            for key_id, moment in last_uses.items():
                connection.execute(keys.update().filter_by(id=key_id).values(last_used_at=moment))
            self._unanswered.save(connection)


def _add_searches(connection: Connection, team: str, day: str, searches: int, answered: int) -> None:
    sums = {"searches": search_days.c.searches + searches, "answered": search_days.c.answered + answered}
    if not connection.execute(search_days.update().filter_by(team=team, day=day).values(sums)).rowcount:
        connection.execute(search_days.insert(), {"team": team, "day": day, "searches": searches, "answered": answered})
