"""Whole documents from results: the report, and the shorter summary."""

from collections.abc import Iterator, Sequence
from types import ModuleType

from rcpscan.document.blocks import Block, Document, Heading, Paragraph, bullets, notes
from rcpscan.records.base import Record
from rcpscan.reports.choice import Choice, choices_of
from rcpscan.reports.findings import findings_blocks
from rcpscan.reports.notices import FOOTER, footnotes, source_of, suite_of
from rcpscan.reports.prices import price_blocks
from rcpscan.reports.rounds import sections as rounds
from rcpscan.reports.scaling import sections as scaling
from rcpscan.reports.scaling import sentences, tables
from rcpscan.store.results import Results
from rcpscan.text import counted, listed, printable

_MOST_RUNS_LISTED = 300


def _parts(results: Results) -> list[tuple[ModuleType, list[Choice]]]:
    """Sizes are told by their mean times and results by their scores, each in sections of their own."""
    choices = choices_of(results)
    return [
        (sections, own)
        for sections, timed_by in ((scaling, "mean time"), (rounds, "score"))
        if (own := [choice for choice in choices if choice.decision.timed_by == timed_by])
    ]


def summary_document(results: Results, *, runs: bool = False) -> Document:
    blocks = [block for sections, own in _parts(results) for block in sections.summary_blocks(results, own)]
    blocks += [tables.runs_table(results, hashes=False)] if runs else []
    return framed(results, [*blocks, *price_blocks(results), *notes(*footnotes(results))])


def report_document(results: Results) -> Document:
    parts = _parts(results)
    blocks: list[Block] = [
        *(block for sections, own in parts for block in sections.report_blocks(results, own)),
        Heading("Where is the data from, and what can it not show?"),
        Paragraph(_provenance(results)),
        *(
            table
            for sections, own in parts
            if sections is scaling
            for each in own
            for table in tables.differences_table(each)
        ),
        *price_blocks(results),
        *(findings_blocks(results.findings) or [Paragraph("Reading the input gave no findings.")]),
        Heading("Method"),
        *bullets(*(text for sections, _ in parts for text in sections.METHOD)),
        Heading("Appendix: runs and hashes"),
        *_appendix(results),
    ]
    document = framed(results, blocks)
    document.prices, document.calculator = tables.calculator(results)
    return document


def datasets(results: Results) -> dict[str, Sequence[Record]]:
    steps = [step for series in results.series for step in series.steps]
    return {"groups": results.groups, "steps": steps, "runs": results.runs, "findings": results.findings}


def framed(results: Results, blocks: list[Block], title: str | None = None) -> Document:
    groups = results.groups
    own_title = "; ".join(
        sections.title_of([group for choice in own for group in choice.groups])
        for sections, own in _parts(results)
    )
    by = listed(sorted({group.org for group in groups if group.org}), 3)
    systems = (
        f"{group.platform} ({group.accelerator})" if group.accelerator else group.platform
        for group in groups
        if group.kind != "submission"
    )
    on = listed(dict.fromkeys(filter(None, systems)), 3)
    described = " ".join(
        filter(None, [counted(len(results.runs), "run"), by and f"by {by}", on and f"on {on}"])
    )
    subtitle = f"Unverified {suite_of(groups)}: {described}."
    return Document(
        results.settings.title or title or own_title,
        subtitle,
        FOOTER,
        blocks,
        any(origin.synthetic for origin in results.sources),
        datasets(results),
    )


def _provenance(results: Results) -> str:
    filters = dict.fromkeys(
        f"{name} {listed(values)}"
        for origin in results.sources
        for name, values in origin.scope.filters.items()
    )
    return (
        f"Source: {'; '.join(map(source_of, results.sources))}. {counted(len(results.files), 'file')} gave "
        f"{counted(len(results.runs), 'run')}{f', narrowed to {listed(filters)}' if filters else ''}, "
        f"analysed by {results.generator}. The logs show time to one quality target on the systems named. "
        "They cannot show queueing, failures, storage or network charges, or how another model or data set "
        "would scale."
    )


def _appendix(results: Results) -> Iterator[Block]:
    yield Paragraph(
        "In the report's folder, tables/runs.csv has every run and logs.sha256 every input's hash. The "
        "command “rcpscan verify” on that folder rehashes the report and the logs, and recomputes each "
        "figure."
    )
    if len(results.runs) <= _MOST_RUNS_LISTED:
        yield tables.runs_table(results, hashes=True)


def headline(results: Results) -> str:
    """The report's opening: its labels, its finding and, where one was asked for, its choice."""
    document, settings = summary_document(results), results.settings
    lines = [document.subtitle, *document.leads]
    if settings.deadline_minutes or settings.has_prices:
        sizes = (choice for choice in choices_of(results) if choice.decision.timed_by == "mean time")
        lines += [printable(sentences.recommendation(choice)) for choice in sizes]
    return "\n".join(lines) + "\n"
