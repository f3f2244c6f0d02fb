"""The report on reference logs or a user's own: a buyer's questions, in a buyer's order."""

from collections.abc import Iterator

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Block, Heading, PageBreak, Paragraph, bullets, notes
from rcpscan.reports.choice import Choice
from rcpscan.reports.notices import benchmark_title, footnotes
from rcpscan.reports.prices import price_basis
from rcpscan.reports.rounds.tables import scores_table
from rcpscan.reports.scaling import charts, sentences, tables
from rcpscan.store.results import GroupRow, Results
from rcpscan.text import counted, listed

METHOD = (
    "Time to target runs from run_start to the first finite evaluation that meets the target; progress is "
    "that evaluation's. Runs are one group only where neither their logged settings nor their folders' "
    "speeds differ.",
    "CV is the sample standard deviation over the mean. Intervals of means are 95% t intervals. Speedup is "
    "a ratio of means, and its interval is Welch's t on the logarithm of that ratio. Efficiency is speedup "
    "over the growth in GPUs.",
    "P90 is the predictive bound mean + t(0.9, n − 1) × deviation × √(1 + 1/n). The choice is the cheapest "
    "size whose P90 fits the deadline. Both assume independent runs whose times are roughly normal.",
    "Start-up runs from run_start to the first block_start. Warm-up is what the first block takes beyond "
    "the later blocks' time per sample. Evaluation runs from each eval_start to its result.",
)


def title_of(groups: list[GroupRow]) -> str:
    benchmarks = {group.benchmark: benchmark_title(group) for group in groups}
    return f"What scaling costs: {listed(benchmarks.values())}"


def report_blocks(results: Results, choices: list[Choice]) -> Iterator[Block]:
    yield from (Paragraph(sentences.finding(choice), "lead") for choice in choices)
    # Page one takes the first of these that can be drawn; the other follows with the intervals.
    leading = [[*charts.trade_off(choice), *charts.seeds(choice)] for choice in choices]
    for choice, own in zip(choices, leading, strict=True):
        yield _heading("Which size is the cheapest that meets the deadline?", choice)
        yield from _decision(choice)
        yield from own[:1]
        yield _heading("What these figures are not", choice, 2)
        yield from bullets(*sentences.caveats(choice))
    yield from notes(_findings_count(results), *footnotes(results))
    yield PageBreak()
    for choice, own in zip(choices, leading, strict=True):
        yield from _section(
            "What does each hour saved cost?", choice, [*_steps(choice), *charts.speedup(choice)]
        )
        yield from _section(
            "How sure is that?", choice, [*_certainty(choice), *own[1:], *charts.finished(choice)]
        )
        why = [*_causes(choice), *charts.causes(choice), *charts.convergence(choice)]
        yield from _section("Why does the cost grow?", choice, why)
        yield from _section("What would flip the choice?", choice, list(_sensitivity(choice)))


def summary_blocks(results: Results, choices: list[Choice]) -> Iterator[Block]:
    for choice in choices:
        yield Paragraph(sentences.finding(choice), "lead")
        yield from _decision(choice)
        yield from (block for block in _steps(choice) if not isinstance(block, Paragraph))
        yield from _certainty(choice, explain=False)
        yield from _causes(choice)
        yield from _sensitivity(choice)
        yield from bullets(*sentences.caveats(choice))


def _heading(text: str, choice: Choice, level: int = 1) -> Heading:
    return Heading(f"{benchmark_title(choice.groups[0])}: {text}" if choice.prefix else text, level)


def _section(title: str, choice: Choice, blocks: list[Block]) -> list[Block]:
    return [_heading(title, choice), *blocks] if blocks else []


def _findings_count(results: Results) -> str | None:
    serious = sum(finding.severity != "info" for finding in results.findings)
    return f"The input gave {counted(serious, 'warning')}; the full report lists each." if serious else None


def _decision(choice: Choice) -> Iterator[Block]:
    text = sentences.recommendation(choice)
    bands = choice.decision.bands
    if len(bands) > 1 and not choice.settings.deadline_minutes:
        text += " For a deadline, take the cheapest size whose P90 time is within it."
    yield Paragraph(" ".join(filter(None, [text, price_basis(choice.settings)])))
    yield tables.decision_table(choice)
    yield from tables.survivors_note(choice)


def _steps(choice: Choice) -> Iterator[Block]:
    steps = [step for series in choice.series for step in series.steps]
    saving = [
        f"{n.fixed(step.extra_gpu_hours_per_hour_saved, 1).text} from "
        f"{sentences.span_words(choice.by_id[step.start], choice.by_id[step.end])}"
        for step in steps
        if step.extra_gpu_hours_per_hour_saved is not None
    ]
    if saving:
        yield Paragraph(f"Each hour of waiting saved takes extra GPU-hours: {listed(saving, 4)}.")
    elif steps:
        yield Paragraph("No step here is known to add GPUs and save time, so an hour saved has no price.")
    if any(step.speedup or step.samples_ratio for step in steps):
        yield tables.steps_table(choice)


def _certainty(choice: Choice, *, explain: bool = True) -> Iterator[Block]:
    spreads = list(tables.spread_tables(choice))
    if spreads and explain:
        yield Paragraph(
            "Runs of one size differ by their seed. The intervals say how well the mean is known from "
            "these runs; a single future run varies more, which is why the choice rests on the P90 time."
        )
    yield from spreads
    if single := [group.label for group in choice.groups if group.converged == 1]:
        yield from notes(f"No interval or P90 for {listed(single)}: a single run has no spread.")
    if any(group.scored for group in choice.groups):
        yield scores_table(choice)


def _causes(choice: Choice) -> Iterator[Block]:
    yield from (
        Paragraph(text) for series in choice.series if (text := sentences.split_words(choice, series))
    )
    if any(group.phases for group in choice.groups):
        yield tables.phases_table(choice)
    if lacking := [group for group in choice.groups if not group.phases]:
        labels = listed((group.label for group in lacking), 4)
        yield Paragraph(
            f"The split of time by cause is left out for {labels}: {lacking[0].no_phases_because}."
        )


def _sensitivity(choice: Choice) -> Iterator[Block]:
    scenarios = choice.decision.scenarios
    if scenarios:
        yield Paragraph(sentences.flips(choice))
        yield tables.scenarios_table(choice)
    if any(scenario.target is None for scenario in scenarios):
        yield from notes(
            "Submissions skip the early evaluations that these logs contain. The estimate subtracts the "
            "logged time of those evaluations from each run; no such run was made."
        )
    if choice.decision.bands:
        yield tables.bands_table(choice)
