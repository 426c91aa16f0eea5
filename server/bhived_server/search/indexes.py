"""The search indexes of all teams in a hive."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqlalchemy import select

from bhived_server.search.exit_guard import finished_before_exit
from bhived_server.search.query import Query
from bhived_server.search.results import Found, Lesson, best_first
from bhived_server.search.stored_vectors import Model, usable_vector
from bhived_server.storage.database import Database
from bhived_server.storage.tables import lessons

if TYPE_CHECKING:
    from bhived_server.search.team_index import TeamIndex

_VECTORS_PER_WRITE = 8
_OPENING = 400
"""So many characters of a lesson stand for it in a search for its neighbours."""


class Indexes:
    def __init__(self, database: Database, model: Model) -> None:
        self._database = database
        self._model = model
        self._by_team: dict[str, TeamIndex] = {}
        self._lock = threading.Lock()

    def search(self, teams: Sequence[str], query: Query, limit: int) -> list[Found]:
        """Best first, with copies, and with spare lessons beyond `limit` to make up for those."""
        return best_first(found for team in teams for found in self._of(team).search(query, limit))

    def trial(self, team: str, query: Query, limit: int, unindexed: Sequence[Lesson]) -> list[int]:
        return self._of(team).trial(query, limit, unindexed)

    def nearest(self, lesson: Lesson, limit: int) -> list[Found]:
        """The other lessons of its team that are most like this one. The model does not run for it."""
        from bhived_server.search.vectors import unpack

        query = Query(f"{lesson.title}\n{lesson.text[:_OPENING]}")
        if vector := usable_vector(lesson, self._model.load()):
            query.vector = unpack(vector)[0]
        return [each for each in self.search([lesson.team], query, limit) if each.lesson.id != lesson.id][:limit]

    def load(self) -> None:
        with finished_before_exit():
            self._model.load()
            with self._database.read() as connection:
                teams = connection.scalars(select(lessons.c.team).distinct()).all()
            for team in teams:
                self._of(team).current()

    def save(self, team: str) -> None:
        """Leave a large index on disk, so that the next process need not build it."""
        self._of(team).settle()

    def improve(self, stopping: threading.Event) -> None:
        """Save the indexes that have changed much, and store the vectors that lessons lack."""
        for index in list(self._by_team.values()):
            with finished_before_exit():
                index.settle()
                numbers = [] if self._database.is_read_only else index.current().unembedded
            for start in range(0, len(numbers), _VECTORS_PER_WRITE):
                if stopping.is_set():
                    return
                with finished_before_exit():
                    self._model.store_vectors(self._database, numbers[start : start + _VECTORS_PER_WRITE])
                    index.settle()

    def _of(self, team: str) -> TeamIndex:
        from bhived_server.search.team_index import TeamIndex  # With NumPy, which most commands do not need.

        embedder = self._model.load()
        with self._lock:
            if team not in self._by_team:
                self._by_team[team] = TeamIndex(self._database, team, embedder)
            return self._by_team[team]
