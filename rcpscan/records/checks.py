"""The outcome of a regression check."""

from typing import Annotated, Literal

from pydantic import Field

from rcpscan.records.base import Finding, Record
from rcpscan.records.dataset import Origin
from rcpscan.records.timing import TimedBy

Outcome = Literal["ok", "regressed", "inconclusive"]
OUTCOMES: list[Outcome] = ["regressed", "inconclusive", "ok"]
"""The worst first."""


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


class Side(Record):
    """One of a pair, with the means of the runs that were compared."""

    label: str = ""
    round: str | None = None
    chip: str | None = None
    gpus: int | None = None
    runs: int
    score_minutes: float | None = None
    """Only where scores were compared."""
    minutes: float | None = None
    samples: float | None = None
    progress_unit: str = "samples"
    steady_minutes: float | None = None
    evaluation_minutes: float | None = None
    startup_minutes: float | None = None
    """With the warm-up."""


class Gap(Record):
    """The new side's minutes less the baseline's, and the parts that add up to it."""

    total_minutes: float
    samples_minutes: float
    step_minutes: float | None = None
    evaluation_minutes: float | None = None
    startup_minutes: float | None = None
    other_minutes: float | None = None
    per_sample_minutes: float | None = None
    """In place of the four above, where a side's logs do not tell them."""
    scoring_minutes: float | None = None
    """What dropped runs and scaling factors add to the gap between the means."""


class Difference(Record):
    kind: Literal["precision", "system", "setting"]
    name: str
    before: str
    after: str


class Night(Record):
    started: Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00$")]
    path: str
    is_new: bool
    minutes: float | None
    level_minutes: float | None
    """The mean between the shifts on either side."""


class Shift(Record):
    """The first run at a new level."""

    date: str
    """Of its start, in UTC."""
    path: str
    metric: Literal["time", "pace"]
    ratio: float
    minutes_before: float
    minutes_after: float


class GroupCheck(Record):
    benchmark: str
    label: str
    before: str | None = None
    after: str | None = None
    status: Literal["unchanged", "compared", "added", "gone", "incomparable"]
    verdict: Outcome | None = None
    explanation: str = ""
    causes: list[str] = []
    runs_needed: int | None = None
    identical: int = 0
    bytes_only: int = 0
    remeasured: int = 0
    added: int = 0
    removed: int = 0
    failed: int = 0
    """New runs that crashed, missed the target or cannot be read."""
    timed_by: TimedBy = "mean time"
    time: MetricTest | None = None
    gpu_minutes: MetricTest | None = None
    """Only where the GPU counts differ."""
    samples: MetricTest | None = None
    pace: MetricTest | None = None
    """Steady training time per sample."""
    changes: list[str] = []
    """Changes of provenance."""
    differences: list[Difference] = []
    baseline: Side | None = None
    new: Side | None = None
    gap: Gap | None = None
    history: list[Night] = []
    shifts: list[Shift] = []
    progress_unit: str = "samples"
    minutes_before: list[float] = []
    minutes_after: list[float] = []
    samples_before: list[float] = []
    samples_after: list[float] = []

    @property
    def urgency(self) -> tuple[int, bool]:
        """The least is the most urgent."""
        return [*OUTCOMES, None].index(self.verdict), self.status == "unchanged"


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
    notices: list[str] = []
    unread: list[str] = []
    """New files that look like logs and hold no run."""
    groups: list[GroupCheck]
    findings: list[Finding]

    def fails(self, *, strict: bool) -> bool:
        return self.verdict == "regressed" or (strict and (self.verdict != "ok" or self.provenance_changed))
