"""The one figure of a group that ratios, costs and deadlines rest on, with the run times behind it."""

from collections.abc import Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from rcpscan.stats.intervals import Sample

TimedBy = Literal["mean time", "score"]


class Timing(NamedTuple):
    sample: Sample | None
    """Centred on the figure."""
    bound: float | None = None
    """The time that must fit a deadline."""
    times: Sequence[float] = ()
    averaged: Sequence[float] = ()
    """The times that the figure is the mean of."""
    withheld_because: str | None = None

    @property
    def minutes(self) -> float | None:
        return self.sample.mean if self.sample else None

    @property
    def comparable(self) -> Sample | None:
        """Survivors' means flatter a group, so one with a miss takes no part in comparisons."""
        return None if self.withheld_because else self.sample

    def longer_by(self, minutes: float) -> Timing:
        return self._replace(
            sample=self.sample and self.sample._replace(mean=self.sample.mean + minutes),
            bound=self.bound and self.bound + minutes,
            averaged=[each + minutes for each in self.averaged],
        )


def mean_timing(minutes: Sequence[float | None], converged: int) -> Timing:
    """`minutes` has an entry for every run."""
    times = [each for each in minutes if each]
    sample = Sample.of(times) if times else None
    if converged < len(minutes):
        withheld = f"only {converged} of {len(minutes)} runs are known to have reached the target"
    elif sample is None:
        withheld = "its logs give no time"
    elif len(times) < len(minutes):
        withheld = f"only {len(times)} of {len(minutes)} runs have a time"
    else:
        return Timing(sample, sample.p90(), times, times)
    return Timing(sample, None, times, times, withheld)


def score_timing(score: float | None, finished: Sequence[float], kept: Sequence[float]) -> Timing:
    """The run times are scaled as the score is, so that those it averages have it as their mean."""
    if not (score and finished):
        return Timing(None, withheld_because="it has no score")
    kept = kept or finished
    factor = score / fmean(kept)
    times = sorted(minutes * factor for minutes in finished)
    sample = Sample.of(times)._replace(mean=score)
    return Timing(sample, sample.p90(), times, [minutes * factor for minutes in kept])
