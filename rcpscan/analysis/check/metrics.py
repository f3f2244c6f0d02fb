"""The test of one figure of the new runs against the baseline's."""

import math
from collections.abc import Callable, Sequence

from rcpscan.records.checks import MetricTest, Outcome, Tolerances
from rcpscan.records.runs import Run
from rcpscan.stats.intervals import Ratio, Sample, ratio_of_means
from rcpscan.stats.student import t_quantile, t_tail

FEWEST_RUNS = 3
"""For a side to have a spread of its own."""
LEAST_SPREAD = 1e-6
_WIDEST_LOG_RATIO = 30
_RUN_COUNTS: tuple[int, ...] = (*range(FEWEST_RUNS, 20), *range(20, 100, 5), *range(100, 1001, 100))

METRICS: dict[str, Callable[[Run], float | None]] = {
    "time": lambda run: run.minutes_to_target,
    "samples": lambda run: run.samples_to_target,
    "pace": lambda run: (
        run.phases.steady_minutes / run.samples_to_target if run.phases and run.samples_to_target else None
    ),
}


def values_of(metric: str, runs: Sequence[Run]) -> list[float]:
    return [value for run in runs if (value := METRICS[metric](run))]


def compare_values(before: Sequence[float], after: Sequence[float], limits: Tolerances) -> MetricTest:
    old, new = Sample.of(before), Sample.of(after)
    if min(old.size, new.size) >= FEWEST_RUNS:
        ratio = ratio_of_means(new, old)
        verdict = _verdict(ratio, limits)
    else:
        ratio = _against_spread(before, after)
        # One run has a wide interval however healthy it is, so the run itself is held to the limit.
        verdict = _verdict(ratio._replace(high=ratio.high and ratio.value), limits)
    is_faster = ratio.p_greater is not None and 1 - ratio.p_greater < limits.alpha
    return MetricTest(
        before=old.mean,
        after=new.mean,
        ratio=ratio.value,
        low=ratio.low,
        high=ratio.high,
        p=ratio.p_greater,
        verdict=verdict,
        improved=is_faster and 1 / ratio.value > 1 + limits.tolerance,
        runs_needed=_runs_needed(old, new, limits) if verdict == "inconclusive" else None,
    )


def _against_spread(before: Sequence[float], after: Sequence[float]) -> Ratio:
    """Student's t on logarithms, with the spread of the side that has more runs."""
    old, new = (Sample.of([math.log(value) for value in side]) for side in (before, after))
    value, known = Sample.of(after).mean / Sample.of(before).mean, max(old, new, key=lambda side: side.size)
    if known.deviation is None:
        return Ratio(value)
    error = max(known.deviation, LEAST_SPREAD) * math.sqrt(1 / old.size + 1 / new.size)
    reach = math.exp(min(t_quantile(0.975, known.size - 1) * error, _WIDEST_LOG_RATIO))
    return Ratio(value, value / reach, value * reach, t_tail((new.mean - old.mean) / error, known.size - 1))


def _verdict(ratio: Ratio, limits: Tolerances) -> Outcome:
    if ratio.p_greater is not None and ratio.p_greater < limits.alpha and ratio.value > 1 + limits.tolerance:
        return "regressed"
    return "ok" if ratio.high is not None and ratio.high < 1 + limits.ok_under else "inconclusive"


def _runs_needed(old: Sample, new: Sample, limits: Tolerances) -> int | None:
    """The fewest runs at which the same means and the larger relative spread would give a verdict."""
    spreads = [sample.cv for sample in (old, new) if sample.cv is not None]
    if not spreads:
        return FEWEST_RUNS
    for count in _RUN_COUNTS:
        top, bottom = (
            Sample(each.mean, max(spreads) * each.mean, max(count, each.size)) for each in (new, old)
        )
        if (
            count > min(old.size, new.size)
            and _verdict(ratio_of_means(top, bottom), limits) != "inconclusive"
        ):
            return count
    return None
