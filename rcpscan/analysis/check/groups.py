"""The check of one group: against its counterpart, or alone where it has none."""

from collections.abc import Sequence
from copy import replace
from typing import Any

from rcpscan.analysis.check.failures import failed_runs, failure_sentence
from rcpscan.analysis.check.matches import RunMatch, match_runs
from rcpscan.analysis.check.metrics import FEWEST_RUNS, values_of
from rcpscan.analysis.check.nights import History, is_nightly
from rcpscan.analysis.check.provenance import differences_between, provenance_changes
from rcpscan.analysis.check.regression import Judgement, Pairing, judge_runs
from rcpscan.records.checks import OUTCOMES, GroupCheck, Side, Tolerances
from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.records.timing import Timing
from rcpscan.text import counted


def check_pair(old: Group, new: Group, match: RunMatch, history: History, limits: Tolerances) -> GroupCheck:
    terms = _terms(old, new, match)
    # The same logs on another GPU count, or under another scaling factor, are another result.
    runs = list(new.runs) if terms.scores or (terms.gpus and not match.fresh) else match.fresh
    fields: dict[str, Any] = {"status": "unchanged", "verdict": "ok", "explanation": "No new measurements."}
    if not rounds_compare(old, new):
        explanation = (
            f"MLCommons' compatibility table does not let v{old.rules.round} and v{new.rules.round} of this "
            "benchmark be compared."
        )
        fields = {"status": "incomparable", "explanation": explanation}
    elif runs:
        judgement = _with_history(
            judge_runs(old.runs, runs, limits, terms), old, runs, history, limits, terms
        )
        if new.is_own and not terms.scores and is_nightly(runs):
            judgement = _with_newest(judgement, old, runs, limits, terms)
        fields = {"status": "compared", "timed_by": "score" if terms.scores else "mean time"}
        fields |= _figures(old, new, judgement) | {
            "verdict": judgement.verdict,
            "explanation": judgement.explanation,
            "causes": judgement.causes,
            "runs_needed": judgement.runs_needed,
        }
    elif new.setup.target is None:
        fields |= {"verdict": "inconclusive", "explanation": "The benchmark's target is unknown."}
    is_shown = fields["status"] != "incomparable"
    check = _check_of(
        new,
        old.runs if is_shown else [],
        runs if is_shown else [],
        **fields,
        **{name: len(own) for name, own in match._asdict().items()},
        before=old.id,
        after=new.id,
        changes=list(provenance_changes(old, new, match)),
        differences=differences_between(old, new),
        history=history.nights,
        shifts=history.shifts,
    )
    # A published score has already paid for the run that the rules let it drop.
    is_excused = new.published and _has_score(new)
    return check if is_excused else _with_failures(check, failed_runs(old.runs, new, match))


def check_added(group: Group, beside: Group | None, limits: Tolerances) -> GroupCheck:
    fields: dict[str, Any] = {"status": "added", "after": group.id, "added": len(group.runs)}
    match = match_runs([], group.runs)
    if beside is None or not rounds_compare(beside, group):
        check = _check_of(group, [], group.runs, **fields, explanation="A new group.")
    else:
        judgement = judge_runs(beside.runs, group.runs, limits, _terms(beside, group, match))
        check = _check_of(
            group,
            beside.runs,
            group.runs,
            **fields,
            **_figures(beside, group, judgement),
            differences=differences_between(beside, group),
            changes=[f"New hardware: {_hardware(group)}, where the baseline has {_hardware(beside)}."],
            explanation=f"A group of its own, set beside {_hardware(beside)} without a verdict.",
        )
    return check if group.published else _with_failures(check, failed_runs([], group, match))


def check_gone(group: Group, excuse: str | None) -> GroupCheck:
    return _check_of(
        group,
        [],
        [],
        status="gone",
        before=group.id,
        verdict=None if excuse else "regressed",
        removed=len(group.runs),
        explanation=excuse or "The group has vanished.",
    )


def rounds_compare(old: Group, new: Group) -> bool:
    return not (old.rules.round and new.rules.round) or old.rules.span == new.rules.span


