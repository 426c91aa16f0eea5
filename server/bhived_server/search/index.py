"""One team's lessons, searchable by meaning and by keyword."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from bhived_server.search.embedder import Embedder
from bhived_server.search.keywords import KeywordIndex
from bhived_server.search.query import Query
from bhived_server.search.scoring import CUT_OFF, RUNNER_UP, score

if TYPE_CHECKING:
    from bhived_server.search.vectors import VectorIndex

SPARE_CANDIDATES = 10
"""Meaning and keywords each put forward so many more lessons than were asked for."""


class Entry(NamedTuple):
    number: int
    title: str
    text: str
    is_mistake: bool
    vector: bytes | None


class Match(NamedTuple):
    number: int
    score: float
    is_mistake: bool


class SearchIndex:
    """Lives in memory, starts no thread, and may be shared between threads."""

    def __init__(self, embedder: Embedder | None) -> None:
        self._lock = threading.Lock()
        self._is_mistake: dict[int, bool] = {}
        self._keywords = KeywordIndex()
        self._vectors: dict[bool, VectorIndex] = {}  # Mistakes apart, so that advice cannot crowd them out.
        if embedder:
            from bhived_server.search.vectors import VectorIndex

            self._vectors = {False: VectorIndex(), True: VectorIndex()}

    def update(self, put: Iterable[Entry] = (), remove: Iterable[int] = ()) -> None:
        """An entry replaces the one of the same number. One without a vector is found by keyword."""
        with self._lock:
            for number in remove:
                self._discard(number)
            for entry in put:
                self._discard(entry.number)
                self._is_mistake[entry.number] = entry.is_mistake
                self._keywords.add(entry.number, entry.title, entry.text)
                if self._vectors and entry.vector:
                    self._vectors[entry.is_mistake].add(entry.number, entry.vector)

    def search(self, query: Query, limit: int) -> list[Match]:
        """Up to `limit` lessons and as many mistakes, best first, or nothing when none is good enough."""
        if not query.keywords:
            return []
        matches = []
        with self._lock:
            weights = self._keywords.weights(query)
            leads = self._keywords.leads(weights)
            for is_mistake in False, True:
                candidates = self._candidates(query, leads, is_mistake, limit + SPARE_CANDIDATES)
                scored = []
                for number, cosine in candidates.items():
                    overlap = self._keywords.overlap(query, weights, number)
                    scored.append(Match(number, score(query, overlap, cosine, len(self._is_mistake)), is_mistake))
                matches += _best_first(scored)[:limit]
        if not any(match.score >= CUT_OFF for match in matches):
            return []
        return _best_first(match for match in matches if match.score >= RUNNER_UP)

    def _candidates(self, query: Query, leads: list[int], is_mistake: bool, count: int) -> dict[int, float | None]:
        """The lessons of one kind that are worth scoring, each with its cosine if it has one."""
        numbers = list(islice((lead for lead in leads if self._is_mistake[lead] == is_mistake), count))
        if not self._vectors or query.vector is None:
            return dict.fromkeys(numbers)
        vectors = self._vectors[is_mistake]
        numbers += vectors.nearest(query.vector, count)
        return dict.fromkeys(numbers) | vectors.cosines(query.vector, numbers)

    def _discard(self, number: int) -> None:
        self._is_mistake.pop(number, None)
        self._keywords.discard(number)
        for vectors in self._vectors.values():
            vectors.discard(number)


def _best_first(matches: Iterable[Match]) -> list[Match]:
    """Among equals, the newer lesson comes first."""
    return sorted(matches, key=lambda match: (match.score, match.number), reverse=True)
