"""From an attempt's events to a run's figures and findings."""

import hashlib
import math
from array import array
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_low
from typing import Any

from rcpscan.analysis import crossing as crossings
from rcpscan.analysis import phases
from rcpscan.analysis.crossing import Evaluation
from rcpscan.model.base import Finding, Number, Scalar
from rcpscan.model.runs import Run
from rcpscan.parsing.attempts import Attempt
from rcpscan.parsing.benchmarks import Benchmark

INIT_LIMIT_MINUTES = {"closed": 30, "open": 240}
_CURVE_POINTS = 60


@dataclass
class Measured:
    """A run, with what its group needs of it and results.json does not repeat for every run."""

    run: Run
    unit: str
    org: str | None
    division: str | None
    hyperparameters: dict[str, Scalar]
    first_evaluation: Number | None
    evaluation_interval: Number | None
    trail: bytes
    """Every evaluation, packed: a cut-off copy of a log has a prefix of the original's."""
    findings: list[Finding] = field(default_factory=list)


def measure(
    attempt: Attempt, official: Benchmark, judged: Benchmark, earlier: Measured | None, /, **identity: Any
) -> Measured:
    """`judged` carries the user's target; `earlier` is the attempt before this one in the same file."""
    facts = attempt.header.facts
    key, unit = crossings.progress_key(attempt, official)
    evaluations = crossings.evaluations_of(attempt, official, key)
    attempt.doubts = attempt.doubts or crossings.lost_evaluation(attempt, evaluations, key)
    crossing = crossings.first_crossing(evaluations, judged)
    reached = evaluations[: evaluations.index(crossing) + 1] if crossing else evaluations
    run = Run(
        benchmark=official.name,
        platform=facts.get("submission_platform") or None,
        seed=facts.get("seed"),
        batch_size=facts.get("global_batch_size"),
        evaluations=len(evaluations),
        started_ms=attempt.start.time_ms if attempt.start else None,
        curve=_curve(evaluations, crossing),
        fingerprint=hashlib.sha256(_trail(attempt, reached)).hexdigest()[:16],
        **_stop_figures(attempt, official, evaluations),
        **identity,
    )
    steps = [
        after.progress - before.progress
        for before, after in pairwise(reached)
        if after.progress and before.progress and after.progress > before.progress
    ]
    measured = Measured(
        run,
        unit,
        facts.get("submission_org") or None,
        facts.get("submission_division", "").casefold() or None,
        attempt.header.hyperparameters,
        evaluations[0].progress if evaluations else None,
        round(median_low(steps), 9) if steps else None,
        _trail(attempt, evaluations),
    )
    if doubt := crossings.doubt_about(crossing, attempt, judged):
        run.no_figure_because = f"an evaluation lost at line {doubt.line} could have been the crossing"
        _note(
            measured,
            "crossing-in-doubt",
            "No figure: an evaluation lost here could have been the crossing.",
            doubt.line,
        )
    elif crossing is None:
        _explain_miss(measured, judged, evaluations)
    else:
        run.converged, run.samples_to_target = True, crossing.progress
        run.value_at_target, run.crossing_line = crossing.values[0], crossing.line
        if crossing.progress is None:
            _note(measured, "no-progress", f"The crossing has no usable {key}.", crossing.line)
        if earlier and _resumes(earlier, measured):
            _leave_untimed(
                measured, "it resumes an earlier attempt, so its clock misses part of the training"
            )
        elif official.evaluated_offline:
            # The evaluation ran after the clock; run_stop is backdated to the passing checkpoint.
            run.minutes_to_target = run.minutes_to_stop if run.status == "success" else None
        else:
            _time(measured, attempt, judged, evaluations, reached, key)
    return measured


def _resumes(earlier: Measured, later: Measured) -> bool:
    """A fresh start of the same configuration would be first evaluated at the same progress."""
    is_further = 0 < (earlier.first_evaluation or 0) < (later.first_evaluation or 0)
    return is_further and earlier.run.batch_size == later.run.batch_size


