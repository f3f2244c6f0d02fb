"""The tables of a scaling report."""

from collections.abc import Callable, Iterator

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Block, Cell, Row, Table, notes
from rcpscan.records.groups import Spread
from rcpscan.reports.choice import Choice
from rcpscan.reports.prices import cost_cells, priced, short_initialisation, unpriced_note
from rcpscan.reports.scaling.sentences import span_words
from rcpscan.store.results import GroupRow, Results
from rcpscan.text import joined

_EXTRA = "Extra GPU-hours per hour saved"
PHASES = {
    "Start-up": "startup_minutes",
    "Warm-up": "warmup_minutes",
    "Steady training": "steady_minutes",
    "Evaluation": "evaluation_minutes",
    "Other": "other_minutes",
}


def _label(group: GroupRow) -> str:
    return f"{group.label} *" if group.converged < group.runs else group.label


def survivors_note(choice: Choice) -> list[Block]:
    missed = any(group.converged < group.runs for group in choice.groups)
    return notes(
        "* Means over converged runs only; ratios and a recommendation are withheld." if missed else None
    )


def decision_table(choice: Choice) -> Table:
    rows: list[Row] = [
        {
            "Size": _label(group) + (" (choice)" if group.recommended else ""),
            "Runs that reached the target": n.share(group.converged, group.runs),
            f"Mean {choice.unit}": n.amount(
                None if any(each.minutes for each in choice.groups) else group.samples_mean
            ),
            "Mean time, min": n.minutes(group.minutes_mean),
            "Time to allow, min": n.minutes(group.minutes_p90),
            "Met the deadline": n.share(group.met_deadline, group.runs),
            "Speedup": n.times(group.speedup if choice.series else None),
            **(
                cost_cells(group, choice)
                or {
                    "GPU-minutes": n.amount(group.gpu_minutes_mean),
                    "GPU-minutes ratio": n.times(group.gpu_minutes_ratio if choice.series else None),
                }
            ),
        }
        for group in choice.groups
    ]
    caption = joined(
        "Side by side (unverified)." if choice.groups[1:] else "In figures (unverified).",
        "Nine runs in ten should finish within the time to allow."
        if any(group.minutes_p90 for group in choice.groups)
        else None,
        short_initialisation(choice),
    )
    return Table("Decision", caption, rows, marked=[group.recommended for group in choice.groups])


def steps_table(choice: Choice) -> Table:
    rows: list[Row] = []
    for step in (step for series in choice.series for step in series.steps):
        start, end = choice.by_id[step.start], choice.by_id[step.end]
        formula = priced(end, choice.settings, _EXTRA) if step.cost_per_hour_saved else None
        rows.append(
            {
                "Step": span_words(start, end),
                "Speedup": n.times(step.speedup),
                "95% interval": n.interval(n.times(step.speedup_low), n.times(step.speedup_high)),
                "Efficiency": n.percent(step.efficiency, 0),
                "GPU-minutes ratio": n.times(step.gpu_minutes_ratio),
                "Its 95% interval": n.interval(
                    n.times(step.gpu_minutes_ratio_low), n.times(step.gpu_minutes_ratio_high)
                ),
                f"Ratio of {choice.unit}": n.times(None if step.efficiency else step.samples_ratio),
                _EXTRA: n.fixed(step.extra_gpu_hours_per_hour_saved, 1),
                n.titled("Cost per hour saved", choice.settings.currency): n.money(
                    step.cost_per_hour_saved, formula
                ),
            }
        )
    return Table("Steps", "What each step up buys and costs (unverified).", rows)


def time_table(choice: Choice) -> Table:
    rows = [_spread_row(group, group.spread_of("minutes"), n.minutes) for group in choice.groups]
    return Table("Time", "Time to target over the runs, in minutes (unverified).", rows)


def progress_table(choice: Choice) -> Iterator[Table]:
    if least := min((group.samples_min for group in choice.groups if group.samples_min), default=0):
        unit, show = (f"millions of {choice.unit}", n.millions) if least >= 1e7 else (choice.unit, n.amount)
        rows = [_spread_row(group, group.spread_of("samples"), show) for group in choice.groups]
        yield Table("Progress", f"Progress to target over the runs, in {unit} (unverified).", rows)


