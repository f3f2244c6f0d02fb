"""What an RCP table asks of each batch size, before any run."""

from rcpscan.records.base import Count, Figure, Record


class Need(Record):
    """Progress to the target, in `unit`."""

    benchmark: str
    table: str
    batch_size: Count
    unit: str
    reference_runs: Count
    reference_mean: Figure | None
    """What a run should expect to need."""
    relative: Figure | None
    """Over the least of any batch size."""
    steps: Figure | None
    held_against: Figure | None
    """The mean that the test uses, which is another where the checker prunes this batch size."""
    bound: Figure | None
    basis: str


class Needs(Record):
    generator: str
    needs: list[Need]
    runs_required: dict[str, Count | None]
    targets: dict[str, str | None]
