"""Turns the evidence for a lesson into a score, and decides which scores are worth showing."""

import math
from typing import NamedTuple

from bhived_server.search.keywords import Overlap
from bhived_server.search.query import Query

CUT_OFF = 0.5
"""Unless the best lesson scores this, the search returns nothing."""
RUNNER_UP = 0.46
"""Once it does, the hive knows the subject, and lessons down to this score come along."""

CHATTY = 30
"""So many filler words earn the whole allowance for chat."""


class Scale(NamedTuple):
    """What each kind of evidence adds to the cosine, and the sum that reaches the cut-off."""

    keywords: float
    error_name: float
    chat: float
    """Chat around a problem lowers its cosine with every lesson."""
    bar: float
    bar_per_tenfold: float
    """The more lessons there are, the closer one of them comes by chance."""


WITH_MODEL = Scale(keywords=0.045, error_name=0.01, chat=0.08, bar=0.5, bar_per_tenfold=0.025)
KEYWORDS_ONLY = Scale(keywords=1, error_name=0.25, chat=0, bar=1.5, bar_per_tenfold=0.65)


def score(query: Query, overlap: Overlap, cosine: float | None, hive_size: int) -> float:
    """From 0 to 1. Evidence that just reaches the bar gives 0.5, and twice as much gives 0.75."""
    scale = KEYWORDS_ONLY if cosine is None else WITH_MODEL
    evidence = (
        (cosine or 0)
        + scale.keywords * overlap.strength
        + scale.error_name * overlap.error_name
        + scale.chat * min(query.filler_count / CHATTY, 1)
    )
    bars = evidence / (scale.bar + scale.bar_per_tenfold * math.log10(hive_size))
    if overlap.is_complete and not query.filler_count:
        # Whoever types bare keywords expects every lesson that holds them all.
        bars = max(bars, 1 + bars / 10)
    return 1 - math.pow(0.5, max(bars, 0))
