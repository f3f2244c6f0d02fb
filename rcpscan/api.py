"""The Python API: one function for each command. Failures raise RcpscanError; nothing prints."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from rcpscan.document.blocks import Document
from rcpscan.document.check import check_document
from rcpscan.document.compose import datasets, report_document, summary_document
from rcpscan.document.rcp import rcp_document
from rcpscan.files import Named
from rcpscan.model.base import Finding
from rcpscan.model.checks import CheckResults, GroupCheck, Outcome
from rcpscan.model.choices import Step
from rcpscan.model.groups import Audit, Group
from rcpscan.model.results import Results, dump
from rcpscan.model.runs import Run
from rcpscan.sources.options import Options
from rcpscan.workflows.analysing import analyse
from rcpscan.workflows.checking import check_sources, parse_tolerances
from rcpscan.workflows.fetching import Fetched, fetch_source
from rcpscan.workflows.rcp_testing import export_rcp_table, judge_source
from rcpscan.workflows.reporting import write_analysis, write_check, write_rcp
from rcpscan.workflows.verifying import Verification, verify_report
from rcpscan.writers.datasets import frame
from rcpscan.writers.folder import Destination, Written
from rcpscan.writers.pages import Paper
from rcpscan.writers.views import DocumentView

if TYPE_CHECKING:
    import polars as pl


@dataclass(repr=False)
class Summary(DocumentView):
    """The results of a source. `results` is what results.json holds, as typed records."""

    results: Results
    audits: list[Audit] | None = None

    @cached_property
    def document(self) -> Document:
        return (
            report_document(self.results) if self.audits is None else rcp_document(self.results, self.audits)
        )

    @property
    def short_document(self) -> Document:
        return summary_document(self.results) if self.audits is None else self.document

    @property
    def groups(self) -> "pl.DataFrame":
        return frame(self.results.groups, Group)

    @property
    def runs(self) -> "pl.DataFrame":
        return frame(self.results.runs, Run)

    @property
    def steps(self) -> "pl.DataFrame":
        return frame(datasets(self.results)["steps"], Step)

    @property
    def findings(self) -> "pl.DataFrame":
        return frame(self.results.findings, Finding)

    def to_json(self) -> str:
        return dump(self.results)


@dataclass(repr=False)
class Check(DocumentView):
    """The outcome of a regression check."""

    results: CheckResults

    @cached_property
    def document(self) -> Document:
        return check_document(self.results, detailed=True)

    @property
    def verdict(self) -> Outcome:
        return self.results.verdict

    @property
    def groups(self) -> "pl.DataFrame":
        return frame(self.results.groups, GroupCheck)

    @property
    def findings(self) -> "pl.DataFrame":
        return frame(self.results.findings, Finding)

    def to_json(self) -> str:
        return dump(self.results)


def summary(source: Named = "dlrmv4", *, offline: bool = False, **options: Unpack[Options]) -> Summary:
    """Analyse a source: `summary("dlrmv4", price=3, deadline="2h").groups`."""
    return Summary(analyse(source, options, offline=offline).results)


def report(
    source: Named = "dlrmv4",
    out: Named = "rcpscan-report",
    *,
    formats: str | Sequence[str] | None = None,
    paper: Paper = "a4",
    offline: bool = False,
    **options: Unpack[Options],
) -> Written:
    """Write the report folder, in every format unless some are named."""
    destination = Destination.of(out, formats, paper)
    return write_analysis(analyse(source, options, offline=offline), destination)


def fetch(
    source: Named = "dlrmv4",
    *,
    from_copy: Named | None = None,
    lock: Named | None = None,
    offline: bool = False,
) -> Fetched:
    """Download a source into the cache, or import a copy of it, and write its lock."""
    return fetch_source(source, _path(from_copy), _path(lock), offline=offline)


def verify(folder: Named, source: Named | None = None, *, offline: bool = False) -> Verification:
    """Rehash a report and its logs, and recompute its figures."""
    return verify_report(Path(folder), source, offline=offline)


def rcp(
    source: Named = "dlrmv4",
    *,
    table: Named | None = None,
    export: Named | None = None,
    out: Named | None = None,
    paper: Paper = "a4",
    offline: bool = False,
    **options: Unpack[Options],
) -> Summary:
    """A summary whose groups all have their RCP verdict, with the audit of the table in `audits`."""
    outcome = judge_source(source, options, _path(table), offline=offline)
    if export:
        export_rcp_table(outcome.analysis, Path(export))
    if out:
        write_rcp(outcome, Destination.of(out, None, paper))
    return Summary(outcome.analysis.results, outcome.audits)


def check(
    baseline: Named,
    new: Named,
    *,
    tolerance: float | str | None = None,
    ok_under: float | str | None = None,
    alpha: float | None = None,
    out: Named | None = None,
    paper: Paper = "a4",
    offline: bool = False,
    **options: Unpack[Options],
) -> Check:
    """Check `new` against `baseline`; with `out`, also write the report."""
    tolerances = parse_tolerances(tolerance=tolerance, ok_under=ok_under, alpha=alpha)
    checked = check_sources(baseline, new, options, tolerances, offline=offline)
    if out:
        write_check(checked, Destination.of(out, None, paper))
    return Check(checked.results)


def _path(named: Named | None) -> Path | None:
    return None if named is None else Path(named)
