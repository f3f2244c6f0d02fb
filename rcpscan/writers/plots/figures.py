"""From a chart's data to a matplotlib figure, and to SVG and PNG."""

import io
import math
from collections.abc import Sequence
from textwrap import fill
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator

from rcpscan.document.charts import Axis, Chart, Interval, Trace
from rcpscan.text import printable
from rcpscan.writers.plots import style
from rcpscan.writers.plots.labels import label_points

_DPI = 160
_LONGEST_LABEL = 46
_MOST_LEGEND_ENTRIES = 40
_LEGEND_CHARACTERS = 96
_LEGEND_ROW_INCHES = 0.17


class Images(NamedTuple):
    svg: bytes
    png: bytes
    narrow_svg: bytes
    """Laid out for a phone; empty unless it was asked for."""
    marks: list[tuple[float, float, str]]
    """What lies at each share of the width and of the height, from the top left."""


def draw(chart: Chart, mark: str, width: float = style.WIDTH_INCHES) -> Figure:
    """`mark` goes under the chart, so that a copied image keeps its label."""
    with style.house_style():
        figure = Figure((width, chart.height_inches), _DPI, layout="constrained")
        FigureCanvasAgg(figure)
        axes = figure.add_subplot()
        entries = _stacks(axes, chart)
        for trace in chart.traces:
            artist = _trace(axes, trace)
            entries += [(artist, trace.label)] if trace.label else []
        for rule in chart.rules:
            line = axes.axvline if rule.axis == "x" else axes.axhline
            entries.append((line(rule.value, color=style.INK, linestyle=":", linewidth=1.2), rule.label))
        axes.margins(0.08 if any(trace.point_labels for trace in chart.traces) else 0.05)
        _axis(axes, "x", chart.x)
        _axis(axes, "y", chart.y)
        if chart.rows:
            axes.set_yticks(range(len(chart.rows)), [fill(_short(row), int(width * 5)) for row in chart.rows])
            axes.set_ylim(len(chart.rows) - 0.5, -0.5)
            axes.grid(False, axis="y")
        if entries := entries[:_MOST_LEGEND_ENTRIES]:
            labels = [_short(label) for _, label in entries]
            room = int(_LEGEND_CHARACTERS * width / style.WIDTH_INCHES)
            one_line = sum(len(label) + 7 for label in labels) <= room
            columns = len(labels) if one_line else max(room // (max(map(len, labels)) + 4), 1)
            figure.set_figheight(chart.height_inches + _LEGEND_ROW_INCHES * ((len(labels) - 1) // columns))
            legend = figure.legend(
                [artist for artist, _ in entries],
                ["-"] * len(labels),
                loc="outside upper center",
                ncols=columns,
            )
            # Set afterwards: a legend drops a label that starts with an underscore.
            for text, label in zip(legend.get_texts(), labels, strict=True):
                text.set_text(label)
            for key in legend.get_lines():
                key.set_markersize(min(key.get_markersize(), 9))
        figure.supxlabel(mark, x=0.99, ha="right", fontsize=6.5, color=style.MUTED)
        # Laid out once, not again for each format.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine("none")
        label_points(axes, chart.traces)
    return figure


def render(chart: Chart, mark: str, narrow: bool) -> Images:
    figure, png = draw(chart, mark), io.BytesIO()
    with style.house_style():
        figure.canvas.print_figure(png, format="png", metadata={"Software": None, "Description": mark})
    to_shares = figure.axes[0].transData + figure.transFigure.inverted()
    marks = [
        (round(float(across), 3), round(1 - float(up), 3), printable(note))
        for trace in chart.traces
        for x, y, note in zip(trace.x, trace.y, trace.notes, strict=False)
        for across, up in [to_shares.transform((x, y))]
    ]
    phone = _svg(draw(chart, mark, style.NARROW_INCHES), chart) if narrow else b""
    return Images(_svg(figure, chart), png.getvalue(), phone, marks)


def _svg(figure: Figure, chart: Chart) -> bytes:
    stream = io.BytesIO()
    with style.house_style():
        figure.canvas.print_figure(
            stream, format="svg", metadata={"Date": None, "Creator": None, "Title": chart.alt}
        )
    return stream.getvalue()


def _short(label: str) -> str:
    label, half = printable(label), _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"


def _trace(axes: Axes, trace: Trace) -> Artist:
    colour, marker, dashes = style.colour(trace.style), style.marker(trace.style), style.dashes(trace.style)
    looks: dict[str, dict[str, Any]] = {
        "points": {
            "linestyle": "",
            "marker": marker,
            "markersize": 7,
            "mec": "white",
            "mew": 0.5,
            "zorder": 3,
        },
        "hollow": {
            "linestyle": "",
            "marker": marker,
            "markersize": 5.5,
            "markerfacecolor": "none",
            "zorder": 3,
        },
        "bars": {
            "linestyle": "",
            "marker": "|",
            "markersize": 12,
            "mew": 1.8,
            "color": style.INK,
            "zorder": 4,
        },
        "ring": {
            "linestyle": "",
            "marker": "o",
            "markersize": 15,
            "mfc": "none",
            "mew": 1.6,
            "color": style.INK,
            "zorder": 5,
        },
        "line": {"linewidth": 0.9, "alpha": 0.6},
        "joined": {"marker": marker, "markersize": 5.5},
        "faint": {"linewidth": 0.6, "alpha": 0.45, "linestyle": dashes},
        "steps": {"drawstyle": "steps-post", "linestyle": dashes, "linewidth": 1.7},
        "guide": {
            "linestyle": "--",
            "linewidth": 1.1,
            "color": style.MUTED,
            "marker": "_" if len(trace.x) == 1 else "",
        },
    }
    look: dict[str, Any] = {"color": colour} | looks[trace.kind]
    (line,) = axes.plot(trace.x, trace.y, **look)
    for draw_lines, at, intervals in (
        (axes.hlines, trace.y, trace.x_intervals),
        (axes.vlines, trace.x, trace.y_intervals),
    ):
        if known := _known(at, intervals):
            draw_lines(*zip(*known, strict=True), color=look["color"], linewidth=1.4, zorder=2.5)
    return line


def _known(at: Sequence[float], intervals: Sequence[Interval]) -> list[tuple[float, float, float]]:
    return [
        (place, low, high)
        for place, (low, high) in zip(at, intervals, strict=False)
        if low is not None and high is not None
    ]


def _stacks(axes: Axes, chart: Chart) -> list[tuple[Artist, str]]:
    entries: list[tuple[Artist, str]] = []
    ends = [0.0] * len(chart.rows)
    for (name, widths), (colour, hatch) in zip(chart.stacks.items(), style.BAR_FILLS, strict=False):
        bars = axes.barh(
            range(len(ends)),
            widths,
            0.62,
            ends,
            color=colour,
            hatch=hatch,
            edgecolor=style.INK,
            linewidth=0.5,
        )
        ends = [end + width for end, width in zip(ends, widths, strict=True)]
        entries.append((bars[0], name))
    for row, end in enumerate(ends if entries else []):
        axes.annotate(
            f"{end:,.{0 if end >= 100 else 1}f}", (end, row), (4, 0), textcoords="offset points", va="center"
        )
        axes.update_datalim([(end * 1.04, row)])
    return entries


def _axis(axes: Axes, name: str, spec: Axis) -> None:
    axis = axes.xaxis if name == "x" else axes.yaxis
    axis.set_label_text(printable(spec.label))
    if spec.log:
        axes.set(**{f"{name}scale": "log"})
        axes.autoscale_view()
        low, high = axis.get_view_interval()
        decades = math.log10(high / low)
        steps = (
            (1,)
            if decades > 4
            else (1, 3)
            if decades > 2
            else (1, 2, 5)
            if decades > 1
            else (1, 1.5, 2, 3, 5, 7)
        )
        axis.set_major_locator(LogLocator(subs=steps) if decades > 0.4 else MaxNLocator(6))
        axis.minorticks_off()
    elif spec.from_zero:
        high = axis.get_view_interval()[1]
        axes.set(**{f"{name}lim": (0, high * (1.15 if name == "y" else 1.04))})
    axis.set_major_formatter(FuncFormatter(_tick))
    if spec.ticks:
        axis.set_ticks(list(spec.ticks), list(spec.ticks.values()))


def _tick(value: float, _position: int) -> str:
    for size, suffix in ((1e9, " bn"), (1e6, " M")):
        if abs(value) >= size:
            return f"{value / size:,.6g}{suffix}"
    return f"{value:,.6g}"
