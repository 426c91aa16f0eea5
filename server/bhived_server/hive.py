"""An open hive: the database, and what this process derives from it."""

import atexit
import os
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, Self

from bhived_server.errors import coded
from bhived_server.keys import Caller
from bhived_server.lessons import query_ids
from bhived_server.lessons.answers import tier_lists
from bhived_server.lessons.retrievals import Retrievals
from bhived_server.lessons.store import Lesson, project_ids
from bhived_server.lessons.usage import Usage
from bhived_server.search.indexes import Indexes
from bhived_server.search.query import Place, Query
from bhived_server.search.results import folded
from bhived_server.search.stored_vectors import Model
from bhived_server.storage.database import Database
from bhived_server.storage.tables import PUBLIC
from bhived_server.upkeep import Upkeep

_TRIED = 5
"""A lesson counts as found if it is among so many."""


class Hive:
    def __init__(self, url: str, *, create: bool = True, keywords_only: bool = False) -> None:
        keywords_only |= os.environ.get("BHIVED_KEYWORDS_ONLY", "").strip().lower() in ("1", "true", "yes")
        self.database = Database(url, create=create)
        self.model = Model(enabled=not keywords_only)
        self.indexes = Indexes(self.database, self.model)
        self.retrievals = Retrievals()
        self.usage = Usage()
        self.is_warming = False
        """While this holds, searches get 503."""
        self.has_sign_in = False
        """Whether it is served with a console that takes company accounts."""
        self._upkeep: Upkeep = Upkeep(
            saving={
                "save how often lessons were found": lambda: self.retrievals.save(self.database),
                "save how the hive was used": lambda: self.usage.save(self.database),
            },
            improving={"bring the search indexes up to date": lambda: self.indexes.improve(self._upkeep.stopping)},
        )
        self._pid = os.getpid()
        atexit.register(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        atexit.unregister(self.close)
        if os.getpid() != self._pid:
            return  # A copy that came through fork. Its threads and counts are the parent's.
        self._upkeep.stop()
        self.database.close()

    def start_upkeep(self) -> None:
        self._upkeep.start()

    def warm_up(self) -> None:
        """Load the model and the indexes in the background."""
        self.is_warming = self.model.state == "loading"
        self._upkeep.start({"load the search indexes": self._load})

    def search(self, caller: Caller, request: dict[str, Any]) -> dict[str, Any]:
        query, scope, limit = self._query(request), request.get("scope"), int(request["top_k"])
        tiers = {
            "team": caller.private_teams if scope != "global_only" else [],
            "public": [PUBLIC] if scope != "team_only" else [],
        }
        response = {"query_id": query_ids.issue(self.database.secret, caller.team), "query": request["query"]}
        for tier, teams in tiers.items():
            found = folded(self.indexes.search(teams, query, limit), limit)
            lists = tier_lists(self.database, self.retrievals, found, request)
            response |= {f"{tier}_{name}": items for name, items in lists.items()}
        self.start_upkeep()
        return response

    def would_find(self, caller: Caller, request: dict[str, Any], rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Those of these lessons, stored or not, that a search would find if they were in search."""
        by_number = {row.get("number", 0): row for row in rows}
        unindexed: list[Any] = [SimpleNamespace(**row | {"number": n, "mark": 0}) for n, row in by_number.items()]
        return [by_number[n] for n in self.indexes.trial(caller.team, self._query(request), _TRIED, unindexed)]

    def ranked(self, teams: Sequence[str], text: str, limit: int) -> list[int]:
        """The numbers of the lessons that match a text, best first and with their copies."""
        query = Query(text, self.model.load())
        return [found.lesson.number for found in self.indexes.search(teams, query, limit)][:limit]

    def nearest(self, lesson: Lesson, limit: int) -> list[int]:
        """The numbers of the other lessons of its team that are most like this one, best first."""
        return [found.lesson.number for found in self.indexes.nearest(lesson, limit)]

    def vector_columns(self, title: str, text: str) -> dict[str, Any]:
        """What to store with a new lesson so that search finds it by meaning. It does not wait for the warm-up."""
        if not self.is_warming:
            self.model.load()
        return self.model.vector_columns(title, text)

    def _query(self, request: dict[str, Any]) -> Query:
        if self.is_warming:
            raise coded(503, "models_warming", "The search model is loading.")
        project = request.get("project") or {}
        return Query(
            request["query"],
            self.model.load(),
            context=request.get("context") or "",
            trigger=request.get("trigger"),
            failure=request.get("failure"),
            place=Place(tuple(project_ids(project)), project.get("folder") or ""),
        )

    def _load(self) -> None:
        try:
            self.indexes.load()
        finally:
            self.is_warming = False
