"""The regression rule: whether a group's new runs are worse than its old ones, and why."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from rcpscan.records.checks import MetricTest, Outcome, Tolerances
from rcpscan.records.runs import Run
from rcpscan.stats.intervals import Ratio, Sample, p_share_fell, ratio_of_means
from rcpscan.text import counted, listed

FEWEST_RUNS = 3
SHARE_ALPHA = 0.05
_RUN_COUNTS: tuple[int, ...] = (*range(FEWEST_RUNS, 20), *range(20, 100, 5), *range(100, 1001, 100))
_NOTABLE_SHARE = 0.25

METRICS: dict[str, Callable[[Run], float | None]] = {
    "time": lambda run: run.minutes_to_target,
    "samples": lambda run: run.samples_to_target,
    "pace": lambda run: (
        run.phases.steady_minutes / run.samples_to_target if run.phases and run.samples_to_target else None
    ),
}
METRIC_NAMES = {"time": "time to target", "samples": "progress to target", "pace": "steady time per sample"}


class Judgement(NamedTuple):
    verdict: Outcome
    explanation: str
    tests: dict[str, MetricTest]
    causes: list[str]
    runs_needed: int | None


def values_of(metric: str, runs: Sequence[Run]) -> list[float]:
    return [value for run in runs if (value := METRICS[metric](run))]


def compare_metrics(before: Sequence[Run], after: Sequence[Run], limits: Tolerances) -> dict[str, MetricTest]:
    sides = {metric: (values_of(metric, before), values_of(metric, after)) for metric in METRICS}
    return {
        metric: _test(Sample.of(old), Sample.of(new), limits)
        for metric, (old, new) in sides.items()
        if old and new
    }


def judge_runs(before: Sequence[Run], after: Sequence[Run], limits: Tolerances) -> Judgement:
    """`after` holds only the runs whose measurements are new."""
    tests = compare_metrics(before, after, limits)
    worse = [metric for metric in tests if tests[metric].verdict == "regressed"]
    open_tests = [metric for metric in tests if tests[metric].verdict == "inconclusive"]
    better = [metric for metric in tests if tests[metric].improved]
    had, have = (sum(run.converged for run in side) for side in (before, after))
    seeds = {run.seed for run in before if run.converged} - {None}
    lost = [str(run.seed) for run in after if not run.converged and run.seed in seeds]
    rising = any(tests[metric].ratio > 1 for metric in worse + open_tests)
    causes = _causes(before, after, 1 if rising else -1) if rising or better else []
    cause = f" Cause: {listed(causes)}." if causes else ""

    def described(metrics: list[str]) -> str:
        return listed(f"{METRIC_NAMES[metric]} {tests[metric].ratio - 1:+.1%}" for metric in metrics)

    verdict: Outcome = "inconclusive"
    needed = None
    if lost:
        verdict, explanation = (
            "regressed",
            f"{counted(len(lost), 'run')} no longer reached the target (seed {listed(lost, 4)}).",
        )
    elif p_share_fell(had, len(before), have, len(after)) < SHARE_ALPHA:
        verdict, explanation = (
            "regressed",
            f"{have} of {len(after)} new runs converge, against {had} of {len(before)}.",
        )
    elif worse:
        verdict, explanation = "regressed", f"Worse: {described(worse)}.{cause}"
    elif have < len(after):
        explanation = f"Only {have} of {len(after)} new runs converge, and the survivors' means flatter them."
    elif not tests or (values_of("time", before) and len(values_of("time", after)) < have):
        explanation = "One side lacks the times or the progress to compare."
    elif open_tests:
        counts = [tests[metric].runs_needed for metric in open_tests]
        needed = max(count for count in counts if count) if all(counts) else None
        more = (
            f"About {needed} runs a side would decide it."
            if needed
            else "More runs are needed to tell how many would decide it."
        )
        explanation = f"Neither clearly worse nor within tolerance: {described(open_tests)}.{cause} {more}"
    else:
        verdict, explanation = "ok", "" if better else "Within tolerance."
    if better:
        explanation = f"{explanation} Improved: {described(better)}.{'' if rising else cause}".strip()
    return Judgement(verdict, explanation, tests, causes, needed)


def _test(old: Sample, new: Sample, limits: Tolerances) -> MetricTest:
    ratio = ratio_of_means(new, old)
    is_enough = min(old.size, new.size) >= FEWEST_RUNS
    verdict = _verdict(ratio, limits) if is_enough else "inconclusive"
    is_faster = ratio.p_greater is not None and 1 - ratio.p_greater < limits.alpha
    return MetricTest(
        before=old.mean,
        after=new.mean,
        ratio=ratio.value,
        low=ratio.low,
        high=ratio.high,
        p=ratio.p_greater,
        verdict=verdict,
        improved=is_enough and is_faster and 1 / ratio.value > 1 + limits.tolerance,
        runs_needed=_runs_needed(old, new, limits) if verdict == "inconclusive" else None,
    )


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


def _causes(before: Sequence[Run], after: Sequence[Run], sign: int) -> list[str]:
    """The parts of the change in time that account for most of it, in the direction of `sign`."""
    old, new = _parts(before), _parts(after)
    if not (old and new):
        return []
    growth, samples = new["samples"] / old["samples"], ("more samples", "fewer samples")
    minutes = {samples: growth - 1}
    if "steady" in old and "steady" in new:
        minutes = {
            samples: (growth - 1) * (old["steady"] + old["evaluation"]),
            ("slower steps", "faster steps"): new["steady"] - growth * old["steady"],
            ("more evaluation", "less evaluation"): new["evaluation"] - growth * old["evaluation"],
            ("longer start-up", "shorter start-up"): new["startup"] - old["startup"],
        }
    elif "time" in old and "time" in new:
        minutes = {
            samples: (growth - 1) * old["time"],
            ("more time per sample", "less time per sample"): new["time"] - growth * old["time"],
        }
    pushing = {names[sign < 0]: sign * change for names, change in minutes.items() if sign * change > 1e-9}
    least = _NOTABLE_SHARE * math.fsum(pushing.values())
    return sorted((name for name in pushing if pushing[name] >= least), key=lambda name: -pushing[name])


def _parts(runs: Sequence[Run]) -> dict[str, float]:
    """The means that these runs tell."""
    samples, phases = values_of("samples", runs), [run.phases for run in runs if run.phases]
    if not samples:
        return {}
    parts = {"samples": fmean(samples)}
    if minutes := values_of("time", runs):
        parts["time"] = fmean(minutes)
    if len(phases) == len(samples):
        parts["steady"] = fmean(each.steady_minutes for each in phases)
        parts["evaluation"] = fmean(each.evaluation_minutes for each in phases)
        parts["startup"] = fmean(each.startup_minutes + each.warmup_minutes for each in phases)
    return parts
