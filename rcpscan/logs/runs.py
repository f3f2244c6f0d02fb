"""From an attempt's events to a run's figures and findings."""

import hashlib
import math
from array import array
from bisect import bisect_right
from collections.abc import Mapping
from copy import replace
from itertools import chain, pairwise
from operator import attrgetter
from statistics import median_low
from typing import Any, NamedTuple

from rcpscan.logs import crossing as crossings
from rcpscan.logs import phases
from rcpscan.logs.attempts import Attempt
from rcpscan.logs.crossing import Evaluation
from rcpscan.logs.resumption import RESUMED, starts_midway
from rcpscan.records.base import Finding, Number, Scalar
from rcpscan.records.runs import Run
from rcpscan.rules.benchmarks import Rules

UNNAMED_BENCHMARK = "unnamed"
OFF_THE_CLOCK = "it was evaluated off the clock"
INIT_LIMIT_MINUTES = {"closed": 30, "open": 240}
_CURVE_POINTS = 60
_CLOCK_JITTER_MS = 1_000


class Mark(NamedTuple):
    """An evaluation, as two logs of one run share it."""

    elapsed_ms: float
    progress: float
    values: tuple[float | None, ...]
    """None for NaN, which equals nothing."""


class Logged(NamedTuple):
    """A run, with what its group needs of it and results.json does not repeat for every run."""

    run: Run
    rules: Rules
    unit: str
    org: str | None = None
    division: str | None = None
    hyperparameters: Mapping[str, Scalar] = {}
    first_evaluation: Number | None = None
    evaluation_interval: Number | None = None
    trail: tuple[Mark, ...] = ()
    """A cut-off copy has a prefix of it."""
    pace: float | None = None
    """Milliseconds per sample, over the evaluations up to the crossing."""
    began_ms: Number | None = None
    namespace: str = ""
    text_sha256: str = ""
    """Of its log, unpacked."""
    findings: tuple[Finding, ...] = ()

    def having(self, **changes: Any) -> Logged:
        return self._replace(run=replace(self.run, **changes))

    def noting(self, code: str, message: str, line: int | None = None, **changes: Any) -> Logged:
        finding = Finding(code=code, message=message, path=self.run.path, line=line)
        return self.having(**changes)._replace(findings=(*self.findings, finding))

    def untimed(self, reason: str) -> Logged:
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

    def resumed(self) -> Logged:
        logged = self.untimed(RESUMED) if self.run.minutes_to_target else self
        return logged.having(minutes_to_stop=None, slowest_because=RESUMED)._replace(pace=None)


def measure(attempt: Attempt, official: Rules, judged: Rules, /, *, charted: bool, **identity: Any) -> Logged:
    """`judged` carries the user's target. Only a report on sizes charts curves and nearby targets."""
    facts = attempt.header.facts
    key, unit = crossings.progress_key(attempt, official)
    evaluations, progress_note = _with_possible_progress(
        crossings.evaluations_of(attempt, official, key), attempt, key, unit
    )
    crossing = crossings.first_crossing(evaluations, judged)
    reached = evaluations[: evaluations.index(crossing) + 1] if crossing else evaluations
    on_target = (
        crossing if judged.targets == official.targets else crossings.first_crossing(evaluations, official)
    )
    trail = _trail(attempt, evaluations)
    stops_early = _is_backdated(attempt, on_target) and not official.evaluated_offline
    run = Run(
        benchmark=official.name,
        platform=facts.get("submission_platform") or None,
        seed=facts.get("seed"),
        batch_size=facts.get("global_batch_size"),
        evaluations=len(evaluations),
        init_minutes=_init_minutes(attempt),
        started_ms=attempt.start.time_ms if attempt.start else None,
        curve=_curve(evaluations, crossing) if charted else [],
        fingerprint=_fingerprint(trail, reached),
        doubt="clock" if stops_early else None,
        **_stop_figures(attempt, official, evaluations, on_target),
        **identity,
    )
    logged = Logged(
        run,
        official,
        unit,
        facts.get("submission_org") or None,
        facts.get("submission_division") or None,
        attempt.header.hyperparameters,
        evaluations[0].progress if evaluations else None,
        _evaluation_interval(reached),
        trail,
        None if official.evaluated_offline else _pace(attempt, reached),
        attempt.header.init_start_ms or run.started_ms,
        attempt.namespace,
    )
    if progress_note:
        logged = logged.noting("impossible-progress", progress_note, evaluations[-1].line)
    doubts = attempt.doubts or crossings.lost_evaluation(attempt, evaluations, key)
    if doubt := crossings.doubt_about(crossing, doubts, judged):
        message = "No figure: an evaluation lost here could have been the crossing."
        reason = f"an evaluation lost at line {doubt.line} could have been the crossing"
        return logged.noting(
            "crossing-in-doubt", message, doubt.line, state="unreadable", no_figure_because=reason
        )
    if crossing is None:
        return _missed(logged, judged, evaluations)
    logged = _crossed(logged, crossing, None if progress_note else key)
    if official.evaluated_offline or stops_early:
        if _is_backdated(attempt, crossing) or official.evaluated_offline:
            return _timed_by_stop(logged, crossing is on_target)
        charted = False
    logged = _timed(logged, attempt, reached, key)
    if starts_midway(attempt, key):
        return logged.resumed()
    if charted and logged.run.minutes_to_target:
        nearby = crossings.minutes_at_nearby_targets(attempt, evaluations, doubts, judged)
        return logged.having(minutes_at_targets=nearby)
    return logged


