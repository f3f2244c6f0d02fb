"""What the sources say of one benchmark, and the timings that follow for any chip and count."""

import math
from collections.abc import Sequence
from copy import replace
from functools import cached_property
from typing import NamedTuple

from rcpscan.analysis.plan.typical import Cell, cells_of, current, spread_between_systems
from rcpscan.analysis.prediction import Predictor
from rcpscan.records.groups import UNAVAILABLE, Group
from rcpscan.records.plans import Evidence, Typical
from rcpscan.records.settings import Scope
from rcpscan.records.standings import acted_on
from rcpscan.records.timing import Timing
from rcpscan.stats.intervals import Sample

_WIDTH_OF_90_PERCENT = 2 * 1.645


class Estimate(NamedTuple):
    """A time for a chip and a count, with what it rests on."""

    typical: Typical
    timing: Timing
    evidence: Evidence
    uncertainty: float
    groups: Sequence[Group] = ()
    name: str | None = None
    """Of own logs, several of which may be at one count."""
    newer: Typical | None = None


def is_on_offer(group: Group, scope: Scope) -> bool:
    """Open, preview and research results come in only when asked for."""
    is_open = group.setup.division == "open" and "division" not in scope.filters
    is_unavailable = group.system.availability in UNAVAILABLE and "availability" not in scope.filters
    return not (is_open or is_unavailable)


def own_estimate(group: Group, benchmark: str, evidence: Evidence, name: str) -> Estimate:
    """One group on its own. It must have a time and a count."""
    timing = group.timing
    typical = replace(
        Cell([group]).typical(benchmark), minutes_low=min(timing.times), minutes_high=max(timing.times)
    )
    return Estimate(typical, timing, evidence, _seeds_error(group), [group], name)


def _seeds_error(group: Group) -> float:
    sample = group.timing.sample
    return (sample.cv or 0) / math.sqrt(sample.size) if sample else 0


class Benchmark:
    """The groups of one model within one span of comparable rounds."""

    def __init__(self, name: str, groups: Sequence[Group], labels: dict[str, str]) -> None:
        self.name, self.groups, self._labels = name, groups, labels
        self._published = {group.hardware for group in groups if group.published and _is_result(group)}
        self.usable = [group for group in groups if not self.unusable_because(group)]
        self.cells = cells_of([group for group in self.usable if _is_result(group)])
        self._between = spread_between_systems(self.cells)
        self._predictors: dict[frozenset[str], Predictor] = {}
        self._estimates: dict[tuple[str, int], list[Estimate] | str] = {}
        self.names: dict[str, list[str]] = {}
        """By chip, all that it goes by."""
        for chip, name in sorted({(group.hardware, group.full_name) for group in self.usable}):
            self.names.setdefault(chip, [chip]).append(name)

    def unusable_because(self, group: Group) -> str | None:
        # Published results have been reviewed, and stand as they are.
        doubts = acted_on("evidence", group.reasons) if self._published and not group.published else []
        doubt = next((reason.message for reason in doubts), None)
        return group.barred_because or doubt or (None if group.system.gpus else "it has no GPU count")

    def names_of(self, chip: str) -> list[str]:
        return self.names.get(chip, [chip])

    def node_of(self, estimate: Estimate) -> int:
        """The GPUs of the largest node behind a time. A prediction takes the nearest count's."""
        size, groups = estimate.typical, estimate.groups
        if not groups:
            own = (each for each in self.measured if each.typical.chip == size.chip)
            groups = min(own, key=lambda each: abs(math.log(each.typical.gpus / size.gpus))).groups
        return min(size.gpus, max(group.node_gpus for group in groups))

    @cached_property
    def measured(self) -> list[Estimate]:
        own = (group for group in self.usable if not _is_result(group))
        return [
            *(self._of_results(*cells) for cells in current(self.cells)),
            *(own_estimate(group, self.name, "own logs", self._labels[group.id]) for group in own),
        ]

    def _predictor_for(self, chip: str, gpus: int) -> Predictor:
        """A chip that has published results is predicted from those alone.

        An earlier round that stands at the next count up or down replaces the newer one here too.
        """
        groups = {each.id: each for each in self.usable if each.published or chip not in self._published}
        cells = current([cell for cell in self.cells if cell.size[0] == chip and cell.is_published])
        own = {cell.size[1] or 0: (cell, newer) for cell, newer in cells}
        near = [count for count in own if count < gpus][-1:] + [count for count in own if count > gpus][:1]
        for cell, newer in (own[count] for count in near):
            for group in newer.groups if newer else []:
                del groups[group.id]
                groups |= {each.id: each.in_round(group.rules.round, None) for each in cell.groups}
        if (key := frozenset(groups)) not in self._predictors:
            self._predictors[key] = Predictor(list(groups.values()))
        return self._predictors[key]

    def at(self, chip: str, gpus: int) -> list[Estimate] | str:
        """The published figure or a prediction, then what else was measured there; or why there is none."""
        if (chip, gpus) not in self._estimates:
            self._estimates[chip, gpus] = self._estimated(chip, gpus)
        return self._estimates[chip, gpus]

    def _estimated(self, chip: str, gpus: int) -> list[Estimate] | str:
        known = [each for each in self.measured if (each.typical.chip, each.typical.gpus) == (chip, gpus)]
        if known and (chip not in self._published or known[0].evidence == "published"):
            return known
        predicted = self._predictor_for(chip, gpus).predict(chip, gpus)
        if isinstance(predicted, str):
            return known or predicted
        figures = predicted.minutes, predicted.low, predicted.high
        minutes, low, high = (float(f"{each:.8g}") for each in figures)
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
        return [Estimate(typical, timing, "predicted", math.log(high / low) / _WIDTH_OF_90_PERCENT), *known]

    def _of_results(self, cell: Cell, newer: Cell | None) -> Estimate:
        seeds = _seeds_error(cell.groups[len(cell.groups) // 2])
        is_beside = not cell.is_published and any(each.is_published for each in self.cells)
        return Estimate(
            cell.typical(self.name),
            cell.timing,
            "published" if cell.is_published else "unreviewed results",
            max(self._between, seeds) / math.sqrt(len(cell.groups)),
            cell.groups,
            "unreviewed" if is_beside else None,
            newer.typical(self.name) if newer else None,
        )


def _is_result(group: Group) -> bool:
    return group.kind == "submission"
