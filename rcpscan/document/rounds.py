"""The report on a results round: one section a benchmark."""

from collections import defaultdict
from collections.abc import Iterator

from rcpscan.document import numbers as n
from rcpscan.document import sentences
from rcpscan.document.blocks import Block, Heading, PageBreak, Paragraph, Row, Table, bullets, notes
from rcpscan.document.charts import Axis, Chart, Rule, Trace
from rcpscan.document.choice import Choice
from rcpscan.document.notices import NOT_VERIFIED, benchmark_title, footnotes, suite_of
from rcpscan.document.tables import cost_cells
from rcpscan.model.groups import Group
from rcpscan.model.results import Results
from rcpscan.text import counted, listed

_SCORE = "Score, min (unverified)"
_NOT_THE_CHECKER = (
    "Scores are recomputed from the logs. rcpscan is not the compliance checker: it tests only that a run is "
    "intact, succeeded, met the target and initialised in time, so an official result may differ."
)
_RANKING_KEY = (
    "= before a rank: statistically tied with the row above (Welch's t on the run times, p ≥ 0.05). Front: no "
    "result on the same accelerator is both faster and lower in accelerator-minutes; cost: none is both faster and "
    "cheaper. † Fewer runs than the rules require."
)
METHOD = (
    "A run takes run_stop − run_start. One that is aborted, unfinished or damaged counts as the slowest. The raw "
    "score is the mean without the fastest and the slowest run (four of each for 3D U-Net), and the score is that "
    "times the published scaling factor. Time to target, to the first passing evaluation, is not the score.",
    "Accelerators are nodes × accelerators per node, from the system file. Accelerator-minutes, speedup and cost "
    "rest on the score. P90 is the score + t(0.9, n − 1) × deviation × √(1 + 1/n) over the scaled run times.",
    "A scaling series shares submitter, division, availability, accelerator model, accelerators per node, CPU and "
    "framework. Batch size and other hyperparameters may change along it.",
    "Energy is measured system energy from the submission's power logs, averaged over the scored runs and scaled "
    "as the score is. It is never estimated from a rated power.",
    "The RCP verdict follows the official checker: a result fails by converging in fewer samples than the "
    "reference runs make plausible.",
)


def title_of(results: Results) -> str:
    rounds = sorted({f"v{group.round}" for group in results.groups if group.round})
    return " ".join(filter(None, ["Training results", listed(rounds), "compared"]))


def rounds_used(groups: list[Group]) -> str:
    """Which RCP tables gave the verdicts, and why those."""
    used = {
        f"{group.rcp.table} ({group.round_origin or 'the source names no round; this is the newest that fits, and --round sets another'})"
        if group.rcp.table == f"v{group.round or group.rcp.table[1:]}" and group.rcp.table[1:2].isdigit()
        else group.rcp.table
        for group in groups
        if group.rcp and group.rcp.table != "none"
    }
    return f"RCP tables used: {listed(sorted(used)) or 'none'}."


def _overview(results: Results) -> str:
    groups = results.groups
    scored = sum(group.score_minutes is not None for group in groups)
    passed, judged = (
        sum(group.rcp_verdict in verdicts for group in groups)
        for verdicts in (("pass",), ("pass", "fail", "missing"))
    )
    return (
        f"{counted(len(groups), 'result')} from {counted(len({group.org for group in groups}), 'submitter')} on "
        f"{counted(len({group.benchmark for group in groups}), 'benchmark')}: {scored:,} with a recomputed score, and "
        f"{passed:,} of the {judged:,} tested pass the reference convergence (RCP) test."
    )


def _section_title(choice: Choice) -> str:
    group = choice.groups[0]
    details = [
        group.benchmark,
        group.round and f"v{group.round}",
        group.division and f"{group.division} division",
    ]
    return f"{benchmark_title(group)} ({', '.join(filter(None, details))})"


def report_blocks(results: Results, choices: list[Choice]) -> Iterator[Block]:
    yield Paragraph(_overview(results), "lead")
    yield Heading("The choice for each benchmark")
    if basis := sentences.price_basis(results.settings):
        yield Paragraph(basis)
    yield _choices_table(choices)
    yield Heading("What these figures are not", 2)
    yield from bullets(
        _NOT_THE_CHECKER,
        "Accelerator-minutes are occupied resource, not energy or price, and do not compare across chips.",
        "Results compare only within one benchmark, version and division. Each row shows its chip count and "
        "availability; systems also differ in software, batch size and other hyperparameters.",
        "Most small gaps in a ranking are noise: ties are marked.",
    )
    yield from notes(rounds_used(results.groups), *footnotes(results.groups, results.source))
    for choice in choices:
        yield PageBreak()
        yield Heading(_section_title(choice))
        yield Paragraph(sentences.recommendation(choice))
        yield from _front_chart(choice)
        yield ranking_table(choice)
        yield from notes(_RANKING_KEY, _open_note(choice))
        yield scores_table(choice)
        if choice.series:
            yield _series_table(choice)
        yield from notes(
            f"Unverified {suite_of(choice.groups)}. {NOT_VERIFIED} Accelerator-minutes, efficiency and cost are "
            "derived from the recomputed score, and are not official metrics."
        )
    yield PageBreak()


