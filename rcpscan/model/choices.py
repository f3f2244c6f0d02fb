"""Comparisons between groups: series over scale, and the choice among them."""

from typing import Literal

from rcpscan.model.base import Factor, Figure, Positive, Record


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


class Decision(Record):
    """The choice among the groups of one benchmark, round and division."""

    groups: list[str]
    basis: Literal["cost", "gpu_minutes"] | None
    cheapest: str | None
    fastest: str | None
    recommended: str | None
    bands: list[Band]
    scenarios: list[Scenario]
