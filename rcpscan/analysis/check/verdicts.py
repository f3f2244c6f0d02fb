"""A regression check of one source's results against another's."""

from collections.abc import Sequence

from rcpscan.analysis.check.pairs import match_runs, pair_groups, provenance_changes
from rcpscan.analysis.check.regression import compare_metrics, judge_runs, values_of
from rcpscan.errors import InputError
from rcpscan.records.base import Finding
from rcpscan.records.checks import CheckResults, GroupCheck, Outcome, Tolerances
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.store.results import GENERATOR


def compare(baseline: Dataset, new: Dataset, tolerances: Tolerances, read: list[Finding]) -> CheckResults:
    """`read` is what reading the new side found."""
    _require_same_targets(baseline, new)
    pairs = pair_groups(baseline.groups, new.groups)
    rounds = _sole_round(baseline), _sole_round(new)
    neighbours = {_slot(group): group for group in reversed(baseline.groups)}
    checks = [
        _compare_pair(pairs[group.id], group, tolerances)
        if group.id in pairs
        else _added(group, neighbours.get(_slot(group)), tolerances)
        for group in sorted(
            new.groups, key=lambda group: (group.rules.name, group.setup.batch_size or 0, group.id)
        )
    ]
    paired = {old.id for old in pairs.values()}
    # Each round has its own entrants, so between rounds a missing system is no regression.
    across_rounds = None not in rounds and rounds[0] != rounds[1]
    checks += [
        _gone(group, across_rounds and group.kind == "submission")
        for group in baseline.groups
        if group.id not in paired
    ]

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
        generator=GENERATOR,
        verdict=verdict,
        provenance_changed=any(check.changes or check.status in ("added", "gone") for check in checks),
        baseline=baseline.sources[0].origin,
        new=new.sources[0].origin,
        rounds=rounds,
        tolerances=tolerances,
        groups=checks,
        findings=findings + read,
    )


def _require_same_targets(baseline: Dataset, new: Dataset) -> None:
    targets = {group.rules.model: group.setup.target for group in baseline.groups}
    for group in new.groups:
        if (target := targets.get(group.rules.model, group.setup.target)) != group.setup.target:
            raise InputError(
                f"The baseline judges {group.rules.name} at {target} and the new side at "
                f"{group.setup.target}. Save both at one --target."
            )


def _sole_round(dataset: Dataset) -> str | None:
    rounds = {group.rules.round for group in dataset.groups}
    return rounds.pop() if len(rounds) == 1 else None


def _slot(group: Group) -> tuple[object, ...]:
    """Groups in one slot differ in their hardware alone."""
    if group.kind == "submission":
        return group.rules.model, group.system.org, group.system.system
    return group.rules.model, group.setup.batch_size


def _check_of(group: Group, before: Sequence[Run], after: Sequence[Run], /, **fields: object) -> GroupCheck:
    setup = group.setup
    described = {
        "benchmark": group.rules.name,
        "label": f"{group.system.org} {group.system.system}"
        if group.kind == "submission"
        else f"{setup.platform or 'unnamed'}, batch {setup.batch_size or 'unknown'}",
        "progress_unit": setup.progress_unit,
        "minutes_before": values_of("time", before),
        "minutes_after": values_of("time", after),
        "samples_before": values_of("samples", before),
        "samples_after": values_of("samples", after),
    }
    return GroupCheck.model_validate(described | fields)


def _compare_pair(old: Group, new: Group, tolerances: Tolerances) -> GroupCheck:
    match = match_runs(old.runs, new.runs)
    fresh = match.remeasured + match.added
    fields: dict[str, object] = {
        "status": "unchanged",
        "verdict": "ok",
        "explanation": "No new measurements.",
    }
    if fresh:
        judgement = judge_runs(old.runs, fresh, tolerances)._asdict()
        fields = {"status": "compared", **judgement.pop("tests"), **judgement}
    elif new.setup.target is None:
        fields |= {"verdict": "inconclusive", "explanation": "The benchmark's target is unknown."}
    counts = match._asdict() | {"remeasured": len(match.remeasured), "added": len(match.added)}
    changes = provenance_changes(old, new, match)
    return _check_of(new, old.runs, fresh, **fields, **counts, changes=changes, before=old.id, after=new.id)


def _added(group: Group, beside: Group | None, tolerances: Tolerances) -> GroupCheck:
    fields = {"status": "added", "after": group.id, "added": len(group.runs)}
    if beside is None:
        return _check_of(group, [], group.runs, **fields, explanation="A new group.")
    return _check_of(
        group,
        beside.runs,
        group.runs,
        **fields,
        **compare_metrics(beside.runs, group.runs, tolerances),
        changes=[f"New hardware: {group.hardware}, where the baseline has {beside.hardware}."],
        explanation=f"A group of its own, set beside {beside.hardware} without a verdict.",
    )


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
        removed=len(group.runs),
        explanation=explanation,
    )
