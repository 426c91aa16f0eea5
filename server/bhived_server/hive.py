"""An open hive: the database, and what this process derives from it."""

import atexit
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

from sqlalchemy import select

from bhived_server.errors import StorageError, coded
from bhived_server.keys import Caller
from bhived_server.lessons import query_ids
from bhived_server.lessons.answers import tier_lists
from bhived_server.lessons.retrievals import Retrievals
from bhived_server.search import Query
from bhived_server.search.exit_guard import GRACE_SECONDS, finished_before_exit
from bhived_server.search.stored_vectors import Model
from bhived_server.search.team_index import TeamIndex
from bhived_server.storage.database import Database
from bhived_server.storage.tables import PUBLIC, lessons

log = logging.getLogger(__name__)

UPKEEP_SECONDS = 5.0
_VECTORS_PER_WRITE = 4


class Hive:
    def __init__(self, url: str, *, create: bool = True, keywords_only: bool = False) -> None:
        keywords_only |= os.environ.get("BHIVED_KEYWORDS_ONLY", "").strip().lower() in ("1", "true", "yes")
        self.database = Database(url, create=create)
        self.model = Model(enabled=not keywords_only)
        self.retrievals = Retrievals()
        self._keywords_only = keywords_only
        self._indexes: dict[str, TeamIndex] = {}
        self._warming = False
        self._closing = threading.Event()
        self._upkeep: threading.Thread | None = None
        self._lock = threading.Lock()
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
        self._closing.set()
        if self._upkeep:
            self._upkeep.join(GRACE_SECONDS)
        self.database.close()

    def warm_up(self) -> None:
        """Load the model and build the indexes in the background. Searches get 503 until a model is ready."""
        self._warming = not self._keywords_only
        self._start_upkeep(warm_up=True)

    def search(self, caller: Caller, request: dict[str, Any]) -> dict[str, Any]:
        if self._warming:
            raise coded(503, "models_warming", "The search model is loading.")
        query = Query(request["query"], request.get("context"), self.model.load())
        scope = request.get("scope")
        tiers = {
            "team": caller.team if caller.team != PUBLIC and scope != "global_only" else None,
            "public": PUBLIC if scope != "team_only" else None,
        }
        response: dict[str, Any] = {"query": request["query"]}
        for tier, team in tiers.items():
            found = self._index(team).search(query, int(request["top_k"])) if team else []
            lists = tier_lists(self.database, self.retrievals, found, request)
            response |= {f"{tier}_{name}": items for name, items in lists.items()}
        self._start_upkeep()
        # A later write can only answer lessons of the hive that it lands in.
        own = response["public_recommendations" if caller.team == PUBLIC else "team_recommendations"]
        query_id = query_ids.issue(self.database.secret, caller.team, [lesson["id"] for lesson in own])
        return {"query_id": query_id, **response}

    def vector_columns(self, title: str, text: str) -> dict[str, Any]:
        """What to store with a new lesson so that search finds it by meaning. It does not wait for the warm-up."""
        if not self._warming:
            self.model.load()
        return self.model.vector_columns(title, text)

    def _index(self, team: str) -> TeamIndex:
        with self._lock:
            if team not in self._indexes:
                self._indexes[team] = TeamIndex(self.database, team, self.model.embedder)
            return self._indexes[team]

    def _start_upkeep(self, *, warm_up: bool = False) -> None:
        # Python refuses new threads while it exits, and upkeep can wait for the next process.
        with self._lock, suppress(RuntimeError):
            if self._upkeep is None:
                thread = threading.Thread(target=self._keep_up, args=[warm_up], name="hive-upkeep", daemon=True)
                thread.start()
                self._upkeep = thread

    def _keep_up(self, warm_up: bool) -> None:
        if warm_up:
            with finished_before_exit(), _logging_failure("build the search indexes"):
                self._build_indexes()
        while True:
            is_last_round = self._closing.is_set()
            with _logging_failure("save how often lessons were found"):
                self.retrievals.save(self.database)
            if is_last_round:
                return
            with _logging_failure("store vectors"):
                self._fill_in_vectors()
            self._closing.wait(UPKEEP_SECONDS)

    def _build_indexes(self) -> None:
        try:
            self.model.load()
            with self.database.read() as connection:
                teams = connection.scalars(select(lessons.c.team).distinct()).all()
            for team in teams:
                self._index(team).catch_up()
        finally:
            self._warming = False

    def _fill_in_vectors(self) -> None:
        for index in list(self._indexes.values()):
            while not self._closing.is_set() and (numbers := index.take_unembedded(_VECTORS_PER_WRITE)):
                with finished_before_exit():
                    self.model.store_vectors(self.database, numbers)


@contextmanager
def _logging_failure(task: str) -> Iterator[None]:
    try:
        yield
    except StorageError as error:
        log.warning("Could not %s: %s", task, error)
