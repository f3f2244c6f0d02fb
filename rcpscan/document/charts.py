"""Charts as data: what is drawn, not how."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from rcpscan.text import printable

Interval = tuple[float | None, float | None]


@dataclass
class Axis:
    label: str
    log: bool = False
    from_zero: bool = False
    ticks: dict[float, str] = field(default_factory=dict)


@dataclass
class Trace:
    kind: Literal["points", "hollow", "bars", "line", "joined", "faint", "steps", "guide", "ring"]
    x: Sequence[float]
    y: Sequence[float]
    style: int = 0
    """Traces of one style share a colour, a marker and a dash pattern."""
    label: str | None = None
    point_labels: Sequence[str] = ()
    x_intervals: Sequence[Interval] = ()
    y_intervals: Sequence[Interval] = ()
    notes: Sequence[str] = ()
    """What each mark is, for a reader who points at it."""


@dataclass
class Rule:
    """A line across the chart at one value of an axis."""

    axis: Literal["x", "y"]
    value: float
    label: str


@dataclass
class Chart:
    name: str
    caption: str
    alt: str
    x: Axis
    y: Axis
    traces: list[Trace] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    rows: Sequence[str] = ()
    """Names for y = 0, 1, 2 and so on, from the top down."""
    stacks: dict[str, Sequence[float]] = field(default_factory=dict)
    """The parts of a horizontal bar for each row."""
    height_inches: float = 2.9

    def __post_init__(self) -> None:
        self.caption, self.alt = printable(self.caption), printable(self.alt)
        if self.rows:
            self.height_inches = min(max(1.25 + 0.3 * len(self.rows), 2.1), 8)


def strips(rows: Sequence[tuple[Sequence[float], int]]) -> list[Trace]:
    """Each row's values in a style, spread a little up and down so that equal ones stay visible."""
    return [
        Trace("hollow", sorted(values), [row + (index % 5 - 2) * 0.09 for index in range(len(values))], style)
        for row, (values, style) in enumerate(rows)
    ]
