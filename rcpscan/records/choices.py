"""What is asked of the measurements: options, series over scale, and the choice among them."""

from typing import Literal, NamedTuple

from rcpscan.records.base import Count, Factor, Figure, Positive, Record
from rcpscan.records.offers import Offer
from rcpscan.records.timing import TimedBy, Timing

Basis = Literal["cost", "gpu_minutes"] | None


class Option(NamedTuple):
    """Something that a user could pick: a timing on some GPUs and, once it is priced, an offer."""

    key: str
    hardware: str
    gpus: int | None
    timing: Timing
    barred_because: str | None = None
    """Why it is shown, but never chosen."""
    is_predicted: bool = False
    offer: Offer | None = None
    price: float | None = None
    """Of a GPU-hour."""
    paid_gpus: int | None = None
    """More than `gpus` where they do not fill their instances."""
    billed_gpu_hours: float | None = None
    cost: float | None = None

    @property
    def gpu_minutes(self) -> float | None:
        return self.gpus * self.timing.minutes if self.gpus and self.timing.minutes else None


class Place(Record):
    """An option in a ranking."""

    rank: Count | None = None
    p_previous: Figure | None = None
    tied_with_previous: bool | None = None
    tie_rank: Count | None = None
    """The rank of the first of its tie, from which none of the tie can be told."""
    peers: Count | None = None
    """For own runs: the results of their chip and count."""
    peers_faster: Count | None = None
    peers_median: Figure | None = None
    pareto: bool | None = None
    pareto_by_cost: bool | None = None


class Split(Record):
    """Three factors whose product is the GPU-minutes ratio."""

    samples: Factor
    throughput: Factor
    overhead: Factor


class Ratios(Record):
    """What two timings tell of a step."""

    speedup: Factor | None = None
    speedup_low: Factor | None = None
    speedup_high: Factor | None = None
    efficiency: Figure | None = None
    gpu_minutes_ratio: Figure | None = None
    gpu_minutes_ratio_low: Figure | None = None
    gpu_minutes_ratio_high: Figure | None = None


class _Ends(Record):
    start: str
    end: str


class Step(Ratios, _Ends):
    """From one group of a series to a larger one."""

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


class Decision(Picks):
    """The choice among the groups of one benchmark, round and division."""

    groups: list[str]
    timed_by: TimedBy = "mean time"
    basis: Basis
    fastest: str | None
    bands: list[Band]
    scenarios: list[Scenario]
    with_initialisation: Picks | None = None
    sizes: list[Size] = []
