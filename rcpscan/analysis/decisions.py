"""The choice among groups: the cheapest whose P90 time fits, and what would flip it."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from rcpscan.analysis.cost import billed_gpu_hours
from rcpscan.analysis.timing import Timing
from rcpscan.model.choices import Band, Decision, Scenario, Series
from rcpscan.model.groups import Group
from rcpscan.model.runs import Run
from rcpscan.model.settings import Settings

Basis = Literal["cost", "gpu_minutes"] | None


class _Option(NamedTuple):
    expense: float
    minutes: float
    p90: float | None
    group: str


def decide(
    groups: list[Group],
    timings: Mapping[str, Timing],
    runs: Mapping[str, list[Run]],
    series: list[Series],
    settings: Settings,
) -> Decision:
    """`timings` lacks the groups that are withheld. Marks the recommended group."""
    eligible = [
        group for group in groups if group.id in timings and not (group.is_result and group.too_few_runs)
    ]
    basis: Basis = None
    if any(group.cost_mean for group in eligible):
        basis = "cost"
    elif (
        any(group.gpus for group in eligible)
        and len({group.hardware for group in eligible if group.gpus}) == 1
    ):
        basis = "gpu_minutes"  # They do not compare across chips.
    options = _options(eligible, timings, basis, settings)
    recommended = _choose(options, settings)
    for group in groups:
        group.recommended = group.id == recommended

    scenarios = []
    members = {group.id for group in eligible}
    spans = [each.steps[-1] for each in series if each.groups[0] in members and each.groups[-1] in members]
    for target, other in _other_timings(eligible, runs):
        minutes = {key: timing.sample.mean for key, timing in other.items()}
        speedup = minutes[spans[0].start] / minutes[spans[0].end] if len(spans) == 1 else None
        chosen = _choose(_options(eligible, other, basis, settings), settings)
        scenarios.append(Scenario(target=target, minutes=minutes, speedup=speedup, recommended=chosen))
    return Decision(
        groups=[group.id for group in groups],
        basis=basis,
        cheapest=options[0].group if options else None,
        fastest=min(eligible, key=lambda group: timings[group.id].sample.mean).id if eligible else None,
        recommended=recommended,
        bands=_bands(options),
        scenarios=scenarios,
    )


def _options(
    groups: list[Group], timings: Mapping[str, Timing], basis: Basis, settings: Settings
) -> list[_Option]:
    """Cheapest first."""
    options = []
    for group in groups:
        timing, rate = timings[group.id], group.price if basis == "cost" else 1
        if basis and group.gpus and rate:
            expense = rate * billed_gpu_hours(group.gpus, timing, settings.billing_minutes)
            options.append(_Option(expense, timing.sample.mean, timing.sample.p90(), group.id))
    return sorted(options, key=lambda option: (round(option.expense, 9), option.minutes))


def _choose(options: list[_Option], settings: Settings) -> str | None:
    deadline = settings.deadline_minutes
    return next((each.group for each in options if deadline and each.p90 and each.p90 <= deadline), None)


def _bands(options: list[_Option]) -> list[Band]:
    bands: list[Band] = []
    for option in options:
        if option.p90 and (not bands or option.p90 < bands[-1].from_minutes):
            bands.append(Band(group=option.group, from_minutes=option.p90))
    return bands[::-1]


def _other_timings(
    groups: list[Group], runs: Mapping[str, list[Run]]
) -> Iterator[tuple[float | None, dict[str, Timing]]]:
    """Each nearby target that every run reached, and then (None) the runs without early evaluations."""
    if not groups or groups[0].is_result:
        return
    for target in [*runs[groups[0].id][0].minutes_at_targets, None]:
        timings, changed = {}, False
        for group in groups:
            members = runs[group.id]
            minutes = [
                run.minutes_without_early_evaluations
                if target is None
                else run.minutes_at_targets.get(target)
                for run in members
            ]
            if not all(minutes):
                break
            timings[group.id] = Timing.of([each for each in minutes if each])
            changed |= minutes != [run.minutes_to_target for run in members]
        else:
            if changed or target is not None:
                yield target, timings
