"""An attempt's evaluations, and the first of them that meets the target."""

import math
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from rcpscan.logs.attempts import Attempt, Doubt, Moment
from rcpscan.logs.events import Metadata
from rcpscan.records.base import Number
from rcpscan.rules.benchmarks import Rules

_UNITS = {"samples_count": "samples", "epoch_num": "epochs", "step_num": "steps"}
_MOST_EPOCHS_OF_SAMPLES = 10_000
_MOST_EPOCHS = 100_000
FAR_PAST = 1.1
_LONGEST_RUN_MINUTES = 366 * 24 * 60


class Evaluation(NamedTuple):
    line: int
    time_ms: Number | None
    progress: Number | None
    values: tuple[float, ...]
    """One for each of the benchmark's targets."""


_evaluation = partial(tuple.__new__, Evaluation)


def progress_key(attempt: Attempt, rules: Rules) -> tuple[str, str]:
    """The metadata key that holds progress in this log, and its unit."""
    first = next(
        (moment.metadata for moment in attempt.timeline if moment.key == "eval_accuracy"), Metadata()
    )
    if rules.progress_key is None:
        return next(
            ((key, unit) for key, unit in _UNITS.items() if key in first), ("samples_count", "samples")
        )
    if (
        rules.unit == "samples"
        and "train_samples" in first
        and first.get("epoch_num", 0) < _MOST_EPOCHS_OF_SAMPLES
    ):
        return "samples_count" if "samples_count" in first else "train_samples", "samples"
    if rules.unit == "samples" and rules.progress_key not in first:
        return "samples_count", "samples"
    return rules.progress_key, rules.unit


def progress_of(moment: Moment, key: str) -> Number | None:
    return moment.metadata.get(key)  # type: ignore[return-value]


def evaluations_of(attempt: Attempt, rules: Rules, key: str) -> list[Evaluation]:
    """In log order; or, where several metrics are logged apart, paired and in order of progress."""
    if len(rules.targets) < 2:
        return [
            _evaluation((line, time_ms, metadata.get(key), (value,)))
            for name, line, time_ms, metadata, value in attempt.timeline
            if name == "eval_accuracy"
        ]
    moments = [moment for moment in attempt.timeline if moment.key == "eval_accuracy"]
    by_progress: dict[Number, dict[str, Moment]] = {}
    for moment in moments:
        if (progress := progress_of(moment, key)) is not None:
            by_progress.setdefault(progress, {})[moment.metadata.get("metric", "").upper()] = moment
    paired = []
    for progress, metrics in sorted(by_progress.items()):
        values = tuple(
            metrics[each.metric].value if each.metric in metrics else math.nan for each in rules.targets
        )
        last = max(metrics.values(), key=lambda moment: moment.line)
        paired.append(Evaluation(last.line, last.time_ms, progress, values))
    return paired


def first_crossing(evaluations: list[Evaluation], rules: Rules) -> Evaluation | None:
    if not rules.targets:
        return None
    first, *others = rules.targets
    for evaluation in evaluations:
        values = evaluation.values
        if first.met_by(values[0]) and all(
            each.met_by(value) for each, value in zip(others, values[1:], strict=True)
        ):
            return evaluation
    return None


def is_impossible(progress: Number, key: str, unit: str, batch_size: int | None) -> bool:
    """Epochs logged as samples are less than a batch, and samples logged as epochs are far too many."""
    if unit in ("samples", "tokens"):
        return progress <= (batch_size or 0) / (1 if key == "epoch_num" else 16)
    return unit == "epochs" and not 0 <= progress < _MOST_EPOCHS


def runs_on(attempt: Attempt, crossing: Evaluation | None) -> bool:
    """Whether a successful run_stop is far past the crossing."""
    crossed = minutes_since_start(attempt, crossing.time_ms if crossing else None)
    stopped = minutes_since_start(attempt, attempt.stop.time_ms if attempt.stop else None)
    return bool(attempt.succeeded and crossed and stopped and stopped > FAR_PAST * crossed)


def lost_evaluation(attempt: Attempt, evaluations: list[Evaluation], key: str) -> list[Doubt]:
    """An evaluation that began and left no trace of a result. Several are a logging habit, not a loss."""
    marks = [moment for moment in attempt.timeline if moment.key in ("eval_start", "eval_accuracy")]
    evaluated = {evaluation.progress for evaluation in evaluations}
    lost = [
        Doubt(mark.line, None)
        for mark, following in pairwise(marks[1:])
        if mark.key == following.key == "eval_start"
        and progress_of(mark, key) not in (None, progress_of(following, key))
        and progress_of(mark, key) not in evaluated
    ]
    return lost if len(lost) == 1 else []


def doubt_about(crossing: Evaluation | None, doubts: list[Doubt], rules: Rules) -> Doubt | None:
    """An unreadable line that could have been the crossing."""
    for doubt in doubts:
        if len(rules.targets) != 1:
            return doubt
        in_time = crossing is None or doubt.line <= crossing.line
        is_echo = crossing is not None and doubt.value == crossing.values[0]
        if in_time and not is_echo and (doubt.value is None or rules.targets[0].met_by(doubt.value)):
            return doubt
    return None


def minutes_since_start(attempt: Attempt, time_ms: Number | None) -> float | None:
    """None where a timestamp is missing or impossible."""
    if attempt.start is None or attempt.start.time_ms is None or time_ms is None:
        return None
    minutes = (time_ms - attempt.start.time_ms) / 60_000
    return minutes if 1e-9 < minutes < _LONGEST_RUN_MINUTES else None


def minutes_at_nearby_targets(
    attempt: Attempt, evaluations: list[Evaluation], doubts: list[Doubt], rules: Rules
) -> dict[float, float | None]:
    minutes = {}
    for value, nearby in _nearby_targets(rules).items():
        crossing = first_crossing(evaluations, nearby)
        is_known = crossing and not doubt_about(crossing, doubts, nearby)
        minutes[value] = minutes_since_start(attempt, crossing.time_ms if crossing and is_known else None)
    return minutes


@lru_cache(maxsize=64)
def _nearby_targets(rules: Rules) -> dict[float, Rules]:
    """Two round steps to each side, each a little under one percent of the target."""
    value = rules.targets[0].value
    if not 1e-9 < abs(value) < 1e12:
        return {}
    scale = 10 ** math.floor(math.log10(abs(value) / 100))
    step = max((size * scale for size in (1, 2, 5) if size * scale <= abs(value) / 100), default=scale)
    values = (round(value + steps * step, 12) for steps in (-2, -1, 1, 2))
    return {nearby: rules.judged_at(nearby, None) for nearby in values}
