"""Weighs the evidence for a passage, and decides which lessons are worth showing.

The weights add up to points, which are the logarithm of the odds that a lesson helps. `benchmarks/fit_search.py`
fits them. A score depends on the query and the lesson. What a lesson needs in order to be shown depends also on who
searches, and on the size of the hive.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bhived_server.search.evidence import Evidence, Measures
from bhived_server.search.query import Trigger

Weights = dict[str, float]


class Formula(NamedTuple):
    """One way to turn evidence into points."""

    weights: Weights
    """In a hive of the usual size, a lesson is shown from 0 points. That threshold is called the bar."""
    bar_growth: float
    """How far the bar rises in a hive ten times as large, where more lessons come close by chance."""
    small_hive_discount: float = 0
    """How much further the bar of an asked search falls in a hive a tenth as large."""
    caution: float = 0
    """The share of `CAUTION` that applies when a message is scored this way."""


BY_MEANING = Formula(
    {"meaning": 20.2, "keywords": 3.7, "chattiness": 2.8, "constant": -12.4},
    bar_growth=0.25,
    small_hive_discount=0.5,
    caution=1,
)
BY_KEYWORDS = Formula(
    {"keywords": 6.3, "title": 3.7, "longest_quote": 1.3, "chattiness": 2.0, "constant": -9.8},
    bar_growth=1.45,
    caution=0.6,
)
BY_ERROR_LINE = Formula(
    {
        "coverage": 3.2,
        "quoted": 3.1,
        "longest_quote": 2.5,
        "rarest_word": 5.2,
        "program": 3.5,
        "general_page": -7.2,
        "constant": -10.2,
    },
    bar_growth=0.5,
)
CAUTION: Weights = {"length": 8.6, "own_bug": 5.4, "constant": -1.3}
"""What recall asks of a message beyond the bar. A long task has many words to match by chance, and its own bugs."""

# The rest is chosen, not fitted.
NAMES = 14
"""The points for holding a question's rare names. The labelled queries have too few of those to fit this."""
ERROR_NAME = 6
"""The points for holding an error's own rare name, such as `NoRegionError`, even without its message."""
OTHER_MISSING_NAME = 5
"""What a lesson loses if it quotes the same error about another module, command or library."""
QUOTED_REASON_DISCOUNT = math.log(10)
"""How far the bar falls for a lesson that quotes an error's reason, in a hive a tenth as large.

The odds that some lesson does so by chance are a tenth there.
"""
LEAST_CAUTION = 0.7
"""So that recall is stricter than an asked search on a short message too."""
UNCONFIRMED = 2
"""What keywords lose when the model does not agree. It reads only a passage's start, and knows no rare names."""
DECISIVE = 6
"""With so many points from keywords alone, the model would hardly change the answer."""
PROMISING = 1.3
"""If no passage has this much of the measure "keywords", none is likely to be decisive."""
USUAL_SIZE = 2500
_POINTS_PER_SCORE = 4


class RunnersUp(NamedTuple):
    """Once a lesson clears the bar, others are shown with it if they are within so many points of both."""

    below_the_bar: float
    behind_the_best: float


ASKED, RECALLED = RunnersUp(2.5, math.inf), RunnersUp(1, 3.5)


class Match(NamedTuple):
    number: int
    part: int
    """Which of the lesson's passages."""
    points: float
    margin: float
    """By how many points it clears its bar."""

    @property
    def score(self) -> float:
        """From 0 to 1, and 0.5 at 0 points."""
        return 1 / (1 + math.exp(-self.points / _POINTS_PER_SCORE))


def points(weights: Weights, evidence: Evidence) -> Measures:
    total: Measures = sum((weight * evidence[name] for name, weight in weights.items()), np.zeros(1))
    return total


def is_decisive(evidence: Evidence) -> bool:
    return bool((points(BY_KEYWORDS.weights, evidence) + NAMES * evidence["names"] >= DECISIVE).any())


def points_and_margins(evidence: Evidence, trigger: Trigger, hive_size: int) -> Measures:
    """Two rows, with a column for each passage: its points, and by how many it clears its bar."""
    size = math.log10(hive_size / USUAL_SIZE)  # 1 for ten times the usual size, and -1 for a tenth.
    smallness = max(-size, 0)

    def by(formula: Formula) -> Measures:
        earned = points(formula.weights, evidence)
        return np.array([earned, earned - formula.bar_growth * size])

    if evidence["is_error_line"]:
        judgement = by(BY_ERROR_LINE)
        judgement += ERROR_NAME * evidence["error_name"]
        judgement -= OTHER_MISSING_NAME * evidence["other_missing_name"]
        judgement[1] += QUOTED_REASON_DISCOUNT * smallness * evidence["quoted_reason"]
        return judgement
    judgement = by(BY_KEYWORDS)
    if "meaning" in evidence:  # It is NaN for a passage without a vector.
        judgement = np.fmax(by(BY_MEANING), judgement - UNCONFIRMED * ~np.isnan(evidence["meaning"]))
    judgement += NAMES * evidence["names"]
    formula = BY_MEANING if "meaning" in evidence else BY_KEYWORDS
    if trigger:
        judgement[1] -= np.maximum(formula.caution * points(CAUTION, evidence), LEAST_CAUTION)
        return judgement
    judgement[1] += formula.small_hive_discount * smallness
    # Whoever types bare keywords expects every lesson that holds them all. A soft floor keeps their order.
    return np.where(evidence["has_every_keyword"], np.logaddexp(judgement, 0), judgement)


def judged(rows: NDArray[Any], evidence: Evidence, trigger: Trigger, hive_size: int) -> Iterable[Match]:
    """The passages that clear their bar, or nearly."""
    judgement = points_and_margins(evidence, trigger, hive_size)
    is_close = judgement[1] > -ASKED.below_the_bar
    rows = rows[is_close]
    return map(Match, rows["number"].tolist(), rows["part"].tolist(), *judgement[:, is_close].tolist())


def worth_showing(matches: Iterable[Match], trigger: Trigger) -> list[Match]:
    """Best first, and each lesson once."""
    ranked = sorted(matches, key=lambda match: (-match.points, match.part))
    clear = [match for match in ranked if match.margin >= 0]
    if not clear:
        return []
    runners_up = RECALLED if trigger else ASKED
    best: dict[int, Match] = {}
    for match in ranked:
        if match.margin > -runners_up.below_the_bar and match.points > clear[0].points - runners_up.behind_the_best:
            best.setdefault(match.number, match)
    return list(best.values())
