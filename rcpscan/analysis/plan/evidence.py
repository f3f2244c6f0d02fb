"""What the sources say of one benchmark, and the timings that follow for any chip and count."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from rcpscan.analysis.plan.typical import Cell, cells_of, newest, spread_between_systems
from rcpscan.analysis.prediction import Predictor
from rcpscan.records.groups import Group
from rcpscan.records.plans import Evidence, Typical
from rcpscan.records.settings import Scope
from rcpscan.records.timing import Timing
from rcpscan.stats.intervals import Sample

_WIDTH_OF_90_PERCENT = 2 * 1.645
_UNAVAILABLE = ("Preview", "RDI")


class Estimate(NamedTuple):
    """A time for a chip and a count, with what it rests on."""

    typical: Typical
    timing: Timing
    evidence: Evidence
    uncertainty: float
    groups: Sequence[Group] = ()
    name: str | None = None
    """Of own logs, several of which may be at one count."""
    barred_because: str | None = None


def is_on_offer(group: Group, scope: Scope) -> bool:
    """Open, preview and research results come in only when asked for."""
    is_open = group.setup.division == "open" and "division" not in scope.filters
    is_unavailable = group.system.availability in _UNAVAILABLE and "availability" not in scope.filters
    return not (is_open or is_unavailable)


def unusable_because(group: Group) -> str | None:
    if group.timing.withheld_because:
        return group.timing.withheld_because
    if not group.system.gpus:
        return "it has no GPU count"
    if group.timed_by == "score" and group.score.provisional:
        entered = (group.score.runs_required or 0) - (group.score.runs_to_go or 0)
        return f"its score is provisional, with {entered} of {group.score.runs_required} runs"
    return None


def own_estimate(group: Group, benchmark: str, evidence: Evidence, name: str) -> Estimate:
    """One group on its own. It must have a time and a count."""
    timing = group.timing
    ends = {"minutes_low": min(timing.times), "minutes_high": max(timing.times)}
    typical = Cell([group]).typical(benchmark).but(**ends)
    return Estimate(typical, timing, evidence, _seeds_error(group), [group], name, unusable_because(group))


def _seeds_error(group: Group) -> float:
    sample = group.timing.sample
    return (sample.cv or 0) / math.sqrt(sample.size) if sample else 0


class Benchmark:
    """The groups of one model within one span of comparable rounds."""

    def __init__(self, name: str, groups: Sequence[Group], labels: dict[str, str]) -> None:
        self.name, self.groups, self._labels = name, groups, labels
        self.usable = [group for group in groups if not unusable_because(group)]
        self.cells = cells_of([group for group in self.usable if _is_result(group)])
        self._between = spread_between_systems(self.cells)

    @cached_property
    def measured(self) -> list[Estimate]:
        own = (group for group in self.usable if not _is_result(group))
        return [
            *map(self._published, newest(self.cells)),
            *(own_estimate(group, self.name, "own logs", self._labels[group.id]) for group in own),
        ]

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.usable)

    def at(self, chip: str, gpus: int) -> list[Estimate] | str:
        """What was measured there, or else a prediction, or else why there is neither."""
        if known := [
            each for each in self.measured if (each.typical.chip, each.typical.gpus) == (chip, gpus)
        ]:
            return known
        predicted = self._predictor.predict(chip, gpus)
        if isinstance(predicted, str):
            return predicted
        minutes, low, high = (
            float(f"{each:.8g}") for each in (predicted.minutes, predicted.low, predicted.high)
        )
        typical = Typical(
            benchmark=self.name,
            chip=chip,
            gpus=gpus,
            round=predicted.round,
            minutes=minutes,
            minutes_low=low,
            minutes_high=high,
            results=0,
        )
        timing = Timing(Sample(minutes, None, 1), high, averaged=[minutes])
        return [Estimate(typical, timing, "predicted", math.log(high / low) / _WIDTH_OF_90_PERCENT)]

    def _published(self, cell: Cell) -> Estimate:
        error = max(self._between, _seeds_error(cell.groups[len(cell.groups) // 2])) / math.sqrt(
            len(cell.groups)
        )
        return Estimate(cell.typical(self.name), cell.timing, "published", error, cell.groups)


def _is_result(group: Group) -> bool:
    return group.kind == "submission"
