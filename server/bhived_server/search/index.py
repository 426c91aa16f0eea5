"""One team's lessons, searchable by meaning and by keyword."""

import threading
from collections.abc import Iterable
from typing import NamedTuple

from bhived_server.search.embedder import Embedder
from bhived_server.search.query import Query
from bhived_server.search.words import terms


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
    def __init__(self, embedder: Embedder | None) -> None:
        self._lock = threading.Lock()
        self._lessons: dict[int, tuple[set[str], bool]] = {}
        self._vectors = None
        if embedder:
            from bhived_server.search.vectors import VectorIndex

            self._vectors = VectorIndex()

    def update(self, put: Iterable[Entry] = (), remove: Iterable[int] = ()) -> None:
        with self._lock:
            for number in remove:
                self._lessons.pop(number, None)
                if self._vectors:
                    self._vectors.remove(number)
            for entry in put:
                self._lessons[entry.number] = set(terms(f"{entry.title}\n{entry.text}")), entry.is_mistake
                if self._vectors and entry.vector:
                    self._vectors.put(entry.number, entry.vector)

    def search(self, query: Query, limit: int) -> list[Match]:
        matches = []
        with self._lock:
            near = {}
            if self._vectors and query.vector is not None:
                near = self._vectors.similarities(query.vector)
            for number, (words, is_mistake) in self._lessons.items():
                shared = len(words & query.terms) / max(len(query.terms), 1)
                score = 0.8 * near[number] + 0.2 * shared if number in near else shared
                if score > (0.4 if number in near else 0.25):
                    matches.append(Match(number, min(score, 1.0), is_mistake))
        matches.sort(key=lambda match: -match.score)
        lessons = [match for match in matches if not match.is_mistake][:limit]
        mistakes = [match for match in matches if match.is_mistake][:limit]
        return sorted(lessons + mistakes, key=lambda match: -match.score)