def _time(
    measured: Measured,
    attempt: Attempt,
    benchmark: Benchmark,
    evaluations: list[Evaluation],
    reached: list[Evaluation],
    key: str,
) -> None:
    run, crossing = measured.run, reached[-1]
    minutes = run.minutes_to_target = crossings.minutes_since_start(attempt, crossing.time_ms)
    if minutes is None or run.started_ms is None:
        if crossing.time_ms is not None or run.started_ms is not None:
            _leave_untimed(measured, "run_start or the crossing has no timestamp, or an impossible one")
        return
    for value, nearby in crossings.nearby_targets(benchmark).items():
        other = crossings.first_crossing(evaluations, nearby)
        is_known = other and not crossings.doubt_about(other, attempt, nearby)
        run.minutes_at_targets[value] = crossings.minutes_since_start(
            attempt, other.time_ms if other and is_known else None
        )

    results = [index for index, moment in enumerate(attempt.timeline) if moment.key == "eval_accuracy"]
    moments = attempt.timeline[: results[len(reached) - 1] + 1]
    first_block_ms = next((moment.time_ms for moment in moments if moment.key == "block_start"), None)
    for line, lost in phases.find_stalls(reached, first_block_ms):
        message = (
            f"Stall: about {lost:,.0f} minutes lost before this evaluation. They count in the run's time."
        )
        _note(measured, "stall", message, line)
    timeline = phases.read_timeline(moments, run.started_ms, key)
    split = timeline if isinstance(timeline, str) else phases.split_phases(timeline, minutes)
    if isinstance(split, str):
        run.no_phases_because = split
    else:
        run.phases = split
    if benchmark.first_evaluation and run.batch_size and not isinstance(timeline, str):
        slope, intercept, divisor = benchmark.first_evaluation
        first = (slope * run.batch_size + intercept) // divisor
        run.minutes_without_early_evaluations = phases.minutes_without_early_evaluations(
            timeline, minutes, first
        )


def _stop_figures(attempt: Attempt, benchmark: Benchmark, evaluations: list[Evaluation]) -> dict[str, Any]:
    """What the score and the RCP check read, which is always judged at the official target."""
    stop, header = attempt.stop, attempt.header
    status = stop.metadata.get("status", "").casefold() or None if stop else None
    minutes = crossings.minutes_since_start(attempt, stop.time_ms) if stop else None
    crossing = crossings.first_crossing(evaluations, benchmark)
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
        (benchmark.targets and division != "open" and not crossing, "no evaluation met the target"),
        (init_minutes >= INIT_LIMIT_MINUTES.get(division, math.inf), "its initialisation ran over the limit"),
    )
    last = crossing
    if stop and not benchmark.evaluated_offline:
        last = next((each for each in reversed(evaluations) if each.line <= stop.line), None)
    progress = last.progress if last and status == "success" else None
    return {
        "status": status,
        "minutes_to_stop": minutes,
        "slowest_because": next((reason for applies, reason in reasons if applies), None),
        "progress_at_stop": None if progress is None else round(progress, 3),
    }


def _explain_miss(measured: Measured, benchmark: Benchmark, evaluations: list[Evaluation]) -> None:
    if not benchmark.targets:
        measured.run.no_figure_because = "its benchmark's target is unknown"
        return
    finite = [each for each in evaluations if math.isfinite(each.values[0])]
    pick = min if benchmark.targets[0].comparison == "<=" else max
    best = pick(finite, key=lambda each: each.values[0], default=None)
    detail = f"best {best.values[0]:.6g}" if best else "no finite evaluation"
    measured.run.no_figure_because = f"it never reached the target ({detail})"
    _note(
        measured,
        "missed-target",
        f"Never reached {benchmark.target_text} ({detail}).",
        best.line if best else None,
    )


def _leave_untimed(measured: Measured, reason: str) -> None:
    measured.run.no_figure_because = reason
    _note(measured, "no-time", f"No time to target: {reason}.", measured.run.crossing_line)


def _note(measured: Measured, code: str, message: str, line: int | None) -> None:
    measured.findings.append(Finding(code=code, message=message, path=measured.run.path, line=line))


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
