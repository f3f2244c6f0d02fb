"""The fewest words that tell rival groups apart."""

from collections.abc import Callable, Sequence

from rcpscan.grouping import gathered
from rcpscan.records.groups import Group

_DETAILS: tuple[Callable[[Group], str | None], ...] = (
    lambda group: group.setup.variant,
    lambda group: group.system.system and f"{group.system.gpus or 0:,} GPUs",
    lambda group: group.system.system,
    lambda group: group.source,
    lambda group: group.setup.platform,
    lambda group: f"batch {group.setup.batch_size}",
)
"""What is added to a label, in turn, while it is not the only one of its kind."""


def labels_of(rivals: Sequence[Group], lineups: Sequence[Sequence[Group]]) -> dict[str, str]:
    name_hardware = len({group.hardware.casefold() for group in rivals}) > 1
    beside = {group.id: lineup for lineup in lineups for group in lineup}
    labels = {
        group.id: group.system_label
        if group.system.system
        else group.source
        if group.timed_by == "score"
        else _size(group, beside.get(group.id, [group]), name_hardware)
        for group in rivals
    }
    for detail in _DETAILS:
        details = gathered({(labels[group.id], detail(group)) for group in rivals})
        labels = {
            group.id: ", ".join(filter(None, [labels[group.id], detail(group)]))
            if len(details[labels[group.id]]) > 1
            else labels[group.id]
            for group in rivals
        }
    return labels


def _size(group: Group, lineup: Sequence[Group], name_hardware: bool) -> str:
    counts, gpus = {each.system.gpus for each in lineup}, group.system.gpus
    by_count = all(counts) and len(counts) == len(lineup)
    parts = [group.setup.platform or group.hardware] if name_hardware else []
    if gpus and (by_count or len(counts) > 1):
        parts.append(f"{gpus:,} GPU{'s' if gpus > 1 else ''}")
    if not by_count:
        parts.append(f"batch {group.setup.batch_size or 'unknown'}")
    return ", ".join([*parts, *(["open division"] if group.setup.division == "open" else [])])
