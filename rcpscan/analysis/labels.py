"""The fewest words that tell rival groups apart."""

from collections import Counter
from collections.abc import Sequence

from rcpscan.records.groups import Group


def labels_of(rivals: Sequence[Group], lineups: Sequence[Sequence[Group]]) -> dict[str, str]:
    name_hardware = len({group.hardware for group in rivals}) > 1
    beside = {group.id: lineup for lineup in lineups for group in lineup}
    labels = {
        group.id: f"{group.system.org} {group.system.system}"
        if group.kind == "submission"
        else _size(group, beside.get(group.id, [group]), name_hardware)
        for group in rivals
    }
    uses = Counter(labels.values())
    return {
        group.id: f"{label} ({group.source})" if uses[label := labels[group.id]] > 1 else label
        for group in rivals
    }


def _size(group: Group, lineup: Sequence[Group], name_hardware: bool) -> str:
    counts, gpus = {each.system.gpus for each in lineup}, group.system.gpus
    by_count = all(counts) and len(counts) == len(lineup)
    platforms = {each.setup.platform for each in lineup}
    is_alike = len({(each.system.gpus, each.setup.batch_size) for each in lineup}) < len(lineup)
    parts = (
        [group.setup.platform or "unnamed platform"]
        if name_hardware or (is_alike and len(platforms) > 1)
        else []
    )
    if gpus and (by_count or len(counts) > 1):
        parts.append(f"{gpus:,} GPU{'s' if gpus > 1 else ''}")
    if not by_count:
        parts.append(f"batch {group.setup.batch_size or 'unknown'}")
    return ", ".join(parts)
