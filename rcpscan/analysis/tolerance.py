"""How far seeds alone move a score."""

import math
import random
from collections.abc import Sequence
from statistics import fmean

from rcpscan.records.groups import Group
from rcpscan.stats.intervals import olympic

_PASSING = 0.95
_DRAWS = 2000
_FEWEST_RUNS = 30
_STEP = 0.005


def suggested_tolerance(like: Sequence[Group], everyone: Sequence[Group]) -> float | None:
    """By drawing deliveries from how runs scatter about their own results: those `like` it, if enough."""
    scatter = _scatter(like)
    if len(scatter) < _FEWEST_RUNS:
        newest = max((group.rules.round or "" for group in everyone), default="")
        scatter = _scatter([group for group in everyone if (group.rules.round or "") == newest] + list(like))
    rules = everyone[0].rules if everyone else None
    if not (rules and rules.runs_required and len(scatter) >= rules.runs_required):
        return None
    chance = random.Random(0)
    draws = (chance.choices(scatter, k=rules.runs_required) for _ in range(_DRAWS))
    scores = sorted(fmean(olympic(draw, rules.runs_dropped)) for draw in draws)
    excess = scores[int(_PASSING * _DRAWS)] / fmean(scores) - 1
    return round(max(math.ceil(excess / _STEP), 1) * _STEP, 3)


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
