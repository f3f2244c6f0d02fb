"""One attempt at training, reduced to its figures."""

from rcpscan.records.base import Count, Figure, Number, Positive, Record, Sha256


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

    unreadable: bool = False
    converged: bool = False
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
    def scored_minutes(self) -> tuple[float | None, ...]:
        """Its entries in the score; None counts as the slowest."""
        return None if self.slowest_because else self.minutes_to_stop, *self.copies
