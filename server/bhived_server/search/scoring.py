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


class Scale(NamedTuple):
    weights: Weights
    """In a hive of the usual size, a lesson is shown from 0 points."""
    recall_bar: Weights
    """What a message needs beyond that. A long task has many words to match by chance, and its errors are its own."""
    bar_per_tenfold: float
    """The more lessons there are, the closer one of them comes by chance."""


BY_MEANING = Scale(
    weights={"meaning": 20.7, "keywords": 3.7, "rarest_name": 2.6, "story": 2.5, "constant": -12.6},
    recall_bar={"length": 2.3, "chat": -2.6, "slip": 3.8, "constant": -2.2},
    bar_per_tenfold=0.5,
)
BY_KEYWORDS = Scale(
    weights={"keywords": 6.6, "title": 3.9, "longest_quote": 1.7, "rarest_name": 2.6, "story": 1.8, "constant": -9.7},
    recall_bar={"length": 1.8, "chat": -1.3, "slip": 2.9, "constant": -4.3},
    bar_per_tenfold=1.3,
)
BY_ERROR_LINE = Scale(
    weights={
        "coverage": 4.4,
        "quoted": 2.4,
        "longest_quote": 2.8,
        "rarest_word": 4.5,
        "program": 3.5,
        "textbook": -6.9,
        "constant": -10.3,
    },
    recall_bar={},
    bar_per_tenfold=0.5,
)

USUAL_SIZE = 2500
LEAST_CAUTION = 0.7
"""Any message needs at least so many points more than an asked search."""
DECISIVE = 4
"""With so many points from keywords alone, the model would not change the answer, so it is not run."""
RUNNER_UP = 2
"""Once an asked search has found something, lessons that miss the bar by less than this come along."""
OUTCLASSED = 3
"""Recall leaves out the lessons that are so far behind the best."""
_POINTS_PER_SCORE = 4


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
    return bool((points(BY_KEYWORDS.weights, evidence) >= DECISIVE).any())


def judged(rows: NDArray[Any], evidence: Evidence, trigger: Trigger, hive_size: int) -> Iterable[Match]:
    def on(scale: Scale) -> Measures:
        earned = points(scale.weights, evidence)
        bar = scale.bar_per_tenfold * math.log10(hive_size / USUAL_SIZE)
        caution = np.maximum(points(scale.recall_bar, evidence), LEAST_CAUTION) if trigger == "message" else 0
        return np.array([earned, earned - bar - caution])

    judgement = on(BY_ERROR_LINE if trigger == "failure" else BY_KEYWORDS)
    if "meaning" in evidence:
        judgement = np.where(np.isnan(evidence["meaning"]), judgement, on(BY_MEANING))
    if not trigger:
        # Whoever types bare keywords expects every lesson that holds them all. The softened floor keeps their order.
        judgement = np.where(evidence["has_every_keyword"], np.logaddexp(judgement, 0), judgement)
    return map(Match, rows["number"].tolist(), rows["part"].tolist(), *judgement.tolist())


def worth_showing(matches: Iterable[Match], trigger: Trigger) -> list[Match]:
    """Best first, and each lesson once."""
    ranked = sorted(matches, key=lambda match: (-match.points, match.part))
    clear = [match for match in ranked if match.margin >= 0]
    if not clear:
        return []
    if trigger:
        shown = [match for match in clear if match.points > clear[0].points - OUTCLASSED]
    else:
        shown = [match for match in ranked if match.margin > -RUNNER_UP]
    best: dict[int, Match] = {}
    for match in shown:
        best.setdefault(match.number, match)
    return list(best.values())
