"""How much it says that a query and a lesson share a word."""

import math
from functools import cache
from importlib.resources import files

PRIOR_LESSONS = 1000
"""A small hive cannot tell which words are rare, so it counts as if it also held so many typical lessons."""
RAREST = 1 / 4000
"""No word counts as rarer than this share of lessons, so that scores do not grow with the hive."""


def rarity(term: str, holders: int, passages: int) -> float:
    """From 0, for a word that every passage holds, to 1."""
    share = (holders + PRIOR_LESSONS * _usual_shares().get(term, RAREST)) / (passages + PRIOR_LESSONS)
    return math.log(max(share, RAREST)) / math.log(RAREST)


@cache
def _usual_shares() -> dict[str, float]:
    lines = (files(__package__) / "common_words.txt").read_text("ascii").splitlines()
    rows = [line.split() for line in lines if not line.startswith("#")]
    return {term: float(share) for share, *terms in rows for term in terms}
