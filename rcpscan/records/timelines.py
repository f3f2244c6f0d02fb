"""What a log holds beyond its run's figures, a row at a time."""

from typing import NamedTuple

from rcpscan.records.base import Count, Figure, Number, Record


class OfRun(Record):
    """The columns that join a row to its run."""

    group: str
    path: str
    attempt: Count


class EvaluationRow(OfRun):
    index: Count
    minutes: Figure | None
    """Since run_start."""
    progress: Number | None
    unit: str
    metric: str | None
    value: float | None
    """None where the log's is not finite."""
    meets_target: bool | None


class BlockRow(OfRun):
    index: Count
    start_minutes: Figure | None
    minutes: Figure | None
    progress: Number | None
    """As its block_stop gives it."""


class SettingRow(OfRun):
    name: str
    value: str
    number: float | None


class Timelines(NamedTuple):
    evaluations: list[EvaluationRow]
    blocks: list[BlockRow]
    settings: list[SettingRow]
