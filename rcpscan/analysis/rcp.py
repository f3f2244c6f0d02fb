"""The reference convergence point (RCP) test, as the official checker applies it."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean, pstdev
from typing import NamedTuple

from rcpscan.analysis.intervals import olympic
from rcpscan.analysis.student import t_quantile
from rcpscan.model.base import Number
from rcpscan.model.groups import RcpTest, Verdict
from rcpscan.parsing.benchmarks import Benchmark


class Rules(NamedTuple):
    """The defaults are the checker's; each other value is what the written rules say."""

    trimmed_deviation: bool = False
    convex_hull: bool = False
    slack: bool = True


class Point(NamedTuple):
    batch_size: int
    mean: float
    deviation: float
    runs: int


def reference_points(lists: Mapping[int, Sequence[float]], dropped: int, rules: Rules) -> list[Point]:
    """The table's points that survive pruning, by batch size."""
    points = [
        Point(batch_size, fmean(kept), pstdev(kept if rules.trimmed_deviation else values), len(kept))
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
            if not rules.convex_hull:
                break
        surviving.append(point)
    return surviving


def _between(low: Point, high: Point, batch_size: int, runs: int) -> Point:
    def line(start: float, end: float) -> float:
        return (end - start) / (high.batch_size - low.batch_size) * (batch_size - low.batch_size) + start

    return Point(batch_size, line(low.mean, high.mean), line(low.deviation, high.deviation), runs)


def lower_bound(point: Point, benchmark: Benchmark, rules: Rules) -> float:
    submitted = max((benchmark.runs_required or 0) - 2, 1)
    t = t_quantile(0.95, max(point.runs + submitted - 2, 1))
    bound = max(point.mean - t * point.deviation * math.sqrt(1 / point.runs + 1 / submitted), 0.0)
    return bound - (benchmark.rcp_slack if rules.slack else 0)


def run_test(
    values: Sequence[Number | None],
    batch_size: int | None,
    points: list[Point],
    benchmark: Benchmark,
    table: str | None,
    rules: Rules,
) -> tuple[Verdict | None, RcpTest]:
    """`values` is each run's progress at convergence, None for a run that did not converge."""
    if batch_size is None:
        return "fail", RcpTest(table=table, reason="the runs do not log one global batch size")
    if values.count(None) > benchmark.runs_dropped:
        return "fail", RcpTest(table=table, reason=f"{values.count(None)} runs did not converge")
    kept = olympic([math.inf if value is None else value for value in values], benchmark.runs_dropped)
    if not kept or kept[0] <= 0:
        return None, RcpTest(table=table, reason="too few runs to drop the fastest and slowest")
    mean = fmean(kept)
    if not points or batch_size > points[-1].batch_size:
        reason = "the batch size is above the table's largest" if points else "no table for this benchmark"
        return "missing", RcpTest(table=table, reason=reason, mean=mean)

    point, reason = points[0], "held against the smallest batch size in the table"
    for low, high in pairwise(points):
        if low.batch_size < batch_size < high.batch_size:
            point, reason = (
                _between(low, high, batch_size, 2 * (benchmark.runs_required or 1)),
                "interpolated",
            )
    if exact := [each for each in points if each.batch_size == batch_size]:
        point, reason = exact[0], "batch size in the table"
    bound = lower_bound(point, benchmark, rules)
    test = RcpTest(
        table=table,
        reason=reason,
        mean=mean,
        reference_batch_size=point.batch_size,
        reference_mean=point.mean,
        reference_deviation=point.deviation,
        bound=bound,
        margin=mean - bound,
        norm_factor=max(1.0, point.mean / mean),
    )
    # Where the reference has no spread, results sit exactly on the bound.
    if mean >= bound or math.isclose(mean, bound, rel_tol=1e-12):
        return "pass", test
    return "missing" if batch_size < point.batch_size else "fail", test
