"""Fits weights to labelled searches. Each is a choice between its candidates and nothing: a conditional logit."""

import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.search_sets import Record, index_of, passages_of
from bhived_server.search.evidence import Evidence, Measures
from bhived_server.search.query import Query
from bhived_server.search.scoring import Weights, points
from bhived_server.search.segment import Passages

FOLDS = 5
RIDGE = 0.5


class Search(NamedTuple):
    numbers: NDArray[np.int64]
    evidence: Evidence
    relevant: set[int]
    fold: int
    importance: float = 1

    @property
    def is_right(self) -> NDArray[np.bool_]:
        return np.isin(self.numbers, list(self.relevant))

    def only(self, kept: NDArray[np.bool_]) -> "Search":
        return self._replace(
            numbers=self.numbers[kept], evidence={name: each[kept] for name, each in self.evidence.items()}
        )


class Corpus:
    def __init__(self, lessons: Sequence[Record], background: "Corpus | None" = None) -> None:
        earlier = background.lessons if background else []
        self.lessons: list[Record] = [*earlier, *lessons]
        self.numbers = {lesson["id"]: number for number, lesson in enumerate(self.lessons)}
        own = passages_of(lessons, len(earlier))
        self._passages: Passages = Passages.joined([background._passages, own]) if background else own
        self._index = index_of(self._passages)

    def search(self, query: Query, relevant: Iterable[str], group: str) -> Search:
        """By its first wording. The searches of one group share a fold."""
        numbers, evidence = np.zeros(0, np.int64), {}
        if query.wordings:
            query.embed()
            rows, measures = self._index.candidates(query.wordings[0], 3).evidence(query.vector)
            numbers, evidence = (
                rows["number"],
                {name: np.broadcast_to(each, len(rows)) for name, each in measures.items()},
            )
        right = {self.numbers[each] for each in relevant if each in self.numbers}
        return Search(numbers, evidence, right, zlib.crc32(group.encode()) % FOLDS)


def fit(searches: Sequence[Search], measures: Sequence[str], given: Weights | None = None) -> Weights:
    """By Newton's method, with the `given` weights fixed. A search whose lesson is no candidate teaches nothing."""
    usable = [each for each in searches if len(each.numbers) and (each.is_right.any() or not each.relevant)]
    evidence = {
        name: np.concatenate([each.evidence[name] for each in usable])
        for name in usable[0].evidence
        if all(name in each.evidence for each in usable)
    }
    values = np.stack([points({name: 1}, evidence) for name in measures], axis=1)
    is_right = np.concatenate([each.is_right for each in usable])
    owner = np.repeat(np.arange(len(usable)), [len(each.numbers) for each in usable])
    importance = np.array([each.importance for each in usable])
    ridge = RIDGE * values.var(axis=0) + 1e-3
    weights, offsets = np.zeros(len(measures)), points(given or {}, evidence)
    for _ in range(100):
        odds = np.exp(values @ weights + offsets)
        chosen = odds / (1 + np.bincount(owner, odds))[owner]
        wanted = odds * is_right / (np.bincount(owner, odds * is_right) + 1e-300)[owner]
        expected = np.stack([np.bincount(owner, chosen * column) for column in values.T], axis=1)
        curvature = (values.T * chosen * importance[owner]) @ values - (expected.T * importance) @ expected
        slope = values.T @ ((wanted - chosen) * importance[owner]) - ridge * weights
        step = np.linalg.solve(curvature + np.diag(ridge), slope)
        weights += step * min(1, 5 / np.abs(values @ step).max())
        if np.abs(step).max() < 1e-3:
            break
    return dict(zip(measures, weights.tolist(), strict=True))


def points_of(search: Search, weights: Weights) -> Measures:
    return points(weights, search.evidence) if len(search.numbers) else np.zeros(0)
