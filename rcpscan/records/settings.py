"""What the user asked for, as results.json records it."""

from typing import Annotated, Literal

from pydantic import Field

from rcpscan.records.base import Positive, Record

GpuCount = Annotated[int, Field(gt=0, lt=10**9)]
FILTERS = ("benchmark", "submitter", "accelerator", "division", "availability")


class Scope(Record):
    """How a source is read. Each source has its own, since a study file speaks of its own logs."""

    target: float | None = None
    direction: Literal["higher", "lower"] | None = None
    round: str | None = None
    gpus: dict[str, GpuCount] = {}
    """By `BATCH`, `PLATFORM:BATCH`, a system's name, or `*` for every group."""
    filters: dict[str, list[str]] = {}


class Settings(Scope):
    """The rest is asked of all sources together."""

    title: str | None = None
    price: Positive | None = None
    prices: dict[str, Positive] = {}
    currency: str | None = None
    price_date: str | None = None
    price_source: str | None = None
    deadline_minutes: Positive | None = None
    billing_minutes: Positive | None = None

    @property
    def scope(self) -> Scope:
        return self.part(Scope)
