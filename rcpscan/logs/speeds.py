"""Folders whose runs log the same but differ in speed, as on another GPU count or chip."""

import math
import re
from collections.abc import Sequence
from statistics import fmean, median
from typing import NamedTuple

from rcpscan.grouping import grouped
from rcpscan.logs.runs import Logged
from rcpscan.sources.layout import file_name
from rcpscan.stats.student import t_quantile

_DEEPEST = 32
_LEVEL = 0.9995
_LEAST_GAPS = ((5, math.log(1.03)), (2, math.log(1.05)), (1, math.log(1.5)))
"""By the runs on the smaller side: a few runs can agree closely by chance."""
_GAP_WITHOUT_SPREAD = math.log(1.3)
_WIDEST_GAP_IN_DEVIATIONS = 6


class _Cluster(NamedTuple):
    members: list[Logged]
    paces: list[float]
    """Logarithms of the time per sample, which seeds move far less than they move the time."""
    squares: float
    degrees: int
    """With `squares`, the spread within the folders that were merged."""

    @classmethod
    def of(cls, members: list[Logged]) -> _Cluster:
        paces = [math.log(member.pace) for member in members if member.pace]
        mean = fmean(paces) if paces else 0
        return cls(members, paces, math.fsum((pace - mean) ** 2 for pace in paces), max(len(paces) - 1, 0))

    def merged(self, other: _Cluster) -> _Cluster:
        spread = self.squares + other.squares, self.degrees + other.degrees
        return _Cluster(self.members + other.members, self.paces + other.paces, *spread)


def by_speed(members: Sequence[Logged], depth: int = 0) -> list[list[Logged]]:
    """From the deepest folders up."""
    inside = grouped(
        members, lambda member: next(iter(member.run.path.split("/")[:-1][depth:_DEEPEST]), None)
    )
    parts = [
        part
        for name, own in inside.items()
        for part in (_by_name(own) if name is None else by_speed(own, depth + 1))
    ]
    return _regrouped(members, parts)


def name_prefix(path: str) -> list[str]:
    """The words of a file's name before the last, which numbers the run: `g8` of `g8_0.log`."""
    return re.split(r"[-_ ]+", file_name(path))[:-1][:_DEEPEST]


def _by_name(members: list[Logged], depth: int = 0) -> list[list[Logged]]:
    """Within a folder, a start of the name that several runs share stands for a folder."""
    named = grouped(members, lambda member: tuple(name_prefix(member.run.path)[depth : depth + 1]))
    parts, rest = [], []
    for word, own in named.items():
        if word and len({each.run.path for each in own}) > 1 and len({each.trail for each in own}) > 1:
            parts += _by_name(own, depth + 1)
        else:
            rest += own
    return _regrouped(members, [*parts, rest] if rest else parts)


def _regrouped(members: Sequence[Logged], parts: list[list[Logged]]) -> list[list[Logged]]:
    clusters = list(map(_Cluster.of, parts))
    timed = _merge_alike(
        sorted((each for each in clusters if each.paces), key=lambda each: fmean(each.paces))
    )
    untimed = [member for each in clusters if not each.paces for member in each.members]
    if len(timed) < 2:
        return [list(members)]
    return [each.members for each in timed] + ([untimed] if untimed else [])


def lag_behind(failed: Logged, peers: Sequence[Logged]) -> float | None:
    """How far its pace is from theirs, as a logarithm. Start-up weighs more in a short run, so
    the times to its last evaluation are compared where the peers have that one too."""
    paces = [peer.pace for peer in peers if peer.pace]
    if not (failed.pace and paces):
        return None
    elapsed, progress, _ = failed.trail[-1]
    marks = (mark for peer in peers for mark in peer.trail[len(failed.trail) - 1 : len(failed.trail)])
    times = [mark.elapsed_ms for mark in marks if mark.progress == progress and mark.elapsed_ms > 0]
    return abs(math.log(elapsed / median(times) if times and elapsed > 0 else failed.pace / median(paces)))


def _merge_alike(clusters: list[_Cluster]) -> list[_Cluster]:
    gaps = [_gap(*clusters[index : index + 2]) for index in range(len(clusters) - 1)]
    while gaps and min(gaps) < 1:
        at = gaps.index(min(gaps))
        clusters[at : at + 2] = [clusters[at].merged(clusters[at + 1])]
        del gaps[at]
        for index in (at - 1, at):
            if 0 <= index < len(gaps):
                gaps[index] = _gap(*clusters[index : index + 2])
    return clusters


def _gap(faster: _Cluster, slower: _Cluster) -> float:
    """The difference in speed, over the least that tells two clusters apart."""
    gap, sizes = fmean(slower.paces) - fmean(faster.paces), sorted([len(faster.paces), len(slower.paces)])
    degrees = faster.degrees + slower.degrees
    if not degrees:
        # With a folder a run, an odd run or two among many is an outlier, which must not leave its group.
        return min(gap / _GAP_WITHOUT_SPREAD, 0.99 if sizes[1] >= 3 * sizes[0] else math.inf)
    deviation = math.sqrt((faster.squares + slower.squares) / degrees)
    chance = t_quantile(_LEVEL, degrees) * deviation * math.sqrt(1 / sizes[0] + 1 / sizes[1])
    widest = max(_GAP_WITHOUT_SPREAD, _WIDEST_GAP_IN_DEVIATIONS * deviation)
    return gap / max(min(chance, widest), next(least for runs, least in _LEAST_GAPS if sizes[0] >= runs))
