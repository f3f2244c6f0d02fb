"""Which runs of two groups are the same runs."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from rcpscan.records.runs import Run


class RunMatch(NamedTuple):
    identical: list[Run]
    bytes_only: list[Run]
    remeasured: list[Run]
    added: list[Run]
    removed: list[Run]

    @property
    def fresh(self) -> list[Run]:
        """The runs whose measurements are new."""
        return self.remeasured + self.added

    @property
    def shares_runs(self) -> bool:
        return bool(self.identical or self.bytes_only)


def measurements(run: Run) -> Hashable:
    """Runs that broke off before any evaluation all measured the same, so their start tells them apart."""
    if not run.evaluations:
        return run.started_ms and (run.batch_size, run.seed, run.started_ms, run.status)
    return run.batch_size, run.seed, run.fingerprint, run.converged


def match_runs(before: Sequence[Run], after: Sequence[Run]) -> RunMatch:
    old, new = list(before), list(after)

    def take(key: Callable[[Run], Hashable]) -> list[Run]:
        """Remove the runs that have an equal on the other side, and return the new side's."""
        nonlocal old, new
        common = Counter(map(key, old)) & Counter(map(key, new))
        common.pop(None, None)
        taken, new = _split(new, key, common.copy())
        old = _split(old, key, common)[1]
        return taken

    # Two crashes can leave the same bytes, such as none.
    identical = take(lambda run: (run.sha256, run.attempt, run.unreadable and run.path))
    bytes_only = take(measurements)
    remeasured = take(lambda run: None if run.seed is None else (run.batch_size, run.seed))
    return RunMatch(identical, bytes_only, remeasured, new, old)


def _split(
    runs: list[Run], key: Callable[[Run], Hashable], quota: Counter[Hashable]
) -> tuple[list[Run], list[Run]]:
    taken: list[Run] = []
    left: list[Run] = []
    for run in runs:
        (taken if quota[key(run)] > 0 else left).append(run)
        quota[key(run)] -= 1
    return taken, left
