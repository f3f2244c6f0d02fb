"""The tables of a round's report."""

import math
from collections.abc import Sequence

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Row, Table
from rcpscan.records.choices import Size
from rcpscan.reports.choice import Choice, without_count
from rcpscan.reports.prices import cost_cells, unpriced_note
from rcpscan.store.results import GroupRow
from rcpscan.text import joined

_SCORE = "Score, min"


def section_title(choice: Choice) -> str:
    group = choice.groups[0]
    details = filter(None, [group.round and f"v{group.round}", group.division])
    return f"{choice.title} ({', '.join(details)})".removesuffix(" ()")


def size_name(gpus: int | None, chip: str) -> str:
    return f"{gpus:,} × {chip}" if gpus else chip if gpus is None else "CPUs"


def choices_table(choices: Sequence[Choice], most: int | None = None) -> Table:
    rows: list[Row] = []
    is_uniform = len({(choice.groups[0].round, choice.groups[0].division) for choice in choices}) == 1
    shown = sorted(choices, key=lambda choice: choice.groups[0].round or "", reverse=True)[:most]
    for choice in shown:
        word, key = choice.leader
        row: Row = {
            "Benchmark": choice.title if is_uniform else section_title(choice),
            "Pick": word,
            "System": without_count(choice.by_id[key]) if key else "none",
        }
        if group := choice.by_id.get(key or ""):
            row |= {"GPUs": size_name(group.gpus, group.hardware), _SCORE: n.minutes(group.minutes)}
            row |= cost_cells(group, choice, initialisation=False)
        rows.append(row)
    deadline = choices[0].settings.deadline_minutes
    within = f"; the choice is the cheapest that fits {n.duration(deadline)}" if deadline else ""
    part = (
        f"the newest {len(shown)} of {len(choices)} contests"
        if len(shown) < len(choices)
        else "each benchmark"
    )
    caption = f"The leading result of {part}{within} (unverified)."
    return Table("Decision", joined(caption, unpriced_note(*choices)), rows)


def by_importance(choice: Choice) -> list[Size]:
    """Own runs and the leader first. Then the cheapest that fit or, without prices, chip by chip."""
    sizes, leader, deadline = choice.decision.sizes, choice.leader[1], choice.settings.deadline_minutes
    own = {(size.chip, size.gpus) for size in sizes if size.standing == "unreviewed"}
    least: dict[str, float] = {}
    for size in sizes:
        least[size.chip] = min(least.get(size.chip, size.minutes * size.gpus), size.minutes * size.gpus)

    def importance(size: Size) -> tuple[object, ...]:
        is_late = bool(deadline and size.minutes > deadline)
        return (
            (size.chip, size.gpus) not in own,
            not (size.cost and leader in size.groups),
            size.cost is None,
            size.cost and is_late,
            size.cost or 0,
            least[size.chip],
            size.gpus,
        )

    return sorted(sizes, key=importance)


def sizes_table(choice: Choice, most: int | None = None) -> Table:
    sizes, (word, leader) = by_importance(choice), choice.leader
    shown = sizes[:most]
    rows: list[Row] = [
        {
            "GPUs": size_name(size.gpus, size.chip) + (f" ({size.standing})" if size.standing else ""),
            "Results": n.fixed(size.results),
            "Typical score, min": n.minutes(size.minutes),
            "Range": n.interval(n.minutes(size.minutes_low), n.minutes(size.minutes_high))
            if size.results > 1
            else None,
            n.titled("Typical cost per run", choice.settings.currency): n.money(size.cost),
            "Fastest system": (
                f"{without_count(choice.by_id[leader])} "
                f"({word}{_own_cost(choice.by_id[leader], size, choice)})"
            )
            if leader in size.groups
            else without_count(choice.by_id[size.groups[0]]),
            "Note": "too slow"
            if all(choice.by_id[key].fits_deadline is False for key in size.groups)
            else None,
        }
        for size in shown
    ]
    part = f"{len(shown)} of {len(sizes)} sizes" if len(shown) < len(sizes) else "by chip and count"
    caption = f"{choice.title}: {part} (unverified). A score is the time to train; typical is the median."
    return Table(
        f"{choice.groups[0].benchmark} sizes", caption, rows, marked=[leader in size.groups for size in shown]
    )


def _own_cost(group: GroupRow, size: Size, choice: Choice) -> str:
    if not group.cost_mean or size.results == 1:
        return ""
    return f", at {n.in_currency(group.cost_mean, choice.settings.currency)}"