def summary_blocks(results: Results, choices: list[Choice]) -> Iterator[Block]:
    yield Paragraph(_overview(results), "lead")
    for choice in choices:
        yield Heading(_section_title(choice))
        yield Paragraph(sentences.recommendation(choice))
        yield ranking_table(choice)
        yield scores_table(choice)
        yield from [_series_table(choice)] if choice.series else []
        yield from notes(_open_note(choice))
    yield from notes(
        _RANKING_KEY, sentences.price_basis(results.settings), rounds_used(results.groups), _NOT_THE_CHECKER
    )


def provenance_blocks(results: Results) -> Iterator[Block]:
    prices = {group.hardware: group.price for group in results.groups if group.price}
    currency = f", {results.settings.currency}" if results.settings.currency else ""
    if results.settings.prices:
        rows: list[Row] = [
            {"Accelerator": name, f"Price per hour{currency}": n.fixed(prices[name], 4)}
            for name in sorted(prices)
        ]
        yield Table("Prices", "The prices applied, as given by the report's author.", rows)


def _open_note(choice: Choice) -> str | None:
    if choice.groups[0].division != "open":
        return None
    return "Open results may change the model, optimiser and hyperparameters and take no RCP test, so they do not qualify as Closed."


def _choices_table(choices: list[Choice]) -> Table:
    rows: list[Row] = []
    is_uniform = len({(choice.groups[0].round, choice.groups[0].division) for choice in choices}) == 1
    for choice in choices:
        title = benchmark_title(choice.groups[0]) if is_uniform else _section_title(choice)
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
                    "Accelerators": f"{group.gpus or '?'} × {group.hardware}, {group.availability or ''}".rstrip(
                        ", "
                    )
                }
                row |= {_SCORE: n.fixed(group.score_minutes, 3), **cost_cells(group, choice)}
            if key or pick != "cheapest":
                rows.append(row)
    deadline = choices[0].settings.deadline_minutes
    within = f"; the choice is the cheapest that fits {n.duration(deadline)}" if deadline else ""
    return Table("Decision", f"The leading result of each benchmark{within} (unverified).", rows)


def _system(group: Group) -> str:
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


def scores_table(choice: Choice) -> Table:
    rows: list[Row] = [
        {
            "Submitter and system" if group.is_result else "Size": _system(group),
            "Runs finished": n.share(
                sum(not run.slowest_because for run in choice.runs[group.id]), group.runs
            ),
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


def _series_table(choice: Choice) -> Table:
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
    caption = f"{benchmark_title(choice.groups[0])}: scaling of like systems, each against the smallest of its series (unverified)."
    return Table(f"{choice.groups[0].benchmark} scaling", caption, rows)


def _front_chart(choice: Choice) -> Iterator[Chart]:
    by_cost = choice.decision.basis == "cost"
    points: dict[str, list[tuple[float, float, bool]]] = defaultdict(list)
    for group in choice.groups:
        if group.score_minutes and (expense := group.cost_mean if by_cost else group.gpu_minutes_mean):
            points[group.hardware].append(
                (group.score_minutes, expense, bool(group.pareto_by_cost if by_cost else group.pareto))
            )
    if sum(map(len, points.values())) < 2:
        return
    fronts = (
        [[point for each in points.values() for point in each]]
        if by_cost
        else [points[name] for name in sorted(points)]
    )
    traces = []
    for style, members in enumerate(fronts):
        front = sorted(point for point in members if point[2])
        traces.append(
            Trace("guide" if by_cost else "line", [x for x, _, _ in front], [y for _, y, _ in front], style)
        )
    traces += [
        Trace("points", [x for x, _, _ in points[name]], [y for _, y, _ in points[name]], style, name)
        for style, name in enumerate(sorted(points))
    ]
    what = "cost per run" if by_cost else "accelerator-minutes"
    joins = (
        "The line joins the Pareto front."
        if by_cost
        else "Lines join each accelerator's own Pareto front; heights do not compare across chips."
    )
    deadline, slowest = (
        choice.settings.deadline_minutes,
        max(x for each in points.values() for x, _, _ in each),
    )
    yield Chart(
        f"{choice.prefix}front",
        f"Recomputed score against {what}, on logarithmic axes. {joins}",
        f"Scatter chart of score against {what} for {counted(len(choice.groups), 'result')} on {listed(sorted(points), 4)}.",
        Axis("Score, minutes", log=True),
        Axis(choice.in_currency("Cost per run") if by_cost else "Accelerator-minutes", log=True),
        traces,
        [Rule("x", deadline, f"Deadline, {n.duration(deadline)}")]
        if deadline and deadline < 2 * slowest
        else [],
        height_inches=3.0 + 0.1 * min(len(points), 16),
    )
