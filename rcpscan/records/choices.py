"""What is asked of the measurements: options, series over scale, and the choice among them."""

import math
from statistics import fmean
from typing import Literal, NamedTuple

from rcpscan.records.base import Count, Factor, Figure, Finding, Positive, Record
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.records.settings import Settings
from rcpscan.records.timing import TimedBy, Timing

Basis = Literal["cost", "gpu_minutes"] | None


class Option(NamedTuple):
    """Something that a user could pick: a timing on some GPUs, at a price."""

    key: str
    hardware: str
    gpus: int | None
    timing: Timing
    price: float | None
    """Of a GPU-hour."""
    billing_minutes: float | None = None
    barred_because: str | None = None
    """Why it is shown, but never chosen."""
    rented_gpus: int | None = None
    """More than `gpus` where they do not fill their instances."""

    @property
    def gpu_minutes(self) -> float | None:
        return self.gpus * self.timing.minutes if self.gpus and self.timing.minutes else None

    @property
    def billed_gpu_hours(self) -> float | None:
        step, gpus = self.billing_minutes, self.rented_gpus or self.gpus
        if not (gpus and self.timing.minutes):
            return None
        if not step:
            return gpus * self.timing.minutes / 60
        # Rounding first keeps a run of exactly one step from being billed for two.
        steps = fmean(math.ceil(round(minutes / step, 9)) for minutes in self.timing.averaged)
        return gpus * steps * step / 60

    @property
    def cost(self) -> float | None:
        hours = self.price and self.billed_gpu_hours
        return hours * self.price if hours and self.price else None


class Place(NamedTuple):
    """An option in a ranking."""

    rank: int | None = None
    p_previous: float | None = None
    tied_with_previous: bool | None = None
    tie_rank: int | None = None
    """The rank of the first of its tie, from which none of the tie can be told."""
    peers: int | None = None
    """For own runs: the results of their chip and count."""
    peers_faster: int | None = None
    peers_median: float | None = None
    pareto: bool | None = None
    pareto_by_cost: bool | None = None


class Split(Record):
    """Three factors whose product is the GPU-minutes ratio."""

    samples: Factor
    throughput: Factor
    overhead: Factor


class Step(Record):
    """From one group of a series to a larger one."""

    start: str
    end: str
    speedup: Factor | None = None
    speedup_low: Factor | None = None
    speedup_high: Factor | None = None
    efficiency: Figure | None = None
    gpu_minutes_ratio: Figure | None = None
    gpu_minutes_ratio_low: Figure | None = None
    gpu_minutes_ratio_high: Figure | None = None
    samples_ratio: Figure | None = None
    extra_gpu_hours_per_hour_saved: Figure | None = None
    cost_per_hour_saved: Figure | None = None
    split: Split | None = None


class Series(Record):
    """Groups that differ in scale alone, the baseline first."""

    groups: list[str]
    axis: Literal["gpus", "batch_size"]
    steps: list[Step]
    """Each group to the next; the last step always spans the whole series."""
    differences: dict[str, list[str]]
    """Whatever else changes along the series, with its value in each group."""


class Band(Record):
    """The deadlines, from this one up to the next band's, for which a group is the choice."""

    group: str
    from_minutes: Factor


class Scenario(Record):
    """The same choice under another target or, with none, without early evaluations."""

    target: Figure | None
    minutes: dict[str, Positive]
    speedup: Factor | None
    recommended: str | None


class Typical(Record):
    """A chip at a count: the median of its results, with their range."""

    benchmark: str
    chip: str
    gpus: Count
    round: str | None
    minutes: Positive
    minutes_low: Positive
    minutes_high: Positive
    results: Count


class Size(Typical):
    standing: str | None
    """Preview, research or unreviewed, where it is."""
    groups: list[str]
    """Fastest first."""
    cost: Figure | None


class Picks(Record):
    cheapest: str | None
    recommended: str | None


class Decision(Record):
    """The choice among the groups of one benchmark, round and division."""

    groups: list[str]
    timed_by: TimedBy = "mean time"
    basis: Basis
    cheapest: str | None
    fastest: str | None
    recommended: str | None
    bands: list[Band]
    scenarios: list[Scenario]
    with_initialisation: Picks | None = None
    sizes: list[Size] = []


class Standing(NamedTuple):
    """A group among its rivals."""

    group: Group
    label: str
    option: Option
    to_baseline: Step | None
    place: Place


class Analysis(NamedTuple):
    dataset: Dataset
    settings: Settings
    standings: list[Standing]
    """Decision by decision."""
    series: list[Series]
    decisions: list[Decision]
    findings: list[Finding]
