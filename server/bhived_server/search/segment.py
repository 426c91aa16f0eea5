"""A batch of passages as flat arrays, which never change and so can be shared by threads and saved as they are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bhived_server.search import quotes
from bhived_server.search.passages import passages
from bhived_server.search.standing import DEPTH, folder_ids, name_id
from bhived_server.search.vectors import DIMENSIONS, Packed, packed_rows, signs
from bhived_server.search.words import compounds, humps, term_ids, terms

Rows = NDArray[np.intp]
TermIds = NDArray[np.uint32]

_BREAK = "|"  # No query has this term, so no run of words goes across it.
_MOST_QUOTES = _KEPT_LINES = 3
_ROW = np.dtype(
    [
        *((name, np.int64) for name in ("number", "mark", "project")),
        ("folder", np.int32, DEPTH),
        ("track_record", np.float32),
        ("part", np.int32),  # Which of the lesson's passages it is, or shows.
        ("length", np.int32),  # In terms.
        ("fields", np.int32, 2 + _MOST_QUOTES),  # The lengths of its title, its text and the errors that it quotes.
        *((name, np.bool_) for name in ("only_kept", "is_mistake", "is_update", "only_here")),
        *((name, np.bool_) for name in ("has_vector", "needs_embedding")),
    ],
    align=True,
)


class Entry(NamedTuple):
    """A lesson to be indexed."""

    number: int
    title: str
    text: str
    type: str = "instruction"
    vector: bytes | None = None
    needs_embedding: bool = False
    """The database lacks a current vector for it."""
    mark: int = 0
    """What it adds to the checksum that compares an index with the database."""
    failures: Sequence[dict[str, Any]] = ()
    project: str | None = None
    folder: str | None = None
    only_here: bool = False
    track_record: float = 0


class Passages(NamedTuple):
    rows: NDArray[Any]
    terms: TermIds
    """Those of all rows, end to end. Each has its fields in turn."""
    vectors: Packed
    """Without columns in a hive that has no model."""

    @classmethod
    def of(cls, entries: Iterable[Entry], *, with_vectors: bool) -> Passages:
        rows, ids, vectors = [], [], []
        for entry in entries:
            stored = packed_rows(entry.vector or bytes(DIMENSIONS))
            place = name_id(entry.project), folder_ids(entry.folder), entry.track_record
            kind = entry.type == "mistake", entry.type == "update", entry.only_here
            for index, (part, only_kept, fields) in enumerate(_rows_of(entry)):
                lengths = [*map(len, fields), *[0] * _MOST_QUOTES][: 2 + _MOST_QUOTES]
                flags = only_kept, *kind, bool(entry.vector), entry.needs_embedding
                rows.append((entry.number, 0 if index else entry.mark, *place, part, sum(lengths), lengths, *flags))
                ids += term_ids(term for field in fields[: len(lengths)] for term in field)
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


def _rows_of(entry: Entry) -> Iterator[tuple[int, bool, list[list[str]]]]:
    """A row for each passage. A kept failure joins the passage that is most like it, each in a row of its own."""
    parts = passages(entry.title, entry.text)
    texts = [_indexed(passage.text) for passage in parts]
    kept = [quotes.slots(each["lines"][0], each.get("values", ())) for each in entry.failures]
    joining = defaultdict(list)
    for failure, slots in zip(entry.failures, kept, strict=True):
        lines = [quotes.plain(line) for line in failure["lines"][:_KEPT_LINES]]
        likeness = [len(set(terms(" ".join(lines))).intersection(text)) for text in texts]
        joining[likeness.index(max(likeness))].append((lines, slots))
    for part, (passage, text) in enumerate(zip(parts, texts, strict=True)):
        title, quoted = _indexed(passage.title), quotes.quotes_in(f"{passage.title}\n{passage.text}")
        own = quotes.slots_of_a_lesson(passage.title, passage.text, quoted)
        for lines, slots in joining.get(part, [([], set())]):
            marks = quotes.marks([*title, *title, *text], own, slots, kept)
            messages = filter(None, map(quotes.message_terms, [*lines[:1], *(quoted or lines[1:])]))
            searched = [*text, *(term for line in lines for term in _indexed(line)), *marks, _BREAK]
            yield part, bool(lines) and not quoted, [title, searched, *([*message, _BREAK] for message in messages)]


def _indexed(text: str) -> list[str]:
    return [*terms(text), _BREAK, *compounds(text), *humps(text), _BREAK]


def _counted(ordered: NDArray[np.uint64]) -> tuple[NDArray[np.uint64], NDArray[np.uint8]]:
    """Like `np.unique` with counts, without sorting a copy."""
    starts = _starts_of_repeats(ordered)
    times = np.diff(starts.astype(np.int32), append=np.int32(len(ordered))).clip(max=255).astype(np.uint8)
    return ordered[starts], times


def _starts_of_repeats(ordered: NDArray[Any]) -> Rows:
    is_new = np.ones(len(ordered), np.bool_)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return np.flatnonzero(is_new)
