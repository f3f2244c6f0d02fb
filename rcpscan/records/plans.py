"""A plan: what could be rented or bought, and what to take. plan.json holds it."""

from typing import Literal

from rcpscan.records.base import Count, Figure, Finding, Positive, Record
from rcpscan.records.choices import Basis
from rcpscan.records.choices import Typical as Typical
from rcpscan.records.dataset import Origin
from rcpscan.records.offers import Offer, Term
from rcpscan.records.price_lists import PriceList
from rcpscan.records.settings import Settings
from rcpscan.records.standings import Reason

Evidence = Literal["published", "unreviewed results", "own logs", "the bid's logs", "predicted"]
Claim = Literal["faster than any published", "in line", "slower than any published"]


class TrendPoint(Typical):
    software_speedup: Figure | None = None
    """Over the same chip and count in the round before that had them."""
    older_chip: str | None = None
    generation_speedup: Figure | None = None
    """In a chip's first round: over its maker's fastest older chip of its kind, at its latest."""


class PlanOption(Typical):
    """For own logs the range is that of the runs, and for a prediction the 90% interval."""

    id: str
    label: str
    evidence: Evidence
    measured: bool
    minutes_bound: Positive | None
    """What must fit the deadline: the P90 of a run, or the upper end of a prediction."""
    uncertainty: Figure
    """The standard error of the logarithm of `minutes`."""
    systems: list[str] = []
    newer: Typical | None = None
    """The slower figure of a later round, which has too few results to replace this one."""
    vendor: str | None = None
    term: Term | Literal["purchase"] | None = None
    region: str | None = None
    offer: Offer | None = None
    price: Figure | None = None
    gpu_hours: Figure | None = None
    cost: Figure | None = None
    fits_deadline: bool | None = None
    reasons: list[Reason] = []
    """Why `accept` would refuse a bid's logs."""
    barred_because: str | None = None
    passed_over_because: str | None = None
    """Why it cannot be chosen: it is barred, too slow, or a prediction without a deadline."""
    recommended: bool = False
    equal_to: str | None = None
    """The choice or, without prices, the fastest at its count, where the data cannot tell the two apart."""
    doubling_speedup: Figure | None = None
    """Over the chip's next smaller measured count, for each doubling of the GPUs."""
    expected: Typical | None = None
    """For a bid with logs: what the published results lead one to expect."""
    claim: Claim | None = None
    rent: Figure | None = None
    break_even_utilisation: Figure | None = None
    """From which a purchase beats `rent`, the cheapest hourly price of its chip. Above 1 it never does."""


class Unanswered(Record):
    benchmark: str
    chip: str
    gpus: Count | None
    vendor: str | None = None
    reason: str

    @property
    def label(self) -> str:
        return f"{self.gpus:,} × {self.chip}{f' from {self.vendor}' if self.vendor else ''}"


class Pick(Record):
    """The choice for one benchmark, by the ids of its options."""

    benchmark: str
    model: str
    divisions: list[str]
    basis: Basis
    choice: str | None = None
    fastest: str | None = None
    runner_up: str | None = None
    runner_up_wins_at: Figure | None = None
    """The price of its GPU-hour under which it would be the choice."""
    best_measured: str | None = None
    """Where the choice is a prediction."""
    stops_paying: dict[str, Count] = {}
    """By chip, the count beyond which more GPUs gain little."""
    tolerance: Figure | None = None
    """What a system as good as promised passes 19 times in 20."""


class Year(Record):
    """An offer against the workload."""

    label: str
    vendor: str | None
    chip: str
    options: list[str]
    gpu_hours: Figure | None = None
    held_gpus: Count | None = None
    """Of a purchase, a reservation or a monthly rent, which are paid for all year."""
    cost: Figure | None = None
    """What is paid in a year, if the workload is all the work there is."""
    shared_cost: Figure | None = None
    """The workload's part, if other work brings the held GPUs up to the stated utilisation."""
    measured: bool = True
    share_of_year: Figure | None = None
    """For which the held GPUs, or those of a bid, work."""
    unranked_because: str | None = None


class PlanResults(Record):
    plan_version: Literal[1, 2] = 2
    generator: str
    suite: str
    notices: list[str]
    sources: list[Origin]
    settings: Settings
    price_lists: list[PriceList] = []
    picks: list[Pick]
    options: list[PlanOption]
    unanswered: list[Unanswered]
    years: list[Year]
    trend: list[TrendPoint]
    findings: list[Finding]

    def options_by_id(self) -> dict[str, PlanOption]:
        return {option.id: option for option in self.options}
