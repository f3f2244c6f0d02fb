"""The reference convergence point (RCP) test, as the official checker applies it."""

import math
from collections.abc import Mapping, Sequence
from copy import replace
from itertools import pairwise
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from rcpscan.records.base import Number
from rcpscan.records.convergence import Convergence, RcpTest, Verdict
from rcpscan.rules.benchmarks import Rules
from rcpscan.stats.intervals import olympic
from rcpscan.stats.student import t_quantile


class Interpretation(NamedTuple):
    """The defaults are the checker's; each other value is what the written rules say."""

    trimmed_deviation: bool = False
    convex_hull: bool = False
    slack: bool = True


class Point(NamedTuple):
    batch_size: int
    mean: float
    deviation: float
    runs: int


def reference_points(
    lists: Mapping[int, Sequence[float]], dropped: int, reading: Interpretation
) -> list[Point]:
    """The table's points that survive pruning, by batch size."""
    points = [
        Point(batch_size, fmean(kept), pstdev(kept if reading.trimmed_deviation else values), len(kept))
        for batch_size, values in sorted(lists.items())
        if (kept := olympic(values, dropped))
    ]
    fastest = min(range(len(points)), key=lambda index: points[index].mean, default=0)
    surviving: list[Point] = []
    for point in points[fastest:]:
        while (
            len(surviving) > 1
            and surviving[-1].mean > _between(surviving[-2], point, surviving[-1].batch_size, 0).mean
        ):
            surviving.pop()
            if not reading.convex_hull:
                break
        surviving.append(point)
    return surviving


def _between(low: Point, high: Point, batch_size: int, runs: int) -> Point:
    def line(start: float, end: float) -> float:
        return (end - start) / (high.batch_size - low.batch_size) * (batch_size - low.batch_size) + start

    return Point(batch_size, line(low.mean, high.mean), line(low.deviation, high.deviation), runs)


def lower_bound(point: Point, rules: Rules, reading: Interpretation) -> float:
    submitted = max((rules.runs_required or 0) - 2, 1)
    t = t_quantile(0.95, max(point.runs + submitted - 2, 1))
    bound = max(point.mean - t * point.deviation * math.sqrt(1 / point.runs + 1 / submitted), 0.0)
    return bound - (rules.rcp_slack if reading.slack else 0)


def point_for(batch_size: int, points: Sequence[Point], rules: Rules) -> tuple[Point | None, str]:
    """What a batch size is held against, and how that was found."""
    if batch_size > points[-1].batch_size:
        return None, "the batch size is above the table's largest"
    if exact := [each for each in points if each.batch_size == batch_size]:
        return exact[0], "batch size in the table"
    for low, high in pairwise(points):
        if low.batch_size < batch_size < high.batch_size:
            return _between(low, high, batch_size, 2 * (rules.runs_required or 1)), "interpolated"
    return points[0], "held against the smallest batch size in the table"


def run_test(
    values: Sequence[Number | None],
    batch_size: int | None,
    points: Sequence[Point],
    rules: Rules,
    table: RcpTest,
    reading: Interpretation,
) -> Convergence:
    """`values` is each run's progress at convergence, None for a run that did not converge."""

    def outcome(verdict: Verdict, reason: str, **figures: Any) -> Convergence:
        return Convergence(rcp_verdict=verdict, rcp=replace(table, reason=reason, **figures))

    if batch_size is None:
        return outcome("fail", "the runs do not log one global batch size")
    if (failed := values.count(None)) > rules.runs_dropped:
        return outcome("fail", f"{failed} runs did not converge")
    kept = olympic([value for value in values if value is not None], rules.runs_dropped, failed)
    if not kept or kept[0] <= 0:
        return outcome("untested", "too few runs to drop the fastest and slowest")
    mean = fmean(kept)
    point, reason = point_for(batch_size, points, rules)
    if point is None:
        return outcome("missing", reason, mean=mean)
    bound = lower_bound(point, rules, reading)
    # Where the reference has no spread, results sit exactly on the bound.
    passes = mean >= bound or math.isclose(mean, bound, rel_tol=1e-12)
    return outcome(
        "pass" if passes else "missing" if batch_size < point.batch_size else "fail",
        reason,
        mean=mean,
        reference_batch_size=point.batch_size,
        reference_mean=point.mean,
        reference_deviation=point.deviation,
        bound=bound,
        margin=mean - bound,
        norm_factor=max(1.0, point.mean / mean),
    )
