"""Labels beside their points, each where it covers the least."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from rcpscan.document.charts import Trace
from rcpscan.text import printable
from rcpscan.writers.plots import style

_SIDES = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (-1, -1), (1, -1), (-1, 1))
_MARK_POINTS, _RING_POINTS = 4, 9
Box = tuple[float, float, float, float]
"""Its centre, and half its width and height, in points."""


def label_points(axes: Axes, traces: Sequence[Trace]) -> None:
    def at(x: float, y: float) -> tuple[float, float]:
        across, up = axes.transData.transform((x, y)) * 72 / axes.figure.dpi
        return float(across), float(up)

    labelled = [
        (trace, x, y, label)
        for trace in traces
        for x, y, label in zip(trace.x, trace.y, trace.point_labels, strict=False)
        if label
    ]
    if not labelled:
        return
    marks = [
        (trace.kind, *at(x, y))
        for trace in traces
        if trace.kind != "faint"
        for x, y in zip(trace.x, trace.y, strict=True)
    ]
    rings = {(x, y) for kind, x, y in marks if kind == "ring"}
    radii = [(x, y, _RING_POINTS if kind == "ring" else _MARK_POINTS) for kind, x, y in marks]
    taken: list[Box] = [(x, y, radius, radius) for x, y, radius in radii]
    is_crowded = len(labelled) > 8
    size = 7 if is_crowded else 8.5
    for trace, x, y, label in labelled:
        across, up = at(x, y)
        width, height = 0.33 * size * len(label), 0.5 * size
        reach = 1 + (_RING_POINTS if (across, up) in rings else _MARK_POINTS)
        offsets = [(side * (width + reach), rise * (height + reach)) for side, rise in _SIDES]
        covered = [
            sum(_overlap((across + dx, up + dy, width, height), box) for box in taken) for dx, dy in offsets
        ]
        dx, dy = offsets[covered.index(min(covered))]
        taken.append((across + dx, up + dy, width, height))
        colour = style.colour(trace.style) if is_crowded else style.INK
        axes.annotate(
            printable(label),
            (x, y),
            (dx, dy),
            textcoords="offset points",
            ha="center",
            va="center",
            size=size,
            color=colour,
        )


def _overlap(one: Box, other: Box) -> float:
    across, up = (max(one[axis + 2] + other[axis + 2] - abs(one[axis] - other[axis]), 0) for axis in (0, 1))
    return round(across * up, 3)