def _terms(old: Group, new: Group, match: RunMatch) -> Pairing:
    was, now = old.system.gpus, new.system.gpus
    gpus = (was, now) if was and now and was != now else None
    is_rescored = old.rules.round != new.rules.round and old.timing.minutes != new.timing.minutes
    by_score = _has_score(old) and _has_score(new) and (is_rescored or not match.shares_runs)
    is_unlike = gpus or by_score or len({old.chip, new.chip} - {None}) > 1
    return Pairing(
        gpus=gpus,
        scores=(_score_of(old), _score_of(new)) if by_score else None,
        is_like=not is_unlike and old.setup.batch_size == new.setup.batch_size,
        has_one_unit=old.setup.progress_unit == new.setup.progress_unit,
    )


def _has_score(group: Group) -> bool:
    """A whole result, at the target that scores are taken at."""
    is_official = group.setup.target == group.rules.target_text
    is_entry = group.published and group.kind == "submission"
    is_whole = is_entry or (group.is_complete and not group.score.provisional)
    return is_official and is_whole and _score_of(group).minutes is not None


def _score_of(group: Group) -> Timing:
    return replace(group, timed_by="score").timing


def _with_history(
    judgement: Judgement, old: Group, runs: list[Run], history: History, limits: Tolerances, terms: Pairing
) -> Judgement:
    """What counts is where the runs stand now, which earlier nights must not average away."""
    since = set(map(id, history.latest))
    latest = [run for run in runs if id(run) in since]
    if latest and len(latest) < len(runs):
        recent = judge_runs(old.runs, latest, limits, terms)
        if recent.verdict == "regressed" or (recent.verdict == "ok" and len(latest) >= FEWEST_RUNS):
            scope = f"Judged on the {counted(len(latest), 'run')} since {history.shifts[-1].date}."
            judgement = recent._replace(explanation=f"{recent.explanation} {scope}")
    return judgement


def _with_newest(
    judgement: Judgement, old: Group, runs: list[Run], limits: Tolerances, terms: Pairing
) -> Judgement:
    """Nights are never judged more mildly than the newest of them alone."""
    newest = max(runs, key=lambda run: (run.started_ms or 0, run.path))
    alone = judge_runs(old.runs, [newest], limits, terms)
    if OUTCOMES.index(alone.verdict) < OUTCOMES.index(judgement.verdict):
        return alone._replace(explanation=f"{alone.explanation} Judged on the newest run.")
    return judgement


def _with_failures(check: GroupCheck, failed: list[Run]) -> GroupCheck:
    if not failed:
        return check
    sentence = failure_sentence(failed, check.remeasured + check.added)
    return replace(
        check,
        verdict="regressed",
        failed=len(failed),
        explanation=f"{sentence} {check.explanation}" if check.verdict == "regressed" else sentence,
        runs_needed=None,
        status="compared" if check.status == "unchanged" else check.status,
    )


def _figures(old: Group, new: Group, judgement: Judgement) -> dict[str, Any]:
    was, now = judgement.sides
    return {**judgement.tests, "gap": judgement.gap, "baseline": _named(was, old), "new": _named(now, new)}


def _named(side: Side, group: Group) -> Side:
    return replace(
        side,
        label=_label(group),
        round=group.rules.round,
        chip=group.chip,
        gpus=group.system.gpus,
        progress_unit=group.setup.progress_unit,
    )


def _hardware(group: Group) -> str:
    return f"{group.system.gpus:,} × {group.hardware}" if group.system.gpus else group.hardware


def _label(group: Group) -> str:
    if group.kind == "submission":
        return f"{group.system.org} {group.system.system}"
    setup = group.setup
    return ", ".join(
        filter(None, [setup.platform or "unnamed", f"batch {setup.batch_size or 'unknown'}", setup.variant])
    )


def _check_of(group: Group, before: Sequence[Run], after: Sequence[Run], /, **fields: object) -> GroupCheck:
    described = {
        "benchmark": group.rules.name,
        "label": _label(group),
        "progress_unit": group.setup.progress_unit,
        "minutes_before": values_of("time", before),
        "minutes_after": values_of("time", after),
        "samples_before": values_of("samples", before),
        "samples_after": values_of("samples", after),
    }
    return GroupCheck.model_validate(described | fields)
