"""Vectors as they are stored, and two ways to compare them with a query's: a quick one and an exact one."""

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]
Packed = NDArray[np.int8]
"""A row for each vector."""

DIMENSIONS = 384
_SCALE = 256  # No dimension of the model's unit vectors comes near 0.5, so this fills a signed byte.


def pack(vector: Vector) -> bytes:
    return np.clip(np.rint(vector * _SCALE), -127, 127).astype(np.int8).tobytes()


def packed_rows(stored: bytes) -> Packed:
    return np.frombuffer(stored, np.int8).reshape(-1, DIMENSIONS)


def unpack(stored: bytes) -> Vector:
    """A row for each vector."""
    return packed_rows(stored).astype(np.float32) / _SCALE


def signs(vectors: Packed | Vector) -> NDArray[np.uint64]:
    """One bit for each dimension. A column for each vector, which scans fastest."""
    return np.ascontiguousarray(np.packbits(vectors > 0, axis=1).view(np.uint64).T)


def agreeing_signs(stored_signs: NDArray[np.uint64], query: Vector) -> NDArray[np.int32]:
    """Ranks much as the cosine does, and is quick enough to do for every passage. So there is no graph to keep."""
    agreeing = np.zeros(stored_signs.shape[1], np.int16)
    for stored, wanted in zip(stored_signs, ~signs(query[None]), strict=True):  # Row by row stays in the cache.
        agreeing += np.bitwise_count(stored ^ wanted)
    return agreeing.astype(np.int32)  # NumPy finds the largest of these five times as fast.


def cosines(vectors: Packed, query: Vector) -> Vector:
    # Unlike `@`, vecdot wakes no BLAS threads, which cost more than they save at this size.
    products: Vector = np.vecdot(vectors.astype(np.float32), query / _SCALE)
    return products
