"""From an attempt's events to a run's figures and findings."""

import hashlib
import math
from array import array
from itertools import pairwise
from statistics import median_low
from typing import Any, NamedTuple

from rcpscan.logs import crossing as crossings
from rcpscan.logs import phases
from rcpscan.logs.attempts import Attempt
from rcpscan.logs.crossing import Evaluation
from rcpscan.records.base import Finding, Number, Scalar
from rcpscan.records.runs import Run
from rcpscan.rules.benchmarks import Rules

INIT_LIMIT_MINUTES = {"closed": 30, "open": 240}
_CURVE_POINTS = 60


class Logged(NamedTuple):
    """A run, with what its group needs of it and results.json does not repeat for every run."""

    run: Run
    rules: Rules
    unit: str
    org: str | None
    division: str | None
    hyperparameters: dict[str, Scalar]
    first_evaluation: Number | None
    evaluation_interval: Number | None
    trail: bytes
    """Every evaluation, packed: a cut-off copy of a log has a prefix of the original's."""
    findings: tuple[Finding, ...]

    def noting(self, code: str, message: str, line: int | None = None, **changes: Any) -> "Logged":
        finding = Finding(code=code, message=message, path=self.run.path, line=line)
        return self._replace(run=self.run.but(**changes), findings=(*self.findings, finding))

    def untimed(self, reason: str) -> "Logged":
        return self.noting(
            "no-time",
            f"No time to target: {reason}.",
            self.run.crossing_line,
            no_figure_because=reason,
            minutes_to_target=None,
            minutes_at_targets={},
            minutes_without_early_evaluations=None,
            phases=None,
        )


def measure(attempt: Attempt, official: Rules, judged: Rules, /, *, charted: bool, **identity: Any) -> Logged:
    """`judged` carries the user's target. Only a report on sizes charts curves and nearby targets."""
    facts = attempt.header.facts
    key, unit = crossings.progress_key(attempt, official)
    evaluations = crossings.evaluations_of(attempt, official, key)
    doubts = attempt.doubts or crossings.lost_evaluation(attempt, evaluations, key)
    crossing = crossings.first_crossing(evaluations, judged)
    reached = evaluations[: evaluations.index(crossing) + 1] if crossing else evaluations
    run = Run(
        benchmark=official.name,
        platform=facts.get("submission_platform") or None,
        seed=facts.get("seed"),
        batch_size=facts.get("global_batch_size"),
        evaluations=len(evaluations),
        started_ms=attempt.start.time_ms if attempt.start else None,
        curve=_curve(evaluations, crossing) if charted else [],
        fingerprint=hashlib.sha256(_trail(attempt, reached)).hexdigest()[:16],
        **_stop_figures(attempt, official, evaluations),
        **identity,
    )
    logged = Logged(
        run,
        official,
        unit,
        facts.get("submission_org") or None,
        facts.get("submission_division", "").casefold() or None,
        attempt.header.hyperparameters,
        evaluations[0].progress if evaluations else None,
        _evaluation_interval(reached),
        _trail(attempt, evaluations),
        (),
    )
    if doubt := crossings.doubt_about(crossing, doubts, judged):
        message = "No figure: an evaluation lost here could have been the crossing."
        reason = f"an evaluation lost at line {doubt.line} could have been the crossing"
        return logged.noting("crossing-in-doubt", message, doubt.line, no_figure_because=reason)
    if crossing is None:
        return _missed(logged, judged, evaluations)
    logged = _timed(_crossed(logged, crossing, key), attempt, reached, key)
    if charted and logged.run.minutes_to_target and not official.evaluated_offline:
        nearby = crossings.minutes_at_nearby_targets(attempt, evaluations, doubts, judged)
        return logged._replace(run=logged.run.but(minutes_at_targets=nearby))
    return logged


def resumes(earlier: Logged, later: Logged) -> bool:
    """A fresh start of the same configuration would be first evaluated at the same progress."""
    is_further = 0 < (earlier.first_evaluation or 0) < (later.first_evaluation or 0)
    return is_further and later.run.converged and earlier.run.batch_size == later.run.batch_size


def _evaluation_interval(evaluations: list[Evaluation]) -> Number | None:
    steps = [
        after.progress - before.progress
        for before, after in pairwise(evaluations)
        if after.progress and before.progress and after.progress > before.progress
    ]
    return round(median_low(steps), 9) if steps else None


def _crossed(logged: Logged, crossing: Evaluation, key: str) -> Logged:
    run = logged.run.but(
        converged=True,
        samples_to_target=crossing.progress,
        value_at_target=crossing.values[0],
        crossing_line=crossing.line,
    )
    if crossing.progress is None:
        return logged._replace(run=run).noting(
            "no-progress", f"The crossing has no usable {key}.", crossing.line
        )
    return logged._replace(run=run)


