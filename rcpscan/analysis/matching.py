"""Which groups and runs of two sources are the same, and what changed about them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from rcpscan.model.groups import Group
from rcpscan.model.runs import Run
from rcpscan.parsing.benchmarks import find_benchmark
from rcpscan.text import counted, listed, words

_DESCRIBED = {
    "platform": "Platform",
    "org": "Submitter",
    "system": "System folder",
    "batch_size": "Global batch size",
    "gpus": "GPU count",
    "accelerator": "Accelerator",
    "division": "Division",
    "availability": "Availability",
    "framework": "Framework",
    "first_evaluation": "Evaluation schedule: first evaluation",
    "evaluation_interval": "Evaluation schedule: interval",
}


class RunMatch(NamedTuple):
    identical: int
    bytes_only: int
    remeasured: list[Run]
    added: list[Run]
    removed: int


def family_of(group: Group) -> str:
    return find_benchmark(group.benchmark).family


def _measurements(run: Run) -> Hashable:
    return run.batch_size, run.seed, run.fingerprint, run.converged


def pair_groups(
    before: list[Group],
    after: list[Group],
    old_runs: Mapping[str, list[Run]],
    new_runs: Mapping[str, list[Run]],
) -> dict[str, Group]:
    """The baseline group of each new group that has one: by name, then by the runs that they share."""
    pairs: dict[str, Group] = {}
    free = {group.id: group for group in before}

    def pair_by(key: Callable[[Group], Hashable]) -> None:
        waiting = defaultdict(list)
        for group in free.values():
            waiting[family_of(group), key(group)].append(group)
        for group in after:
            fitting = [
                old
                for old in waiting[family_of(group), key(group)]
                if old.id in free and _same_chip(old, group)
            ]
            if group.id not in pairs and len(fitting) == 1:
                pairs[group.id] = free.pop(fitting[0].id)

    pair_by(lambda group: group.id)
    pair_by(
        lambda group: (
            f"{group.org}/{group.system}".casefold()
            if group.is_result
            else (group.platform, group.batch_size)
        )
    )
    owners = defaultdict(list)
    for old in free.values():
        for run in old_runs[old.id]:
            if run.evaluations:
                owners[family_of(old), _measurements(run)].append(old.id)
    for group in after:
        if group.id not in pairs:
            keys = [(family_of(group), _measurements(run)) for run in new_runs[group.id]]
            if shared := Counter(owner for key in keys for owner in owners[key] if owner in free):
                pairs[group.id] = free.pop(shared.most_common(1)[0][0])
    pair_by(lambda group: (str(group.org).casefold(), group.system_name or group.id, group.gpus))
    return pairs


def _same_chip(old: Group, new: Group) -> bool:
    if not (old.is_result and old.accelerator and new.accelerator):
        return True
    return words(old.accelerator) <= words(new.accelerator) or words(new.accelerator) <= words(
        old.accelerator
    )


def match_runs(before: list[Run], after: list[Run]) -> RunMatch:
    old, new = list(before), list(after)

    def take(key: Callable[[Run], Hashable]) -> list[Run]:
        """Remove the runs that have an equal on the other side, and return the new side's."""
        nonlocal old, new
        common = Counter(map(key, old)) & Counter(map(key, new))
        common.pop(None, None)
        taken, new = _split(new, key, common.copy())
        old = _split(old, key, common)[1]
        return taken

    identical = take(lambda run: (run.sha256, run.attempt))
    bytes_only = take(_measurements)
    remeasured = take(lambda run: None if run.seed is None else (run.batch_size, run.seed))
    return RunMatch(len(identical), len(bytes_only), remeasured, new, len(old))


def _split(
    runs: list[Run], key: Callable[[Run], Hashable], quota: Counter[Hashable]
) -> tuple[list[Run], list[Run]]:
    taken: list[Run] = []
    left: list[Run] = []
    for run in runs:
        (taken if quota[key(run)] > 0 else left).append(run)
        quota[key(run)] -= 1
    return taken, left


def provenance_changes(old: Group, new: Group, match: RunMatch) -> list[str]:
    changes = []
    for name, title in _DESCRIBED.items():
        was, now = getattr(old, name), getattr(new, name)
        # A fact that one side does not know has not changed, unless the logs used to state it.
        if was != now and (None not in (was, now) or (name == "platform" and not new.is_result)):
            changes.append(f"{title} changed from {was} to {now}.")
    if old.system_fingerprint and new.system_fingerprint not in (None, old.system_fingerprint):
        changes.append("The system description changed.")
    if old.scaling_factor != new.scaling_factor and old.scaling_factor and new.scaling_factor:
        changes.append(
            f"The scaling factor changed from {old.scaling_factor:.6g} to {new.scaling_factor:.6g}."
        )
    was, now = old.hyperparameters, new.hyperparameters
    if names := sorted(name for name in was.keys() | now.keys() if was.get(name) != now.get(name)):
        shown = (f"{name} {was.get(name, 'not logged')} to {now.get(name, 'not logged')}" for name in names)
        changes.append(f"Hyperparameters changed: {listed(shown, 5)}.")
    if match.bytes_only:
        changes.append(
            f"{counted(match.bytes_only, 'log')} changed in bytes only, with the same measurements."
        )
    if match.remeasured:
        changes.append(f"{counted(len(match.remeasured), 'run')} kept the seed but changed the measurements.")
    if match.removed:
        changes.append(f"{counted(match.removed, 'run')} of the baseline went missing.")
    return changes
