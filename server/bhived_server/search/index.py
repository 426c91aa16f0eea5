"""One team's passages, searchable by keyword and by meaning."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bhived_server.search import scoring
from bhived_server.search.evidence import Evidence, Measures, bm25, measure
from bhived_server.search.query import Query, Wording
from bhived_server.search.rarity import rarity
from bhived_server.search.scoring import Match
from bhived_server.search.segment import Passages, Rows, Segment, TermIds, stretches
from bhived_server.search.vectors import Vector, agreeing_signs, cosines
from bhived_server.search.words import term_ids

SPARE_CANDIDATES = 15
"""Keywords and meaning each put forward so many more passages than were asked for."""
_SHORTLIST = 400
"""So many passages, chosen by their vectors' signs, get their exact cosine."""
_MOST_HOLDERS = 25_000
"""The rarest keywords choose the candidates, until their holders add up to this."""


class SearchIndex:
    """Never changes, so threads search it without a lock. An update makes a new one, which shares the large part.

    That part is `settled`. The passages that were added since it was built are in a small one, `recent`.
    """

    def __init__(self, settled: _Part, recent: _Part) -> None:
        self._settled, self._recent = settled, recent
        self._parts = [part for part in (settled, recent) if part.size]

    @classmethod
    def of(cls, segment: Segment) -> SearchIndex:
        return cls(_Part(segment), _Part(Segment.of(segment.taken(np.arange(0)))))

    def updated(self, batches: Sequence[Passages], replaced: Collection[int]) -> SearchIndex:
        """Without the lessons of the `replaced` numbers, and then with the new passages."""
        recent = Passages.joined([self._recent.without(replaced).passages, *batches])
        return SearchIndex(self._settled.without(replaced), _Part(Segment.of(recent)))

    def merged(self) -> Segment:
        if not self._settled.size:
            return self._recent.segment
        return Segment.of(Passages.joined([self._settled.passages, self._recent.passages]))

    @property
    def size(self) -> int:
        return self._settled.size + self._recent.size

    @property
    def unsettled(self) -> int:
        """How many passages have come or gone since the index was made of one segment."""
        return max(self._recent.size, len(self._settled.segment.rows) - self._settled.size)

    @property
    def checksum(self) -> int:
        return sum(int(part.column("mark").sum()) for part in self._parts)

    @cached_property
    def unembedded(self) -> list[int]:
        numbers = (part.column("number")[part.column("needs_embedding")].tolist() for part in self._parts)
        return sorted(set().union(*numbers))

    def search(self, query: Query, limit: int) -> list[Match]:
        """The lessons worth showing, best first, each with its best passage. There may be more than `limit`."""
        matches: list[Match] = []
        for wording in query.wordings if self.size else []:
            rows, evidence = _best_evidence(self.candidates(wording, limit), query)
            matches += scoring.judged(rows, evidence, query.trigger, self.size)
        return scoring.worth_showing(matches, query.trigger)

    def candidates(self, wording: Wording, limit: int) -> Candidates:
        return Candidates(self._parts, wording, limit + SPARE_CANDIDATES)


class Candidates:
    """The passages that one wording puts forward."""

    def __init__(self, parts: Sequence[_Part], wording: Wording, count: int) -> None:
        self._parts, self.wording, self._count = parts, wording, count
        words = list(dict.fromkeys([*wording.keywords, *wording.program]))
        ids = np.array(term_ids(words), np.uint32)
        postings = [part.postings(ids) for part in parts]
        holders = np.add.reduce([each.holders for each in postings]).tolist()
        size = sum(part.size for part in parts)
        self._rarities = {word: rarity(word, held, size) for word, held in zip(words, holders, strict=True)}
        weights = np.array(list(self._rarities.values())) * (np.arange(len(words)) < len(wording.keywords))
        totals = [part.bm25(each, weights) for part, each in zip(parts, postings, strict=True)]
        self._leads = [part.leads(each, count) for part, each in zip(parts, totals, strict=True)]
        self.is_promising = max(each.max() for each in totals) >= scoring.PROMISING * weights.sum() ** 0.5

    def evidence(self, vector: Vector | None) -> tuple[NDArray[Any], Evidence]:
        """The candidates' rows, and their measures. A vector adds the passages that are nearest to it."""
        batches = []
        for part, leads in zip(self._parts, self._leads, strict=True):
            rows = leads if vector is None else np.array([*{*leads.tolist(), *part.nearest(vector, self._count)}])
            batches.append(part.segment.taken(rows))
        passages = Passages.joined(batches) if len(batches) > 1 else batches[0]
        evidence = measure(self.wording, self._rarities, passages)
        if vector is not None:
            evidence["meaning"] = np.where(passages.rows["has_vector"], cosines(passages.vectors, vector), np.nan)
        return passages.rows, evidence


