"""Finds the stored vectors nearest to a query's.

Comparing only the sign of each dimension is fast enough to do for every lesson. That gives a shortlist,
which is then compared exactly. There is no graph to build at start or to repair after a write.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]

DIMENSIONS = 384
SHORTLIST = 1000
SCALE = 256  # No dimension of the model's unit vectors comes near 0.5, so this fills a signed byte.


def pack(vector: Vector) -> bytes:
    return np.clip(np.rint(vector * SCALE), -127, 127).astype(np.int8).tobytes()


class VectorIndex:
    def __init__(self) -> None:
        self._numbers: list[int] = []
        self._rows: dict[int, int] = {}
        self._vectors = np.empty((0, DIMENSIONS), np.int8)
        self._signs = np.empty((DIMENSIONS // 64, 0), np.uint64)  # A column per lesson scans fastest.

    def add(self, number: int, packed: bytes) -> None:
        row = len(self._numbers)
        if row == len(self._vectors):
            more = row // 2 + 1
            self._vectors = np.pad(self._vectors, ((0, more), (0, 0)))
            self._signs = np.pad(self._signs, ((0, 0), (0, more)))
        self._vectors[row] = np.frombuffer(packed, np.int8)
        self._signs[:, row] = _signs(self._vectors[row])
        self._rows[number] = row
        self._numbers.append(number)

    def discard(self, number: int) -> None:
        if number not in self._rows:
            return
        row, last = self._rows[number], len(self._numbers) - 1
        self._vectors[row], self._signs[:, row] = self._vectors[last], self._signs[:, last]
        self._numbers[row] = self._numbers[last]
        self._rows[self._numbers.pop()] = row
        del self._rows[number]

    def nearest(self, query: Vector, count: int) -> list[int]:
        differing = np.bitwise_count(self._signs[:, : len(self._numbers)] ^ _signs(query)[:, None])
        rows = _smallest(differing.sum(axis=0, dtype=np.int32), SHORTLIST)
        return [self._numbers[row] for row in rows[_smallest(-self._cosines(query, rows), count)]]

    def cosines(self, query: Vector, numbers: Iterable[int]) -> dict[int, float]:
        """Leaves out the lessons that have no vector."""
        known = [number for number in numbers if number in self._rows]
        rows = np.array([self._rows[number] for number in known], np.intp)
        return dict(zip(known, self._cosines(query, rows).tolist(), strict=True))

    def _cosines(self, query: Vector, rows: NDArray[np.intp]) -> Vector:
        # Unlike `@`, einsum wakes no BLAS threads, which cost more than they save at this size.
        cosines: Vector = np.einsum("ij,j", self._vectors[rows].astype(np.float32), query / SCALE)
        return cosines


def _signs(vector: Vector | NDArray[np.int8]) -> NDArray[np.uint64]:
    return np.packbits(vector > 0).view(np.uint64)


def _smallest(values: Vector | NDArray[np.int32], count: int) -> NDArray[np.intp]:
    """The positions of the smallest values, in no order."""
    return np.argpartition(values, count)[:count] if len(values) > count else np.arange(len(values))
