"""Means, ratios and shares with their 95% intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

from rcpscan.stats.student import t_quantile, t_tail

_UPPER = 0.975
_WIDEST_LOG_RATIO = 30  # An interval this wide says nothing, and a wider one could overflow.
_Z = NormalDist().inv_cdf(_UPPER)


class Sample(NamedTuple):
    mean: float
    deviation: float | None
    """The sample deviation; None for a single value."""
    size: int

    @classmethod
    def of(cls, values: Sequence[float]) -> Sample:
        mean = fmean(values) if min(values) != max(values) else values[0]
        squares = math.fsum((value - mean) ** 2 for value in values)
        return cls(mean, math.sqrt(squares / (len(values) - 1)) if len(values) > 1 else None, len(values))

    @property
    def cv(self) -> float | None:
        return self.deviation / self.mean if self.deviation is not None and self.mean else None

    def interval(self) -> tuple[float, float] | tuple[None, None]:
        """The t interval of the mean of a quantity that cannot be negative."""
        if self.deviation is None:
            return None, None
        reach = t_quantile(_UPPER, self.size - 1) * self.deviation / math.sqrt(self.size)
        return max(self.mean - reach, 0.0), self.mean + reach

    def p90(self) -> float | None:
        """The bound that nine in ten further values are predicted to stay under."""
        if self.deviation is None:
            return None
        return self.mean + t_quantile(0.9, self.size - 1) * self.deviation * math.sqrt(1 + 1 / self.size)


class Ratio(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None
    p_greater: float | None = None
    """One-sided p against a ratio of 1 or less."""

    @property
    def p_different(self) -> float | None:
        return None if self.p_greater is None else 2 * min(self.p_greater, 1 - self.p_greater)


def ratio_of_means(top: Sample, bottom: Sample) -> Ratio:
    """Welch's t on the log of the ratio."""
    value = top.mean / bottom.mean
    if top.cv is None or bottom.cv is None:
        return Ratio(value)
    above, below = top.cv**2 / top.size, bottom.cv**2 / bottom.size
    error = math.sqrt(above + below)
    if error < 1e-12:
        return Ratio(value, value, value, 0.5 if math.isclose(value, 1) else float(value < 1))
    degrees = (above + below) ** 2 / (above**2 / (top.size - 1) + below**2 / (bottom.size - 1))
    spread = math.exp(min(t_quantile(_UPPER, degrees) * error, _WIDEST_LOG_RATIO))
    return Ratio(value, value / spread, value * spread, t_tail(math.log(value) / error, degrees))


def wilson(hits: int, trials: int) -> tuple[float, float]:
    centre = (hits + _Z**2 / 2) / (trials + _Z**2)
    reach = _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4) / (trials + _Z**2)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)


def paired_interval(gained: int, lost: int, pairs: int) -> tuple[float, float] | tuple[None, None]:
    """The normal interval of the mean of differences that are +1, -1 or 0."""
    if pairs < 2:
        return None, None
    mean = (gained - lost) / pairs
    reach = _Z * math.sqrt(max(gained + lost - pairs * mean**2, 0) / (pairs - 1) / pairs)
    return mean - reach, mean + reach


def olympic[T: (float, tuple[float, int])](values: Sequence[T], dropped: int, failed: int = 0) -> list[T]:
    """The values in order, without the `dropped` smallest and largest; `failed` more count as the largest."""
    end = len(values) + failed - dropped
    return sorted(values)[dropped : max(end, 0)] if failed <= dropped else []
