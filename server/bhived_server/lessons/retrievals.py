"""How often each lesson was found. Counted in memory and saved now and then, so a search writes nothing."""

import threading
from collections import Counter
from collections.abc import Iterable

from sqlalchemy import bindparam

from bhived_server.lessons.store import Lesson
from bhived_server.storage.database import Database
from bhived_server.storage.tables import lessons

_ADD = (
    lessons.update()
    .where(lessons.c.number == bindparam("lesson"))
    .values(times_retrieved=lessons.c.times_retrieved + bindparam("times"))
)


class Retrievals:
    def __init__(self) -> None:
        self._unsaved: Counter[int] = Counter()
        self._known: dict[int, int] = {}  # Totals with the unsaved counts, so that none dips during a save.
        self._lock = threading.Lock()

    def count(self, found: Iterable[Lesson]) -> None:
        with self._lock:
            for lesson in found:
                self._unsaved[lesson.number] += 1
                self._known[lesson.number] = self.total(lesson) + 1

    def total(self, lesson: Lesson) -> int:
        return max(int(lesson.times_retrieved), self._known.get(lesson.number, 0))

    def save(self, database: Database) -> None:
        if database.is_read_only or not self._unsaved:
            return
        with database.write() as transaction:
            with self._lock:
                counts, self._unsaved = self._unsaved, Counter()
            if counts:  # Another thread may have saved them while this one waited.
                transaction.connection.execute(_ADD, [{"lesson": n, "times": times} for n, times in counts.items()])
