"""The recomputed score and the measured energy of a group."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from rcpscan.records.base import Finding
from rcpscan.records.groups import Group, ScalingOrigin, Score
from rcpscan.records.runs import Run
from rcpscan.stats.intervals import olympic
from rcpscan.text import counted


def scored(
    group: Group, factor: float | None, origin: ScalingOrigin, findings: Sequence[Finding] = ()
) -> Group:
    rules, runs = group.rules, entered_runs(group)
    to_go = max((rules.runs_required or 0) - len(runs), 0)
    entries = [(minutes, run) for run in runs for minutes in run.scored_minutes]
    finished = [(minutes, run) for minutes, run in entries if minutes]
    failed = len(entries) - len(finished)
    order = [(minutes, index) for index, (minutes, _) in enumerate(finished)]
    kept = [finished[index] for _, index in olympic(order, rules.runs_dropped, failed)]
    raw = fmean(minutes for minutes, _ in kept) if kept else None
    joules, power_findings = _energy(kept)
    score = Score(
        scored=True,
        runs_required=rules.runs_required,
        too_few_runs=to_go > 0,
        runs_to_go=to_go,
        provisional=to_go > 0 or (not group.is_complete and len(runs) < len(group.runs)),
        runs_slowest=failed,
        score_raw_minutes=raw,
        scaling_origin=origin,
        energy_joules=joules,
    )
    notes = [
        Finding(code="counts-as-slowest", message=f"Counts as the slowest run: {reason}.", path=run.path)
        for run in runs
        if (reason := run.slowest_because) and not run.unreadable
    ]
    if score.too_few_runs:
        message = (
            f"{len(runs)} of {rules.runs_required} runs, {to_go} to "
            f"go{': the score is provisional' if kept else ''}."
        )
        notes.append(Finding(code="too-few-runs", message=message))
    if not kept and (failed or not to_go):
        message = f"No score: {_why_no_score(runs, failed, len(entries), rules.runs_dropped)}."
        notes.append(Finding(code="no-score", message=message))
    elif kept and len(runs) < len(entries):
        message = (
            "The score counts each differing result file, as the official summarizer does, copies included."
        )
        notes.append(Finding(code="duplicate-run", message=message))
    return replace(
        group, score=scaled(score, factor), findings=(*group.findings, *findings, *notes, *power_findings)
    )


def _why_no_score(runs: Sequence[Run], failed: int, entries: int, dropped: int) -> str:
    if failed <= dropped:
        return f"dropping {dropped} at each end of {counted(entries, 'run')} leaves none"
    reasons = Counter(run.slowest_because for run in runs if run.slowest_because)
    cause = (
        f" ({'each' if len(reasons) == 1 else 'one'} because {reasons.most_common()[0][0]})"
        if reasons
        else ""
    )
    return f"{failed} of {counted(entries, 'run')} count as the slowest{cause}, and only {dropped} may"


def entered_runs(group: Group) -> list[Run]:
    """A submission's file is one entry, as in the official summarizer. Elsewhere a run may still be going."""
    if group.is_complete:
        return list({run.path: run for run in reversed(group.runs)}.values())[::-1]
    return [run for run in group.runs if run.status or run.unreadable]


def scaled(score: Score, factor: float | None) -> Score:
    raw, joules = score.score_raw_minutes, score.energy_joules
    return score.but(
        scaling_factor=factor,
        score_minutes=raw * factor if raw and factor else None,
        energy_joules=joules and joules / (score.scaling_factor or 1) * (factor or 1),
    )


def _energy(kept: Sequence[tuple[float, Run]]) -> tuple[float | None, list[Finding]]:
    """The mean joules of the runs that the score averages."""
    draws = [(minutes, run.power) for minutes, run in kept if run.power]
    problems = [draw.problem for _, draw in draws if draw.problem]
    if len({draw.nodes for _, draw in draws}) > 1:
        problems.append("its runs have power logs for different numbers of nodes")
    if problems:
        message = f"No energy figure: {problems[0]}. The score stands."
        return None, [Finding(code="power-unusable", message=message)]
    joules = fmean((draw.watts or 0) * minutes * 60 for minutes, draw in draws) if draws else None
    if not any(draw.silent_switches for _, draw in draws):
        return joules, []
    message = (
        "Its switch logs have no interconnect_power_est and, as in the official summarizer, add no energy."
    )
    return joules, [Finding(code="switch-power", severity="info", message=message)]
