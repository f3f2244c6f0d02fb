"""The charts of a check."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime

from rcpscan.document.blocks import Block, Heading
from rcpscan.document.charts import Axis, Chart, Rule, Trace, strips
from rcpscan.records.checks import CheckResults, GroupCheck, Night
from rcpscan.text import counted, listed

_MOST_ROWS_CHARTED = 20
_MOST_DATES = 5
_DAY_SECONDS = 86_400


def charts(check: CheckResults, named: dict[int, str]) -> Iterator[Block]:
    groups = [each for each in check.groups if each.minutes_before or each.samples_before]
    groups = sorted(groups, key=lambda each: each.urgency)[: _MOST_ROWS_CHARTED // 2]
    if nightly := [group for group in groups if group.history]:
        yield Heading("Night by night")
        for index, group in enumerate(nightly):
            yield _nights(group, named[id(group)], f"nights-{index + 1}" if index else "nights")
    if not groups:
        return
    yield Heading("Before and after")
    units = {group.progress_unit for group in groups}
    units |= {group.baseline.progress_unit for group in groups if group.baseline}
    for name, unit in (("minutes", "minutes"), ("samples", min(units) if len(units) == 1 else None)):
        sides = [
            (group, side, values)
            for group in groups
            for side in ("before", "after")
            if (values := getattr(group, f"{name}_{side}"))
        ]
        if not (sides and unit):
            continue
        traces = strips([(values, side == "after") for _, side, values in sides])
        everything = [value for _, _, values in sides for value in values]
        yield Chart(
            f"{name}-before-and-after",
            f"Each run's {unit} to target: the baseline's runs, and below them the new ones.",
            f"Strip chart of {unit} to target before and after, for "
            f"{listed(named[id(group)] for group in groups)}.",
            Axis(f"{unit.capitalize()} to target", log=max(everything) > 20 * min(everything)),
            Axis(""),
            traces,
            rows=[
                ("Baseline" if side == "before" else "New")
                + (f" of {named[id(group)]}" if groups[1:] else "")
                for group, side, _ in sides
            ],
        )
    if timed := [(group, group.time) for group in groups if group.time]:
        ratios = Trace(
            "points",
            [test.ratio for _, test in timed],
            range(len(timed)),
            x_intervals=[(test.low, test.high) for _, test in timed],
        )
        yield Chart(
            "time-ratios",
            "Time, new over baseline, with 95% intervals.",
            f"Interval chart of the time ratio of {counted(len(timed), 'group')}.",
            Axis("New time over baseline time"),
            Axis(""),
            [Trace("guide", [1, 1], [-0.5, len(timed) - 0.5], label="No change"), ratios],
            [Rule("x", 1 + check.tolerances.ok_under, "Limit for ok")],
            rows=[named[id(group)] for group, _ in timed],
        )


def _day(night: Night) -> float:
    return datetime.fromisoformat(night.started).timestamp() / _DAY_SECONDS


def _nights(group: GroupCheck, title: str, name: str) -> Chart:
    timed = [night for night in group.history if night.minutes]
    levels = [night.level_minutes or 0 for night in timed]
    traces = [Trace("steps", list(map(_day, timed)), levels, style=2, label="Mean level")]
    for style, label in enumerate(("Baseline", "New")):
        if own := [night for night in timed if night.is_new == bool(style)]:
            minutes = [night.minutes or 0 for night in own]
            notes = [f"{night.path}, {night.started[:10]}" for night in own]
            traces.append(Trace("points", list(map(_day, own)), minutes, style, label, notes=notes))
    if untimed := [night for night in group.history if not night.minutes]:
        floor = [0.95 * min(levels, default=0)] * len(untimed)
        traces.append(Trace("bars", list(map(_day, untimed)), floor, label="No time to target"))
    rules = [
        Rule("x", _day(night), f"Shift on {shift.date}")
        for shift in group.shifts[-3:]
        for night in timed
        if night.path == shift.path and night.started.startswith(shift.date)
    ]
    first, last = math.ceil(_day(group.history[0])), math.floor(_day(group.history[-1]))
    days = range(first, last + 1, max(math.ceil((last + 1 - first) / _MOST_DATES), 1))
    ticks = {float(day): datetime.fromtimestamp(day * _DAY_SECONDS, UTC).date().isoformat() for day in days}
    return Chart(
        name,
        f"Each run's time to target by its start, for {title}.",
        f"Minutes to target of {counted(len(timed), 'run')} over time, with "
        f"{counted(len(group.shifts), 'shift')} of level.",
        Axis("Start of the run, UTC", ticks=ticks),
        Axis("Minutes to target"),
        traces,
        rules,
    )
