"""Where a run's time went on its way to the crossing."""

from functools import partial
from itertools import pairwise
from math import fsum
from statistics import median
from typing import Any, NamedTuple

from rcpscan.logs.attempts import Moment
from rcpscan.logs.crossing import Evaluation
from rcpscan.records.base import Number
from rcpscan.records.runs import Phases

STALL_MINUTES = 10
STALL_FACTOR = 2
_CLOCK_SLACK = 0.005
_HIDDEN_STEPS = 0.8


class Span(NamedTuple):
    progress: Number
    minutes: float


_span = partial(tuple.__new__, Span)


class Timeline(NamedTuple):
    startup_minutes: float
    training: list[Span]
    """Each stretch of training, with the progress at its end."""
    evaluations: list[Span]
    early_pace: float | None
    """The usual minutes per sample before the first evaluation, where several blocks tell it."""


def read_timeline(moments: list[Moment], start_ms: Number, key: str) -> Timeline | str:
    """The stretches up to the last moment, or why the log does not tell them."""
    block_ms = evaluation_ms = first_block_ms = early_pace = None
    training: list[Span] = []
    evaluations: list[Span] = []
    blocks: list[Span] = []
    for name, _, time_ms, metadata, _ in moments:
        if time_ms is None:
            return "some events have no timestamp"
        if name == "block_start":
            block_ms = time_ms
            if first_block_ms is None:
                first_block_ms = time_ms
        elif name == "eval_start":
            evaluation_ms = time_ms
        elif name == "block_stop" and block_ms is not None:
            blocks.append(_span((metadata.get(key) or 0, (time_ms - block_ms) / 60_000)))
            block_ms = None
        elif name == "eval_accuracy":
            progress: Any = metadata.get(key)
            if evaluation_ms is None or progress is None:
                return "the evaluations lack eval_start or their progress"
            evaluations.append(_span((progress, (time_ms - evaluation_ms) / 60_000)))
            evaluation_ms = None
            done = training[-1].progress if training else 0
            if progress > done and not blocks:
                return "block_start and block_stop do not enclose the training between evaluations"
            if not training and progress and len(blocks) > 2:
                early_pace = median(block.minutes for block in blocks) * len(blocks) / progress
            training += _stretches(blocks, done, progress)
            blocks = []
    if first_block_ms is None:
        return "there is no block_start"
    return Timeline((first_block_ms - start_ms) / 60_000, training, evaluations, early_pace)


def _stretches(blocks: list[Span], done: Number, reached: Number) -> list[Span]:
    """Some logs give a block's size for its progress; then only the evaluation's can be trusted."""
    if reached <= done:
        return []
    if len(blocks) == 1:
        return blocks if blocks[0].progress == reached else [_span((reached, blocks[0].minutes))]
    ends = [done, *(block.progress for block in blocks)]
    if ends[-1] == reached and all(before < after for before, after in pairwise(ends)):
        return blocks
    return [Span(reached, fsum(block.minutes for block in blocks))]


def split_phases(timeline: Timeline, total_minutes: float) -> Phases | str:
    if len(timeline.training) < 2:
        return "a single block of training does not tell warm-up from steady work"
    first, *later = timeline.training
    later_minutes = fsum(span.minutes for span in later)
    pace = later_minutes / (later[-1].progress - first.progress)
    warmup = max(first.minutes - pace * first.progress, 0.0)
    evaluation = fsum(span.minutes for span in timeline.evaluations)
    other = total_minutes - timeline.startup_minutes - first.minutes - later_minutes - evaluation
    if (
        min(other, timeline.startup_minutes, evaluation, first.minutes) < -_CLOCK_SLACK * total_minutes
        or pace <= 0
    ):
        return "the logged intervals overlap or run backwards"
    # A long first stretch that is much slower than the few steps after it is no warm-up.
    is_quicker = (
        pace < _HIDDEN_STEPS * timeline.early_pace if timeline.early_pace else warmup > total_minutes / 4
    )
    if is_quicker and first.progress >= 3 * (later[0].progress - first.progress):
        return "the steps after the first evaluation are too quick to be whole, as when they run during it"
    return Phases(
        startup_minutes=max(timeline.startup_minutes, 0.0),
        warmup_minutes=warmup,
        steady_minutes=max(first.minutes + later_minutes - warmup, 1e-9),
        evaluation_minutes=max(evaluation, 0.0),
        other_minutes=other,
    )


def minutes_without_early_evaluations(timeline: Timeline, total_minutes: float, first: int) -> float | None:
    """None if the run crossed before the first evaluation that the rules would have allowed."""
    minutes = total_minutes - fsum(span.minutes for span in timeline.evaluations if span.progress < first)
    return minutes if timeline.evaluations[-1].progress >= first and minutes > 1e-9 else None


def find_stalls(evaluations: list[Evaluation], first_block_ms: Number | None) -> list[tuple[int, float]]:
    """The line of each evaluation that came far later than the run's pace, and the minutes lost."""
    marks = [(each.line, each.time_ms, each.progress) for each in evaluations]
    gaps = [
        (line, (time_ms - earlier_ms) / 60_000, progress - done)
        for (_, earlier_ms, done), (line, time_ms, progress) in pairwise([(0, first_block_ms, 0), *marks])
        if time_ms is not None
        and earlier_ms is not None
        and done is not None
        and progress
        and progress > done
    ]
    if len(gaps) < 3 or max(minutes for _, minutes, _ in gaps) < STALL_MINUTES:
        return []
    pace = median(minutes / amount for _, minutes, amount in gaps)
    return [
        (line, minutes - pace * amount) for line, minutes, amount in gaps if is_stall(minutes, pace * amount)
    ]


def is_stall(minutes: float, usual_minutes: float) -> bool:
    return minutes > STALL_FACTOR * usual_minutes and minutes - usual_minutes > STALL_MINUTES
