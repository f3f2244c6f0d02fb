"""What reading a price list gives, before the lists are set against each other."""

from collections import Counter
from collections.abc import Callable, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rcpscan.records.offers import HOURS_A_MONTH, Period
from rcpscan.records.price_lists import Aside

Place = tuple[str | None, int]
"""A sheet and a line."""
Origin = tuple[Place, str, str, str]
"""Of a quote: its place, vendor, region and instance type."""


class Wanted(NamedTuple):
    """Which rows count."""

    terms: Set[str]
    has_utilisation: bool
    currency: str | None
    has_results: Callable[[str], bool]
    is_in_region: Callable[[str], bool] | None


class Goods(NamedTuple):
    """What an amount buys. The names are those of an Offer."""

    accelerator: str
    gpus: int
    term: str
    per_gpu: bool = False
    machine: bool = False
    period: Period = "hour"
    years: float | None = None
    kw: float | None = None


class Reading(NamedTuple):
    """One way to take the amount in a cell."""

    goods: Goods
    factor: float
    currency: str | None
    tax: str | None
    how: str = ""
    """What a reader could not tell from the cell and its heading."""
    least: float = 0
    most: float = float("inf")
    """The amounts for which it is believable."""
    per_gpu_under: float = 0
    """The price under which it looks like that of one GPU, though nothing says so."""


class Quote(NamedTuple):
    reading: Reading
    price: float
    cell: str
    heading: str
    place: Place
    vendor: str
    region: str
    instance: str
    support: float | None = None
    logs: tuple[str, Path] | None = None

    @property
    def is_bid(self) -> bool:
        return bool(self.logs) or self.reading.goods.term == "purchase"

    @property
    def gpu_price(self) -> float:
        """Of one GPU for an hour, or to buy."""
        goods = self.reading.goods
        hours = HOURS_A_MONTH if goods.period == "month" else 1
        return self.price / (hours if goods.per_gpu else hours * goods.gpus)


@dataclass
class Account:
    """Every row of a list is in exactly one of `quotes`, `aside` and `unclear`."""

    rows: int = 0
    quotes: list[Quote] = field(default_factory=list)
    aside: Counter[Aside] = field(default_factory=Counter)
    unclear: list[tuple[Place, str]] = field(default_factory=list)
    without_results: list[Quote] = field(default_factory=list)
    """Set aside, and yet kept, since saved results may meet other chips."""
    elsewhere: list[Quote] = field(default_factory=list)
    """Set aside for their region, and yet evidence of what a chip costs."""
    implausible: list[tuple[Place, str]] = field(default_factory=list)
    hostless: set[str] = field(default_factory=set)
    """The chips whose host has no price."""
    regions: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def with_sheet(name: object, sheet: str | None) -> str:
    return f"{name} [{sheet}]" if sheet else str(name)


def where(name: object, place: Place) -> str:
    return f"{with_sheet(name, place[0])}:{place[1]}"
