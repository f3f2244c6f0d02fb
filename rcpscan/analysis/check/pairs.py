"""Which groups and runs of two sources are the same, and what changed about them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.text import counted, listed, words


class RunMatch(NamedTuple):
    identical: int
    bytes_only: int
    remeasured: list[Run]
    added: list[Run]
    removed: int


def _measurements(run: Run) -> Hashable:
    return run.batch_size, run.seed, run.fingerprint, run.converged


def pair_groups(before: Sequence[Group], after: Sequence[Group]) -> dict[str, Group]:
    """The baseline group of each new group that has one: by name, then by the runs that they share."""
    pairs: dict[str, Group] = {}
    for find in (_by(lambda group: group.id), _by(_name), _by_shared_runs, _by(_system)):
        taken = {old.id for old in pairs.values()}
        pairs |= find(
            [old for old in before if old.id not in taken], [new for new in after if new.id not in pairs]
        )
    return pairs


def _name(group: Group) -> Hashable:
    if group.kind == "submission":
        return f"{group.system.org}/{group.system.system}".casefold()
    return group.setup.platform, group.setup.batch_size


def _system(group: Group) -> Hashable:
    return str(group.system.org).casefold(), group.system.system_name or group.id, group.system.gpus


def _by(key: Callable[[Group], Hashable]) -> Callable[[list[Group], list[Group]], dict[str, Group]]:
    def find(before: list[Group], after: list[Group]) -> dict[str, Group]:
        pairs, waiting = {}, defaultdict(list)
        for group in before:
            waiting[group.rules.model, key(group)].append(group)
        for group in after:
            alike = waiting[group.rules.model, key(group)]
            if len(fitting := [index for index, old in enumerate(alike) if _same_chip(old, group)]) == 1:
                pairs[group.id] = alike.pop(fitting[0])
        return pairs

    return find


def _by_shared_runs(before: list[Group], after: list[Group]) -> dict[str, Group]:
    pairs, free = {}, {group.id: group for group in before}
    owners: dict[Hashable, list[str]] = defaultdict(list)
    for old in before:
        for run in old.runs:
            owners[old.rules.model, _measurements(run)] += [old.id] if run.evaluations else []
    for group in after:
        found = (owner for run in group.runs for owner in owners[group.rules.model, _measurements(run)])
        if shared := Counter(owner for owner in found if owner in free):
            pairs[group.id] = free.pop(shared.most_common(1)[0][0])
    return pairs


def _same_chip(old: Group, new: Group) -> bool:
    was, now = words(old.system.accelerator or ""), words(new.system.accelerator or "")
    return old.kind != "submission" or was <= now or now <= was


def match_runs(before: Sequence[Run], after: Sequence[Run]) -> RunMatch:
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


def _described(group: Group) -> dict[str, object]:
    system, statistics = group.system, group.statistics
    return {
        "Platform": group.setup.platform,
        "Submitter": system.org,
        "System folder": system.system,
        "Global batch size": group.setup.batch_size,
        "GPU count": system.gpus,
        "Accelerator": system.accelerator,
        "Division": group.setup.division,
        "Availability": system.availability,
        "Framework": system.framework,
        "Evaluation schedule: first evaluation": statistics.first_evaluation,
        "Evaluation schedule: interval": statistics.evaluation_interval,
        "The scaling factor": group.score.scaling_factor and f"{group.score.scaling_factor:.6g}",
    }


def provenance_changes(old: Group, new: Group, match: RunMatch) -> list[str]:
    # A fact that one side does not know has not changed.
    changes = [
        f"{title} changed from {was} to {now}."
        for (title, was), now in zip(_described(old).items(), _described(new).values(), strict=True)
        if was != now and None not in (was, now)
    ]
    if old.system.system_fingerprint and new.system.system_fingerprint not in (
        None,
        old.system.system_fingerprint,
    ):
        changes.append("The system description changed.")
    was, now = old.setup.hyperparameters, new.setup.hyperparameters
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
