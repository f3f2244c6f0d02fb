"""What the Python functions return: results as frames, text and charts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from rcpscan.commands.timelines import timelines
from rcpscan.document.blocks import Document
from rcpscan.records.acceptance import AcceptResults, BenchmarkVerdict, DeliveredRun
from rcpscan.records.base import Finding
from rcpscan.records.checks import CheckResults, GroupCheck, Outcome
from rcpscan.records.choices import Step
from rcpscan.records.convergence import Audit
from rcpscan.records.needs import Need, Needs
from rcpscan.records.plans import PlanOption, PlanResults, TrendPoint, Year
from rcpscan.records.runs import Run
from rcpscan.records.standings import Ruling
from rcpscan.records.timelines import BlockRow, EvaluationRow, SettingRow, Timelines
from rcpscan.reports.accept import accept_document, accept_summary
from rcpscan.reports.check import check_document
from rcpscan.reports.needs import needs_document
from rcpscan.reports.plan.sections import plan_document, plan_summary
from rcpscan.reports.rcp import rcp_document
from rcpscan.reports.summary import datasets, report_document, summary_document
from rcpscan.sources.resolver import Resolver
from rcpscan.store.results import GroupRow, Results
from rcpscan.writers.views import DocumentView, Frame


class _Outcome(DocumentView):
    findings = Frame(Finding, lambda self: self.results.findings)


@dataclass(repr=False)
class Summary(_Outcome):
    """The results of a source. `results` is what results.json holds, as typed records."""

    results: Results
    read_again: Callable[[], Timelines] | None = field(default=None, kw_only=True, compare=False)

    _composers = [report_document, summary_document]
    groups = Frame(GroupRow, lambda self: self.results.groups)
    runs = Frame(Run, lambda self: self.results.runs)
    steps = Frame(Step, lambda self: datasets(self.results)["steps"])
    evaluations = Frame(EvaluationRow, lambda self: self._timelines.evaluations)
    """Every evaluation, with its time. This frame and the next two read the logs again on first use."""
    blocks = Frame(BlockRow, lambda self: self._timelines.blocks)
    """Every block of training, with its start and length."""
    settings = Frame(SettingRow, lambda self: self._timelines.settings)
    """Every setting that a run logged."""

    @cached_property
    def _timelines(self) -> Timelines:
        return self.read_again() if self.read_again else timelines(self.results, [], Resolver())


@dataclass(repr=False)
class RcpSummary(Summary):
    """A summary whose groups all have their RCP verdict, with the audit of the table."""

    audits: list[Audit]

    _composers = []

    @cached_property
    def document(self) -> Document:
        return rcp_document(self.results, self.audits)


@dataclass(repr=False)
class BatchSizes(DocumentView):
    """What each batch size of a benchmark needs."""

    results: Needs

    _composers = [needs_document]
    needs = Frame(Need, lambda self: self.results.needs)


@dataclass(repr=False)
class Check(_Outcome):
    """The outcome of a regression check."""

    results: CheckResults

    _composers = [check_document]
    groups = Frame(GroupCheck, lambda self: self.results.groups)

    @property
    def verdict(self) -> Outcome:
        return self.results.verdict


@dataclass(repr=False)
class Plan(_Outcome):
    """What to rent or buy."""

    results: PlanResults

    _composers = [plan_document, plan_summary]
    options = Frame(PlanOption, lambda self: self.results.options)
    trend = Frame(TrendPoint, lambda self: self.results.trend)
    years = Frame(Year, lambda self: self.results.years)


@dataclass(repr=False)
class Acceptance(_Outcome):
    """Whether a delivery keeps the promise."""

    results: AcceptResults

    _composers = [accept_document, accept_summary]
    benchmarks = Frame(BenchmarkVerdict, lambda self: self.results.benchmarks)
    runs = Frame(DeliveredRun, lambda self: self.results.runs)

    @property
    def verdict(self) -> Ruling:
        return self.results.verdict
