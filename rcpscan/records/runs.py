"""One attempt at training, reduced to its figures."""

from typing import Literal

from rcpscan.records.base import Count, Figure, Number, Positive, Record, Sha256

State = Literal["converged", "missed", "unfinished", "unreadable"]


class Phases(Record):
    """Minutes up to the crossing, by what the system was doing."""

    startup_minutes: Figure
    warmup_minutes: Figure
    steady_minutes: Positive
    evaluation_minutes: Figure
    other_minutes: Figure

    @property
    def total_minutes(self) -> float:
        overhead = self.startup_minutes + self.warmup_minutes + self.evaluation_minutes + self.other_minutes
        return self.steady_minutes + overhead


class Draw(Record):
    """A run's mean power over its nodes and switches, or why its power logs give none."""

    watts: Figure | None = None
    nodes: Count = 0
    silent_switches: Count = 0
    problem: str | None = None


class Run(Record):
    path: str
    attempt: Count = 1
    sha256: Sha256
    group: str = ""
    benchmark: str
    platform: str | None = None
    seed: int | str | None = None
    batch_size: Count | None = None

    state: State | None = None
    """None where there is no target, or no evaluation, to judge a successful run by."""
    unreadable: bool = False
    """Its whole file is, and not only a line that could have been the crossing."""
    converged: bool = False
    doubt: Literal["benchmark", "clock"] | None = None
    """It ends at another benchmark's target, or its clock stops before the evaluation that met its own."""
    no_figure_because: str | None = None
    samples_to_target: Number | None = None
    """Progress at the crossing, in the group's `progress_unit`."""
    minutes_to_target: Positive | None = None
    value_at_target: float | None = None
    crossing_line: Count | None = None
    evaluations: Count = 0

    init_minutes: Figure | None = None
    """Before the clock started."""
    started_ms: Number | None = None
    status: str | None = None
    minutes_to_stop: Positive | None = None
    slowest_because: str | None = None
    """Why the score counts this run as the slowest, if it does."""
    train_samples: Number | None = None
    """Kept in the rounds whose RCP test may read it, unless it is plainly the size of the data set."""
    copies: tuple[Positive | None, ...] = ()
    """The time of each other file of this run in a submission: the official score counts files."""
    power: Draw | None = None
    progress_at_stop: Number | None = None
    """What the official RCP checker reads: the last evaluation before a successful run_stop."""

    phases: Phases | None = None
    no_phases_because: str | None = None
    minutes_without_early_evaluations: Positive | None = None
    minutes_at_targets: dict[float, Positive | None] = {}
    curve: list[tuple[Number, float]] = []
    """Progress and quality, thinned and rounded for the chart."""
    fingerprint: str = ""
    """Equal for two runs that measured the same up to the crossing."""

    @property
    def marks(self) -> list[str]:
        """What it is known by. A fingerprint outlives resaving and a shifted clock, but needs evaluations."""
        return [self.sha256, *([self.fingerprint] if self.evaluations and self.fingerprint else [])]

    @property
    def scored_minutes(self) -> tuple[float | None, ...]:
        """Its entries in the score; None counts as the slowest."""
        return None if self.slowest_because else self.minutes_to_stop, *self.copies
