"""Ranks, statistical ties and Pareto fronts among the results of one benchmark."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping

from rcpscan.analysis.intervals import ratio_of_means
from rcpscan.analysis.timing import Timing
from rcpscan.model.groups import Group

TIE_LEVEL = 0.05


def rank(groups: list[Group], timings: Mapping[str, Timing]) -> None:
    scored = sorted(
        (group for group in groups if group.id in timings), key=lambda group: (group.minutes, group.id)
    )
    by_hardware = defaultdict(list)
    for index, group in enumerate(scored):
        group.rank = index + 1
        by_hardware[group.hardware.casefold()].append(group)
        p = (
            ratio_of_means(timings[group.id].sample, timings[scored[index - 1].id].sample).p_greater
            if index
            else None
        )
        if p is not None:
            group.p_previous = 2 * min(p, 1 - p)
            group.tied_with_previous = group.p_previous >= TIE_LEVEL
    for members in by_hardware.values():
        _mark_front(members, "pareto", lambda group: group.gpu_minutes_mean)
    _mark_front(scored, "pareto_by_cost", lambda group: group.cost_mean)


def _mark_front(by_time: list[Group], flag: str, expense_of: Callable[[Group], float | None]) -> None:
    """A result is on the front if no other is as good in time and expense, and better in one."""
    points = [(group.minutes, expense, group) for group in by_time if (expense := expense_of(group))]
    best_minutes, least = None, math.inf
    for minutes, expense, group in sorted(points, key=lambda point: point[:2]):
        on_front = not group.too_few_runs and (expense < least or (minutes, expense) == (best_minutes, least))
        setattr(group, flag, on_front)
        if on_front:
            best_minutes, least = minutes, expense
