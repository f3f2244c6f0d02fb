"""The Python API: one function for each command. Failures raise RcpscanError; nothing prints."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from rcpscan.commands import accept as accept_command
from rcpscan.commands import check as check_command
from rcpscan.commands import fetch as fetch_command
from rcpscan.commands import plan as plan_command
from rcpscan.commands import rcp as rcp_command
from rcpscan.commands import report as report_command
from rcpscan.commands import summary as summary_command
from rcpscan.commands import verify as verify_command
from rcpscan.commands.load import Sources
from rcpscan.document.blocks import Document
from rcpscan.files import Named
from rcpscan.records.acceptance import AcceptResults, BenchmarkVerdict, Decision, DeliveredRun
from rcpscan.records.base import Finding
from rcpscan.records.checks import CheckResults, GroupCheck, Outcome
from rcpscan.records.choices import Step
from rcpscan.records.convergence import Audit
from rcpscan.records.plans import PlanOption, PlanResults, TrendPoint, Year
from rcpscan.records.runs import Run
from rcpscan.reports.accept import accept_document, accept_summary
from rcpscan.reports.check import check_document
from rcpscan.reports.plan.sections import plan_document, plan_summary
from rcpscan.reports.rcp import rcp_document
from rcpscan.reports.summary import datasets, report_document, summary_document
from rcpscan.settings.options import Options, parse_tolerances
from rcpscan.settings.promises import Promised
from rcpscan.sources.resolver import Resolver, several
from rcpscan.store.json import dump
from rcpscan.store.results import GroupRow, Results
from rcpscan.writers.datasets import frame
from rcpscan.writers.folder import Destination, Written
from rcpscan.writers.pages import Paper
from rcpscan.writers.views import DocumentView

if TYPE_CHECKING:
    import polars as pl


class _Outcome(DocumentView):
    results: Any

    @property
    def findings(self) -> "pl.DataFrame":
        return frame(self.results.findings, Finding)

    def to_json(self) -> str:
        return dump(self.results)


@dataclass(repr=False)
class Summary(_Outcome):
    """The results of a source. `results` is what results.json holds, as typed records."""

    results: Results

    @cached_property
    def document(self) -> Document:
        return report_document(self.results)

    @property
    def short_document(self) -> Document:
        return summary_document(self.results)

    @property
    def groups(self) -> "pl.DataFrame":
        return frame(self.results.groups, GroupRow)

    @property
    def runs(self) -> "pl.DataFrame":
        return frame(self.results.runs, Run)

    @property
    def steps(self) -> "pl.DataFrame":
        return frame(datasets(self.results)["steps"], Step)


@dataclass(repr=False)
class RcpSummary(Summary):
    """A summary whose groups all have their RCP verdict, with the audit of the table."""

    audits: list[Audit]

    @cached_property
    def document(self) -> Document:
        return rcp_document(self.results, self.audits)

    @property
    def short_document(self) -> Document:
        return self.document


@dataclass(repr=False)
class Check(_Outcome):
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


@dataclass(repr=False)
class Plan(_Outcome):
    """What to rent or buy."""

    results: PlanResults

    @cached_property
    def document(self) -> Document:
        return plan_document(self.results)

    @property
    def short_document(self) -> Document:
        return plan_summary(self.results)

    @property
    def options(self) -> "pl.DataFrame":
        return frame(self.results.options, PlanOption)

    @property
    def trend(self) -> "pl.DataFrame":
        return frame(self.results.trend, TrendPoint)

    @property
    def years(self) -> "pl.DataFrame":
        return frame(self.results.years, Year)


@dataclass(repr=False)
class Acceptance(_Outcome):
    """Whether a delivery keeps the promise."""

    results: AcceptResults

    @cached_property
    def document(self) -> Document:
        return accept_document(self.results)

    @property
    def short_document(self) -> Document:
        return accept_summary(self.results)

    @property
    def verdict(self) -> Decision:
        return self.results.verdict

    @property
    def benchmarks(self) -> "pl.DataFrame":
        return frame(self.results.benchmarks, BenchmarkVerdict)

    @property
    def runs(self) -> "pl.DataFrame":
        return frame(self.results.runs, DeliveredRun)


def plan(
    source: Sources = "published",
    *more: Named,
    out: Named | None = None,
    paper: Paper = "a4",
    offline: bool = False,
    **options: Unpack[Options],
) -> Plan:
    """Which chip and how many: `plan(benchmark="llama31_8b", prices="prices.csv", deadline="1h")`."""
    return Plan(
        plan_command.plan(
            [*several(source), *more], options, Resolver(offline), Destination.optional(out, paper)
        )[0]
    )


def summary(
    source: Sources = "dlrmv4", *more: Named, offline: bool = False, **options: Unpack[Options]
) -> Summary:
    """Analyse one source or several: `summary("dlrmv4", price=3, deadline="2h").groups`."""
    return Summary(summary_command.summary([*several(source), *more], options, Resolver(offline))[0])


def report(
    source: Sources = "dlrmv4",
    out: Named = "rcpscan-report",
    *,
    formats: str | Sequence[str] | None = None,
    paper: Paper = "a4",
    offline: bool = False,
    **options: Unpack[Options],
) -> Written:
    """Write the report folder, in every format unless some are named."""
    destination = Destination.of(out, formats, paper)
    return report_command.report(source, options, Resolver(offline), destination)[1]


def fetch(
    source: Named = "dlrmv4",
    *,
    from_copy: Named | None = None,
    lock: Named | None = None,
    offline: bool = False,
) -> fetch_command.Fetched:
    """Download a source into the cache, or import a copy of it, and write its lock."""
    return fetch_command.fetch(source, Resolver(offline, import_from=_path(from_copy)), _path(lock))


def verify(
    folder: Named, source: Sources | None = None, *, offline: bool = False
) -> verify_command.Verification:
    """Rehash a report and its logs, and recompute its figures."""
    return verify_command.verify(Path(folder), source or (), Resolver(offline))


def rcp(
    source: Sources = "dlrmv4",
    *more: Named,
    table: Named | None = None,
    audit: bool = False,
    export: Named | None = None,
    out: Named | None = None,
    paper: Paper = "a4",
    offline: bool = False,
    **options: Unpack[Options],
) -> RcpSummary:
    """Give every closed group its RCP verdict; with `out`, also write the report."""
    outcome = rcp_command.rcp(
        [*several(source), *more],
        options,
        Resolver(offline),
        table=_path(table),
        audit_all=audit,
        export=_path(export),
        destination=Destination.optional(out, paper),
    )
    return RcpSummary(outcome.results, outcome.audits)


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
    return Check(
        check_command.check(
            baseline, new, options, tolerances, Resolver(offline), Destination.optional(out, paper)
        )[0]
    )


def accept(
    delivery: Sources,
    promised: Promised,
    *,
    tolerance: float | str | None = None,
    bid: Sources | None = None,
    out: Named | None = None,
    paper: Paper = "a4",
    offline: bool = False,
    **options: Unpack[Options],
) -> Acceptance:
    """Hold a delivery to a promised score, such as "9.5m" or {"llama31_8b": "2h"}; `out` gets the sheet."""
    results, _ = accept_command.accept(
        delivery,
        promised,
        options,
        Resolver(offline),
        tolerance=tolerance,
        bid=bid,
        destination=Destination.optional(out, paper),
    )
    return Acceptance(results)


def _path(named: Named | None) -> Path | None:
    return None if named is None else Path(named)
