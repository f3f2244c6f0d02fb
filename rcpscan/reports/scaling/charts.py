"""The charts of a scaling report. Each is left out where its figures are unknown."""

import math
from collections.abc import Iterator

from rcpscan.document import numbers as n
from rcpscan.document.charts import Axis, Chart, Rule, Trace, strips
from rcpscan.reports.choice import Choice
from rcpscan.reports.scaling.tables import shown_phases
from rcpscan.text import listed

_TIME = "Minutes to target"
_MOST_CURVES = 100


def _deadline(choice: Choice) -> list[Rule]:
    minutes = choice.settings.deadline_minutes
    return [Rule("x", minutes, f"Deadline, {n.duration(minutes)}")] if minutes else []


def trade_off(choice: Choice) -> Iterator[Chart]:
    """In money where there is a price."""
    is_priced = choice.decision.basis == "cost"
    expenses = {
        group.id: expense
        for group in choice.groups
        if (expense := group.cost_mean if is_priced else group.gpu_minutes_mean)
        and not group.withheld_because
    }
    groups = [choice.by_id[key] for key in expenses]
    if len(groups) < 2:
        return
    is_sparse = len(groups) <= 6 and all(len(each.label) < 20 for each in groups)
    traces = [
        Trace("line", [choice.by_id[key].minutes or 0 for key in keys], [expenses[key] for key in keys])
        for series in choice.series
        if (keys := [key for key in series.groups if key in expenses])
    ]
    traces += [
        Trace(
            "points",
            [group.minutes or 0],
            [expenses[group.id]],
            choice.groups.index(group),
            label=None if is_sparse else group.label,
            point_labels=[group.label] if is_sparse else (),
            x_intervals=[(group.minutes, group.minutes_p90)],
            notes=[f"{group.label}, {n.minutes(group.minutes).text} minutes"],
        )
        for group in groups
    ]
    if bounded := [group for group in groups if group.minutes_p90]:
        traces.append(
            Trace(
                "bars",
                [each.minutes_p90 or 0 for each in bounded],
                [expenses[each.id] for each in bounded],
                label="Time to allow",
            )
        )
    if chosen := choice.by_id.get(choice.decision.recommended or ""):
        traces.append(Trace("ring", [chosen.minutes or 0], [expenses[chosen.id]], label="The choice"))
    what = "cost" if is_priced else "GPU-minutes"
    yield Chart(
        f"{choice.prefix}time-against-{what.lower()}",
        f"Mean {what} against mean time; lower is cheaper, and further left is faster.",
        f"Scatter chart of {what} against time for {listed(group.label for group in groups)}.",
        Axis("Minutes a run", from_zero=True),
        Axis(
            n.titled("Cost per run", choice.settings.currency) if is_priced else "GPU-minutes", from_zero=True
        ),
        traces,
        _deadline(choice),
        height_inches=2.6,
    )


def speedup(choice: Choice) -> Iterator[Chart]:
    for number, series in enumerate(choice.series):
        groups = [choice.by_id[key] for key in series.groups if choice.by_id[key].speedup]
        if series.axis != "gpus" or len(groups) < 2:
            continue
        gpus = [float(group.gpus or 0) for group in groups]
        measured = Trace(
            "joined",
            gpus,
            [group.speedup or 0 for group in groups],
            label="Measured, with 95% interval",
            point_labels=["", *(n.times(group.speedup).text for group in groups[1:])],
            y_intervals=[(group.speedup_low, group.speedup_high) for group in groups],
        )
        yield Chart(
            f"{choice.prefix}speedup{f'-{number + 1}' if number else ''}",
            f"Speedup over {groups[0].label}, against the ideal of time falling in step with the GPU count.",
            f"Line chart: {groups[-1].label} are {n.times(groups[-1].speedup).text} as fast, where "
            f"{gpus[-1] / gpus[0]:g}× would be ideal.",
            Axis("GPUs", ticks={count: f"{count:,.0f}" for count in gpus}, log=gpus[-1] > 16 * gpus[0]),
            Axis("Speedup", log=gpus[-1] > 16 * gpus[0], from_zero=True),
            [Trace("guide", gpus, [count / gpus[0] for count in gpus], label="Ideal"), measured],
            height_inches=2.6,
        )


