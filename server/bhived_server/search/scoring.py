"""Weighs the evidence for a passage, and decides which lessons are worth showing.

The weights add up to points, which are the logarithm of the odds that a lesson helps. `benchmarks/fit_search.py`
fits them. `a*b` weighs the product of two measures. A lesson is shown if its points clear the bar, which is 0 for an
asked search in a hive of the usual size.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bhived_server.search.evidence import Evidence, Measures
from bhived_server.search.query import Trigger

Weights = dict[str, float]

BY_MEANING: Weights = {"meaning": 20.0, "keywords": 3.7, "chattiness": 2.8, "constant": -12.3}
BY_KEYWORDS: Weights = {"keywords": 6.3, "title": 3.7, "longest_quote": 1.3, "chattiness": 2.0, "constant": -9.8}
CAUTION: Weights = {"length": 10.2, "own_bug": 4.7, "constant": -2.3}
"""What recall asks of a message beyond the bar. A long task has many words to match by chance, and its own bugs."""
_AT_A_FAILURE = {  # With the model, and by keywords alone.
    "constant": (-12.3, -10.4),
    "young": (2.6, 3.0),
    "is_a_note*young": (-0.4, -0.6),
    "only_kept*young": (-2.9, -3.2),
    "quoted": (4.2, 5.8),
    "words": (1.1, 0.6),
    "first_line": (0.6, 1.8),
    "first_line_quoted": (3.3, 3.3),
    "first_line_quoted*young": (-1.8, -1.9),
    "whole_quote": (2.5, 2.7),
    "name": (1.8, 1.4),
    "rare_word": (4.7, 6.3),
    "rare_word*is_a_note": (2.9, 2.6),
    "title": (-1.5, 0.1),
    "title*young": (2.1, 3.0),
    "general_page": (-5.5, -4.9),
    "general_page*young": (4.7, 3.0),
    "meaning": (8.6, 0),
    "meaning*is_a_note": (1.1, 0),
}
AT_A_FAILURE, AT_A_FAILURE_BY_KEYWORDS = ({name: pair[side] for name, pair in _AT_A_FAILURE.items()} for side in (0, 1))

# The rest is chosen, not fitted.
CHOSEN: Weights = {"other_value": -3, "other_subject": -3, "other_subject*young": -2.5, "only_kept*whole_quote": 3}
"""A lookalike loses more than the fit would take, and a kept failure finds a lesson however vague its text is."""
NAMES = 14
"""The points for holding a question's rare names. The labelled queries have too few of those to fit this."""
LEAST_CAUTION, CAUTION_BY_KEYWORDS = 0.7, 0.6
"""So that recall is stricter than an asked search on a short message too, and the share that holds without a model."""
UNCONFIRMED = 2
"""What keywords lose when the model does not agree. It reads only a passage's start, and knows no rare names."""
DECISIVE, DECISIVE_AT_A_FAILURE = 6, 2
"""With so many points from keywords alone, the model would hardly change the answer."""
PROMISING = 1.3
"""If no passage has this much of the measure "keywords", none is likely to be decisive."""
HIGHEST_MEANING: Weights = {"constant": 0.48, "keywords": 0.12}
"""A passage's cosine with a message is hardly ever above this."""
YOUNG_SIZE, USUAL_SIZE = 40, 2500
# How far the bar rises in a hive ten times as large, where more lessons come close by chance.
_GROWTH_BY_MEANING, _GROWTH_BY_KEYWORDS, _GROWTH_AT_A_FAILURE = 0.25, 1.45, 0.5
_SMALL_HIVE_DISCOUNT = 0.5  # How much further an asked search's bar falls in a hive a tenth as large.
# Once a lesson clears the bar, others are shown if they are within so many points of the bar, and of the best.
ASKED, RECALLED = (2.5, math.inf), (0.5, 3.5)
_POINTS_PER_SCORE, _FEWEST_POINTS_TO_GROW = 4, 3
_MOST_UPDATES = 3


class Match(NamedTuple):
    number: int
    part: int
    """Which of the lesson's passages."""
    is_update: bool
    track_record: float
    points: float
    margin: float
    """By how many points it clears its bar."""
    standing: float
    """The points for its track record and its nearness, which move it among the others and not over its bar."""

    @property
    def score(self) -> float:
        """From 0 to 1, and 0.5 at 0 points."""
        return 1 / (1 + math.exp(-(self.points + self.standing) / _POINTS_PER_SCORE))


