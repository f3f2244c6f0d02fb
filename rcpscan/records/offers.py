"""A row of a price list: what was quoted, and for what."""

import math
import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from rcpscan.errors import InputError
from rcpscan.records.base import Figure, Positive, Record
from rcpscan.text import joined

GpuCount = Annotated[int, Field(gt=0, lt=10**9)]
Period = Literal["hour", "month"]
Term = Literal["on-demand", "reserved", "spot"]
HOURS_A_MONTH = 730
HOURS_A_YEAR = 8760
MOST_RIVALS = 30
"""Of the rents that differ only in vendor and price, a plan lists this many."""
_COMPANY = {"", "inc", "corp", "corporation", "co", "ltd", "llc", "gmbh", "technologies", "technology"}


@lru_cache(2**17)
def vendor_key(name: str | None) -> str:
    """Equal for "Dell" and "DELL Inc.", but not for a joint submitter such as "Dell_MangoBoost"."""
    first, *rest = re.split(r"[\W_]+", (name or "").casefold())
    while rest and rest[-1] in _COMPANY:
        rest.pop()
    return first + "".join(rest)


def length(years: float) -> str:
    lengths = ((years, "year"), (years * 12, "month"))
    count, unit = next((each for each in lengths if each[0] >= 1), (years * 365, "day"))
    return f"{count:.3g} {unit}{'' if count == 1 else 's'}"


class Running(Record):
    """What turns a month's rent or a purchase into the price of a GPU-hour. Nothing has a default."""

    utilisation: Annotated[Positive, Field(le=1)] | None = None
    electricity: Annotated[Figure, Field(ge=0)] | None = None
    pue: Annotated[Positive, Field(ge=1, lt=10)] | None = None


class Offer(Record):
    accelerator: str
    vendor: str | None = None
    """Who offers it."""
    by_submitter: bool = False
    """Whether the vendor has results of its own, so that among systems it prices those alone."""
    gpus: GpuCount = 1
    """Of one instance, which is rented whole."""
    price: Positive
    """As quoted: for the period or the purchase, and for the instance unless `per_gpu`."""
    per_gpu: bool = False
    period: Period = "hour"
    term: Term | None = "on-demand"
    """None for a purchase."""
    machine: bool = False
    """Whether it is one kind of machine, and not a rate for any number of GPUs."""
    instance: str | None = None
    region: str | None = None
    purchase: bool = False
    support: Annotated[Figure, Field(ge=0)] | None = None
    """A year."""
    years: Annotated[Positive, Field(le=50)] | None = None
    """The life of a purchase, or the length of a reservation."""
    kw: Annotated[Figure, Field(ge=0)] | None = None
    logs: str | None = None
    """A name for the bid's logs that is safe to publish."""
    location: Annotated[Path | None, Field(exclude=True)] = None
    read_from: str | None = None
    """The list and its line."""
    read_as: str | None = None
    """The cell, and what was made of it."""

    @property
    def is_bid(self) -> bool:
        """A bid is for exactly its count."""
        return self.purchase or self.logs is not None

    @property
    def is_held(self) -> bool:
        """Whether it is paid for while it is idle too, and not by the run."""
        return self.purchase or self.period == "month" or self.term == "reserved"

    @property
    def key(self) -> str:
        how = (
            f"bought for {self._terms}" if self.purchase else f"bid at {self._terms}" if self.is_bid else None
        )
        return joined(self.vendor, how, self.condition, self.logs)

    @property
    def condition(self) -> str:
        """How it is rented, unless that is on demand and by the hour."""
        monthly = "by the month" if self.period == "month" else None
        if self.term != "reserved":
            return joined("spot" if self.term == "spot" else None, monthly)
        return joined("reserved", f"for {length(self.years)}" if self.years else None, monthly)

    @property
    def _terms(self) -> str:
        figures = (self.price, self.support, self.years, self.kw)
        return ", ".join(f"{figure:.10g}" for figure in figures if figure is not None)

    @property
    def gpu_price(self) -> float:
        """Of one GPU for the period."""
        return self.price if self.per_gpu else self.price / self.gpus

    @property
    def name(self) -> str:
        size = f"{self.gpus} × " if self.gpus > 1 else ""
        return f"{size}{self.accelerator}{f' from {self.vendor}' if self.vendor else ''}"

    @property
    def title(self) -> str:
        """With all that tells it from the vendor's other offers."""
        return ", ".join(filter(None, [self.name, self.instance, self.region, self.condition]))

    @property
    def list_name(self) -> str:
        """Without the sheet and the line. A file's name may have brackets, and a sheet's may not."""
        return re.sub(r"( \[[^][]*\])?:\d+$", "", self.read_from or "")

    @property
    def period_hours(self) -> int:
        return HOURS_A_MONTH if self.period == "month" else 1

    def serves(self, node: int) -> bool:
        """Several small machines lack the links that the GPUs within one node of a result have."""
        return not self.machine or self.gpus >= node

    def order(self) -> tuple[str, int, str, str, str]:
        """For sorting by what is offered, and not by the row."""
        return self.key, self.gpus, self.accelerator, self.region or "", self.instance or ""

    def gpu_hour(self, running: Running) -> float:
        """The price of a GPU-hour of work. What is held is paid for whether it is used or not."""
        if not self.is_held:
            return self.gpu_price
        if running.utilisation is None:
            how = (
                "bought" if self.purchase else self.term if self.term == "reserved" else "priced by the month"
            )
            raise InputError(
                f"--prices: {self.name} is {how}, so a "
                "GPU-hour depends on how much of the time it works. Give that share, such as "
                "--utilisation 70%."
            )
        if self.purchase:
            return self._standing / running.utilisation + self._energy(running)
        return self.gpu_price / (self.period_hours * running.utilisation)

    def outlay(self, gpus: int, gpu_hours: float, running: Running) -> float:
        """What a year costs in which `gpus` are held, and work `gpu_hours` between them."""
        if self.purchase:
            return self._standing * HOURS_A_YEAR * gpus + self._energy(running) * gpu_hours
        return self.gpu_price * (HOURS_A_YEAR / self.period_hours * gpus if self.is_held else gpu_hours)

    def break_even(self, rent: float, running: Running) -> float | None:
        """The utilisation at which a purchase costs that rent; None if its electricity alone costs more."""
        return self._standing / (rent - self._energy(running)) if rent > self._energy(running) else None

    @property
    def _standing(self) -> float:
        """Of a purchase, for each hour of a GPU's life."""
        years = self.years or 1
        return (self.price + (self.support or 0) * years) / (years * HOURS_A_YEAR * self.gpus)

    def _energy(self, running: Running) -> float:
        if self.kw is None and running.electricity:
            raise InputError(
                f"--prices: {self.name} states no kw, which --electricity needs. Add its power draw."
            )
        if self.kw and (running.electricity is None or running.pue is None):
            raise InputError(
                f"--prices: {self.name} draws {self.kw:g} kW. Give the price of a kWh and the site's "
                "overhead, such as --electricity 0.20 --pue 1.3."
            )
        return (self.kw or 0) * (running.pue or 0) * (running.electricity or 0) / self.gpus

    def rented_for(self, gpus: int) -> int:
        """The GPUs paid for by a job on `gpus`."""
        return math.ceil(gpus / self.gpus) * self.gpus