def _system(group: GroupRow, label: str, choice: Choice) -> str:
    is_beside_results = group.kind != "submission" or any(each.published for each in choice.groups)
    marks = ["unreviewed"] if group.timed_by == "score" and is_beside_results and not group.published else []
    marks += ["choice"] if group.recommended else []
    return label + (f" ({', '.join(marks)})" if marks else "")


def ranking_table(choice: Choice, most: int | None = None) -> Table:
    """With `most`, the cheapest that fit where there is a price, and otherwise the fastest."""
    groups, by_cost = choice.groups, bool(most and choice.decision.basis == "cost")
    if by_cost:
        groups = sorted(
            groups,
            key=lambda group: (
                not group.cost_mean or bool(group.barred_because) or group.fits_deadline is False,
                group.cost_mean or math.inf,
            ),
        )
    tied = {group.tie_rank for group in choice.groups if group.tied_with_previous}
    rows: list[Row] = [
        {
            "Rank": None
            if by_cost
            else n.whole(group.tie_rank)._replace(text=f"={group.tie_rank}", pattern='"="0')
            if group.tie_rank in tied
            else n.whole(group.tie_rank),
            "System": _system(group, without_count(group), choice),
            "GPUs": size_name(group.gpus, group.hardware),
            "Category": (group.availability or "").removeprefix("Available ")
            if not most or not (group.availability or "Available").startswith("Available")
            else None,
            _SCORE: n.minutes(group.minutes),
            **(cost_cells(group, choice) or {"GPU-minutes": n.amount(group.gpu_minutes_mean)}),
            "Note": provisional(group)
            or group.withheld_because
            or ("too slow" if group.fits_deadline is False else None),
        }
        for group in groups[:most]
    ]
    which = (
        f"the {'best' if by_cost else 'fastest'} {len(rows)} of {len(choice.groups)} systems"
        if most and choice.groups[most:]
        else "every system"
    )
    ties = " Systems marked = cannot be told from the first of their rank." if tied and not by_cost else ""
    marked = [group.recommended for group in groups[:most]]
    return Table(
        choice.groups[0].benchmark, f"{choice.title}: {which} (unverified).{ties}", rows, marked=marked
    )


def provisional(group: GroupRow) -> str | None:
    if group.runs_to_go and group.runs_required:
        ended = group.runs_required - group.runs_to_go
        return f"{ended} of {group.runs_required} runs, {group.runs_to_go} to go"
    return "a run is unfinished" if group.provisional and not group.too_few_runs else None


def scores_table(choice: Choice) -> Table:
    rows: list[Row] = [
        {
            "System" if group.timed_by == "score" else "Size": _system(group, group.label, choice),
            "Runs that count": n.share(
                sum(not run.slowest_because for run in choice.runs[group.id]), group.runs
            ),
            "Batch": n.whole(group.batch_size),
            "Raw score, min": n.minutes(group.score_raw_minutes),
            "Scaling factor": n.fixed(group.scaling_factor, 4),
            "Its scaling.json, not used": n.fixed(group.stated_factor, 4),
            _SCORE: n.minutes(group.score_minutes),
            "Provisional": provisional(group),
            "Convergence test": group.rcp_verdict,
            "Energy, MJ": n.fixed(group.energy_joules and group.energy_joules / 1e6, 2),
        }
        for group in choice.groups
    ]
    return Table(
        f"{choice.groups[0].benchmark} scores",
        f"{choice.title}: scores by MLPerf's rules (unverified).",
        rows,
    )


def series_table(choice: Choice) -> Table:
    rows: list[Row] = []
    for number, series in enumerate(choice.series, 1):
        for group in (choice.by_id[key] for key in series.groups):
            is_baseline = group.id == series.groups[0]
            rows.append(
                {
                    "Series": n.whole(number),
                    "System": group.label,
                    "GPUs": size_name(group.gpus, group.hardware),
                    _SCORE: n.minutes(group.minutes),
                    "Speedup": n.times(None if is_baseline else group.speedup),
                    "95% interval": n.interval(n.times(group.speedup_low), n.times(group.speedup_high)),
                    "Efficiency": n.percent(group.efficiency if not is_baseline else None, 0),
                }
            )
    caption = f"{choice.title}: like systems, each against the smallest of its series (unverified)."
    return Table(f"{choice.groups[0].benchmark} scaling", caption, rows)
