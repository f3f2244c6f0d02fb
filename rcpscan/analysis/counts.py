"""The GPU counts that the user gives. They fill gaps, and never relabel a count that the source states."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rcpscan.errors import InputError
from rcpscan.records.base import Finding
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import BY_AUTHOR, Group
from rcpscan.records.runs import Run
from rcpscan.text import counted, listed


def with_count(group: Group, counts: Mapping[str, int]) -> Group:
    if not group.system.gpus_fixed and (key := _key_for(group, counts)):
        return replace(group, system=group.system.but(gpus=counts[key], gpus_origin=BY_AUTHOR))
    return group


def folder_count(runs: Sequence[Run], counts: Mapping[str, int]) -> int | None:
    key = _folder_key(runs, counts)
    return counts[key] if key else None


def _folder_key(runs: Sequence[Run], counts: Mapping[str, int]) -> str | None:
    """The deepest folder that has a count and holds all these runs."""
    holding = [key for key in counts if all(f"/{key}/" in f"/{run.path}" for run in runs)]
    return max(holding, key=lambda key: f"/{runs[0].path}".rfind(f"/{key}/") + len(key), default=None)


def _key_for(group: Group, counts: Mapping[str, int]) -> str | None:
    """The most specific."""
    setup, by_spelling = group.setup, {key.casefold(): key for key in counts}
    places = (group.system.system, _folder_key(group.runs, counts))
    names = (*places, f"{setup.platform}:{setup.batch_size}", setup.platform, str(setup.batch_size), "*")
    return next(
        (by_spelling[name.casefold()] for name in names if name and name.casefold() in by_spelling), None
    )


def _groups_by_key(dataset: Dataset) -> dict[tuple[str, int], list[Group]]:
    matched: dict[tuple[str, int], list[Group]] = defaultdict(list)
    for source in dataset.sources:
        counts = source.origin.scope.gpus
        for key, count in counts.items():
            matched[key, count] += [group for group in source.groups if _key_for(group, counts) == key]
    return matched


def refuse_contradictions(dataset: Dataset, asked: Mapping[str, int]) -> None:
    for (key, count), groups in _groups_by_key(dataset).items():
        differing = [group for group in groups if group.system.gpus != count]
        if key in asked and differing and all(group.system.gpus_fixed for group in groups):
            system = differing[0].system
            raise InputError(
                f"--gpus {f'{key}='.removeprefix('*=')}{count}: {differing[0].id} has {system.gpus} GPUs "
                f"({system.gpus_origin}), and --gpus only fills gaps. Leave it out; --size keeps one count."
            )


def count_findings(dataset: Dataset) -> Iterator[Finding]:
    if unknown := [group for group in dataset.groups if group.system.gpus is None and group.timing.minutes]:
        hint = " ".join(f"--gpus {key}=N" for key in list(dict.fromkeys(map(_suggested_key, unknown)))[:4])
        message = f"No GPU count for {counted(len(unknown), 'group')}, so no GPU-minutes or cost. Add {hint}."
        yield Finding(code="gpus-unknown", message=message)
    if unused := sorted(key for (key, _), groups in _groups_by_key(dataset).items() if not groups):
        message = (
            f"--gpus {listed(unused)} is no folder, system, platform or batch size of a whole group here."
        )
        yield Finding(code="gpus-unused", message=message)


def _suggested_key(group: Group) -> object:
    folder = group.runs[0].path.rpartition("/")[0]
    return group.system.system or (group.setup.variant and folder) or group.setup.batch_size or "*"
