"""The tables of a round's report."""

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Row, Table
from rcpscan.reports.choice import Choice
from rcpscan.reports.notices import benchmark_title
from rcpscan.reports.prices import unpriced_note
from rcpscan.reports.scaling.tables import cost_cells
from rcpscan.store.results import GroupRow

_SCORE = "Score, min (unverified)"


def section_title(choice: Choice) -> str:
    group = choice.groups[0]
    details = [
        group.benchmark,
        group.round and f"v{group.round}",
        group.division and f"{group.division} division",
    ]
    return f"{benchmark_title(group)} ({', '.join(filter(None, details))})"


def choices_table(choices: list[Choice]) -> Table:
    rows: list[Row] = []
    is_uniform = len({(choice.groups[0].round, choice.groups[0].division) for choice in choices}) == 1
    for choice in choices:
        title = benchmark_title(choice.groups[0]) if is_uniform else section_title(choice)
        decision = choice.decision
        picks = {"fastest": decision.fastest, "cheapest": decision.cheapest}
        if choice.settings.deadline_minutes and decision.basis:
            picks = {"choice": decision.recommended}
        for pick, key in picks.items():
            row: Row = {
                "Benchmark": title,
                "Pick": pick,
                "Submitter and system": choice.label(key),
            }
            if key:
                group = choice.by_id[key]
                row |= {
                    "Accelerators": (
                        f"{group.gpus or '?'} × {group.hardware}, {group.availability or ''}"
                    ).rstrip(", ")
                }
                row |= {_SCORE: n.fixed(group.score_minutes, 3), **cost_cells(group, choice)}
            if key or pick != "cheapest":
                rows.append(row)
    deadline = choices[0].settings.deadline_minutes
    within = f"; the choice is the cheapest that fits {n.duration(deadline)}" if deadline else ""
    caption = f"The leading result of each benchmark{within} (unverified)."
    return Table("Decision", " ".join(filter(None, [caption, unpriced_note(*choices)])), rows)


def _system(group: GroupRow) -> str:
    return group.label + (" †" if group.too_few_runs else "") + (" (choice)" if group.recommended else "")


def ranking_table(choice: Choice) -> Table:
    has_deadline = bool(choice.settings.deadline_minutes)
    rows: list[Row] = [
        {
            "Rank": n.whole(group.rank)._replace(text=f"={group.rank}", pattern='"="0')
            if group.tied_with_previous
            else n.whole(group.rank),
            "Submitter and system": _system(group),
            "Accelerator": group.accelerator,
            "Count": n.fixed(group.gpus),
            "Category": (group.availability or "").removeprefix("Available "),
            _SCORE: n.fixed(group.score_minutes, 3),
            "P90, min": n.fixed(group.minutes_p90 if has_deadline else None, 2),
            **(cost_cells(group, choice) or {"Accelerator-minutes": n.amount(group.gpu_minutes_mean)}),
            "Pareto": ", ".join(
                name for name, on in (("front", group.pareto), ("cost", group.pareto_by_cost)) if on
            ),
        }
        for group in choice.groups
    ]
    caption = f"{benchmark_title(choice.groups[0])}: ranking by recomputed score (unverified)."
    return Table(
        choice.groups[0].benchmark, caption, rows, marked=[group.recommended for group in choice.groups]
    )


def _provisional(group: GroupRow) -> str | None:
    if group.runs_to_go and group.runs_required:
        return (
            f"{group.runs_required - group.runs_to_go} of {group.runs_required} runs, {group.runs_to_go} to "
            "go"
        )
    return "a run is unfinished" if group.provisional and not group.too_few_runs else None


def scores_table(choice: Choice) -> Table:
    rows: list[Row] = [
        {
            "Submitter and system" if group.timed_by == "score" else "Size": _system(group),
            "Runs finished": n.share(
                sum(not run.slowest_because for run in choice.runs[group.id]), group.runs
            ),
            "Provisional": _provisional(group),
            "Batch": n.whole(group.batch_size),
            "Raw score, min": n.fixed(group.score_raw_minutes, 3),
            "Scaling factor": n.fixed(group.scaling_factor, 4),
            _SCORE: n.fixed(group.score_minutes, 3),
            "Mean time to target, min": n.fixed(group.minutes_mean, 2),
            "RCP": group.rcp_verdict,
            "Energy, MJ": n.fixed(group.energy_joules and group.energy_joules / 1e6, 2),
        }
        for group in choice.groups
    ]
    caption = f"{benchmark_title(choice.groups[0])}: how each recomputed score comes about (unverified)."
    return Table(f"{choice.groups[0].benchmark} scores", caption, rows)


def series_table(choice: Choice) -> Table:
    rows: list[Row] = []
    for number, series in enumerate(choice.series, 1):
        for group in (choice.by_id[key] for key in series.groups):
            is_baseline = group.id == series.groups[0]
            rows.append(
                {
                    "Series": n.whole(number),
                    "Submitter and system": group.label,
                    "Count": n.fixed(group.gpus),
                    _SCORE: n.fixed(group.score_minutes, 3),
                    "Speedup": n.times(None if is_baseline else group.speedup),
                    "95% interval": n.interval(n.times(group.speedup_low), n.times(group.speedup_high)),
                    "Efficiency": n.percent(group.efficiency if not is_baseline else None, 0),
                    "Accelerator-minutes ratio": n.times(None if is_baseline else group.gpu_minutes_ratio),
                }
            )
    caption = (
        f"{benchmark_title(choice.groups[0])}: scaling of like systems, each against the smallest of its "
        "series (unverified)."
    )
    return Table(f"{choice.groups[0].benchmark} scaling", caption, rows)
