"""Results by chip and count, and how they changed from round to round."""

import math
from collections.abc import Iterator, Sequence
from copy import replace
from statistics import median
from string import digits
from typing import NamedTuple

from rcpscan.grouping import grouped
from rcpscan.records.groups import Group
from rcpscan.records.plans import TrendPoint, Typical
from rcpscan.records.timing import Timing
from rcpscan.rules.chips import maker_of
from rcpscan.stats.intervals import Sample

_DEVIATIONS_PER_MAD = 1.4826
_NOTABLY_FASTER = 1.05


class Cell(NamedTuple):
    """The results of one chip and count in one round, fastest first."""

    groups: list[Group]

    @property
    def size(self) -> tuple[str, int | None]:
        return self.groups[0].hardware, self.groups[0].system.gpus

    @property
    def is_published(self) -> bool:
        return self.groups[0].published

    @property
    def times(self) -> list[float]:
        return [group.timing.minutes or 0 for group in self.groups]

    def typical(self, benchmark: str) -> Typical:
        """The best would flatter, and a mean is spoilt by outliers."""
        first, times = self.groups[0], self.times
        return Typical(
            benchmark=benchmark,
            chip=first.hardware,
            gpus=first.system.gpus or 0,
            round=first.rules.round,
            minutes=median(times),
            minutes_low=times[0],
            minutes_high=times[-1],
            results=len(times),
        )

    @property
    def timing(self) -> Timing:
        """That of the middle result, or of the middle two."""
        middle = [
            group.timing for group in self.groups[(len(self.groups) - 1) // 2 : len(self.groups) // 2 + 1]
        ]
        bounds = [timing.bound for timing in middle if timing.bound]
        return Timing(
            Sample(median(self.times), None, 1),
            median(bounds) if len(bounds) == len(middle) else None,
            averaged=[minutes for timing in middle for minutes in timing.averaged],
        )


def cells_of(results: Sequence[Group]) -> list[Cell]:
    """By chip, count and round, in that order, with what is not published apart and last.

    Every result has a time and a count. One that names no round is taken for the newest.
    """
    alike = grouped(
        sorted(results, key=lambda group: (group.timing.minutes, group.id)),
        lambda group: (group.hardware, group.system.gpus or 0, not group.published, group.rules.round or "9"),
    )
    return [Cell(alike[key]) for key in sorted(alike)]


def current(cells: Sequence[Cell]) -> Iterator[tuple[Cell, Cell | None]]:
    """The cell that stands for each chip and count, with the newest one if that is another.

    One slow result of a new round is no reason to forget what as many systems or more did before.
    """
    for own in grouped(cells, lambda cell: (*cell.size, cell.is_published)).values():
        *earlier, newest = own
        faster = [
            cell
            for cell in earlier
            if len(cell.groups) >= len(newest.groups)
            and median(newest.times) > _NOTABLY_FASTER * median(cell.times)
        ]
        yield (faster[-1], newest) if faster else (newest, None)


def spread_between_systems(cells: Sequence[Cell]) -> float:
    """How far the logarithm of one system's score lies from that of its like."""
    gaps = [
        abs(math.log(minutes / median(cell.times))) * math.sqrt(len(cell.times) / (len(cell.times) - 1))
        for cell in cells
        if len(cell.times) > 1
        for minutes in cell.times
    ]
    return _DEVIATIONS_PER_MAD * median(gaps) if gaps else 0.0


def trend_of(cells: Sequence[Cell], benchmark: str) -> list[TrendPoint]:
    published = {cell.groups[0].rules.round for cell in cells if cell.is_published}
    shown = (cell for cell in cells if cell.is_published or cell.groups[0].rules.round not in published)
    typicals = (cell.typical(benchmark) for cell in shown if cell.groups[0].rules.round)
    by_count = grouped(typicals, lambda typical: typical.gpus)
    return [_point(typical, own) for _, own in sorted(by_count.items()) for typical in own]


def _point(typical: Typical, at_count: list[Typical]) -> TrendPoint:
    point, now = TrendPoint(**vars(typical)), str(typical.round)
    if before := [each for each in at_count if each.chip == typical.chip and str(each.round) < now]:
        return replace(point, software_speedup=before[-1].minutes / typical.minutes)
    older = {
        each.chip
        for each in at_count
        if str(each.round) < now and maker_of(each.chip) == maker_of(typical.chip)
    }
    latest = {each.chip: each for each in at_count if each.chip in older and str(each.round) <= now}
    # A GB200 is a rack, and a B200 a server: each follows its own kind where it can.
    like = [each for each in latest.values() if each.chip.rstrip(digits) == typical.chip.rstrip(digits)]
    outdone = [each for each in latest.values() if each.chip.split()[0] != typical.chip.split()[0]]
    best = min(like or outdone, key=lambda each: each.minutes, default=None)
    if best is None:
        return point
    return replace(point, older_chip=best.chip, generation_speedup=best.minutes / typical.minutes)
