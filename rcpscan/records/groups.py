"""The runs of one configuration on one system. The parts' fields are columns of results.json."""

import re
from copy import replace
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from rcpscan.records.base import Count, Figure, Finding, Number, Positive, Record, Scalar
from rcpscan.records.convergence import Convergence
from rcpscan.records.runs import Phases, Run
from rcpscan.records.standings import Reason, acted_on
from rcpscan.records.timing import TimedBy, Timing, mean_timing, score_timing
from rcpscan.rules.benchmarks import Rules
from rcpscan.rules.chips import chip_of, names_nothing
from rcpscan.rules.machines import usual_node
from rcpscan.stats.intervals import olympic

Kind = Literal["submission", "reference", "logs"]
"""A result that is laid out as in a round, the runs behind an RCP table, or any other logs."""
ScalingOrigin = Literal["scaling.json", "published without one", "RCP test"]
PRECISION = re.compile(r"precision|dtype|^(use_)?(amp|fp\d+|bf16)$")
"""The settings that name a number format."""
BY_AUTHOR = "the report's author (--gpus)"
BY_SYSTEM_FILE = "system file"
UNAVAILABLE = {"Preview": "preview", "RDI": "research"}
"""The categories of system that cannot be had yet."""


class Setup(Record):
    """What was trained, and how."""

    round_origin: str | None = None
    target: str | None = None
    """What the runs were judged at, which the user may have set."""
    progress_unit: str = "samples"
    division: str | None = None
    platform: str | None = None
    batch_size: Count | None = None
    variant: str | None = None
    """What sets it apart from other groups of its platform and batch size."""
    hyperparameters: dict[str, Scalar] = {}
    varying: list[str] = []
    """What its runs differ in, and should not."""


class System(Record):
    org: str | None = None
    system: str | None = None
    """A submission's folder."""
    system_name: str | None = None
    availability: str | None = None
    accelerator: str | None = None
    gpus: Count | None = None
    gpus_origin: str | None = None
    gpus_fixed: bool = False
    """Whether the source states the count, so that no option changes it."""
    accelerators_per_node: Count | None = None
    cpu: str | None = None
    framework: str | None = None
    system_fingerprint: str | None = None


class Spread(NamedTuple):
    min: Number | None = None
    mean: float | None = None
    max: Number | None = None
    cv: float | None = None
    low: float | None = None
    high: float | None = None


class Statistics(Record):
    """Over the runs that converged, up to their crossings."""

    converged: Count
    samples_min: Number | None = None
    samples_mean: Number | None = None
    samples_max: Number | None = None
    samples_cv: Figure | None = None
    samples_low: Figure | None = None
    samples_high: Figure | None = None
    minutes_min: Positive | None = None
    minutes_mean: Positive | None = None
    minutes_max: Positive | None = None
    minutes_cv: Figure | None = None
    minutes_low: Figure | None = None
    minutes_high: Figure | None = None
    first_evaluation: Number | None = None
    evaluation_interval: Number | None = None
    init_minutes: Figure | None = None
    minutes_to_stop: Positive | None = None
    """Of the runs that ended in success, whether or not they log a crossing."""
    phases: Phases | None = None
    no_phases_because: str | None = None

    def spread_of(self, figure: Literal["samples", "minutes"]) -> Spread:
        return Spread(*(getattr(self, f"{figure}_{name}") for name in Spread._fields))


class Score(Record):
    """The time to train by MLPerf's rules."""

    scored: bool = False
    """Whether the runs were put to those rules, with or without a figure coming of it."""
    runs_required: Count | None = None
    too_few_runs: bool = False
    runs_to_go: Count | None = None
    provisional: bool = False
    runs_slowest: Count | None = None
    score_raw_minutes: Positive | None = None
    scaling_factor: Positive | None = None
    scaling_origin: ScalingOrigin | None = None
    stated_factor: Positive | None = None
    """That of a scaling.json beside unpublished logs, which is shown and never used."""
    score_minutes: Positive | None = None
    energy_joules: Figure | None = None


@dataclass(frozen=True)
class Group:
    id: str
    kind: Kind
    timed_by: TimedBy
    rules: Rules
    setup: Setup
    system: System
    runs: tuple[Run, ...]
    statistics: Statistics
    source: str = ""
    published: bool = False
    """Whether MLCommons published these very logs."""
    handed_in: bool = False
    """Whether a vendor offers these runs as all there are."""
    findings: tuple[Finding, ...] = ()
    score: Score = field(default_factory=Score)
    convergence: Convergence = field(default_factory=Convergence)
    convergence_findings: tuple[Finding, ...] = ()
    """Kept apart, since a new test takes their place."""
    reasons: tuple[Reason, ...] = ()
    """With the score, its standing."""

    @cached_property
    def timing(self) -> Timing:
        if self.timed_by == "mean time":
            return mean_timing([run.minutes_to_target for run in self.runs], self.statistics.converged)
        entries = [minutes for run in self.runs for minutes in run.scored_minutes if minutes]
        kept = olympic(entries, self.rules.runs_dropped, self.score.runs_slowest or 0)
        distinct = [minutes for run in self.runs if (minutes := run.scored_minutes[0])]
        return score_timing(self.score.score_minutes, distinct, kept)

    @property
    def is_complete(self) -> bool:
        """Whether no run is still going, so that one without a run_stop has failed."""
        return self.kind == "submission" or self.published or self.handed_in

    @property
    def is_own(self) -> bool:
        return not self.published and self.kind != "reference"

    @property
    def barred_because(self) -> str | None:
        """Why its time is shown, and never chosen."""
        bars = acted_on("choice", self.reasons) if self.timed_by == "score" else []
        return self.timing.withheld_because or next((reason.message for reason in bars), None)

    @property
    def full_name(self) -> str:
        """What a typed accelerator is matched with."""
        return self.system.accelerator or self.setup.platform or "unnamed hardware"

    @property
    def node_gpus(self) -> int:
        """The GPUs that one of its nodes used."""
        stated = self.system.accelerators_per_node or self.setup.hyperparameters.get("accelerators_per_node")
        node = stated if isinstance(stated, int) and stated > 0 else usual_node(self.hardware)
        return min(node, self.system.gpus or node)

    def in_round(self, name: str | None, origin: str | None) -> Group:
        rules = self.rules.in_round(name).at_batch_size(self.setup.batch_size)
        return replace(self, rules=rules, setup=replace(self.setup, round_origin=origin))

    @property
    def system_label(self) -> str:
        """A submission by its submitter and the name that they gave the system."""
        org, name = self.system.org or "", self.system.system_name or self.system.system or ""
        return name if name.casefold().startswith(org.casefold()) else f"{org} {name}"

    @cached_property
    def chip(self) -> str | None:
        """An accelerator that the table lacks keeps its own name."""
        accelerator = self.system.accelerator
        if accelerator and names_nothing(accelerator):
            return None
        return chip_of(accelerator or self.setup.platform or "") or accelerator

    @property
    def hardware(self) -> str:
        return self.chip or self.machine

    @property
    def machine(self) -> str:
        """Once a group has its count, `2xNAME` and `4xNAME` are sizes of one thing."""
        platform = self.setup.platform or "unnamed hardware"
        return re.sub(r"^\d+\s*[x×][\s_-]*(?=\S)", "", platform) if self.system.gpus else platform
