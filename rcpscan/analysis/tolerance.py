"""How far seeds alone move a score."""

import math
import random
from collections.abc import Sequence
from statistics import NormalDist, fmean

from rcpscan.records.groups import Group
from rcpscan.rules.benchmarks import Rules
from rcpscan.stats.intervals import olympic
from rcpscan.stats.student import t_quantile

_PASSING = 0.95
_DRAWS = 2000
_FEWEST_RUNS = 30
_STEP = 0.005


def suggested_tolerance(like: Sequence[Group], everyone: Sequence[Group]) -> float | None:
    """By drawing deliveries from how runs scatter about their own results: those `like` it, if enough."""
    groups = list(like)
    if len(_scatter(like)) < _FEWEST_RUNS:
        newest, own = max((each.rules.round or "" for each in everyone), default=""), set(map(id, like))
        others = (each for each in everyone if (each.rules.round or "") == newest and id(each) not in own)
        groups += sorted(others, key=_place)
    rules, scatter = everyone[0].rules if everyone else None, _scatter(groups)
    if not (rules and rules.runs_required and len(scatter) >= rules.runs_required):
        return None
    # The scatter is itself only an estimate. Run times are skewed, which makes it about as poor as one
    # from half as many normal values.
    degrees = sum(max(len(group.timing.times) - 1, 0) for group in groups)
    widening = t_quantile(_PASSING, max(degrees // 2, 1)) / NormalDist().inv_cdf(_PASSING)
    excess = _excess(scatter, rules) * widening
    if len(groups) > len(like) and (few := _scatter(like)):
        excess = max(excess, _excess(few, rules))  # Steadier systems must not speak for this one.
    return round(max(math.ceil(excess / _STEP), 1) * _STEP, 3)


def _place(group: Group) -> tuple[str, Sequence[float]]:
    """The draws are seeded, so how the sources were named or ordered must not move a run."""
    return f"{group.system.org}/{group.system.system}/" if group.published else "", group.timing.times


def _excess(scatter: Sequence[float], rules: Rules) -> float:
    """How far over the promise 19 deliveries in 20 stay, be it their mean score or their usual one."""
    chance = random.Random(0)
    draws = (chance.choices(scatter, k=rules.runs_required or 0) for _ in range(_DRAWS))
    scores = sorted(fmean(olympic(draw, rules.runs_dropped)) for draw in draws)
    return scores[int(_PASSING * _DRAWS)] / min(fmean(scores), scores[_DRAWS // 2]) - 1


def _scatter(groups: Sequence[Group]) -> list[float]:
    """Runs lie closer to their own mean than to the true one, which the square root makes up for."""
    samples = (
        (group.timing.times, fmean(group.timing.times)) for group in groups if len(group.timing.times) > 1
    )
    return [
        1 + (minutes / mean - 1) * math.sqrt(len(times) / (len(times) - 1))
        for times, mean in samples
        for minutes in times
    ]
