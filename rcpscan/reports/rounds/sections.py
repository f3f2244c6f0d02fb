"""The report on a results round: one section a benchmark."""

from collections.abc import Iterator

from rcpscan.document.blocks import Block, Heading, PageBreak, Paragraph, bullets, notes
from rcpscan.reports.choice import Choice
from rcpscan.reports.notices import NOT_VERIFIED, footnotes, suite_of
from rcpscan.reports.prices import price_basis
from rcpscan.reports.rounds.charts import front_chart
from rcpscan.reports.rounds.tables import (
    choices_table,
    ranking_table,
    scores_table,
    section_title,
    series_table,
)
from rcpscan.reports.scaling import sentences
from rcpscan.store.results import GroupRow, Results
from rcpscan.text import counted, listed

_NOT_THE_CHECKER = (
    "Scores are recomputed from the logs. rcpscan is not the compliance checker: it tests only that a run is "
    "intact, succeeded, met the target and initialised in time, so an official result may differ."
)
_RANKING_KEY = (
    "= before a rank: statistically tied with the row above (Welch's t on the run times, p ≥ 0.05). Front: "
    "no result on the same accelerator is both faster and lower in accelerator-minutes; cost: none is both "
    "faster and cheaper. † Fewer runs than the rules require."
)
METHOD = (
    "A run takes run_stop − run_start. One that is aborted, unfinished or damaged counts as the slowest. "
    "The raw score is the mean without the fastest and the slowest run (four of each for 3D U-Net), and "
    "the score is that times the published scaling factor. Time to target, to the first passing "
    "evaluation, is not the score.",
    "Accelerators are nodes × accelerators per node, from the system file. Accelerator-minutes, speedup "
    "and cost rest on the score. P90 is the score + t(0.9, n − 1) × deviation × √(1 + 1/n) over the scaled "
    "run times.",
    "A scaling series shares submitter, division, availability, accelerator model, accelerators per node, "
    "CPU and framework. Batch size and other hyperparameters may change along it.",
    "Energy is measured system energy from the submission's power logs, averaged over the scored runs and "
    "scaled as the score is. It is never estimated from a rated power.",
    "The RCP verdict follows the official checker: a result fails by converging in fewer samples than the "
    "reference runs make plausible.",
)


def title_of(groups: list[GroupRow]) -> str:
    rounds = sorted({f"v{group.round}" for group in groups if group.round})
    return " ".join(filter(None, ["Training results", listed(rounds), "compared"]))


def rounds_used(groups: list[GroupRow]) -> str:
    """Which RCP tables gave the verdicts, and why those."""
    used = {
        " ".join(filter(None, [group.rcp.table, group.rcp.table_origin and f"({group.rcp.table_origin})"]))
        for group in groups
        if group.rcp and group.rcp.table
    }
    versions = listed(sorted({group.rcp.table_version or "" for group in groups if group.rcp} - {""}))
    return f"RCP tables used: {listed(sorted(used)) or 'none'}{versions and f', from {versions}'}."


def _overview(choices: list[Choice]) -> str:
    groups = [group for choice in choices for group in choice.groups]
    scored = sum(group.score_minutes is not None for group in groups)
    passed, judged = (
        sum(group.rcp_verdict in verdicts for group in groups)
        for verdicts in (("pass",), ("pass", "fail", "missing"))
    )
    return (
        f"{counted(len(groups), 'result')} from "
        f"{counted(len({group.org for group in groups}), 'submitter')} on "
        f"{counted(len({group.benchmark for group in groups}), 'benchmark')}: {scored:,} with a recomputed "
        f"score, and {passed:,} of the {judged:,} tested pass the reference convergence (RCP) test."
    )


def report_blocks(results: Results, choices: list[Choice]) -> Iterator[Block]:
    yield Paragraph(_overview(choices), "lead")
    yield Heading("The choice for each benchmark")
    if basis := price_basis(results.settings):
        yield Paragraph(basis)
    yield choices_table(choices)
    yield Heading("What these figures are not", 2)
    yield from bullets(
        _NOT_THE_CHECKER,
        "Accelerator-minutes are occupied resource, not energy or price, and do not compare across chips.",
        "Results compare only within one benchmark, version and division. Each row shows its chip count and "
        "availability; systems also differ in software, batch size and other hyperparameters.",
        "Most small gaps in a ranking are noise: ties are marked.",
    )
    yield from notes(rounds_used(results.groups), *footnotes(results))
    for choice in choices:
        yield PageBreak()
        yield Heading(section_title(choice))
        yield Paragraph(sentences.recommendation(choice))
        yield from front_chart(choice)
        yield ranking_table(choice)
        yield from notes(_RANKING_KEY, _open_note(choice))
        yield scores_table(choice)
        if choice.series:
            yield series_table(choice)
        yield from notes(
            f"Unverified {suite_of(choice.groups)}. {NOT_VERIFIED} Accelerator-minutes, efficiency and cost "
            "are derived from the recomputed score, and are not official metrics."
        )
    yield PageBreak()


def summary_blocks(results: Results, choices: list[Choice]) -> Iterator[Block]:
    yield Paragraph(_overview(choices), "lead")
    for choice in choices:
        yield Heading(section_title(choice))
        yield Paragraph(sentences.recommendation(choice))
        yield ranking_table(choice)
        yield scores_table(choice)
        yield from [series_table(choice)] if choice.series else []
        yield from notes(_open_note(choice))
    yield from notes(
        _RANKING_KEY, price_basis(results.settings), rounds_used(results.groups), _NOT_THE_CHECKER
    )


def _open_note(choice: Choice) -> str | None:
    if choice.groups[0].division != "open":
        return None
    return (
        "Open results may change the model, optimiser and hyperparameters and take no RCP test, so they do "
        "not qualify as Closed."
    )
