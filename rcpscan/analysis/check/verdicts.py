"""A regression check of one source's results against another's."""

from collections.abc import Iterator, Sequence

from rcpscan.analysis.check.groups import check_added, check_gone, check_pair
from rcpscan.analysis.check.matches import match_runs
from rcpscan.analysis.check.metrics import FEWEST_RUNS
from rcpscan.analysis.check.nights import History, history_of
from rcpscan.analysis.check.pairs import pair_groups
from rcpscan.errors import InputError
from rcpscan.grouping import grouped
from rcpscan.records.base import Finding
from rcpscan.records.checks import CheckResults, GroupCheck, Outcome, Tolerances
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.store.results import GENERATOR


def compare(
    baseline: Dataset, new: Dataset, tolerances: Tolerances, read: list[Finding], unread: list[str]
) -> CheckResults:
    """`read` is what reading the new side found, and `unread` its logs that hold no run."""
    _require_same_targets(baseline, new)
    pairs = pair_groups(baseline.groups, new.groups)
    heirs = grouped((group for group in new.groups if group.id in pairs), lambda group: pairs[group.id].id)
    neighbours = {_slot(group): group for group in reversed(baseline.groups)}
    added = (group for group in new.groups if group.id not in pairs)
    by_id = {group.id: check_added(group, neighbours.get(_slot(group)), tolerances) for group in added}
    for old in baseline.groups:
        by_id |= dict(_checks_against(old, heirs[old.id], tolerances))
    in_order = sorted(new.groups, key=lambda group: (group.rules.name, group.setup.batch_size or 0, group.id))
    checks = [by_id[group.id] for group in in_order]
    rounds = _sole_round(baseline), _sole_round(new)
    is_tonight = sum(len(group.runs) for group in new.groups) < FEWEST_RUNS and not any(
        check.identical or check.bytes_only for check in checks
    )
    checks += [
        check_gone(old, _excuse(old, new, rounds, is_tonight=is_tonight))
        for old in baseline.groups
        if not heirs[old.id]
    ]

    verdicts = {check.verdict for check in checks} - {None}
    verdict: Outcome = (
        "regressed" if unread or "regressed" in verdicts else "ok" if verdicts == {"ok"} else "inconclusive"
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
        unread=unread,
        groups=checks,
        findings=findings + read,
    )


def _checks_against(
    old: Group, heirs: Sequence[Group], limits: Tolerances
) -> Iterator[tuple[str, GroupCheck]]:
    """The heirs of one group share one history, which goes with the one that ran last."""
    if not heirs:
        return
    matches = [match_runs(old.runs, new.runs) for new in heirs]
    lost = match_runs(old.runs, [run for new in heirs for run in new.runs]).removed
    last = max(heirs, key=lambda new: max(run.started_ms or 0 for run in new.runs))
    fresh = [run for match in matches for run in match.fresh]
    # Another's runs of long ago are a yardstick, and no earlier nights.
    known = old.runs if old.is_own else []
    nothing = History([], [], [])
    history = history_of(known, fresh, limits) if last.is_own else nothing
    keeper = max(matches, key=lambda match: match.shares_runs)
    for new, match in zip(heirs, matches, strict=True):
        own = match._replace(removed=lost if match is keeper else [])
        yield new.id, check_pair(old, new, own, history if new is last else nothing, limits)


def _excuse(
    gone: Group, new: Dataset, rounds: tuple[str | None, str | None], *, is_tonight: bool
) -> str | None:
    """Why the new side need not have this group."""
    if gone.kind == "submission" and None not in rounds and rounds[0] != rounds[1]:
        return "Not entered in the new round."
    if is_tonight or (gone.kind == "submission" and not new.has_results):
        return "Not among the new runs."
    return None


def _require_same_targets(baseline: Dataset, new: Dataset) -> None:
    """The official target may differ by round and batch size; one of the user's must be on both sides."""
    olds = {group.rules.model: group for group in baseline.groups}
    for group in new.groups:
        old = olds.get(group.rules.model, group)
        is_official = all(each.setup.target == each.rules.target_text for each in (old, group))
        if old.setup.target != group.setup.target and not is_official:
            raise InputError(
                f"The baseline judges {group.rules.name} at {old.setup.target} and the new side at "
                f"{group.setup.target}. Save both at one --target."
            )


def _sole_round(dataset: Dataset) -> str | None:
    rounds = {group.rules.round for group in dataset.groups}
    return rounds.pop() if len(rounds) == 1 else None


def _slot(group: Group) -> tuple[object, ...]:
    """Groups in one slot differ in their hardware alone."""
    if group.kind == "submission":
        return group.rules.model, group.system.org, group.system.system, group.setup.division
    return group.rules.model, group.setup.batch_size