def _spread_row(group: GroupRow, spread: Spread, show: Callable[[float | None], Cell]) -> Row:
    return {
        "Size": _label(group),
        "Batch": n.whole(group.batch_size),
        "Min": show(spread.min),
        "Mean": show(spread.mean),
        "Max": show(spread.max),
        "95% interval of the mean": n.interval(show(spread.low), show(spread.high)),
        "Spread (CV)": n.percent(spread.cv),
    }


def shown_phases(groups: list[GroupRow]) -> dict[str, str]:
    """Time that no event accounts for is shown once it would be missed from the sum."""
    has_other = any(
        group.phases and group.phases.other_minutes > group.phases.total_minutes / 1000 for group in groups
    )
    return {title: name for title, name in PHASES.items() if has_other or title != "Other"}


def phases_table(choice: Choice) -> Table:
    rows: list[Row] = [
        {
            "Size": _label(group),
            **{
                title: n.fixed(getattr(group.phases, name), 1 if (group.minutes or 0) >= 10 else 2)
                for title, name in shown_phases(choice.groups).items()
            },
            "Total": n.minutes(group.phases.total_minutes),
            f"Steady {choice.unit} per second per GPU": n.amount(group.samples_per_gpu_second),
        }
        for group in choice.groups
        if group.phases
    ]
    return Table("Causes", "Mean minutes of a run, by cause (unverified).", rows)


def bands_table(choice: Choice) -> Table:
    bands = choice.decision.bands
    starts = [n.minutes(band.from_minutes).text for band in bands]
    rows: list[Row] = [{"Deadline, minutes": f"up to {starts[0]}", "Cheapest that fits": "nothing"}]
    for band, start, end in zip(bands, starts, [*starts[1:], None], strict=True):
        rows.append(
            {
                "Deadline, minutes": f"over {start}, up to {end}" if end else f"over {start}",
                "Cheapest that fits": choice.label(band.group),
            }
        )
    caption = "The choice for any deadline, by the time to allow (unverified)."
    return Table("Deadlines", joined(caption, unpriced_note(choice)), rows)


def scenarios_table(choice: Choice) -> Table:
    decision, has_deadline = choice.decision, bool(choice.settings.deadline_minutes)
    keys = list(decision.scenarios[0].minutes)[:6]
    spans = [series.steps[-1].speedup for series in choice.series]

    def row(case: str, minutes: dict[str, float | None], speedup: float | None, chosen: str | None) -> Row:
        times: Row = {choice.label(key): n.minutes(minutes[key]) for key in keys}
        return {
            "Case": case,
            **times,
            "Speedup": n.times(speedup),
            "Choice": choice.label(chosen) if has_deadline else None,
        }

    logged = {key: choice.by_id[key].minutes for key in keys}
    rows = [
        row(
            f"As logged, {choice.groups[0].target}",
            logged,
            spans[0] if len(spans) == 1 else None,
            decision.recommended,
        )
    ]
    for each in decision.scenarios:
        case = "Without early evaluations (estimate)" if each.target is None else f"Target {each.target:.10g}"
        rows.append(row(case, dict(each.minutes), each.speedup, each.recommended))
    return Table(
        "Sensitivity", "Mean minutes in other cases; only targets that every run reached (unverified).", rows
    )


def differences_table(choice: Choice) -> Iterator[Table]:
    for series in choice.series:
        rows: list[Row] = [
            {
                "Setting": name,
                **{choice.label(key): value for key, value in zip(series.groups[:7], values, strict=False)},
            }
            for name, values in series.differences.items()
        ]
        if rows:
            yield Table("Differences", "Logged settings that change along the series.", rows)


def runs_table(results: Results) -> Table:
    units = {group.progress_unit for group in results.groups}
    rows: list[Row] = [
        {
            "Log": run.path if run.attempt == 1 else f"{run.path} (attempt {run.attempt})",
            "Seed": None if run.seed is None else str(run.seed),
            min(units).capitalize() if len(units) == 1 else "Progress": n.amount(run.samples_to_target),
            "Minutes": n.minutes(run.minutes_to_target),
            "Note": run.no_figure_because,
        }
        for run in results.runs
    ]
    return Table("Runs", "Each run's first crossing of the target (unverified).", rows)