def _with_possible_progress(
    evaluations: list[Evaluation], attempt: Attempt, key: str, unit: str
) -> tuple[list[Evaluation], str | None]:
    """Progress that cannot be in its unit is dropped, and what was wrong with it is said."""
    last = evaluations[-1].progress if evaluations else None
    batch_size = attempt.header.facts.get("global_batch_size")
    if last is None or not crossings.is_impossible(last, key, unit, batch_size):
        return evaluations, None
    unknown = [each._replace(progress=None) for each in evaluations]
    if attempt.samples_are_final and unit == "samples":
        return [*unknown[:-1], unknown[-1]._replace(progress=attempt.train_samples)], None
    return (
        unknown,
        f"Its {key} ends at {last:,.10g}, which cannot be {unit} at this batch size: progress is unknown.",
    )


def _pace(attempt: Attempt, reached: list[Evaluation]) -> float | None:
    minutes = crossings.minutes_since_start(attempt, reached[-1].time_ms) if reached else None
    return minutes * 60_000 / (reached[-1].progress or len(reached)) if minutes else None


def _is_backdated(attempt: Attempt, crossing: Evaluation | None) -> bool:
    stop_ms = attempt.stop.time_ms if attempt.stop and attempt.succeeded else None
    return bool(stop_ms and crossing and stop_ms < (crossing.time_ms or 0) - _CLOCK_JITTER_MS)


def _timed_by_stop(logged: Logged, is_official_crossing: bool) -> Logged:
    """The evaluation ran after the clock, and run_stop is backdated to the checkpoint that passed."""
    run = logged.run
    if not (is_official_crossing and run.status == "success" and run.minutes_to_stop):
        return logged.untimed(
            "it was evaluated off the clock, and no run_stop tells when it reached this target"
        )
    timed = replace(run, minutes_to_target=run.minutes_to_stop, no_phases_because=OFF_THE_CLOCK)
    return logged._replace(
        run=timed, pace=run.minutes_to_stop * 60_000 / (run.samples_to_target or run.evaluations)
    )


def _evaluation_interval(evaluations: list[Evaluation]) -> Number | None:
    steps = [
        after.progress - before.progress
        for before, after in pairwise(evaluations)
        if after.progress and before.progress and after.progress > before.progress
    ]
    return round(median_low(steps), 9) if steps else None


def _crossed(logged: Logged, crossing: Evaluation, key: str | None) -> Logged:
    logged = logged.having(
        state="converged",
        converged=True,
        samples_to_target=crossing.progress,
        value_at_target=crossing.values[0],
        crossing_line=crossing.line,
    )
    if crossing.progress is None and key:
        return logged.noting("no-progress", f"The crossing has no usable {key}.", crossing.line)
    return logged


def _timed(logged: Logged, attempt: Attempt, reached: list[Evaluation], key: str) -> Logged:
    run, rules, crossing = logged.run, logged.rules, reached[-1]
    minutes = crossings.minutes_since_start(attempt, crossing.time_ms)
    if minutes is None or run.started_ms is None:
        if crossing.time_ms is None and run.started_ms is None:
            return logged
        return logged.untimed("run_start or the crossing has no timestamp, or an impossible one")

    moments = attempt.timeline[: bisect_right(attempt.timeline, crossing.line, key=attrgetter("line"))]
    if len(rules.targets) > 1:
        moments = [each for each in moments if each.metadata.get("metric") != rules.targets[1].metric]
    else:
        # A log without line ends has all its events on one line.
        results = [index for index, moment in enumerate(moments) if moment.key == "eval_accuracy"]
        moments = moments[: results[len(reached) - 1] + 1]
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
    return logged.having(minutes_to_target=minutes, **figures)


