"""The vectors of one team's lessons."""

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]


class VectorIndex:
    def __init__(self) -> None:
        self._vectors: dict[int, Vector] = {}

    def put(self, number: int, stored: bytes) -> None:
        self._vectors[number] = np.frombuffer(stored, np.float32)

    def remove(self, number: int) -> None:
        self._vectors.pop(number, None)

    def similarities(self, query: Vector) -> dict[int, float]:
        return {number: float(vector @ query) for number, vector in self._vectors.items()}
