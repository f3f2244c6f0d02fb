"""What the Python functions return: results as frames, text and charts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rcpscan.commands.timelines import timelines
from rcpscan.document.blocks import Document
from rcpscan.records.acceptance import AcceptResults, BenchmarkVerdict, Decision, DeliveredRun
from rcpscan.records.base import Finding
from rcpscan.records.checks import CheckResults, GroupCheck, Outcome
from rcpscan.records.choices import Step
from rcpscan.records.convergence import Audit
from rcpscan.records.needs import Need, Needs
from rcpscan.records.plans import PlanOption, PlanResults, TrendPoint, Year
from rcpscan.records.runs import Run
from rcpscan.records.timelines import BlockRow, EvaluationRow, SettingRow, Timelines
from rcpscan.reports.accept import accept_document, accept_summary
from rcpscan.reports.check import check_document
from rcpscan.reports.needs import needs_document
from rcpscan.reports.plan.sections import plan_document, plan_summary
from rcpscan.reports.rcp import rcp_document
from rcpscan.reports.summary import datasets, report_document, summary_document
from rcpscan.sources.resolver import Resolver
from rcpscan.store.json import dump
from rcpscan.store.results import GroupRow, Results
from rcpscan.writers.datasets import frame
from rcpscan.writers.views import DocumentView

if TYPE_CHECKING:
    import polars as pl


class _Outcome(DocumentView):
    results: Any

    @property
    def findings(self) -> pl.DataFrame:
        return frame(self.results.findings, Finding)

    def to_json(self) -> str:
        return dump(self.results)


@dataclass(repr=False)
class Summary(_Outcome):
    """The results of a source. `results` is what results.json holds, as typed records."""

    results: Results
    read_again: Callable[[], Timelines] | None = field(default=None, kw_only=True, compare=False)

    @cached_property
    def _timelines(self) -> Timelines:
        return self.read_again() if self.read_again else timelines(self.results, [], Resolver())

    @cached_property
    def document(self) -> Document:
        return report_document(self.results)

    @property
    def short_document(self) -> Document:
        return summary_document(self.results)

    @property
    def groups(self) -> pl.DataFrame:
        return frame(self.results.groups, GroupRow)

    @property
    def runs(self) -> pl.DataFrame:
        return frame(self.results.runs, Run)

    @property
    def steps(self) -> pl.DataFrame:
        return frame(datasets(self.results)["steps"], Step)

    @property
    def evaluations(self) -> pl.DataFrame:
        """Every evaluation, with its time. This frame and the next two read the logs again on first use."""
        return frame(self._timelines.evaluations, EvaluationRow)

    @property
    def blocks(self) -> pl.DataFrame:
        """Every block of training, with its start and length."""
        return frame(self._timelines.blocks, BlockRow)

    @property
    def settings(self) -> pl.DataFrame:
        """Every setting that a run logged."""
        return frame(self._timelines.settings, SettingRow)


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
class BatchSizes(DocumentView):
    """What each batch size of a benchmark needs."""

    results: Needs

    @cached_property
    def document(self) -> Document:
        return needs_document(self.results)

    @property
    def needs(self) -> pl.DataFrame:
        return frame(self.results.needs, Need)

    def to_json(self) -> str:
        return dump(self.results)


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
    def groups(self) -> pl.DataFrame:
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
    def options(self) -> pl.DataFrame:
        return frame(self.results.options, PlanOption)

    @property
    def trend(self) -> pl.DataFrame:
        return frame(self.results.trend, TrendPoint)

    @property
    def years(self) -> pl.DataFrame:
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
    def benchmarks(self) -> pl.DataFrame:
        return frame(self.results.benchmarks, BenchmarkVerdict)

    @property
    def runs(self) -> pl.DataFrame:
        return frame(self.results.runs, DeliveredRun)
