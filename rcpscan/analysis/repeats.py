"""Runs that are met more than once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Sequence
from copy import replace

from rcpscan.records.base import Finding
from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.text import counted, listed

_OF_THE_LOGS = ("target", "platform", "batch_size", "hyperparameters")


def _identity(run: Run) -> object:
    return (run.seed, run.started_ms, run.fingerprint) if run.started_ms else run.sha256


def counted_once(groups: Sequence[Group], built_in: Container[str]) -> list[Group]:
    """Without the groups that only repeat another's runs. `built_in` are the catalogue's sources."""

    def precedence(group: Group) -> tuple[object, ...]:
        is_less = (group.kind != "submission", not group.published, not group.system.gpus)
        return -len(group.runs), *is_less, group.source not in built_in, group.id

    kept: dict[str, Group] = {}
    holders: dict[object, list[tuple[Group, set[object]]]] = defaultdict(list)
    for group in sorted(groups, key=precedence):
        runs = set(map(_identity, group.runs))
        fuller = (
            each for each, own in holders[_identity(group.runs[0])] if runs <= own and _is_as(group, each)
        )
        if first := next(fuller, None):
            message = f"{group.id} has the same runs, which count once."
            finding = Finding(code="counted-once", severity="info", message=message)
            kept[first.id] = replace(first, findings=(*kept[first.id].findings, finding))
            continue
        kept[group.id] = group
        for run in runs:
            holders[run].append((group, runs))
    return [kept[group.id] for group in groups if group.id in kept]


def _is_as(group: Group, fuller: Group) -> bool:
    """Whether nothing that is known of it differs. A round may hold one set of logs for two results."""
    facts = [(each.rules.round, each.system.system, each.system.gpus, each.chip) for each in (group, fuller)]
    # A copy of own logs may lie in a folder of any name.
    is_named = group.published or group.source == fuller.source
    return (
        group.rules.model == fuller.rules.model
        and all(getattr(group.setup, name) == getattr(fuller.setup, name) for name in _OF_THE_LOGS)
        and all(own in (None, other) for own, other in zip(*facts, strict=True))
        and (not is_named or group.system.org == fuller.system.org)
    )


def shared_runs(groups: Sequence[Group], side_of: Callable[[Group], str]) -> list[Finding]:
    """Groups on different sides that share runs are no independent evidence."""
    owners: dict[object, dict[str, str]] = defaultdict(dict)
    for group in groups:
        for run in group.runs:
            owners[_identity(run)][group.id] = side_of(group)
    shared = Counter(tuple(sides) for sides in owners.values() if len(set(sides.values())) > 1)
    return [
        Finding(
            code="shared-logs",
            message=f"Shares {counted(count, 'run')} with {listed((id for id in keys[:4] if id != key), 3)}.",
            group=key,
        )
        for keys, count in shared.items()
        for key in keys
    ]
