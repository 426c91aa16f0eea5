"""The search indexes of all teams in a hive."""

import threading
from collections.abc import Sequence

from sqlalchemy import select

from bhived_server.search import Match, Query
from bhived_server.search.exit_guard import finished_before_exit
from bhived_server.search.stored_vectors import Model
from bhived_server.search.team_index import Lesson, TeamIndex
from bhived_server.storage.database import Database
from bhived_server.storage.tables import lessons

_VECTORS_PER_WRITE = 4


class Indexes:
    def __init__(self, database: Database, model: Model) -> None:
        self._database = database
        self._model = model
        self._by_team: dict[str, TeamIndex] = {}
        self._lock = threading.Lock()

    def search(self, teams: Sequence[str], query: Query, limit: int) -> list[tuple[Lesson, Match]]:
        found = [pair for team in teams for pair in self._of(team).search(query, limit)]
        return sorted(found, key=lambda pair: -pair[1].score)

    def load(self) -> None:
        with finished_before_exit():
            self._model.load()
            with self._database.read() as connection:
                teams = connection.scalars(select(lessons.c.team).distinct()).all()
            for team in teams:
                self._of(team).catch_up()

    def save(self, team: str) -> None:
        """Leave the team's index on disk, so that the next process need not build it."""
        self._of(team).catch_up()

    def improve(self, stopping: threading.Event) -> None:
        for index in list(self._by_team.values()):
            while not stopping.is_set() and (numbers := index.take_unembedded(_VECTORS_PER_WRITE)):
                with finished_before_exit():
                    self._model.store_vectors(self._database, numbers)

    def _of(self, team: str) -> TeamIndex:
        embedder = self._model.load()
        with self._lock:
            if team not in self._by_team:
                self._by_team[team] = TeamIndex(self._database, team, embedder)
            return self._by_team[team]
