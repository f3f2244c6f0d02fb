"""The GPU counts that the user gives. They fill gaps, and never relabel a count that the source states."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import replace
from functools import lru_cache

from rcpscan.errors import InputError
from rcpscan.records.base import Finding
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import BY_AUTHOR, Group
from rcpscan.records.runs import Run
from rcpscan.text import counted, listed


def with_counts(groups: Sequence[Group], counts: Mapping[str, int]) -> tuple[Group, ...]:
    """For the groups of one source."""
    return tuple(
        replace(group, system=replace(group.system, gpus=counts[key], gpus_origin=BY_AUTHOR))
        if key and not group.system.gpus_fixed
        else group
        for group, key in zip(groups, _keys_for(groups, counts), strict=True)
    )


def gap_keys(groups: Sequence[Group]) -> list[str]:
    """Keys that reach the groups of a source that have no count, and no count that could be changed."""
    gaps = [group for group in groups if group.system.gpus is None]
    if any(group.system.gpus is not None and not group.system.gpus_fixed for group in groups):
        return [_own_key(group, groups) for group in gaps]
    return ["*"] if gaps else []


def refuse_regrouping(groups: Sequence[Group], counts: Mapping[str, int]) -> None:
    """For saved results, whose groups are settled."""
    for group in (group for group in groups if not group.system.gpus_fixed):
        for key, count in counts.items():
            held = sum(bool(_reach(key, run.path)) for run in group.runs)
            if 0 < held < len(group.runs) and count != group.system.gpus:
                raise InputError(
                    f"--gpus {key}={count} names only {held} of the {len(group.runs)} runs of {group.id}, "
                    "and saved results cannot be regrouped. Name the logs as the source."
                )


def folder_count(runs: Sequence[Run], counts: Mapping[str, int]) -> int | None:
    key = _folder_key(runs, counts)
    return counts[key] if key else None


@lru_cache(maxsize=256)
def _pattern(key: str) -> re.Pattern[str]:
    return re.compile(f".*/{'[^/]*'.join(map(re.escape, re.split('[*]+', key)))}/", re.S)


def _reach(key: str, path: str) -> int:
    """How far into the path lies the folder or file that the key names; 0 where it names none."""
    found = key != "*" and _pattern(key).match(f"/{path}/")
    return found.end() if found else 0


def _folder_key(runs: Sequence[Run], counts: Mapping[str, int]) -> str | None:
    """The deepest folder or pattern that has a count and holds all these runs."""
    holding = [key for key in counts if all(_reach(key, run.path) for run in runs)]
    return max(holding, key=lambda key: (_reach(key, runs[0].path), len(key)), default=None)


def _is_folder(key: str, groups: Sequence[Group]) -> bool:
    return any(_reach(key, run.path) for group in groups for run in group.runs)


def _keys_for(groups: Sequence[Group], counts: Mapping[str, int]) -> Iterator[str | None]:
    """Each group's most specific. A number that names a folder is no batch size."""
    named = {key.casefold(): key for key in counts if not (key.isdecimal() and _is_folder(key, groups))}
    for group in groups:
        setup = group.setup
        names = (setup.variant, f"{setup.platform}:{setup.batch_size}", setup.platform, setup.batch_size, "*")
        keys = [named.get(str(name).casefold()) for name in (group.system.system, *names) if name]
        keys.insert(bool(group.system.system), _folder_key(group.runs, counts))
        yield next(filter(None, keys), None)


def key_for_paths(paths: Sequence[str], others: Sequence[str]) -> str | None:
    """A folder or a pattern that holds all of these files and none of the others."""
    folder = posixpath.commonpath([posixpath.dirname(path) for path in paths])
    start = _common_start(paths)
    end = _common_start([posixpath.basename(path)[::-1] for path in paths])[::-1]
    names = [start] if len(set(paths)) == 1 else [f"{start}*", f"*{end}"]
    for key in filter(None, (folder, *reversed(paths[0].split("/")[:-1]), *names)):
        if all(_reach(key, path) for path in paths) and not any(_reach(key, path) for path in others):
            return key
    return None


def _common_start(texts: Sequence[str]) -> str:
    first, last = min(texts), max(texts)
    return next((first[:at] for at, letter in enumerate(first) if letter != last[at]), first)


def _groups_by_key(dataset: Dataset) -> dict[tuple[str, int], list[Group]]:
    matched: dict[tuple[str, int], list[Group]] = defaultdict(list)
    for source in dataset.sources:
        counts = source.origin.scope.gpus
        keys = list(zip(source.groups, _keys_for(source.groups, counts), strict=True)) if counts else []
        for key, count in counts.items():
            matched[key, count] += [group for group, own in keys if own == key]
    return matched


def refuse_contradictions(dataset: Dataset, asked: Mapping[str, int]) -> None:
    for (key, count), groups in _groups_by_key(dataset).items():
        if key in asked and all(group.system.gpus_fixed for group in groups):
            refuse_other_count(groups, key, count)


def refuse_other_count(groups: Sequence[Group], key: str, count: int) -> None:
    if group := next((group for group in groups if group.system.gpus != count), None):
        raise InputError(
            f"--gpus {f'{key}='.removeprefix('*=')}{count}: {group.id} has {group.system.gpus} GPUs "
            f"({group.system.gpus_origin}), and --gpus only fills gaps. Leave it out; --size keeps one count."
        )


def count_findings(dataset: Dataset) -> Iterator[Finding]:
    if unknown := [group for group in dataset.groups if group.system.gpus is None and group.timing.minutes]:
        keys = dict.fromkeys(_suggested_key(group, dataset) for group in unknown[:4])
        hint = " ".join(f"--gpus {shlex.quote(key)}=N".replace("'*'=", "") for key in keys)
        message = f"No GPU count for {counted(len(unknown), 'group')}, so no GPU-minutes or cost. Add {hint}."
        yield Finding(code="gpus-unknown", message=message)
    if unused := sorted(key for (key, _), groups in _groups_by_key(dataset).items() if not groups):
        message = (
            f"--gpus {listed(unused)} is no folder, system, platform or batch size of a whole group here."
        )
        yield Finding(code="gpus-unused", message=message)


def _suggested_key(group: Group, dataset: Dataset) -> str:
    beside = [each for each in dataset.groups if each.source == group.source]
    key = _own_key(group, beside)
    return group.source if len(dataset.sources) > 1 and len(beside) == 1 else key


def _own_key(group: Group, groups: Sequence[Group]) -> str:
    """The plainest key that reaches no other group of its source."""
    setup, others = group.setup, [each for each in groups if each is not group]
    if group.system.system:
        return group.system.system
    alike = [each.setup.platform for each in others if each.setup.batch_size == setup.batch_size]
    if setup.batch_size and not alike and not _is_folder(str(setup.batch_size), others):
        return str(setup.batch_size)
    if not others:
        return "*"
    paths = {run.path for run in group.runs}
    foreign = {run.path for each in others for run in each.runs}
    # A failed run may count in two groups.
    key = key_for_paths(sorted(paths), sorted(foreign - paths)) if paths - foreign else None
    return key or setup.variant or f"{setup.platform}:{setup.batch_size}"