def seeds(choice: Choice) -> Iterator[Chart]:
    groups, is_timed = choice.groups, any(group.minutes_mean for group in choice.groups)
    values = [
        [
            value
            for run in choice.runs[group.id]
            if (value := run.minutes_to_target if is_timed else run.samples_to_target)
        ]
        for group in groups
    ]
    spreads = {
        row: each.spread_of("minutes" if is_timed else "samples")
        for row, each in enumerate(groups)
        if values[row]
    }
    if not spreads:
        return
    means = Trace(
        "bars",
        [spread.mean or 0 for spread in spreads.values()],
        list(spreads),
        label="Mean, with 95% interval",
        x_intervals=[(spread.low, spread.high) for spread in spreads.values()],
    )
    what = "time" if is_timed else choice.unit
    yield Chart(
        f"{choice.prefix}seeds",
        f"Each converged run's {what} to target, one mark a run.",
        f"Strip chart of the {what} to target of each run, for {listed(group.label for group in groups)}.",
        Axis(_TIME if is_timed else f"{choice.unit.capitalize()} to target"),
        Axis(""),
        [*strips([(each, style) for style, each in enumerate(values)]), means],
        rows=[group.label for group in groups],
    )


def finished(choice: Choice) -> Iterator[Chart]:
    times = {
        group.id: sorted(run.minutes_to_target for run in choice.runs[group.id] if run.minutes_to_target)
        for group in choice.groups
    }
    marks = [minutes for each in times.values() for minutes in each]
    if not marks:
        return
    marks += [rule.value for rule in _deadline(choice)]
    start, end = min(marks) * 0.92, max(marks) * 1.04
    traces = [
        Trace(
            "steps",
            [start, *done, end],
            [count / group.runs for count in (*range(len(done) + 1), len(done))],
            style,
            group.label,
        )
        for style, group in enumerate(choice.groups)
        if (done := times[group.id])
    ]
    yield Chart(
        f"{choice.prefix}finished",
        "The share of each size's runs that had reached the target by a given time.",
        "Step chart of the share of runs finished over time, for "
        f"{listed(str(trace.label) for trace in traces)}.",
        Axis("Minutes since the start"),
        Axis(
            "Runs finished",
            ticks={0: "none", 0.25: "a quarter", 0.5: "half", 0.75: "three quarters", 1: "all"},
        ),
        traces,
        _deadline(choice),
        height_inches=2.5,
    )


def causes(choice: Choice) -> Iterator[Chart]:
    groups = [group for group in choice.groups if group.phases]
    has_counts = all(group.gpus for group in groups)
    unit = "GPU-minutes" if has_counts else "minutes"
    stacks = {
        title: [max(getattr(group.phases, name), 0) * ((has_counts and group.gpus) or 1) for group in groups]
        for title, name in shown_phases(groups).items()
    }
    if groups:
        yield Chart(
            f"{choice.prefix}causes",
            f"Mean {unit} of a run, by cause.",
            f"Stacked bars of {unit} in {listed(stacks).lower()}, for "
            f"{listed(group.label for group in groups)}.",
            Axis(f"Mean {unit}", from_zero=True),
            Axis(""),
            rows=[group.label for group in groups],
            stacks=dict(stacks),
        )


def convergence(choice: Choice) -> Iterator[Chart]:
    first = choice.groups[0]
    scope = choice.origins[first.source].scope
    targets = first.rules.judged_at(scope.target, scope.direction).targets
    all_runs = [run for group in choice.groups for run in choice.runs[group.id]]
    # Runs that go on long after they cross would squeeze the crossings into a corner.
    end = 1.35 * max(run.samples_to_target or math.inf for run in all_runs)
    curves, crossings = [], []
    for style, group in enumerate(choice.groups):
        runs = choice.runs[group.id]
        shown = ([(x, y) for x, y in run.curve if x <= end] for run in runs[:_MOST_CURVES])
        curves += [
            Trace("faint", [x for x, _ in each], [y for _, y in each], style) for each in shown if each
        ]
        crossed = [(run.samples_to_target, run.value_at_target or 0) for run in runs if run.samples_to_target]
        crossings.append(
            Trace("points", [x for x, _ in crossed], [y for _, y in crossed], style, group.label)
        )
    part = (
        f" (at most {_MOST_CURVES} a size)" if any(each.runs > _MOST_CURVES for each in choice.groups) else ""
    )
    if curves and targets:
        yield Chart(
            f"{choice.prefix}convergence",
            f"Quality as training goes on, one line a run{part}. Marks show each run's first crossing of the "
            "target.",
            f"Line chart of {targets[0].metric} against {choice.unit} for {len(curves)} runs, with the "
            f"target {targets[0]}.",
            Axis(f"{choice.unit.capitalize()} trained", from_zero=True),
            Axis(targets[0].metric[0].upper() + targets[0].metric[1:]),
            curves + crossings,
            [Rule("y", targets[0].value, f"Target, {targets[0]}")],
        )
