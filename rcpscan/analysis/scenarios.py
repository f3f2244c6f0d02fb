"""What would flip a choice among sizes: a nearby target, or skipping the early evaluations."""

from collections.abc import Iterator, Mapping, Sequence

from rcpscan.analysis.choice import decide
from rcpscan.records.choices import Option, Picks, Scenario, Series
from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.records.timing import mean_timing


def scenarios(
    options: Sequence[Option], groups: Mapping[str, Group], series: Sequence[Series], deadline: float | None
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
        others = [option._replace(timing=timings[option.key]) for option in options if option.key in runs]
        minutes = {key: timing.minutes or 0 for key, timing in timings.items()}
        yield Scenario(
            target=target,
            minutes=minutes,
            speedup=minutes[spans[0].start] / minutes[spans[0].end] if len(spans) == 1 else None,
            recommended=decide(others, deadline).recommended,
        )


def _minutes(run: Run, target: float | None) -> float | None:
    return run.minutes_without_early_evaluations if target is None else run.minutes_at_targets.get(target)


def with_initialisation(
    options: Sequence[Option], groups: Mapping[str, Group], deadline: float | None
) -> Picks | None:
    """The choice if each run paid for its logged initialisation too; unknown unless every rival logs it."""
    longer = []
    for option in (each for each in options if not each.barred_because):
        if (minutes := groups[option.key].statistics.init_minutes) is None:
            return None
        longer.append(option._replace(timing=option.timing.longer_by(minutes)))
    decision = decide(longer, deadline)
    return Picks(cheapest=decision.cheapest, recommended=decision.recommended)
