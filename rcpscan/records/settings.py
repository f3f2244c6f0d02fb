"""What the user asked for, as results.json records it."""

from typing import Annotated, Literal

from pydantic import Field

from rcpscan.records.base import Positive, Record
from rcpscan.records.offers import GpuCount as GpuCount
from rcpscan.records.offers import Offer, Running, Term
from rcpscan.records.price_lists import NamedLists, PriceList

FILTERS = ("benchmark", "submitter", "accelerator", "division", "availability", "size")


class Scope(Record):
    """How a source is read. Each source has its own, since a study file speaks of its own logs."""

    target: float | None = None
    direction: Literal["higher", "lower"] | None = None
    round: str | None = None
    gpus: dict[str, GpuCount] = {}
    """By `BATCH`, `PLATFORM:BATCH`, a system's name, or `*` for every group."""
    filters: dict[str, list[str]] = {}


class Limits(Record):
    """What an option must meet to be chosen."""

    deadline_minutes: Positive | None = None


class Settings(Limits, Running, Scope):
    """The rest is asked of all sources together."""

    title: str | None = None
    price: Positive | None = None
    prices: dict[str, Positive] = {}
    """A table of names and prices of a GPU-hour. Any other list is in `offers`."""
    offers: list[Offer] = []
    """Of a vendor's rows for the same thing, only the cheapest."""
    price_lists: list[PriceList] = []
    named_lists: Annotated[NamedLists | None, Field(exclude=True)] = None
    terms: list[Term] = []
    regions: list[str] = []
    exchange: dict[str, Positive] = {}
    workload: dict[str, Positive] = {}
    """Runs a year, by benchmark."""
    currency: str | None = None
    price_date: str | None = None
    price_source: str | None = None
    billing_minutes: Positive | None = None

    @property
    def all_offers(self) -> list[Offer]:
        return [*(Offer(accelerator=name, price=price) for name, price in self.prices.items()), *self.offers]

    @property
    def has_price_list(self) -> bool:
        return bool(self.prices or self.offers or self.named_lists)

    @property
    def has_prices(self) -> bool:
        return bool(self.price) or self.has_price_list

    @property
    def scope(self) -> Scope:
        return self.part(Scope)
