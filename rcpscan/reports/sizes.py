"""The chart of chips and counts, which plans and rounds share."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rcpscan.document import numbers as n
from rcpscan.document.charts import Axis, Chart, Rule, Trace
from rcpscan.grouping import grouped
from rcpscan.records.settings import Settings
from rcpscan.text import listed

_MOST_LINES = 6


class Point(NamedTuple):
    line: str
    gpus: int
    minutes: float
    cost: float | None
    note: str
    """What it is, for a reader who points at it."""
    predicted: tuple[float, float] | None = None
    is_choice: bool = False


def sizes_chart(prefix: str, points: Sequence[Point], settings: Settings) -> Iterator[Chart]:
    """The most important points come first. With prices it is in money, and shows only what is priced."""
    is_priced = any(point.cost for point in points)
    every_line = grouped((point for point in points if point.cost or not is_priced), lambda point: point.line)
    lines = dict(islice(every_line.items(), _MOST_LINES))
    shown = [point for own in lines.values() for point in own]
    if len(shown) < 2:
        return
    traces = [trace for style, name in enumerate(lines) for trace in _traces(lines[name], style, is_priced)]
    is_predicted = any(point.predicted for point in shown)
    hollow = " A hollow mark is a prediction, with its 90% interval." if is_predicted else ""
    others = every_line.keys() - lines.keys()
    rest = f" Not drawn: {listed(sorted(others), 3)}." if others else ""
    if chosen := [point for point in shown if point.is_choice]:
        traces.append(Trace("ring", *_places(chosen, is_priced), label="The choice"))
    time, deadline = Axis("Minutes a run", log=True), settings.deadline_minutes
    times = [point.minutes for point in shown]
    is_near = deadline and min(times) / 2 < deadline < 2 * max(times)
    yield Chart(
        f"{prefix}sizes",
        f"{'Cost against time; lower left is better' if is_priced else 'Time against GPU count'}. Each mark "
        f"carries its GPU count; the axes are logarithmic.{hollow}{rest}",
        f"Chart of {'cost against time' if is_priced else 'time against GPU count'} for {listed(lines)}.",
        time if is_priced else Axis("GPUs", log=True),
        Axis(n.titled("Cost per run", settings.currency), log=True) if is_priced else time,
        traces,
        [Rule("x" if is_priced else "y", deadline, f"Deadline, {n.duration(deadline)}")]
        if deadline and is_near
        else [],
        height_inches=3.7,
    )


def _places(points: Sequence[Point], is_priced: bool) -> tuple[list[float], list[float]]:
    if is_priced:
        return [point.minutes for point in points], [point.cost or 0 for point in points]
    return [point.gpus for point in points], [point.minutes for point in points]


def _traces(points: list[Point], style: int, is_priced: bool) -> Iterator[Trace]:
    points = sorted(points, key=lambda point: point.gpus)
    measured = [each for each in points if not each.predicted]
    predicted = [each for each in points if each.predicted]
    yield Trace("line", *_places(measured, is_priced), style)
    for own in filter(None, (measured, predicted)):
        intervals = [point.predicted or (None, None) for point in own]
        yield Trace(
            "points" if own is measured else "hollow",
            *_places(own, is_priced),
            style,
            own[0].line if own is measured else f"{own[0].line} (predicted)",
            [f"{point.gpus:,}" for point in own],
            x_intervals=intervals if is_priced else (),
            y_intervals=() if is_priced else intervals,
            notes=[point.note for point in own],
        )
