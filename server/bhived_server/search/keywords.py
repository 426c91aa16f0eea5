"""Measures how much of a query's wording a lesson shares.

A search library's BM25 will not do here. The measure is cut off at a level that must hold in a hive of one
lesson too, and it must not depend on which lessons were removed before.
"""

import bisect
import math
from array import array
from collections import defaultdict
from typing import NamedTuple

from bhived_server.search.query import Query
from bhived_server.search.words import FILLER, terms

# A small hive cannot tell which words are rare. So it is filled up with imaginary lessons, of which
# a share holds any ordinary word, and none holds an error's name.
SMALLEST_SAMPLE = 1000
ORDINARY_SHARE = 0.04

SATURATION = 1.2  # BM25's k1
LENGTH_PENALTY = 0.75  # BM25's b
USUAL_LENGTH = 130  # terms
PAIR_WEIGHT = 0.5
SCAN_BUDGET = 3000


class Overlap(NamedTuple):
    strength: float
    """BM25, plus a part for words that stand side by side in both, over the root of the query's weight."""
    error_name: float
    """The weight of the rarest error name in both."""
    is_complete: bool
    """Whether the lesson holds every keyword."""


class KeywordIndex:
    def __init__(self) -> None:
        self._holders: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))  # Each is sorted.
        self._texts: dict[int, str] = {}  # A lesson's terms, with a space on both sides of each.

    def add(self, number: int, title: str, text: str) -> None:
        words = terms(f"{title}\n{title}\n{text}")  # The title counts twice.
        self._texts[number] = f" {' '.join(words)} "
        for term in set(words) - FILLER:
            bisect.insort(self._holders[term], number)

    def discard(self, number: int) -> None:
        for term in set(self._texts.pop(number, "").split()) - FILLER:
            holders = self._holders[term]
            del holders[bisect.bisect_left(holders, number)]
            if not holders:
                del self._holders[term]

    def weights(self, query: Query) -> dict[str, float]:
        """How rare each keyword is."""
        sample = max(len(self._texts), SMALLEST_SAMPLE)
        imagined = (sample - len(self._texts)) * ORDINARY_SHARE
        weights = {}
        for term in query.keywords:
            holders = len(self._holders.get(term, ())) + (0 if term in query.error_names else imagined)
            weights[term] = math.log((sample + 1) / (holders + 0.5))
        return weights

    def leads(self, weights: dict[str, float]) -> list[int]:
        """The lessons that hold the rarest keywords, the most promising first."""
        totals: dict[int, float] = {}
        scanned = 0
        for term in sorted(weights, key=weights.__getitem__, reverse=True):
            holders, weight = self._holders.get(term, ()), weights[term]
            if scanned and scanned + len(holders) > SCAN_BUDGET:
                break
            scanned += len(holders)
            for number in holders:
                totals[number] = totals.get(number, 0) + weight
        return sorted(totals, key=totals.__getitem__, reverse=True)

    def overlap(self, query: Query, weights: dict[str, float], number: int) -> Overlap:
        text = self._texts[number]
        counts = {term: count for term in weights if (count := text.count(f" {term} "))}
        damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * text.count(" ") / USUAL_LENGTH)
        bm25 = sum(weights[term] * n * (SATURATION + 1) / (n + damping) for term, n in counts.items())
        side_by_side = sum(
            weights.get(first, 0) + weights.get(second, 0)
            for first, second in query.pairs
            if (first in counts or second in counts) and f" {first} {second} " in text
        )
        return Overlap(
            strength=(bm25 + PAIR_WEIGHT * side_by_side) / math.sqrt(sum(weights.values())),
            error_name=max((weights[name] for name in counts.keys() & query.error_names), default=0),
            is_complete=len(counts) == len(weights),
        )
