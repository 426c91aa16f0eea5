"""A team's search index in this process, kept level with the database."""

import itertools
import threading
from collections.abc import Sequence
from typing import Any, TypeAlias

from sqlalchemy import Row, bindparam, select, tuple_

from bhived_server.search import Embedder, Entry, Match, Query, SearchIndex
from bhived_server.storage.database import Database
from bhived_server.storage.tables import SEARCHABLE, lessons

Lesson: TypeAlias = Row[Any]

PAGE = 5000
_FEW = 32
"""So many missing vectors are worked out on the spot. More than that are left to the background."""

_CHANGES = (
    select(*lessons.c["number", "change", "type", "status", "title", "text", "vector_model", "vector"])
    .where(lessons.c.team == bindparam("team"))
    .where(tuple_(lessons.c.change, lessons.c.number) > tuple_(bindparam("change"), bindparam("number")))
    .order_by(lessons.c.change, lessons.c.number)
    .limit(bindparam("page"))
)
_SHOWN = (
    "id",
    "type",
    "status",
    "title",
    "text",
    "team",
    "updated_at",
    "corroboration_count",
    "contradiction_count",
    "times_retrieved",
)
_MATCHED = select(*lessons.c[("number", *_SHOWN)]).where(lessons.c.number.in_(bindparam("numbers", expanding=True)))


class TeamIndex:
    def __init__(self, database: Database, team: str, embedder: Embedder | None) -> None:
        self._database = database
        self._team = team
        self._embedder = embedder
        self._index: SearchIndex | None = None  # Not built for a tier that has no lessons.
        self._position = {"change": 0, "number": 0}
        self._unembedded: set[int] = set()
        self._lock = threading.Lock()

    def search(self, query: Query, limit: int) -> list[tuple[Lesson, Match]]:
        """Sees every write that was acknowledged before the call, by any process."""
        self.catch_up()
        while self._index is not None and (matches := self._index.search(query, limit)):
            numbers = [match.number for match in matches]
            with self._database.read() as connection:
                found = {row.number: row for row in connection.execute(_MATCHED, {"numbers": numbers})}
            # A purged lesson leaves no row to announce it, so it is noticed here.
            if purged := set(numbers) - found.keys():
                self._index.update([], purged)
                continue
            return [(found[m.number], m) for m in matches if found[m.number].status in SEARCHABLE]
        return []

    def catch_up(self) -> None:
        with self._lock:
            while True:
                with self._database.read() as connection:
                    changed = connection.execute(_CHANGES, {"team": self._team, "page": PAGE, **self._position}).all()
                if changed:
                    self._apply(changed)
                    self._position = {"change": changed[-1].change, "number": changed[-1].number}
                if len(changed) < PAGE:
                    break
            # Step past the finished change, or SQLite would scan all of a large import again each time.
            if self._position["number"]:
                self._position = {"change": self._position["change"] + 1, "number": 0}

    def take_unembedded(self, count: int) -> list[int]:
        """Hands over some of the lessons that have no vector in the database."""
        with self._lock:
            numbers = list(itertools.islice(self._unembedded, count))
            self._unembedded.difference_update(numbers)
        return numbers

    def _apply(self, changed: Sequence[Lesson]) -> None:
        model = self._embedder.name if self._embedder else None
        searchable = [lesson for lesson in changed if lesson.status in SEARCHABLE]
        vectors = {lesson.number: lesson.vector for lesson in searchable if lesson.vector_model == model}
        if self._embedder and (missing := [lesson for lesson in searchable if lesson.number not in vectors]):
            self._unembedded.update(lesson.number for lesson in missing)
            if len(missing) <= _FEW:
                made = self._embedder.embed_lessons([(lesson.title, lesson.text) for lesson in missing])
                vectors.update(zip((lesson.number for lesson in missing), made, strict=True))
        entries = [
            Entry(lesson.number, lesson.title, lesson.text, lesson.type == "mistake", vectors.get(lesson.number))
            for lesson in searchable
        ]
        if self._index is None:
            self._index = SearchIndex(self._embedder)
        self._index.update(entries, [lesson.number for lesson in changed if lesson.status not in SEARCHABLE])
