"""A regression check of one source's results against another's."""

from collections import defaultdict

from rcpscan.analysis.matching import family_of, match_runs, pair_groups, provenance_changes
from rcpscan.analysis.regression import compare_metrics, judge_runs, values_of
from rcpscan.errors import InputError
from rcpscan.model.base import Finding
from rcpscan.model.checks import CheckResults, GroupCheck, Outcome, Tolerances
from rcpscan.model.groups import Group
from rcpscan.model.results import Results
from rcpscan.model.runs import Run


def compare(baseline: Results, new: Results, tolerances: Tolerances) -> CheckResults:
    _require_same_targets(baseline, new)
    old_runs, new_runs = baseline.runs_by_group(), new.runs_by_group()
    pairs = pair_groups(baseline.groups, new.groups, old_runs, new_runs)
    rounds = _sole_round(baseline), _sole_round(new)
    # Each round has its own entrants, so between rounds a missing system is no regression.
    across_rounds = baseline.is_round and new.is_round and None not in rounds and rounds[0] != rounds[1]
    neighbours = defaultdict(list)
    for group in baseline.groups:
        neighbours[_slot(group)].append(group)

    checks = []
    for group in new.groups:
        if old := pairs.get(group.id):
            checks.append(_compare_pair(old, group, old_runs[old.id], new_runs[group.id], tolerances))
        else:
            beside = next(iter(neighbours[_slot(group)]), None)
            checks.append(
                _added(group, new_runs[group.id], beside, old_runs[beside.id] if beside else [], tolerances)
            )
    paired = {old.id for old in pairs.values()}
    checks += [_gone(group, across_rounds) for group in baseline.groups if group.id not in paired]

    verdicts = {check.verdict for check in checks}
    verdict: Outcome = (
        "regressed" if "regressed" in verdicts else "ok" if verdicts - {None} == {"ok"} else "inconclusive"
    )
    findings = [
        Finding(code="provenance", message=change, group=f"{check.benchmark} {check.label}")
        for check in checks
        for change in check.changes
    ]
    return CheckResults(
        verdict=verdict,
        provenance_changed=any(check.changes or check.status in ("added", "gone") for check in checks),
        baseline=baseline.source,
        new=new.source,
        rounds=rounds,
        tolerances=tolerances,
        groups=checks,
        findings=findings
        + [finding for finding in new.findings if not finding.code.startswith(("gpus-", "price-"))],
    )


def _require_same_targets(baseline: Results, new: Results) -> None:
    targets = {family_of(group): group.target for group in baseline.groups}
    for group in new.groups:
        if targets.get(family_of(group), group.target) != group.target:
            raise InputError(
                f"The baseline judges {group.benchmark} at {targets[family_of(group)]} and the new side at "
                f"{group.target}. Save both at one --target."
            )


def _sole_round(results: Results) -> str | None:
    rounds = {group.round for group in results.groups}
    return rounds.pop() if len(rounds) == 1 else None


def _slot(group: Group) -> tuple[object, ...]:
    """Groups in one slot differ in their hardware alone."""
    return (
        (family_of(group), group.org, group.system)
        if group.is_result
        else (family_of(group), group.batch_size)
    )


def _check_of(group: Group, before: list[Run], after: list[Run], /, **fields: object) -> GroupCheck:
    label = (
        group.label
        if group.is_result
        else f"{group.platform or 'unnamed'}, batch {group.batch_size or 'unknown'}"
    )
    values = {
        f"{name}_{side}": values_of(metric, runs)
        for name, metric in (("minutes", "time"), ("samples", "samples"))
        for side, runs in (("before", before), ("after", after))
    }
    described = {"benchmark": group.benchmark, "label": label, "progress_unit": group.progress_unit}
    return GroupCheck.model_validate(described | values | fields)


def _compare_pair(
    old: Group, new: Group, before: list[Run], after: list[Run], tolerances: Tolerances
) -> GroupCheck:
    match = match_runs(before, after)
    fresh = match.remeasured + match.added
    fields: dict[str, object] = {
        "status": "unchanged",
        "verdict": "ok",
        "explanation": "No new measurements.",
    }
    if fresh:
        judgement = judge_runs(before, fresh, tolerances)._asdict()
        fields = {"status": "compared", **judgement.pop("tests"), **judgement}
    elif new.target is None:
        fields |= {"verdict": "inconclusive", "explanation": "The benchmark's target is unknown."}
    counts = match._asdict() | {"remeasured": len(match.remeasured), "added": len(match.added)}
    changes = provenance_changes(old, new, match)
    return _check_of(new, before, fresh, **fields, **counts, changes=changes, before=old.id, after=new.id)


def _added(
    group: Group, runs: list[Run], beside: Group | None, others: list[Run], tolerances: Tolerances
) -> GroupCheck:
    check = _check_of(
        group, others, runs, status="added", after=group.id, added=len(runs), explanation="A new group."
    )
    if beside:
        check.changes = [f"New hardware: {group.hardware}, where the baseline has {beside.hardware}."]
        tests = compare_metrics(others, runs, tolerances)
        check.time, check.samples, check.pace = (tests.get(metric) for metric in ("time", "samples", "pace"))
        check.explanation = f"A group of its own, set beside {beside.hardware} without a verdict."
    return check


def _gone(group: Group, across_rounds: bool) -> GroupCheck:
    explanation = "Not entered in the new round." if across_rounds else "The group has vanished."
    verdict = None if across_rounds else "regressed"
    return _check_of(
        group,
        [],
        [],
        status="gone",
        before=group.id,
        verdict=verdict,
        removed=group.runs,
        explanation=explanation,
    )
