"""Which of two lessons comes first when they match about as well: the nearer, and the one that has worked.

A lesson's standing is the share by which its points grow for that.
"""

import hashlib
import math
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bhived_server.search.query import Place

DEPTH = 6
"""Folders are told apart down to this level."""
_IN_THE_PROJECT, _ABOVE_OR_BELOW, _IN_THE_FOLDER = 0.375, 0.75, 0.25
_FIRST_SUCCESS, _MOST_SUCCESSES = 0.25, 4


def nearness(rows: NDArray[Any], place: Place) -> NDArray[np.float32]:
    """For each row of a segment. It is 0 unless the lesson is of the place's project."""
    near = np.flatnonzero(np.isin(rows["project"], list(map(name_id, filter(None, place.projects)))))
    theirs, ours = rows["folder"][near], np.array(folder_ids(place.folder))
    is_in_line = ((theirs == ours) | (theirs == 0) | (ours == 0)).all(axis=1)
    shares = np.zeros(len(rows), np.float32)
    shares[near] = _IN_THE_PROJECT + _ABOVE_OR_BELOW * is_in_line + _IN_THE_FOLDER * (theirs == ours).all(axis=1)
    return shares


def track_record(merit: int, votes: int) -> float:
    """Each further success or vote counts for less. Below zero, a lesson's merit says that it keeps failing."""
    counts = merit if merit >= 0 else -_MOST_SUCCESSES, votes
    return _FIRST_SUCCESS * sum(math.copysign(math.sqrt(min(abs(count), _MOST_SUCCESSES)), count) for count in counts)


def name_id(name: str | None) -> int:
    return int.from_bytes(hashlib.sha256(ascii(name).encode()).digest()[:7]) if name else 0


def folder_ids(folder: str | None) -> list[int]:
    """One for each level of its path, and then zeros."""
    paths = accumulate(f"/{name}" for name in (folder or "").split("/") if name not in ("", "."))
    return [*(name_id(path) % 0x7FFFFFFF for path in paths), *[0] * DEPTH][:DEPTH]