def _best_evidence(candidates: Candidates, query: Query) -> tuple[NDArray[Any], Evidence]:
    """The model takes most of a search's time, so it runs only if keywords leave doubt or a context must be weighed."""
    if candidates.wording.is_error_line:
        return candidates.evidence(None)
    if query.can_embed and candidates.is_promising and not query.context:
        rows, evidence = candidates.evidence(None)
        if scoring.is_decisive(evidence):
            return rows, evidence
    query.embed()
    return candidates.evidence(query.vector)


class _Postings(NamedTuple):
    holders: NDArray[np.int64]
    """For each term, how many passages hold it."""
    # The rest have an item for each holder of a term that is rare enough to choose candidates.
    terms: Rows
    rows: NDArray[np.uint32]
    times: NDArray[np.uint8]


class _Part:
    """A segment, less the passages that were removed since it was made."""

    def __init__(self, segment: Segment, is_live: NDArray[np.bool_] | None = None) -> None:
        self.segment = segment
        self._is_live = np.ones(len(segment.rows), np.bool_) if is_live is None else is_live
        self.size = int(self._is_live.sum())

    def without(self, numbers: Collection[int]) -> _Part:
        is_gone = np.isin(self.segment.rows["number"], list(numbers))
        return _Part(self.segment, self._is_live & ~is_gone) if is_gone.any() else self

    @property
    def passages(self) -> Passages:
        return self.segment.passages if self._is_live.all() else self.segment.passages.only(self._is_live)

    def column(self, name: str) -> NDArray[Any]:
        return self.segment.rows[name][self._is_live]

    def postings(self, ids: TermIds) -> _Postings:
        starts, holders = self.segment.look_up(ids)
        rarest = holders.argsort(kind="stable")
        held_so_far = holders[rarest].cumsum()
        rarest = rarest[(held_so_far <= _MOST_HOLDERS) | (held_so_far == holders[rarest])]
        places = stretches(starts[rarest], holders[rarest])
        terms = rarest.repeat(holders[rarest])
        if self.size < len(self._is_live):
            is_live = self._is_live[self.segment.holders[places]]
            holders -= np.bincount(terms[~is_live], minlength=len(ids))
            places, terms = places[is_live], terms[is_live]
        return _Postings(holders, terms, self.segment.holders[places], self.segment.times[places])

    def bm25(self, postings: _Postings, weights: Measures) -> Measures:
        shares = weights[postings.terms] * bm25(postings.times, self._lengths[postings.rows])
        return np.bincount(postings.rows, shares, minlength=len(self._is_live)).astype(np.float64, copy=False)

    def leads(self, totals: Measures, count: int) -> Rows:
        """The passages with the highest keyword totals, `count` of each kind."""
        is_lead = totals > 0
        by_kind = [rows[is_lead.take(rows)] for rows in self._rows_by_kind]
        return np.concatenate([_best(rows, totals[rows], count) for rows in by_kind])

    def nearest(self, vector: Vector, count: int) -> list[int]:
        agreeing = agreeing_signs(self.segment.signs, vector)
        found: list[int] = []
        for rows in self._rows_by_kind:
            shortlist = _best(rows, agreeing[rows], _SHORTLIST)
            found += _best(shortlist, cosines(self.segment.vectors.take(shortlist, axis=0), vector), count).tolist()
        return found

    @cached_property
    def _lengths(self) -> NDArray[np.float32]:
        """In an array of their own, which is quicker to pick from than the table of rows."""
        return self.segment.rows["length"].astype(np.float32)

    @cached_property
    def _rows_by_kind(self) -> tuple[Rows, Rows]:
        """Advice and mistakes each get their own candidates, so that neither crowds the other out."""
        is_mistake = self.segment.rows["is_mistake"]
        return np.flatnonzero(self._is_live & ~is_mistake), np.flatnonzero(self._is_live & is_mistake)


def _best(rows: Rows, values: NDArray[Any], count: int) -> Rows:
    """The rows with the largest values, in no order."""
    return rows[values.argpartition(-count)[-count:]] if len(rows) > count else rows
