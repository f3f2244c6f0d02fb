"""The regression rule: whether a group's new runs are worse than its old ones, and why."""

from collections.abc import Sequence
from copy import replace
from typing import NamedTuple

from rcpscan.analysis.check.gap import causes_of, gap_between, means_of
from rcpscan.analysis.check.metrics import FEWEST_RUNS, METRICS, compare_values, values_of
from rcpscan.records.checks import Gap, MetricTest, Outcome, Side, Tolerances
from rcpscan.records.runs import Run
from rcpscan.records.timing import Timing
from rcpscan.text import listed

_FAR_OUT = 1.5
METRIC_NAMES = {
    "time": "time to target",
    "gpu_minutes": "GPU-minutes",
    "samples": "progress to target",
    "pace": "steady time per sample",
}


class Pairing(NamedTuple):
    """What the two groups are to each other."""

    gpus: tuple[int, int] | None = None
    """Where both counts are known and differ."""
    scores: tuple[Timing, Timing] | None = None
    """Where they take the place of the mean times."""
    is_like: bool = True
    """Another size, chip or batch size trades samples against step time, so only the outcome is judged."""
    has_one_unit: bool = True


_LIKE = Pairing()


class Judgement(NamedTuple):
    verdict: Outcome
    explanation: str
    tests: dict[str, MetricTest]
    causes: list[str]
    runs_needed: int | None
    sides: tuple[Side, Side]
    gap: Gap | None


def judge_runs(
    before: Sequence[Run], after: Sequence[Run], limits: Tolerances, terms: Pairing = _LIKE
) -> Judgement:
    """Of the runs that reached the target. `after` holds only those whose measurements are new."""
    tests = _tests(before, after, limits, terms)
    old, new = means_of(before), means_of(after)
    if terms.scores:
        old = replace(old, score_minutes=terms.scores[0].minutes)
        new = replace(new, score_minutes=terms.scores[1].minutes)
    gap = gap_between(old, new) if terms.has_one_unit else None
    deciding = _deciding(tests, terms, limits, is_few=min(old.runs, new.runs) < FEWEST_RUNS)
    worse = [metric for metric in deciding if tests[metric].verdict == "regressed"]
    undecided = [metric for metric in deciding if tests[metric].verdict == "inconclusive"]
    if _is_faster(tests.get("time"), limits):
        # Speed that was bought with many more GPUs is still an open question.
        undecided = [
            each for each in undecided if each == "gpu_minutes" and tests[each].ratio > 1 + limits.ok_under
        ]
    better = [metric for metric in tests if tests[metric].improved]
    rising = [metric for metric in worse or undecided if tests[metric].ratio > 1]
    causes = _causes(gap, rising, terms) if rising or "time" in better else []
    cause = f" Cause: {listed(causes)}." if causes else ""
    names = METRIC_NAMES | ({"time": "score"} if terms.scores else {})

    def described(metrics: list[str]) -> str:
        return listed(f"{names[metric]} {tests[metric].ratio - 1:+.1%}" for metric in metrics)

    verdict: Outcome = "inconclusive"
    needed = None
    is_untimed = old.minutes and any(run.converged and not run.minutes_to_target for run in after)
    if worse:
        verdict, explanation = "regressed", f"Worse: {described(worse)}.{cause}"
    elif not terms.scores and (strays := _strays(before, after, limits)):
        verdict, explanation = "regressed", f"Far slower than any run of the baseline: {listed(strays, 3)}."
    elif not tests or (is_untimed and not terms.scores):
        explanation = "One side lacks the times or the progress to compare."
    elif undecided:
        counts = [tests[metric].runs_needed for metric in undecided]
        needed = max(count for count in counts if count) if all(counts) else None
        more = f" About {needed} runs a side would decide it." if needed else ""
        explanation = f"Neither clearly worse nor within tolerance: {described(undecided)}.{cause}{more}"
    else:
        verdict, explanation = "ok", "" if better else "Within tolerance."
    if better:
        explanation = f"{explanation} Improved: {described(better)}.{'' if rising else cause}".strip()
    return Judgement(verdict, explanation, tests, causes, needed, (old, new), gap)


def _tests(
    before: Sequence[Run], after: Sequence[Run], limits: Tolerances, terms: Pairing
) -> dict[str, MetricTest]:
    metrics = METRICS if terms.has_one_unit else ["time"]
    sides = {metric: (values_of(metric, before), values_of(metric, after)) for metric in metrics}
    if terms.scores:
        sides["time"] = _centred(terms.scores[0]), _centred(terms.scores[1])
    if terms.gpus:
        (was, now), (old, new) = terms.gpus, sides["time"]
        sides["gpu_minutes"] = [minutes * was for minutes in old], [minutes * now for minutes in new]
    return {metric: compare_values(old, new, limits) for metric, (old, new) in sides.items() if old and new}


def _centred(score: Timing) -> list[float]:
    """The run times, scaled to have the score as their mean."""
    factor = (score.minutes or 0) * len(score.times) / sum(score.times)
    return [minutes * factor for minutes in score.times]


def _deciding(tests: dict[str, MetricTest], terms: Pairing, limits: Tolerances, *, is_few: bool) -> list[str]:
    if "time" not in tests:
        return list(tests)
    aside = set() if terms.is_like else {"samples", "pace"}
    # Progress moves in whole evaluations, so one run's is often outside a spread of nought.
    if is_few:
        aside.add("samples")
    # Further samples that bought a much shorter time are no fault.
    if tests["time"].improved and tests["time"].ratio < 1 / (1 + limits.ok_under):
        aside.add("samples")
    return [metric for metric in tests if metric not in aside]


def _strays(before: Sequence[Run], after: Sequence[Run], limits: Tolerances) -> list[str]:
    """One very slow run widens its own side's spread, and so hides from the test of the means."""
    known = values_of("time", before)
    each_alone = replace(limits, alpha=limits.alpha / max(len(after), 1))
    return [
        f"{run.path} ({minutes:,.1f} minutes)"
        for run in after
        if known
        and (minutes := run.minutes_to_target or 0) > _FAR_OUT * max(known)
        and compare_values(known, [minutes], each_alone).verdict == "regressed"
    ]


def _is_faster(time: MetricTest | None, limits: Tolerances) -> bool:
    return time is not None and time.ratio < 1 / (1 if time.verdict == "ok" else 1 + limits.tolerance)


def _causes(gap: Gap | None, rising: list[str], terms: Pairing) -> list[str]:
    more_gpus = (
        ["more GPUs"] if "gpu_minutes" in rising and terms.gpus and terms.gpus[1] > terms.gpus[0] else []
    )
    if more_gpus and "time" not in rising:
        return more_gpus
    if gap is None:
        return more_gpus + (["more samples"] if "samples" in rising else [])
    return more_gpus + causes_of(gap, 1 if rising else -1)
