"""Scores by chip and count, and own runs among the results of theirs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import replace
from statistics import median

from rcpscan.analysis.plan.typical import cells_of
from rcpscan.records.choices import Option, Place, Size
from rcpscan.records.groups import UNAVAILABLE, Group


def sizes_of(rivals: Sequence[Group], options: Mapping[str, Option]) -> list[Size]:
    """What cannot be had yet, or was not reviewed, is kept out of the medians of what can."""
    by_standing = defaultdict(list)
    has_published = any(group.published for group in rivals)
    for group in rivals:
        is_own = group.kind != "submission" or (has_published and not group.published)
        if group.timing.minutes and group.system.gpus and (is_own or not options[group.id].barred_because):
            standing = "unreviewed" if is_own else UNAVAILABLE.get(group.system.availability or "")
            by_standing[standing].append(group)
    sizes = []
    for standing, groups in by_standing.items():
        for cell in cells_of(groups):
            costs = [cost for group in cell.groups if (cost := options[group.id].cost)]
            keys, typical = [group.id for group in cell.groups], cell.typical(cell.groups[0].rules.name)
            sizes.append(
                Size(**vars(typical), standing=standing, groups=keys, cost=median(costs) if costs else None)
            )
    return sorted(sizes, key=lambda size: (size.chip, size.gpus, size.standing or ""))


def among_peers(place: Place, group: Group, rivals: Sequence[Group]) -> Place:
    """Where its chip is unknown, its peers are the results of its count."""
    if group.kind == "submission" or not (group.system.gpus and group.timing.minutes):
        return place
    peers = [
        minutes
        for each in rivals
        if each.kind == "submission"
        and each.system.gpus == group.system.gpus
        and group.chip in (None, each.chip)
        if (minutes := each.timing.minutes) and not each.score.too_few_runs
    ]
    faster = sum(minutes < group.timing.minutes for minutes in peers)
    return replace(
        place, peers=len(peers), peers_faster=faster, peers_median=median(peers) if peers else None
    )
