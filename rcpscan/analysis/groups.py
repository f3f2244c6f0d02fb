"""The statistics of one configuration's runs, each run counted once."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean, median, median_low
from typing import Any

from rcpscan.analysis.intervals import Sample
from rcpscan.analysis.phases import is_stall
from rcpscan.analysis.runs import Measured
from rcpscan.model.base import Finding, Number, Scalar, Severity
from rcpscan.model.groups import Group
from rcpscan.model.runs import Phases, Run
from rcpscan.text import counted, listed


def without_duplicates(members: list[Measured]) -> tuple[list[Measured], list[Finding]]:
    """Of the copies of a run, whole or cut short, the longest is kept."""
    kept: dict[object, list[Measured]] = defaultdict(list)
    findings, dropped = [], set()
    for member in sorted(members, key=lambda each: (-len(each.trail), each.run.path)):
        run = member.run
        # With neither a seed nor a clock, only equal bytes show two logs to be one run.
        is_anonymous = run.started_ms is None and (run.seed is None or not member.trail)
        alike = kept[(run.sha256, run.attempt) if is_anonymous else (run.seed, run.started_ms)]
        if twin := next((each.run for each in alike if each.trail.startswith(member.trail)), None):
            message = f"The same run as {twin.path}; it counts once."
            findings.append(Finding(code="duplicate-run", message=message, path=run.path))
            dropped.add(id(member))
        else:
            alike.append(member)
    return [member for member in members if id(member) not in dropped], findings


def summarise(members: list[Measured], **identity: Any) -> tuple[Group, list[Finding]]:
    runs = [member.run for member in members]
    converged = [run for run in runs if run.converged]
    hyperparameters, varying = _hyperparameters(members)
    units = {member.unit for member in members if member.run.evaluations}
    group = Group(
        runs=len(runs),
        converged=len(converged),
        progress_unit=min(units, default=members[0].unit),
        hyperparameters=hyperparameters,
        first_evaluation=_typical(member.first_evaluation for member in members),
        evaluation_interval=_typical(member.evaluation_interval for member in members),
        **_spread("samples", (run.samples_to_target for run in converged if len(units) == 1)),
        **_spread("minutes", (run.minutes_to_target for run in converged)),
        **_phases(converged),
        **identity,
    )
    findings = [finding for member in members for finding in member.findings]

    def note(code: str, message: str, severity: Severity = "warning", path: str | None = None) -> None:
        findings.append(Finding(code=code, severity=severity, message=message, path=path))

    if varying:
        note("mixed-hyperparameters", f"Its runs differ in {listed(varying)}, and are averaged all the same.")
    if len(units) > 1:
        note("mixed-units", f"Its runs count progress in {listed(sorted(units))}, so no mean is given.")
    seeds = Counter(run.seed for run in runs if run.seed is not None)
    if repeated := [str(seed) for seed, count in seeds.items() if count > 1]:
        note(
            "repeated-seed",
            f"Different runs share the seed {listed(repeated)}; the intervals assume they do not.",
        )
    if converged and all(run.started_ms is None for run in runs):
        note(
            "no-timestamps",
            f"{counted(len(runs), 'log')} without a timed run_start: time is unknown.",
            "info",
        )
    startups = [(run.path, run.phases.startup_minutes) for run in runs if run.phases]
    usual = median(minutes for _, minutes in startups) if len(startups) > 2 else None
    for path, minutes in startups:
        if usual is not None and is_stall(minutes, usual):
            note(
                "stall",
                f"Stall: start-up took {minutes:,.0f} minutes, against {usual:,.0f} in its group.",
                path=path,
            )
    return group, findings


def _spread(name: str, values: Iterable[Number | None]) -> dict[str, Any]:
    known = [value for value in values if value is not None]
    if not known:
        return {}
    sample = Sample.of(known)
    low, high = sample.interval()
    figures = {
        "min": min(known),
        "mean": sample.mean,
        "max": max(known),
        "cv": sample.cv,
        "low": low,
        "high": high,
    }
    return {f"{name}_{figure}": value for figure, value in figures.items()}


def _typical(values: Iterable[Number | None]) -> Number | None:
    known = [value for value in values if value is not None]
    return median_low(known) if known else None


def _phases(converged: list[Run]) -> dict[str, Any]:
    phases = [run.phases for run in converged if run.phases]
    if not phases or len(phases) < len(converged):
        reason = next((run.no_phases_because for run in converged if run.no_phases_because), None)
        return {"no_phases_because": reason or "the runs have no timed blocks up to a crossing"}
    return {
        "phases": Phases(
            **{name: fmean(getattr(each, name) for each in phases) for name in Phases.model_fields}
        )
    }


def _hyperparameters(members: list[Measured]) -> tuple[dict[str, Scalar], list[str]]:
    values: dict[str, set[Scalar]] = defaultdict(set)
    for member in members:
        for name, value in member.hyperparameters.items():
            values[name].add(value)
    varying = sorted(name for name in values if len(values[name]) > 1)
    return {
        name: "varies" if name in varying else next(iter(values[name])) for name in sorted(values)
    }, varying
