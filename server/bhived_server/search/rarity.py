"""How much it says that a query and a lesson share a word."""

import math
from functools import cache
from importlib.resources import files

PRIOR_LESSONS = 1000
"""A small hive cannot tell which words are rare, so it counts as if it also held so many typical lessons."""
RAREST = 1 / 4000
"""No word counts as rarer than this share of lessons, so that scores do not grow with the hive."""
_KANA_ENDING = 0.25  # Pairs of hiragana are Japanese grammar, which any two texts share.


def rarity(term: str, holders: int, passages: int, *, in_a_failure: bool) -> float:
    """From 0, for a word that every passage holds, to 1."""
    usual = _KANA_ENDING if "ぁ" <= min(term) <= max(term) <= "ゟ" else _usual_shares(in_a_failure).get(term, RAREST)
    share = (holders + PRIOR_LESSONS * usual) / (passages + PRIOR_LESSONS)
    return math.log(max(share, RAREST)) / math.log(RAREST)


@cache
def _usual_shares(in_a_failure: bool) -> dict[str, float]:
    names = ["common_words.txt", "common_in_failures.txt"][: 1 + in_a_failure]
    lines = [line for name in names for line in (files(__package__) / name).read_text("ascii").splitlines()]
    rows = [line.split() for line in lines if not line.startswith("#")]
    return {term: float(share) for share, *terms in rows for term in terms}
