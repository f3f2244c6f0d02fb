"""The run times that a group's costs and ratios rest on."""

from typing import NamedTuple

from rcpscan.analysis.intervals import Sample
from rcpscan.model.groups import Group
from rcpscan.model.runs import Run
from rcpscan.parsing.benchmarks import find_benchmark


class Timing(NamedTuple):
    sample: Sample
    """Centred on the mean time to target or, for a round's result, on its score."""
    minutes: list[float]
    averaged: list[float]
    """The times that the centre is the mean of."""

    @classmethod
    def of(cls, minutes: list[float]) -> "Timing":
        return cls(Sample.of(minutes), minutes, minutes)


def timing_of(group: Group, runs: list[Run]) -> Timing | None:
    if not group.is_result:
        minutes = [run.minutes_to_target for run in runs if run.minutes_to_target]
        return Timing.of(minutes) if minutes else None
    factor = group.scaling_factor or 1
    minutes = sorted(
        run.minutes_to_stop * factor for run in runs if run.minutes_to_stop and not run.slowest_because
    )
    if not (group.score_minutes and minutes):
        return None
    dropped = find_benchmark(group.benchmark).runs_dropped
    averaged = minutes[dropped : len(minutes) + (group.runs_slowest or 0) - dropped] or minutes
    return Timing(Sample.of(minutes)._replace(mean=group.score_minutes), minutes, averaged)


def withheld_because(group: Group, timing: Timing | None) -> str | None:
    """Survivors' means flatter a group, so one with a miss takes no part in comparisons."""
    if group.is_result:
        return None if timing else "it has no score"
    if group.converged < group.runs:
        return f"only {group.converged} of {group.runs} runs are known to have reached the target"
    if timing is None:
        return "its logs give no time"
    return (
        f"only {len(timing.minutes)} of {group.runs} runs have a time"
        if len(timing.minutes) < group.runs
        else None
    )
