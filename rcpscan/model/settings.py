"""What the user asked for, as results.json records it."""

from typing import Annotated, Literal

from pydantic import Field

from rcpscan.errors import InputError
from rcpscan.model.base import Positive, Record

GpuCount = Annotated[int, Field(gt=0, lt=10**9)]
FILTERS = ("benchmark", "submitter", "accelerator", "division", "availability")


class Settings(Record):
    title: str | None = None
    target: float | None = None
    direction: Literal["higher", "lower"] | None = None
    round: str | None = None
    gpus: dict[str, GpuCount] = {}
    """By `BATCH`, `PLATFORM:BATCH`, a system's name, or `*` for every group."""
    price: Positive | None = None
    prices: dict[str, Positive] = {}
    currency: str | None = None
    price_date: str | None = None
    price_source: str | None = None
    deadline_minutes: Positive | None = None
    billing_minutes: Positive | None = None
    filters: dict[str, list[str]] = {}

    def overridden_by(self, other: "Settings") -> "Settings":
        changes = other.model_dump(exclude_defaults=True)
        changes["gpus"] = {**self.gpus, **other.gpus}
        changes["filters"] = {**self.filters, **other.filters}
        kept = self.model_dump()
        if other.price or other.prices:
            # The old price's date and source do not describe the new price.
            kept |= {"price": None, "prices": {}, "price_date": None, "price_source": None}
        elif (self.price or self.prices) and self.currency and other.currency not in (None, self.currency):
            raise InputError(
                f"--currency: the recorded prices are in {self.currency}. Give a --price as well."
            )
        return Settings(**kept | changes)
