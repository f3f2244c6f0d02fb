"""What would flip a choice among sizes: another deadline or target, or other minutes on the clock."""

from collections.abc import Iterator, Mapping, Sequence
from copy import replace

from rcpscan.analysis.market import choose, priced
from rcpscan.records.choices import Band, Option, Picks, Scenario, Series
from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.records.settings import Settings
from rcpscan.records.timing import Timing, mean_timing


def bands(cheapest_first: Sequence[Option]) -> list[Band]:
    found: list[Band] = []
    for option in cheapest_first:
        if (bound := option.timing.bound) and (not found or bound < found[-1].from_minutes):
            found.append(Band(group=option.key, from_minutes=bound))
    return found[::-1]


def scenarios(
    options: Sequence[Option], groups: Mapping[str, Group], series: Sequence[Series], settings: Settings
) -> Iterator[Scenario]:
    """Only the cases in which every run has a time."""
    runs = {option.key: groups[option.key].runs for option in options if not option.barred_because}
    everyone = [run for members in runs.values() for run in members]
    spans = [each.steps[-1] for each in series if each.groups[0] in runs and each.groups[-1] in runs]
    for target in [*everyone[0].minutes_at_targets, None] if everyone else []:
        times = [_minutes(run, target) for run in everyone]
        if not all(times) or (target is None and times == [run.minutes_to_target for run in everyone]):
            continue
        timings = {
            key: mean_timing([_minutes(run, target) for run in runs[key]], len(runs[key])) for key in runs
        }
        minutes = {key: timing.minutes or 0 for key, timing in timings.items()}
        yield Scenario(
            target=target,
            minutes=minutes,
            speedup=minutes[spans[0].start] / minutes[spans[0].end] if len(spans) == 1 else None,
            recommended=_picks(options, timings, settings).recommended,
        )


def _minutes(run: Run, target: float | None) -> float | None:
    return run.minutes_without_early_evaluations if target is None else run.minutes_at_targets.get(target)


def with_initialisation(
    options: Sequence[Option], groups: Mapping[str, Group], settings: Settings
) -> Picks | None:
    """The choice if each run paid for its logged initialisation too; unknown unless every rival logs it."""
    longer = {}
    for option in options:
        if (minutes := groups[option.key].statistics.init_minutes) is None:
            return None
        longer[option.key] = option.timing.longer_by(minutes)
    return _picks(options, longer, settings)


def _picks(options: Sequence[Option], timings: Mapping[str, Timing], settings: Settings) -> Picks:
    retimed = (each._replace(timing=timings[each.key]) for each in options if each.key in timings)
    return picks_among([priced(each, each.offer, settings) for each in retimed], settings)


def picks_among(options: Sequence[Option], settings: Settings) -> Picks:
    return Picks(
        cheapest=choose(options, replace(settings, deadline_minutes=None)).choice,
        recommended=choose(options, settings).choice if settings.deadline_minutes else None,
    )
