"""Whole documents from results: the report, and the shorter summary."""

from collections.abc import Iterator, Sequence

from rcpscan.document import rounds, scaling, sentences, tables
from rcpscan.document.blocks import Block, Document, Heading, Paragraph, bullets, notes
from rcpscan.document.choice import choices_of
from rcpscan.document.findings import findings_blocks
from rcpscan.document.notices import FOOTER, footnotes, source_of, suite_of
from rcpscan.model.base import Record
from rcpscan.model.results import Results
from rcpscan.text import counted, listed, printable

_MOST_RUNS_LISTED = 300


def summary_document(results: Results, *, runs: bool = False) -> Document:
    choices = choices_of(results)
    blocks = list((rounds if results.is_round else scaling).summary_blocks(results, choices))
    blocks += [tables.runs_table(results, hashes=False)] if runs else []
    blocks += notes(*footnotes(results.groups, results.source))
    return framed(results, blocks)


def report_document(results: Results) -> Document:
    choices = choices_of(results)
    kind = rounds if results.is_round else scaling
    blocks: list[Block] = [
        *kind.report_blocks(results, choices),
        Heading("Where is the data from, and what can it not show?"),
        Paragraph(_provenance(results)),
        *(rounds.provenance_blocks(results) if results.is_round else scaling.provenance_blocks(choices)),
        *(findings_blocks(results.findings) or [Paragraph("Reading the input gave no findings.")]),
        Heading("Method"),
        *bullets(*kind.METHOD),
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
    own_title = (rounds if results.is_round else scaling).title_of(results)
    by = listed(sorted({group.org for group in groups if group.org}), 3)
    systems = (
        f"{group.platform} ({group.accelerator})" if group.accelerator else group.platform for group in groups
    )
    on = "" if results.is_round else listed(dict.fromkeys(filter(None, systems)), 3)
    described = " ".join(
        filter(None, [counted(len(results.runs), "run"), by and f"by {by}", on and f"on {on}"])
    )
    subtitle = f"Unverified {suite_of(groups)}: {described}."
    return Document(
        results.settings.title or title or own_title,
        subtitle,
        FOOTER,
        blocks,
        results.source.synthetic,
        datasets(results),
    )


def _provenance(results: Results) -> str:
    filters = [f"{name} {listed(values)}" for name, values in results.settings.filters.items()]
    return (
        f"Source: {source_of(results.source)}. {counted(len(results.files), 'file')} gave "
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
    if not results.is_round and (settings.deadline_minutes or settings.price or settings.prices):
        lines += [printable(sentences.recommendation(choice)) for choice in choices_of(results)]
    return "\n".join(lines) + "\n"
