"""One team's passages, searchable by keyword and by meaning."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bhived_server.search import scoring
from bhived_server.search.evidence import Evidence, Measures, bm25, of_a_failure, of_a_question
from bhived_server.search.query import Place, Query, Wording
from bhived_server.search.rarity import rarity
from bhived_server.search.scoring import Match
from bhived_server.search.segment import Passages, Rows, Segment, TermIds, stretches
from bhived_server.search.standing import nearness
from bhived_server.search.vectors import Vector, agreeing_signs, cosines
from bhived_server.search.words import term_ids

_SPARE_CANDIDATES = 15
"""Keywords and meaning each put forward so many more passages than were asked for."""
_SHORTLIST = 16
"""For each of those, so many passages are chosen by their vectors' signs and get their exact cosine."""
_STEP_OF_STANDING = 0.25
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

    def search(self, query: Query, limit: int) -> tuple[list[Match], list[Match]]:
        """As `scoring.worth_showing`, each lesson with its best passage. There may be more than `limit`."""
        matches: list[Match] = []
        for wording in query.wordings if self.size else []:
            rows, evidence = _best_evidence(self.candidates(wording, limit, query.place), query)
            matches += scoring.judged(rows, evidence, query.trigger, self.size)
        return scoring.worth_showing(matches, query.trigger)

    def candidates(self, wording: Wording, limit: int, place: Place | None = None) -> Candidates:
        return Candidates(self._parts, wording, limit, place)


class Candidates:
    """The passages that one wording puts forward."""

    def __init__(self, parts: Sequence[_Part], wording: Wording, limit: int, place: Place | None) -> None:
        self._parts, self.wording, self._limit = parts, wording, limit
        self._views, self.hive_size = [part.seen_from(place) for part in parts], sum(part.size for part in parts)
        shares = wording.keywords
        ids = np.array(term_ids(shares), np.uint32)
        postings = [part.postings(ids) for part in parts]
        holders = np.add.reduce([each.holders for each in postings]).tolist()
        rare = partial(rarity, passages=self.hive_size, in_a_failure=wording.is_failure)
        self._rarities = dict(zip(shares, map(rare, shares, holders), strict=True))
        weights = np.array(list(self._rarities.values())) * list(shares.values())
        totals = [part.bm25(each, weights) for part, each in zip(parts, postings, strict=True)]
        self._leads = [view.leads(each, limit) for view, each in zip(self._views, totals, strict=True)]
        self.keywords = max(each.max() for each in totals) / (weights.sum() + 1e-9) ** 0.5
        """About the most that any passage has of that measure."""

    def evidence(self, vector: Vector | None) -> tuple[NDArray[Any], Evidence]:
        """The candidates' rows, and their measures. A vector adds the passages that are nearest to it."""
        batches, standings = [], []
        for part, view, leads in zip(self._parts, self._views, self._leads, strict=True):
            nearest = [] if vector is None else view.nearest(part.segment, vector, self._limit)
            rows = np.array([*{*leads, *nearest}], np.intp)
            batches.append(part.segment.taken(rows))
            standings.append(view.standing[rows])
        passages = Passages.joined(batches) if len(batches) > 1 else batches[0]
        if self.wording.is_failure:
            evidence = of_a_failure(self.wording.lines, self._rarities, passages)
        else:
            evidence = of_a_question(self.wording.lines[0], self._rarities, passages)
        if vector is not None:
            evidence["meaning"] = np.where(passages.rows["has_vector"], cosines(passages.vectors, vector), np.nan)
        return passages.rows, evidence | {"standing": np.concatenate(standings), "young": scoring.youth(self.hive_size)}


def _best_evidence(candidates: Candidates, query: Query) -> tuple[NDArray[Any], Evidence]:
    """The model takes most of a search's time, so it runs only if keywords leave doubt or a context must be weighed."""
    if candidates.wording.is_failure and query.trigger != "failure":
        return candidates.evidence(None)  # The vector is that of the whole paste.
    is_plain = query.trigger or (candidates.keywords >= scoring.PROMISING and not query.context)
    if query.can_embed and is_plain:
        rows, evidence = candidates.evidence(None)
        if not scoring.needs_the_model(evidence, query.trigger, candidates.hive_size):
            return rows, evidence
    query.embed()
    return candidates.evidence(query.vector)


class _View(NamedTuple):
    """The passages that the searches from one place may find, in pools so that none crowds another out."""

    standing: NDArray[np.float32]
    """For each row of the segment."""
    pools: list[tuple[Rows, int]]
    """Each with the number of its spare candidates."""

    def leads(self, totals: Measures, limit: int) -> list[int]:
        """Those of each pool with the highest keyword totals."""
        is_lead = totals > 0
        leads = [(rows.compress(is_lead.take(rows)), spare) for rows, spare in self.pools]
        return [row for rows, spare in leads for row in _best(rows, totals[rows], limit + spare).tolist()]

    def nearest(self, segment: Segment, vector: Vector, limit: int) -> list[int]:
        agreeing = agreeing_signs(segment.signs, vector)
        found: list[int] = []
        for rows, spare in self.pools:
            shortlist = _best(rows, agreeing[rows], _SHORTLIST * (limit + spare))
            found += _best(shortlist, cosines(segment.vectors.take(shortlist, axis=0), vector), limit + spare).tolist()
        return found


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
        self.seen_from = lru_cache(16)(partial(_view, segment.rows, self._is_live))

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

    @cached_property
    def _lengths(self) -> NDArray[np.float32]:
        """In an array of their own, which is quicker to pick from than the table of rows."""
        return self.segment.rows["length"].astype(np.float32)


def _view(rows: NDArray[Any], is_live: NDArray[np.bool_], place: Place | None) -> _View:
    """Advice and mistakes each have a pool. Updates also have one, and so does each step of a good standing."""
    near = nearness(rows, place or Place())
    is_visible = is_live & (~rows["only_here"] | (near > 0)) if place else is_live
    standing = rows["track_record"] + near
    steps = np.ceil(standing / _STEP_OF_STANDING) * is_visible
    pools = [(is_visible & (rows["is_mistake"] == kind), _SPARE_CANDIDATES) for kind in (False, True)]
    pools += [(is_visible & rows["is_update"], 0), *((steps == step, 0) for step in np.unique(steps[steps > 0]))]
    return _View(standing, [(np.flatnonzero(is_in), spare) for is_in, spare in pools if is_in.any()])


def _best(rows: Rows, values: NDArray[Any], count: int) -> Rows:
    """The rows with the largest values, in no order."""
    return rows[values.argpartition(-count)[-count:]] if len(rows) > count else rows
