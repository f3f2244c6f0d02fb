"""The GPU counts that the user gives."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from rcpscan.records.base import Finding
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import BY_AUTHOR, BY_SYSTEM_FILE, Group
from rcpscan.text import counted, listed


def with_count(group: Group, counts: Mapping[str, int]) -> Group:
    if key := _key_for(group, counts):
        return replace(group, system=group.system.but(gpus=counts[key], gpus_origin=BY_AUTHOR))
    return group


def _key_for(group: Group, counts: Mapping[str, int]) -> str | None:
    """The most specific. A system file outranks a count that does not name the system."""
    setup, keys = group.setup, [group.system.system]
    if group.system.gpus_origin != BY_SYSTEM_FILE:
        keys += [f"{setup.platform}:{setup.batch_size}", str(setup.batch_size), "*"]
    return next((key for key in keys if key in counts), None)


def count_findings(dataset: Dataset) -> Iterator[Finding]:
    if unknown := [group for group in dataset.groups if group.system.gpus is None and group.timing.minutes]:
        keys = dict.fromkeys(group.system.system or group.setup.batch_size or "*" for group in unknown)
        hint = " ".join(f"--gpus {key}=N" for key in list(keys)[:4])
        message = f"No GPU count for {counted(len(unknown), 'group')}, so no GPU-minutes or cost. Add {hint}."
        yield Finding(code="gpus-unknown", message=message)
    given: set[str] = set()
    used: set[str | None] = set()
    for source in dataset.sources:
        counts = source.origin.scope.gpus
        given |= counts.keys()
        used |= {_key_for(group, counts) for group in source.groups}
    if unused := sorted(given - used):
        message = f"--gpus {listed(unused)} matches no group that lacks a system file."
        yield Finding(code="gpus-unused", message=message)
