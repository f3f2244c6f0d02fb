"""Jobs that went on from a checkpoint, whose clocks miss part of their training."""

from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import median

from rcpscan.logs.attempts import Attempt
from rcpscan.logs.crossing import progress_of

RESUMED = "it resumes from a checkpoint, so its clock misses part of the training"
_OF_ITS_PEERS_PACE = 0.7


def starts_midway(attempt: Attempt, key: str) -> bool:
    """Whether the first block starts past zero. Some logs give a block's size instead, or count from one."""
    began, ended, evaluated = (
        next(_progress_at(attempt, name, key), 0) for name in ("block_start", "block_stop", "eval_accuracy")
    )
    least = 1 if key == "epoch_num" and began < 1000 else attempt.header.facts.get("global_batch_size") or 1
    starts = list(islice(_progress_at(attempt, "block_start", key), 2))
    is_counted = attempt.timeline[0].key == "block_start" and starts[1:2] != [began]
    return least < began < (ended or evaluated) <= evaluated and is_counted


def _progress_at(attempt: Attempt, name: str, key: str) -> Iterator[float]:
    return (progress_of(moment, key) or 0 for moment in attempt.timeline if moment.key == name)


def ahead_of_peers(firsts: Sequence[tuple[float, float]]) -> list[bool]:
    """A resumed run is first evaluated further on than its peers, and has taken too little time.

    `firsts` has the milliseconds and the progress at each run's first evaluation, or noughts.
    """
    earliest = min((progress for elapsed, progress in firsts if elapsed > 0 and progress), default=0)
    paces = [elapsed / progress for elapsed, progress in firsts if elapsed > 0 and progress == earliest > 0]
    usual = median(paces) if paces else 0
    return [
        progress > 1.5 * earliest and 0 < elapsed < _OF_ITS_PEERS_PACE * usual * progress
        for elapsed, progress in firsts
    ]
