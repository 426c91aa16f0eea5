"""The geometry of the overview's charts. It is all in percent, so an SVG stretches while its text keeps its size."""

import math
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

_GRID_STEPS = 4
_MOST_LABELS = 5
_BAR_SHARE = 0.7


class Chart:
    def __init__(self, days: Sequence[dict[str, Any]]) -> None:
        self.searches, answered = (sum(day[name] for day in days) for name in ("searches", "answered"))
        self.share = f"{answered / self.searches:.0%}" if self.searches else "–"
        step, day_width = _round_step(max(day["searches"] for day in days) / _GRID_STEPS), 100 / len(days)
        self.grid = [(100 - 100 * line / _GRID_STEPS, step * line) for line in range(_GRID_STEPS + 1)]
        """Each line's distance from the top, and its number of searches."""
        self.bar_width = _BAR_SHARE * day_width
        bars = [Bar(day, (n + 0.5) * day_width, self.bar_width, step * _GRID_STEPS) for n, day in enumerate(days)]
        self.labelled = bars[:: -math.ceil(len(bars) / _MOST_LABELS)]
        self.points = [bar for bar in bars if bar.searches]
        """A day without searches has no bar, and no share."""


class Trend(Chart):
    """How often a lesson's failures were met. Those after the day on which it was written count as `answered`."""

    def __init__(self, since: str, memory: dict[str, Any], times: Sequence[int]) -> None:
        first = date.fromisoformat(since)
        self.lesson = memory
        self.days_before = min(max((date.fromisoformat(memory["created_at"][:10]) - first).days + 1, 0), len(times))
        self.days_after = len(times) - self.days_before
        self.before, self.after = sum(times[: self.days_before]), sum(times[self.days_before :])
        self.written_at = 100 * self.days_before / len(times)
        super().__init__(
            [
                {"day": str(first + timedelta(n)), "searches": met, "answered": met * (n >= self.days_before)}
                for n, met in enumerate(times)
            ]
        )


class Bar:
    def __init__(self, day: dict[str, Any], middle: float, width: float, most_searches: int) -> None:
        self.day = "{0.day} {0:%b}".format(date.fromisoformat(day["day"]))
        self.searches, self.answered = day["searches"], day["answered"]
        self.middle, self.left = middle, middle - width / 2
        self.height, self.answered_height = 100 * self.searches / most_searches, 100 * self.answered / most_searches
        self.top, self.answered_top = 100 - self.height, 100 - self.answered_height
        self.share = f"{self.answered / max(self.searches, 1):.0%}"


def _round_step(least: float) -> int:
    """The smallest round number that is not below `least`."""
    power: int = 10 ** int(math.log10(max(least, 1)))
    return next(power * factor for factor in (1, 2, 3, 4, 5, 6, 8, 10) if power * factor >= least)