def _init_minutes(attempt: Attempt) -> float | None:
    start_ms = attempt.header.init_start_ms
    stop_ms = attempt.header.init_stop_ms or (attempt.start.time_ms if attempt.start else None)
    return (stop_ms - start_ms) / 60_000 if start_ms and stop_ms and stop_ms >= start_ms else None


def _stop_figures(
    attempt: Attempt, rules: Rules, evaluations: list[Evaluation], crossing: Evaluation | None
) -> dict[str, Any]:
    """What the score and the RCP check read, which is always judged at the official target."""
    stop, header, status = attempt.stop, attempt.header, attempt.status
    minutes = crossings.minutes_since_start(attempt, stop.time_ms) if stop else None
    division = header.facts.get("submission_division", "closed")
    reasons = (
        (attempt.damaged, "it has a damaged event"),
        (stop is None, "it has no run_stop"),
        (status != "success", f"its status is {status or 'missing'}"),
        (minutes is None, "run_start or run_stop has no usable timestamp"),
        (rules.targets and division != "open" and not crossing, "no evaluation met the target"),
        (
            (_init_minutes(attempt) or 0) >= INIT_LIMIT_MINUTES.get(division, math.inf),
            "its initialisation ran over the limit",
        ),
    )
    last, trained = crossing, attempt.train_samples
    if stop and not rules.evaluated_offline:
        last = next((each for each in reversed(evaluations) if each.line <= stop.line), crossing)
    progress = last.progress if last and status == "success" else None
    return {
        "status": status,
        "train_samples": trained
        if rules.rcp_by_train_samples and trained and trained < 2 * (progress or 0)
        else None,
        "minutes_to_stop": minutes,
        "slowest_because": next((reason for applies, reason in reasons if applies), None),
        "progress_at_stop": None if progress is None else round(progress, 3),
    }


def _missed(logged: Logged, rules: Rules, evaluations: list[Evaluation]) -> Logged:
    if not evaluations and logged.run.status == "success":
        reason = "it logs no eval_accuracy, so only its time to run_stop is known"
        return logged.having(no_figure_because=reason)
    if not rules.targets:
        return logged.having(no_figure_because="its benchmark's target is unknown")
    finite = [each for each in evaluations if math.isfinite(each.values[0])]
    pick = min if rules.targets[0].comparison == "<=" else max
    best = pick(finite, key=lambda each: each.values[0], default=None)
    detail = f"best {best.values[0]:.6g}" if best else "no finite evaluation"
    state, reason = "missed", f"it never reached the target ({detail})"
    message = f"Never reached {rules.target_text} ({detail})."
    if logged.run.status is None:
        state = "unfinished"
        reason = f"it has no run_stop and is short of the target ({detail}): still going, or killed"
        message = f"No figure: {reason}."
    return logged.noting("missed-target", message, best and best.line, state=state, no_figure_because=reason)


def _trail(attempt: Attempt, evaluations: list[Evaluation]) -> tuple[Mark, ...]:
    start_ms = (attempt.start.time_ms if attempt.start else 0) or 0
    return tuple(
        Mark((time_ms or start_ms) - start_ms, progress or 0, _without_nan(values))
        for _, time_ms, progress, values in evaluations
    )


def _without_nan(values: tuple[float, ...]) -> tuple[float | None, ...]:
    return tuple(None if math.isnan(each) else each for each in values) if math.isnan(sum(values)) else values


def _fingerprint(trail: tuple[Mark, ...], reached: list[Evaluation]) -> str:
    """The catalogue and saved results hold these, so what goes into one must never change."""
    rows = (
        (mark.elapsed_ms, mark.progress, *each.values) for mark, each in zip(trail, reached, strict=False)
    )
    return hashlib.sha256(array("d", chain.from_iterable(rows))).hexdigest()[:16]


def _curve(evaluations: list[Evaluation], crossing: Evaluation | None) -> list[tuple[Number, float]]:
    stride = math.ceil(len(evaluations) / _CURVE_POINTS)
    return [
        (each.progress, float(f"{each.values[0]:.5g}"))
        for index, each in enumerate(evaluations)
        if (index % stride == 0 or each is crossing or each is evaluations[-1])
        and each.progress is not None
        and abs(each.values[0]) < 1e18
    ]
