"""Scaling: groups that differ in size alone, and what each step up buys and costs."""

from collections.abc import Mapping, Sequence
from copy import replace
from itertools import pairwise

from rcpscan.grouping import grouped
from rcpscan.records.choices import Option, Ratios, Series, Split, Step
from rcpscan.records.groups import PRECISION, Group
from rcpscan.stats.intervals import ratio_of_means


def lineups(rivals: Sequence[Group]) -> list[list[Group]]:
    """Like groups, the baseline first. Submissions line up only by GPU count, and only with a score."""
    alike = grouped(
        (group for group in rivals if group.kind != "submission" or group.timing.comparable), _likeness
    )
    return [
        sorted(members, key=lambda each: (by_gpus and each.system.gpus, each.setup.batch_size or 0, each.id))
        for like in alike.values()
        for members in ([like] if like[0].kind == "submission" else _one_at_each_size(like))
        if (by_gpus := _grows_in_gpus(members)) or members[0].kind != "submission"
    ]


def _likeness(group: Group) -> tuple[str, ...]:
    if not group.system.system:
        precision = [
            f"{name} {value}" for name, value in group.setup.hyperparameters.items() if PRECISION.search(name)
        ]
        # A run that lost its batch size has no place on any axis.
        return (
            (group.hardware if group.system.accelerator else group.machine).casefold(),
            "" if group.setup.batch_size else group.id,
            *precision,
        )
    system = group.system
    parts = (system.org, system.availability, system.accelerator, system.accelerators_per_node)
    return tuple(str(part).casefold() for part in (*parts, system.cpu, system.framework))


def _one_at_each_size(groups: list[Group], depth: int = 0) -> list[list[Group]]:
    """Two groups of one size differ in something else, so they belong to different series."""
    has_counts = all(group.system.gpus for group in groups)
    if len({(has_counts and group.system.gpus, group.setup.batch_size) for group in groups}) == len(groups):
        return [groups]
    apart = grouped(groups, lambda group: (group.source, group.setup.variant, group.id)[depth])
    return [lineup for members in apart.values() for lineup in _one_at_each_size(members, depth + 1)]


def _grows_in_gpus(groups: Sequence[Group]) -> bool:
    counts = {group.system.gpus for group in groups}
    return all(counts) and len(counts) > 1


def series_of(lineup: Sequence[Group], options: Mapping[str, Option]) -> Series:
    pairs = [*pairwise(lineup), *([(lineup[0], lineup[-1])] if len(lineup) > 2 else [])]
    return Series(
        groups=[group.id for group in lineup],
        axis="gpus" if _grows_in_gpus(lineup) else "batch_size",
        steps=[_step_between(start, end, options) for start, end in pairs],
        differences=_differences(lineup),
    )


def _step_between(start: Group, end: Group, options: Mapping[str, Option]) -> Step:
    before, after = start.statistics, end.statistics
    is_whole = before.converged == len(start.runs) and after.converged == len(end.runs)
    one, other = options[start.id], options[end.id]
    step = Step(start=start.id, end=end.id, **vars(ratios(one, other)))
    if one.gpus and other.gpus and other.gpus > one.gpus and step.speedup and step.speedup > 1:
        extra = (other.gpus - one.gpus * step.speedup) / (step.speedup - 1)
        # Idle GPUs of an instance are paid for too, which the extra GPU-hours leave out.
        is_plain = one.price == other.price and all(each.paid_gpus == each.gpus for each in (one, other))
        cost = extra * other.price if other.price and is_plain else None
        step = replace(step, extra_gpu_hours_per_hour_saved=extra, cost_per_hour_saved=cost)
    if is_whole and start.setup.progress_unit == end.setup.progress_unit and before.samples_mean:
        step = replace(step, samples_ratio=after.samples_mean and after.samples_mean / before.samples_mean)
    if not (
        before.phases and after.phases and step.samples_ratio and step.speedup and step.gpu_minutes_ratio
    ):
        return step
    steady = after.phases.steady_minutes / before.phases.steady_minutes
    split = Split(
        samples=step.samples_ratio,
        throughput=step.gpu_minutes_ratio * step.speedup * steady / step.samples_ratio,
        overhead=1 / step.speedup / steady,
    )
    # The phases add up to the mean time, not to the score.
    return replace(step, split=split) if start.timed_by == "mean time" else step


def ratios(start: Option, end: Option) -> Ratios:
    if not (start.timing.comparable and end.timing.comparable):
        return Ratios()
    speedup, low, high, _ = ratio_of_means(start.timing.comparable, end.timing.comparable)
    if start is end:
        low = high = None
    figures = Ratios(speedup=speedup, speedup_low=low, speedup_high=high)
    if not (start.gpus and end.gpus):
        return figures
    scale = end.gpus / start.gpus
    return replace(
        figures,
        gpu_minutes_ratio=scale / speedup,
        gpu_minutes_ratio_low=high and scale / high,
        gpu_minutes_ratio_high=low and scale / low,
        efficiency=speedup / scale if scale > 1 or start is end else None,
    )


def _differences(groups: Sequence[Group]) -> dict[str, list[str]]:
    settings = [
        {"global_batch_size": group.setup.batch_size, **group.setup.hyperparameters}
        | ({} if group.kind == "submission" else {"submission_platform": group.setup.platform})
        for group in groups
    ]
    names = dict.fromkeys(name for each in settings for name in each)
    columns = {name: [each.get(name) for each in settings] for name in names}
    return {name: list(map(shown, values)) for name, values in columns.items() if len(set(values)) > 1}


def shown(setting: object) -> str:
    return (
        "not logged" if setting is None else f"{setting:.6g}" if isinstance(setting, float) else str(setting)
    )
