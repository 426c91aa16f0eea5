"""A batch of passages as flat arrays, which never change and so can be shared by threads and saved as they are."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bhived_server.search.error_parts import missing_terms
from bhived_server.search.passages import passages
from bhived_server.search.vectors import DIMENSIONS, Packed, packed_rows, signs
from bhived_server.search.words import compounds, humps, term_ids, terms

Rows = NDArray[np.intp]
TermIds = NDArray[np.uint32]

_BREAK = "|"  # No query has this term, so no run of words goes across it.
_ROW = np.dtype(
    [
        ("number", np.int64),
        ("mark", np.int64),
        ("part", np.int32),  # Which of the lesson's passages it is.
        ("length", np.int32),  # In terms.
        ("title_length", np.int32),
        ("is_mistake", np.bool_),
        ("has_vector", np.bool_),
        ("needs_embedding", np.bool_),
    ],
    align=True,
)


class Entry(NamedTuple):
    """A lesson to be indexed."""

    number: int
    title: str
    text: str
    is_mistake: bool = False
    vector: bytes | None = None
    needs_embedding: bool = False
    """The database lacks a current vector for it."""
    mark: int = 0
    """What it adds to the checksum that compares an index with the database."""


class Passages(NamedTuple):
    rows: NDArray[Any]
    terms: TermIds
    """Those of all rows, end to end. Each row's title comes first."""
    vectors: Packed
    """Without columns in a hive that has no model."""

    @classmethod
    def of(cls, entries: Iterable[Entry], *, with_vectors: bool) -> Passages:
        rows, ids, vectors = [], [], []
        for entry in entries:
            stored = packed_rows(entry.vector or bytes(DIMENSIONS))
            flags = entry.is_mistake, bool(entry.vector), entry.needs_embedding
            for part, passage in enumerate(passages(entry.title, entry.text)):
                title, text = _indexed(passage.title), _indexed(passage.text)
                rows.append((entry.number, 0 if part else entry.mark, part, len(title + text), len(title), *flags))
                ids += term_ids(title + text)
                vectors.append(stored[min(part, len(stored) - 1)])  # An older revision may have made fewer.
        packed = np.array(vectors, np.int8).reshape(-1, DIMENSIONS)[:, : DIMENSIONS if with_vectors else 0]
        return cls(np.array(rows, _ROW), np.array(ids, np.uint32), packed)

    @classmethod
    def joined(cls, batches: Sequence[Passages]) -> Passages:
        rows, ids, vectors = zip(*batches, strict=True)
        return cls(np.concatenate(rows, dtype=_ROW), np.concatenate(ids), np.concatenate(vectors))

    def only(self, kept: NDArray[np.bool_]) -> Passages:
        return Passages(self.rows[kept], self.terms[kept.repeat(self.rows["length"])], self.vectors[kept])


class Segment(NamedTuple):
    """Passages, and the tables that find them."""

    rows: NDArray[Any]
    terms: TermIds
    vectors: Packed
    term_starts: NDArray[np.int64]
    signs: NDArray[np.uint64]
    vocabulary: TermIds
    """Sorted. It ends with the largest id, so that looking up any term lands inside it."""
    holder_starts: NDArray[np.int64]
    holders: NDArray[np.uint32]
    """For each term of the vocabulary in turn, the rows that hold it."""
    times: NDArray[np.uint8]
    """How often each of those rows does."""

    @classmethod
    def of(cls, batch: Passages) -> Segment:
        lengths = batch.rows["length"]
        pairs = batch.terms.astype(np.uint64)
        pairs <<= 32
        pairs |= np.arange(len(lengths), dtype=np.uint32).repeat(lengths)
        pairs.sort()
        pairs, times = _counted(pairs)
        ids = (pairs >> 32).astype(np.uint32)
        starts = _starts_of_repeats(ids)
        return cls(
            *batch,
            term_starts=lengths.cumsum(dtype=np.int64) - lengths,
            signs=signs(batch.vectors),
            vocabulary=np.append(ids[starts], np.uint32(0xFFFFFFFF)),
            holder_starts=np.append(starts, [len(ids), len(ids)]),
            holders=pairs.astype(np.uint32),
            times=times,
        )

    @property
    def passages(self) -> Passages:
        return Passages(self.rows, self.terms, self.vectors)

    def taken(self, rows: Rows) -> Passages:
        """Like `passages.only`, in a time that does not depend on the size of the segment."""
        chosen = self.rows[rows]
        return Passages(chosen, self.terms[stretches(self.term_starts[rows], chosen["length"])], self.vectors[rows])

    def look_up(self, ids: TermIds) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each term, where its holders start and how many they are."""
        places = self.vocabulary.searchsorted(ids)
        starts = self.holder_starts[places]
        return starts, (self.holder_starts[places + 1] - starts) * (self.vocabulary[places] == ids)


def stretches(starts: NDArray[np.int64], lengths: NDArray[Any]) -> Rows:
    """`range(start, start + length)` for each pair, end to end."""
    offsets: Rows = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return offsets + np.arange(len(offsets))


def _indexed(text: str) -> list[str]:
    return [*terms(text), _BREAK, *compounds(text), *humps(text), *missing_terms(text), _BREAK]


def _counted(ordered: NDArray[np.uint64]) -> tuple[NDArray[np.uint64], NDArray[np.uint8]]:
    """Like `np.unique` with counts, without sorting a copy."""
    starts = _starts_of_repeats(ordered)
    times = np.diff(starts.astype(np.int32), append=np.int32(len(ordered))).clip(max=255).astype(np.uint8)
    return ordered[starts], times


def _starts_of_repeats(ordered: NDArray[Any]) -> Rows:
    is_new = np.ones(len(ordered), np.bool_)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(is_new)
