"""The outcome of a regression check."""

from typing import Annotated, Literal

from pydantic import Field

from rcpscan.records.base import Finding, Record
from rcpscan.records.dataset import Origin

Outcome = Literal["ok", "regressed", "inconclusive"]


class Tolerances(Record):
    tolerance: Annotated[float, Field(ge=0, lt=100)] = 0.03
    """A worsening must exceed this fraction to be a regression."""
    ok_under: Annotated[float, Field(gt=0, lt=100)] = 0.10
    """The whole interval must lie under this fraction for ok."""
    alpha: Annotated[float, Field(gt=0, lt=0.5)] = 0.005


class MetricTest(Record):
    """The new runs' mean over the baseline's."""

    before: float
    after: float
    ratio: float
    low: float | None
    high: float | None
    p: float | None
    verdict: Outcome
    improved: bool
    runs_needed: int | None
    """About how many runs a side would decide an inconclusive test."""


class GroupCheck(Record):
    benchmark: str
    label: str
    before: str | None = None
    after: str | None = None
    status: Literal["unchanged", "compared", "added", "gone"]
    verdict: Outcome | None = None
    explanation: str = ""
    causes: list[str] = []
    runs_needed: int | None = None
    identical: int = 0
    bytes_only: int = 0
    remeasured: int = 0
    added: int = 0
    removed: int = 0
    time: MetricTest | None = None
    samples: MetricTest | None = None
    pace: MetricTest | None = None
    """Steady training time per sample."""
    changes: list[str] = []
    """Changes of provenance."""
    progress_unit: str = "samples"
    minutes_before: list[float] = []
    minutes_after: list[float] = []
    samples_before: list[float] = []
    samples_after: list[float] = []


class CheckResults(Record):
    check_version: Literal[1, 2] = 2
    generator: str | None = None
    """Version 1 did not say."""
    verdict: Outcome
    provenance_changed: bool
    baseline: Origin
    new: Origin
    rounds: tuple[str | None, str | None]
    tolerances: Tolerances
    groups: list[GroupCheck]
    findings: list[Finding]

    def fails(self, *, strict: bool) -> bool:
        return self.verdict == "regressed" or (strict and (self.verdict != "ok" or self.provenance_changed))