def _timed(logged: Logged, attempt: Attempt, reached: list[Evaluation], key: str) -> Logged:
    run, rules, crossing = logged.run, logged.rules, reached[-1]
    if rules.evaluated_offline:
        # The evaluation ran after the clock; run_stop is backdated to the passing checkpoint.
        minutes = run.minutes_to_stop if run.status == "success" else None
        return logged._replace(run=run.but(minutes_to_target=minutes))
    minutes = crossings.minutes_since_start(attempt, crossing.time_ms)
    if minutes is None or run.started_ms is None:
        if crossing.time_ms is None and run.started_ms is None:
            return logged
        return logged.untimed("run_start or the crossing has no timestamp, or an impossible one")

    results = [index for index, moment in enumerate(attempt.timeline) if moment.key == "eval_accuracy"]
    moments = attempt.timeline[: results[len(reached) - 1] + 1]
    first_block_ms = next((moment.time_ms for moment in moments if moment.key == "block_start"), None)
    for line, lost in phases.find_stalls(reached, first_block_ms):
        message = (
            f"Stall: about {lost:,.0f} minutes lost before this evaluation. They count in the run's time."
        )
        logged = logged.noting("stall", message, line)
    timeline = phases.read_timeline(moments, run.started_ms, key)
    split = timeline if isinstance(timeline, str) else phases.split_phases(timeline, minutes)
    figures: dict[str, Any] = {"no_phases_because": split} if isinstance(split, str) else {"phases": split}
    if rules.first_evaluation and run.batch_size and not isinstance(timeline, str):
        slope, intercept, divisor = rules.first_evaluation
        first = (slope * run.batch_size + intercept) // divisor
        shorter = phases.minutes_without_early_evaluations(timeline, minutes, first)
        figures["minutes_without_early_evaluations"] = shorter
    return logged._replace(run=run.but(minutes_to_target=minutes, **figures))


def _stop_figures(attempt: Attempt, rules: Rules, evaluations: list[Evaluation]) -> dict[str, Any]:
    """What the score and the RCP check read, which is always judged at the official target."""
    stop, header = attempt.stop, attempt.header
    status = stop.metadata.get("status", "").casefold() or None if stop else None
    minutes = crossings.minutes_since_start(attempt, stop.time_ms) if stop else None
    crossing = crossings.first_crossing(evaluations, rules)
    division = header.facts.get("submission_division", "closed").casefold()
    init_minutes = (
        (header.init_stop_ms - header.init_start_ms) / 60_000
        if header.init_stop_ms and header.init_start_ms
        else 0
    )
    reasons = (
        (attempt.damaged, "it has a damaged event"),
        (stop is None, "it has no run_stop"),
        (status != "success", f"its status is {status or 'missing'}"),
        (minutes is None, "run_start or run_stop has no usable timestamp"),
        (rules.targets and division != "open" and not crossing, "no evaluation met the target"),
        (init_minutes >= INIT_LIMIT_MINUTES.get(division, math.inf), "its initialisation ran over the limit"),
    )
    last = crossing
    if stop and not rules.evaluated_offline:
        last = next((each for each in reversed(evaluations) if each.line <= stop.line), None)
    progress = last.progress if last and status == "success" else None
    return {
        "status": status,
        "minutes_to_stop": minutes,
        "slowest_because": next((reason for applies, reason in reasons if applies), None),
        "progress_at_stop": None if progress is None else round(progress, 3),
    }


def _missed(logged: Logged, rules: Rules, evaluations: list[Evaluation]) -> Logged:
    if not rules.targets:
        return logged._replace(run=logged.run.but(no_figure_because="its benchmark's target is unknown"))
    finite = [each for each in evaluations if math.isfinite(each.values[0])]
    pick = min if rules.targets[0].comparison == "<=" else max
    best = pick(finite, key=lambda each: each.values[0], default=None)
    detail = f"best {best.values[0]:.6g}" if best else "no finite evaluation"
    return logged.noting(
        "missed-target",
        f"Never reached {rules.target_text} ({detail}).",
        best.line if best else None,
        no_figure_because=f"it never reached the target ({detail})",
    )


def _trail(attempt: Attempt, evaluations: list[Evaluation]) -> bytes:
    start_ms = (attempt.start.time_ms if attempt.start else 0) or 0
    numbers = array("d")
    for each in evaluations:
        numbers.extend(((each.time_ms or start_ms) - start_ms, each.progress or 0, *each.values))
    return numbers.tobytes()


def _curve(evaluations: list[Evaluation], crossing: Evaluation | None) -> list[tuple[Number, float]]:
    stride = math.ceil(len(evaluations) / _CURVE_POINTS)
    return [
        (each.progress, float(f"{each.values[0]:.5g}"))
        for index, each in enumerate(evaluations)
        if (index % stride == 0 or each is crossing or each is evaluations[-1])
        and each.progress is not None
        and abs(each.values[0]) < 1e18
    ]
