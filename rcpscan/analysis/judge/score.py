"""The recomputed score and the measured energy of a group."""

from collections.abc import Sequence
from copy import replace
from statistics import fmean

from rcpscan.records.base import Finding
from rcpscan.records.groups import Group, ScalingOrigin, Score
from rcpscan.records.runs import Run
from rcpscan.stats.intervals import olympic


def scored(group: Group, origin: ScalingOrigin = "RCP test", factor: float | None = None) -> Group:
    """The factor of an RCP test comes later, with its verdict."""
    rules, runs = group.rules, _entered(group)
    # A result's file is an entry whatever it holds. Elsewhere a run must be seen to end.
    ended = len(runs) if group.kind == "submission" or group.published else sum(map(_has_ended, runs))
    to_go = max((rules.runs_required or 0) - ended, 0)
    entries = [(minutes, run) for run in runs for minutes in run.scored_minutes]
    finished = [(minutes, run) for minutes, run in entries if minutes]
    failed = len(entries) - len(finished)
    order = [(minutes, index) for index, (minutes, _) in enumerate(finished)]
    kept = [finished[index] for _, index in olympic(order, rules.runs_dropped, failed)]
    joules, notes = _energy(kept)
    score = Score(
        scored=True,
        runs_required=rules.runs_required,
        too_few_runs=to_go > 0,
        runs_to_go=to_go,
        provisional=to_go > 0 or (not group.is_complete and len(runs) < len(group.runs)),
        runs_slowest=failed,
        score_raw_minutes=fmean(minutes for minutes, _ in kept) if kept else None,
        scaling_origin=origin,
        energy_joules=joules,
    )
    notes += [
        Finding(code="counts-as-slowest", message=f"Counts as the slowest run: {reason}.", path=run.path)
        for run in runs
        if (reason := run.slowest_because) and not run.unreadable
    ]
    if kept and len(runs) < len(entries):
        message = "The score counts each result file, as the official summarizer does, copies included."
        notes.append(Finding(code="duplicate-run", message=message))
    return replace(group, score=scaled(score, factor), findings=(*group.findings, *notes))


def _has_ended(run: Run) -> bool:
    return bool(run.status) or run.unreadable


def _entered(group: Group) -> list[Run]:
    """Every run that is handed in; else a result's files, as officially, or what has ended."""
    if group.handed_in:
        return list(group.runs)
    if group.is_complete:
        return list({run.path: run for run in reversed(group.runs)}.values())[::-1]
    return list(filter(_has_ended, group.runs))


def scaled(score: Score, factor: float | None) -> Score:
    raw, joules = score.score_raw_minutes, score.energy_joules
    return replace(
        score,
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
