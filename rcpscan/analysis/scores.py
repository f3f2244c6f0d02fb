"""The recomputed score and the measured energy of one result."""

import math
from collections.abc import Mapping
from statistics import fmean

from rcpscan.model.base import Finding
from rcpscan.model.groups import Group
from rcpscan.model.runs import Run
from rcpscan.parsing.benchmarks import Benchmark
from rcpscan.parsing.power import Power
from rcpscan.text import counted


def score(
    group: Group, runs: list[Run], unreadable: int, benchmark: Benchmark, factor: float | None
) -> tuple[list[Run], list[Finding]]:
    """Set the group's score, and return the runs that it averages.

    As in the official summarizer, a file is one entry however many attempts it holds.
    """
    restarted = {run.path for run in runs if run.attempt > 1}
    for run in runs:
        if run.path in restarted:
            run.slowest_because = "its log holds several attempts"
    entries = list({run.sha256: run for run in reversed(runs) if run.attempt == 1}.values())[::-1]
    findings = [
        Finding(
            code="counts-as-slowest",
            message=f"Counts as the slowest run: {run.slowest_because}.",
            path=run.path,
        )
        for run in entries
        if run.slowest_because
    ]
    finished = sorted(
        (run for run in entries if not run.slowest_because), key=lambda run: run.minutes_to_stop or 0
    )
    total, dropped = len(entries) + unreadable, benchmark.runs_dropped
    kept = finished[dropped : max(total - dropped, 0)] if total - len(finished) <= dropped else []
    group.runs_slowest, group.runs_required, group.scaling_factor = (
        total - len(finished),
        benchmark.runs_required,
        factor,
    )
    distinct = min(total, group.runs + unreadable)
    group.too_few_runs = distinct < (benchmark.runs_required or 0)
    if group.too_few_runs:
        message = f"Too few runs: {distinct}, where the rules require {benchmark.runs_required}."
        findings.append(Finding(code="too-few-runs", message=message))
    if not kept:
        message = (
            f"No score: {len(finished)} of {counted(total, 'run')} finished, and {dropped} must go at each "
            "end."
        )
        return [], [*findings, Finding(code="no-score", message=message)]
    if distinct < total:
        message = (
            "The score counts each differing result file, as the official summarizer does, copies included."
        )
        findings.append(Finding(code="duplicate-run", message=message))
    group.score_raw_minutes = fmean(run.minutes_to_stop or math.nan for run in kept)
    group.score_minutes = group.score_raw_minutes * factor if factor else None
    return kept, findings


def add_energy(group: Group, kept: list[Run], power: Mapping[str, Mapping[str, Power]]) -> list[Finding]:
    """Set the group's energy. `power` holds the power logs of each run, by the run's path and then theirs."""

    def unusable(problem: str, path: str | None = None) -> list[Finding]:
        return [
            Finding(
                code="power-unusable", message=f"No energy figure: {problem}. The score stands.", path=path
            )
        ]

    joules, nodes, silent_switches = [], set(), 0
    for run in kept:
        logs = power.get(run.path, {})
        nodes.add(sum("/node_" in path.lower() for path in logs))
        if 0 in nodes:
            return unusable("this run has no node power log", run.path)
        for path, reading in logs.items():
            if reading.watts is None:
                return unusable(str(reading.problem), path)
        silent_switches += sum(reading.watts == 0 for reading in logs.values())
        joules.append(
            math.fsum(reading.watts or 0 for reading in logs.values()) * (run.minutes_to_stop or 0) * 60
        )
    if len(nodes) > 1:
        return unusable("its runs have power logs for different numbers of nodes")
    if joules and group.scaling_factor:
        group.energy_joules = fmean(joules) * group.scaling_factor
    message = (
        "Its switch logs have no interconnect_power_est and, as in the official summarizer, add no energy."
    )
    return [Finding(code="switch-power", severity="info", message=message)] if silent_switches else []
