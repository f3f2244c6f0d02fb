"""Ranks, statistical ties and Pareto fronts among options."""

import math
from collections.abc import Callable, Sequence

from rcpscan.grouping import grouped
from rcpscan.records.choices import Option, Place
from rcpscan.stats.intervals import ratio_of_means

TIE_LEVEL = 0.05


def places(options: Sequence[Option]) -> dict[str, Place]:
    """Fastest first; an option with no figure to compare has none."""
    samples = {option.key: sample for option in options if (sample := option.timing.comparable)}
    ranked = sorted(
        (each for each in options if each.key in samples), key=lambda o: (o.timing.minutes, o.key)
    )
    by_hardware = grouped(ranked, lambda option: option.hardware.casefold())
    front: dict[str, bool] = {}
    for members in by_hardware.values():
        front |= _front(members, lambda option: option.gpu_minutes)
    by_cost = _front(ranked, lambda option: option.cost)
    placed, first = {}, 0
    for index, key in enumerate(option.key for option in ranked):
        p = ratio_of_means(samples[key], samples[ranked[index - 1].key]).p_different if index else None
        # Against the first of the tie, since neighbours would chain from the fast to the slow.
        p_first = ratio_of_means(samples[key], samples[ranked[first].key]).p_different
        is_tied = index > 0 and (p_first or 0) >= TIE_LEVEL
        first = first if is_tied else index
        placed[key] = Place(
            rank=index + 1,
            p_previous=p,
            tied_with_previous=None if p is None else is_tied,
            tie_rank=first + 1,
            pareto=front.get(key),
            pareto_by_cost=by_cost.get(key),
        )
    return placed


def _front(options: Sequence[Option], expense_of: Callable[[Option], float | None]) -> dict[str, bool]:
    """An option is on the front if no other is as good in time and expense, and better in one."""
    points = [
        (option.timing.minutes, expense, option) for option in options if (expense := expense_of(option))
    ]
    best_minutes, least, front = None, math.inf, {}
    for minutes, expense, option in sorted(points, key=lambda point: point[:2]):
        front[option.key] = not option.barred_because and (
            expense < least or (minutes, expense) == (best_minutes, least)
        )
        if front[option.key]:
            best_minutes, least = minutes, expense
    return front
