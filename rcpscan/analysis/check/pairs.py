"""Which baseline group each new group is held against: by what they are, however they are spelt."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

from rcpscan.analysis.check.matches import measurements
from rcpscan.analysis.check.provenance import differences_between
from rcpscan.grouping import grouped
from rcpscan.records.groups import Group
from rcpscan.text import words

Finder = Callable[[list[Group], list[Group]], dict[str, Group]]


def pair_groups(before: Sequence[Group], after: Sequence[Group]) -> dict[str, Group]:
    """By the new group's id. The surest likeness comes first, and one baseline group may serve several."""
    finders = (
        _by(lambda group: group.id, _same_entry),
        _by(_name, _same_entry),
        _by_shared_runs,
        _by(_system, _same_entry),
        _by(lambda group: (_name(group), group.system.gpus), _are_loose),
        _by(lambda group: (_name(group), tuple(group.setup.hyperparameters.items())), _are_loose),
        _by(lambda group: _size(group) and (_size(group), group.setup.batch_size), _could_be_one),
        _by(_size, _could_be_one),
        _by(lambda group: group.setup.batch_size, _are_loose),
    )
    pairs: dict[str, Group] = {}
    for find in finders:
        taken = {old.id for old in pairs.values()}
        pairs |= find(
            [old for old in before if old.id not in taken], [new for new in after if new.id not in pairs]
        )
    pairs = _by(lambda _: "the only one", lambda *_: True)(list(before), list(after)) | pairs
    offshoots = {new.id: _parent(new, before) for new in after if new.id not in pairs}
    return pairs | {name: old for name, old in offshoots.items() if old}


def _plain(name: str | None) -> str:
    return re.sub(r"[\W_]+", "", (name or "").casefold())


def _name(group: Group) -> Hashable:
    if group.kind == "submission":
        return _plain(group.system.org), _plain(group.system.system)
    return _plain(group.setup.platform), group.setup.batch_size


def _system(group: Group) -> Hashable:
    return _plain(group.system.org), group.system.system_name or group.id, group.system.gpus


def _size(group: Group) -> Hashable:
    return (group.chip, group.system.gpus) if group.chip and group.system.gpus else None


def _same_entry(old: Group, new: Group) -> bool:
    """A submitter may use a name again for another chip, or for an open result with another model."""
    if old.kind != "submission":
        return True
    was, now = words(old.system.accelerator or ""), words(new.system.accelerator or "")
    return old.setup.division == new.setup.division and (old.chip == new.chip or was <= now or now <= was)


def _are_loose(old: Group, new: Group) -> bool:
    return "submission" not in (old.kind, new.kind)


def _could_be_one(old: Group, new: Group) -> bool:
    """Among the many results of two rounds, another submitter's like system is no successor."""
    is_entered = old.kind == new.kind == "submission"
    return not is_entered or (_plain(old.system.org) == _plain(new.system.org) and _same_entry(old, new))


def _by(key: Callable[[Group], Hashable], fit: Callable[[Group, Group], bool]) -> Finder:
    """Pairs the groups of one benchmark and key, where neither has another candidate."""

    def find(before: list[Group], after: list[Group]) -> dict[str, Group]:
        alike = grouped(before, lambda old: (old.rules.model, key(old)))
        fitting = [
            (old, new)
            for new in after
            if key(new)
            for old in alike[new.rules.model, key(new)]
            if fit(old, new)
        ]
        olds, news = Counter(old.id for old, _ in fitting), Counter(new.id for _, new in fitting)
        return {new.id: old for old, new in fitting if olds[old.id] == news[new.id] == 1}

    return find


def _by_shared_runs(before: list[Group], after: list[Group]) -> dict[str, Group]:
    pairs, free = {}, {group.id: group for group in before}
    owners: dict[Hashable, list[str]] = defaultdict(list)
    for old in before:
        for run in old.runs:
            owners[old.rules.model, measurements(run)] += [old.id] if run.evaluations else []
    for group in after:
        found = (owner for run in group.runs for owner in owners[group.rules.model, measurements(run)])
        if shared := Counter(owner for owner in found if owner in free):
            pairs[group.id] = free.pop(shared.most_common(1)[0][0])
    return pairs


def _parent(new: Group, before: Sequence[Group]) -> Group | None:
    """Runs that got slower or changed a setting are read as a group apart, and must still be judged."""
    alike = [
        old
        for old in before
        if _are_loose(old, new) and old.rules.model == new.rules.model and _is_same_machine(old, new)
    ]
    kin = [old for old in alike if old.setup.batch_size == new.setup.batch_size]
    # A baseline with several batch sizes is a series, to which another is only added.
    is_later = new.kind == "logs" and all(
        (run.started_ms or 0) > (earlier.started_ms or 0)
        for run in new.runs[:1]
        for old in alike
        for earlier in old.runs
    )
    kin = kin or (alike if len(alike) == 1 and is_later else [])

    def distance(old: Group) -> tuple[int, float]:
        return len(differences_between(old, new)), -max(run.started_ms or 0 for run in old.runs)

    return min(kin, key=distance, default=None)


def _is_same_machine(old: Group, new: Group) -> bool:
    if len({old.system.gpus, new.system.gpus} - {None}) > 1 or len({old.chip, new.chip} - {None}) > 1:
        return False
    names = {_plain(old.setup.platform), _plain(new.setup.platform)} - {""}
    return len(names) < 2 or bool(old.chip and new.chip)
