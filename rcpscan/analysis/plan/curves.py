"""What more GPUs gain on each chip."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from rcpscan.analysis.plan.evidence import Estimate
from rcpscan.records.plans import Typical

PAYING_SPEEDUP = 1.25
"""For twice the GPUs."""


def _curves(estimates: Sequence[Estimate]) -> dict[str, list[Typical]]:
    """Each chip's times by count: the published ones, where there are any."""
    curves: dict[str, dict[int, Typical]] = defaultdict(dict)
    published = {each.typical.chip for each in estimates if each.evidence == "published"}
    for each in sorted(estimates, key=lambda each: (each.typical.gpus, each.typical.minutes)):
        if each.evidence == "published" or each.typical.chip not in published:
            curves[each.typical.chip].setdefault(each.typical.gpus, each.typical)
    return {chip: list(curves[chip].values()) for chip in sorted(curves)}


def _per_doubling(smaller: Typical, larger: Typical) -> float:
    return float((smaller.minutes / larger.minutes) ** (1 / math.log2(larger.gpus / smaller.gpus)))


def doubling_speedups(estimates: Sequence[Estimate]) -> dict[Typical, float]:
    """Between close counts, the noise of two results would swamp the gain."""
    speedups = {}
    for curve in _curves(estimates).values():
        for larger in curve:
            if smaller := [each for each in curve if each.gpus * 1.5 <= larger.gpus]:
                speedups[larger] = _per_doubling(smaller[-1], larger)
    return speedups


def stops_paying(estimates: Sequence[Estimate]) -> dict[str, int]:
    stops = {}
    for chip, curve in _curves(estimates).items():
        for index, (typical, _) in enumerate(pairwise(curve)):
            larger = [each for each in curve[index + 1 :] if each.gpus >= 1.5 * typical.gpus]
            if larger and all(_per_doubling(typical, each) < PAYING_SPEEDUP for each in larger):
                stops[chip] = typical.gpus
                break
    return stops