def points(weights: Weights, evidence: Evidence) -> Measures:
    total = np.zeros(1)
    for name, weight in weights.items():
        if weight:
            total = total + math.prod((evidence[measure] for measure in name.split("*")), start=weight)
    return total


def youth(hive_size: int) -> float:
    """From 0 for a hive of the usual size or more, to 1 for a young one."""
    return min(max(math.log(USUAL_SIZE / hive_size) / math.log(USUAL_SIZE / YOUNG_SIZE), 0), 1)


def needs_the_model(evidence: Evidence, trigger: Trigger, hive_size: int) -> bool:
    """Not if keywords are decisive. Nor for a message that no likely cosine would lift, as most match nothing."""
    if trigger == "failure":
        return bool(points(AT_A_FAILURE_BY_KEYWORDS | CHOSEN, evidence).max(initial=0) < DECISIVE_AT_A_FAILURE)
    if (points(BY_KEYWORDS, evidence) + NAMES * evidence["names"] >= DECISIVE).any():
        return False
    at_best = evidence | {"meaning": points(HIGHEST_MEANING, evidence)}
    return not trigger or bool((points_and_margins(at_best, trigger, hive_size)[1] >= 0).any())


def points_and_margins(evidence: Evidence, trigger: Trigger, hive_size: int) -> Measures:
    """Two rows, with a column for each passage: its points, and by how many it clears its bar."""
    size = math.log10(hive_size / USUAL_SIZE)  # 1 for ten times the usual size, and -1 for a tenth.
    has_meaning = "meaning" in evidence  # It is NaN for a passage without a vector.

    def by(weights: Weights, bar: float) -> Measures:
        earned = points(weights, evidence)
        return np.array([earned, earned - bar])

    if "quoted" in evidence:
        bar = _GROWTH_AT_A_FAILURE * max(size, 0)
        judgement = by(AT_A_FAILURE_BY_KEYWORDS | CHOSEN, bar)
        return (
            np.where(np.isnan(evidence["meaning"]), judgement, by(AT_A_FAILURE | CHOSEN, bar))
            if has_meaning
            else judgement
        )
    judgement = by(BY_KEYWORDS, _GROWTH_BY_KEYWORDS * size)
    if has_meaning:
        judgement -= UNCONFIRMED * ~np.isnan(evidence["meaning"])
        judgement = np.fmax(by(BY_MEANING, _GROWTH_BY_MEANING * size), judgement)
    judgement += NAMES * evidence["names"]
    if trigger:
        judgement[1] -= np.maximum(points(CAUTION, evidence) * (has_meaning or CAUTION_BY_KEYWORDS), LEAST_CAUTION)
        return judgement
    judgement[1] += _SMALL_HIVE_DISCOUNT * max(-size, 0) * has_meaning
    # Whoever types bare keywords expects every lesson that holds them all. A soft floor keeps their order.
    return np.where(evidence["has_every_keyword"], np.logaddexp(judgement, 0), judgement)


def judged(rows: NDArray[Any], evidence: Evidence, trigger: Trigger, hive_size: int) -> Iterable[Match]:
    """The passages that clear their bar or nearly do, and the updates."""
    earned, margins = points_and_margins(evidence, trigger, hive_size)
    judgement = np.array([earned, margins, evidence["standing"] * earned.clip(_FEWEST_POINTS_TO_GROW)])
    is_close = (margins > -ASKED[0]) | rows["is_update"]
    columns = (rows[name][is_close].tolist() for name in ("number", "part", "is_update", "track_record"))
    return map(Match, *columns, *judgement[:, is_close].tolist())


def worth_showing(matches: Iterable[Match], trigger: Trigger) -> tuple[list[Match], list[Match]]:
    """Best first and each lesson once, and then the best of the other updates, which may be on their subjects."""
    ranked = sorted(matches, key=lambda match: (-match.points - match.standing, match.part))
    if not (clear := [match.points for match in ranked if match.margin >= 0]):
        return [], []
    below_the_bar, behind_the_best = RECALLED if trigger else ASKED
    least = max(clear) - behind_the_best
    best: dict[int, Match] = {}
    for match in ranked:
        is_confirmed = match.track_record > 0 and match.margin >= 0
        if is_confirmed or (match.margin > -below_the_bar and match.points + max(match.standing, 0) > least):
            best.setdefault(match.number, match)
    updates = {match.number: match for match in reversed(ranked) if match.is_update and match.number not in best}
    return list(best.values()), sorted(updates.values(), key=lambda match: -match.points)[:_MOST_UPDATES]
