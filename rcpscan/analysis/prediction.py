"""The time of a chip at a count that nobody ran, from the groups of one benchmark."""

import math
from collections.abc import Sequence
from functools import cached_property
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from rcpscan.grouping import gathered
from rcpscan.records.groups import Group

if TYPE_CHECKING:
    from rcpscan.stats.scaling_model import Model, Result
    from rcpscan.stats.scaling_prior import Constants

FURTHEST = 64
"""How many times larger or smaller than all of a chip's measured sizes a prediction may be."""
WIDEST = 3
"""The factor either way beyond which an interval tells a buyer nothing."""


class Prediction(NamedTuple):
    minutes: float
    low: float
    high: float
    """With `low`, the 90% interval."""
    round: str | None
    """Whose software it assumes."""


class Entry(NamedTuple):
    """One submitter's results that are alike in all of this count once, by their median."""

    hardware: str
    round: str | None
    gpus: int
    submitter: str


def entry_of(group: Group) -> Entry:
    return Entry(
        group.hardware, group.rules.round, group.system.gpus or 0, (group.system.org or "").casefold()
    )


class Observations:
    """The usable groups, with their names numbered for the model."""

    def __init__(self, groups: Sequence[Group]) -> None:
        counted = (group for group in groups if group.system.gpus)
        times = gathered((entry_of(each), each.timing.minutes) for each in counted if each.timing.minutes)
        # Sorted, so that the order of the sources cannot move a last digit.
        self.times = {entry: times[entry] for entry in sorted(times, key=repr)}
        self.chips = sorted({entry.hardware for entry in times})
        # Logs that name no round are somebody's own, and so taken for the newest.
        self.rounds = sorted(
            {entry.round for entry in times}, key=lambda name: (not name, len(name or ""), name)
        )

    def results(self) -> list[Result]:
        from rcpscan.stats.scaling_model import Result

        submitters = sorted({entry.submitter for entry in self.times})
        return [
            Result(
                gpus, self.chips.index(chip), self.rounds.index(name), submitters.index(org), median(times)
            )
            for (chip, name, gpus, org), times in self.times.items()
        ]


class Predictor:
    def __init__(self, groups: Sequence[Group], constants: Constants | None = None) -> None:
        """`groups` are of one model and comparable rounds. Only the back-test passes other `constants`."""
        self._evidence, self._constants = Observations(groups), constants

    def predict(self, hardware: str, gpus: int) -> Prediction | str:
        """Or why there is no number."""
        evidence = self._evidence
        own = [entry for entry in evidence.times if entry.hardware == hardware]
        if reason := self._refusal(hardware, gpus, [entry.gpus for entry in own]):
            return reason
        newest = max((entry.round for entry in own), key=evidence.rounds.index)
        centre, half = self._model.predict(
            gpus, evidence.chips.index(hardware), evidence.rounds.index(newest)
        )
        if half > math.log(WIDEST):
            return (
                f"the results say too little about {gpus:,} {hardware}: "
                f"the time could be off by more than a factor of {WIDEST}"
            )
        minutes = self._within_neighbours(
            math.exp(centre), gpus, [each for each in own if each.round == newest]
        )
        return Prediction(minutes, minutes * math.exp(-half), minutes * math.exp(half), newest)

    def _refusal(self, hardware: str, gpus: int, sizes: list[int]) -> str | None:
        if not sizes:
            return f"the sources have no timed result on {hardware} for this benchmark"
        if not self._shows_scaling:
            return "no chip was measured at two sizes, so nothing shows how this benchmark scales"
        if gpus > max(sizes) * FURTHEST:
            return f"{gpus:,} is too far: over {FURTHEST} times the most {hardware} measured, {max(sizes):,}"
        if gpus * FURTHEST < min(sizes):
            return (
                f"{gpus:,} is too far: under 1/{FURTHEST} of the fewest {hardware} measured, {min(sizes):,}"
            )
        return None

    def _within_neighbours(self, minutes: float, gpus: int, series: list[Entry]) -> float:
        """Where the next larger size is faster than the next smaller, a size between them lies between."""
        times = gathered((entry.gpus, each) for entry in series for each in self._evidence.times[entry])
        if not min(times) <= gpus <= max(times):
            return minutes
        slower = median(times[max(size for size in times if size <= gpus)])
        faster = median(times[min(size for size in times if size >= gpus)])
        return min(max(minutes, faster), slower) if faster <= slower else minutes

    @cached_property
    def _shows_scaling(self) -> bool:
        return len({(entry.hardware, entry.gpus) for entry in self._evidence.times}) > len(
            self._evidence.chips
        )

    @cached_property
    def _model(self) -> Model:
        from rcpscan.stats.scaling_model import Model
        from rcpscan.stats.scaling_prior import fitted

        return Model(self._evidence.results(), self._constants or fitted())
