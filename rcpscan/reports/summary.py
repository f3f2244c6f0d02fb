"""Whole documents from results: the report, and the summary that fits a screen."""

import hashlib
from collections.abc import Sequence
from types import ModuleType

from rcpscan.document.blocks import (
    Block,
    Document,
    Heading,
    PageBreak,
    Paragraph,
    Table,
    bullets,
    notes,
    paragraph,
)
from rcpscan.records.base import Record
from rcpscan.reports.choice import Choice, choices_of
from rcpscan.reports.findings import findings_blocks
from rcpscan.reports.prices import about_the_lists, calculator, price_basis, price_blocks
from rcpscan.reports.rcp import rounds_used
from rcpscan.reports.rounds import sections as rounds
from rcpscan.reports.scaling import sections as scaling
from rcpscan.reports.scaling import tables
from rcpscan.store.notices import FOOTER
from rcpscan.store.results import Results
from rcpscan.text import counted, listed

_MOST_RUNS_LISTED = 300
_FINDINGS_ON_A_PAGE = 8
Parts = list[tuple[ModuleType, list[Choice]]]


def _parts(results: Results) -> Parts:
    """Sizes are told by their mean times and results by their scores, each in sections of their own."""
    choices = choices_of(results)
    return [
        (sections, own)
        for sections, timed_by in ((scaling, "mean time"), (rounds, "score"))
        if (own := [choice for choice in choices if choice.decision.timed_by == timed_by])
    ]


def _leads(parts: Parts) -> list[Block]:
    return [Paragraph(text, "lead") for sections, own in parts for text in sections.leads(own)]


def summary_document(results: Results, *, runs: bool = False, everything: bool = False) -> Document:
    parts = _parts(results)
    if everything:
        report = report_document(results)
        blocks = [
            *report.blocks,
            *(each for each in report.appendix if not (isinstance(each, Table) and each.name == "Runs")),
        ]
    else:
        blocks = [
            *_leads(parts),
            *(block for sections, own in parts for block in sections.screen_blocks(own)),
        ]
        blocks += [
            *price_blocks(results),
            *paragraph(*about_the_lists(results.settings)),
            *notes(price_basis(results.settings), *results.notices),
        ]
    return _framed(results, parts, [*blocks, *([tables.runs_table(results)] if runs else [])])


def report_document(results: Results) -> Document:
    parts = _parts(results)
    sizes = [choice for sections, own in parts if sections is scaling for choice in own]
    blocks = [*_leads(parts), *(block for sections, own in parts for block in sections.page_blocks(own))]
    closing = notes(price_basis(results.settings), _digest(results), *results.notices)
    # Page one of a report on sizes stands alone, as an annex.
    is_annex = len(parts) == 1 and bool(sizes)
    blocks += [*closing, PageBreak()] if is_annex else []
    blocks += [
        *scaling.later_blocks(sizes),
        Heading("Where is the data from, and what can it not show?"),
        *paragraph(_provenance(results), rounds_used(results.groups)),
        *bullets(*(text for sections, _ in parts for text in sections.METHOD)),
        *price_blocks(results),
        *paragraph(*about_the_lists(results.settings)),
        *findings_blocks(results.findings, _FINDINGS_ON_A_PAGE),
        *([] if is_annex else closing),
    ]
    appendix = [block for sections, own in parts for block in sections.appendix_blocks(own)]
    appendix += findings_blocks(results.findings) if results.findings[_FINDINGS_ON_A_PAGE:] else []
    appendix += [tables.runs_table(results)] if len(results.runs) <= _MOST_RUNS_LISTED else []
    return _framed(results, parts, blocks, appendix)


def datasets(results: Results) -> dict[str, Sequence[Record]]:
    steps = [step for series in results.series for step in series.steps]
    return {"groups": results.groups, "steps": steps, "runs": results.runs, "findings": results.findings}


def hashes_of(results: Results) -> str:
    """In the form that `sha256sum --check` reads."""
    return "".join(f"{file.sha256}  {file.path}\n" for file in results.files)


def _digest(results: Results) -> str:
    digest = hashlib.sha256(hashes_of(results).encode()).hexdigest()
    serious = sum(finding.severity != "info" for finding in results.findings)
    warnings = f"The input gave {counted(serious, 'warning')}. " if serious else ""
    return f"{warnings}The file logs.sha256 identifies every input, and has the SHA-256 digest {digest}."


def _framed(
    results: Results, parts: Parts, blocks: list[Block], appendix: list[Block] | None = None
) -> Document:
    return Document(
        results.settings.title or "; ".join(sections.title_of(own) for sections, own in parts),
        results.subtitle,
        FOOTER,
        blocks,
        any(origin.synthetic for origin in results.sources),
        datasets(results),
        appendix or [],
        [] if appendix is None else calculator(results),
        results.notices,
    )


def _provenance(results: Results) -> str:
    filters = dict.fromkeys(
        f"{name} {listed(values)}"
        for origin in results.sources
        for name, values in origin.scope.filters.items()
    )
    return (
        f"{results.generator} read "
        f"{counted(len(results.runs), 'run')}{f', narrowed to {listed(filters)}' if filters else ''}. "
        "Logs cannot show queueing, failures, storage or network charges, or how another model would "
        "scale. The workbook and the web page have the full lists, and “rcpscan verify” recomputes each "
        "figure."
    )


def headline(results: Results) -> str:
    """The report's opening: its labels and its answer."""
    document = summary_document(results)
    return "\n".join([document.subtitle, *document.leads]) + "\n"
