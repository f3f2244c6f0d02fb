"""Scaling: groups that may be compared, and what each step up buys and costs."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

from rcpscan.analysis.intervals import ratio_of_means
from rcpscan.analysis.timing import Timing
from rcpscan.model.choices import Series, Split, Step
from rcpscan.model.groups import Group

_TO_BASELINE = (
    "speedup",
    "speedup_low",
    "speedup_high",
    "efficiency",
    "gpu_minutes_ratio",
    "gpu_minutes_ratio_low",
    "gpu_minutes_ratio_high",
)


def find_series(groups: list[Group], timings: Mapping[str, Timing]) -> list[Series]:
    """Also sets each group's label and its ratios to its baseline. `timings` lacks withheld groups."""
    alike: dict[tuple[str, ...], list[Group]] = defaultdict(list)
    for group in groups:
        alike[_series_key(group)].append(group)
    found = []
    for key, members in alike.items():
        by_gpus = all(group.gpus for group in members) and len({group.gpus for group in members}) > 1
        members.sort(key=lambda group: ((group.gpus if by_gpus else 0) or 0, group.batch_size or 0, group.id))
        if members[0].is_result:
            _label_results(members)
            members = [group for group in members if group.id in timings]
            if not by_gpus or len({group.gpus for group in members}) < 2:
                continue
        else:
            _label(members, name_hardware=any(other[0] == key[0] and other[1] != key[1] for other in alike))
        baseline = members[0]
        for group in members:
            to_baseline = step_between(baseline, group, timings)
            for name in _TO_BASELINE:
                setattr(group, name, getattr(to_baseline, name))
        if len(members) > 1:
            pairs = [*pairwise(members), *([(baseline, members[-1])] if len(members) > 2 else [])]
            found.append(
                Series(
                    groups=[group.id for group in members],
                    axis="gpus" if by_gpus else "batch_size",
                    steps=[step_between(start, end, timings) for start, end in pairs],
                    differences=_differences(members),
                )
            )
    return found


def step_between(start: Group, end: Group, timings: Mapping[str, Timing]) -> Step:
    step = Step(start=start.id, end=end.id)
    comparable = (
        start.converged == start.runs
        and end.converged == end.runs
        and start.progress_unit == end.progress_unit
    )
    if comparable and start.samples_mean and end.samples_mean:
        step.samples_ratio = end.samples_mean / start.samples_mean
    if start.id not in timings or end.id not in timings:
        return step
    speedup = ratio_of_means(timings[start.id].sample, timings[end.id].sample)
    step.speedup = speedup.value
    if start is not end:
        step.speedup_low, step.speedup_high = speedup.low, speedup.high
    if not (start.gpus and end.gpus):
        return step
    scale = end.gpus / start.gpus
    step.gpu_minutes_ratio = scale / speedup.value
    if step.speedup_low and step.speedup_high:
        step.gpu_minutes_ratio_low, step.gpu_minutes_ratio_high = (
            scale / step.speedup_high,
            scale / step.speedup_low,
        )
    if scale > 1 or start is end:
        step.efficiency = speedup.value / scale
    if scale > 1 and speedup.value > 1:
        step.extra_gpu_hours_per_hour_saved = (end.gpus - start.gpus * speedup.value) / (speedup.value - 1)
        if end.price and end.price == start.price:
            step.cost_per_hour_saved = step.extra_gpu_hours_per_hour_saved * end.price
    if start.phases and end.phases and step.samples_ratio and not start.is_result:
        steady = end.phases.steady_minutes / start.phases.steady_minutes
        step.split = Split(
            samples=step.samples_ratio,
            throughput=scale * steady / step.samples_ratio,
            overhead=1 / speedup.value / steady,
        )
    return step


def _series_key(group: Group) -> tuple[str, ...]:
    if not group.is_result:
        # A run that lost its batch size has no place on any axis.
        return group.benchmark, group.hardware, "" if group.batch_size else group.id
    parts = (group.round, group.benchmark, group.org, group.division, group.availability, group.accelerator)
    return tuple(
        str(part).casefold() for part in (*parts, group.accelerators_per_node, group.cpu, group.framework)
    )


def _label_results(members: list[Group]) -> None:
    for group in members:
        group.label = f"{group.org} {group.system}"


def _label(members: list[Group], *, name_hardware: bool) -> None:
    """The fewest words that tell the groups of a benchmark apart."""
    counts = {group.gpus for group in members}
    by_count = all(counts) and len(counts) == len(members)
    name_platform = len({(group.gpus, group.batch_size) for group in members}) < len(members)
    for group in members:
        parts = [group.platform or "unnamed platform"] if name_hardware or name_platform else []
        if group.gpus and (by_count or len(counts) > 1):
            parts.append(f"{group.gpus:,} GPU{'s' if group.gpus > 1 else ''}")
        if not by_count:
            parts.append(f"batch {group.batch_size or 'unknown'}")
        group.label = ", ".join(parts)


def _differences(members: list[Group]) -> dict[str, list[str]]:
    settings = [
        {"global_batch_size": group.batch_size, **group.hyperparameters}
        | ({} if group.is_result else {"submission_platform": group.platform})
        for group in members
    ]
    names = dict.fromkeys(name for each in settings for name in each)
    columns = {name: [each.get(name) for each in settings] for name in names}
    return {
        name: [
            "not logged" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
            for value in values
        ]
        for name, values in columns.items()
        if len(set(values)) > 1
    }
