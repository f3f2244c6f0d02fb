"""Runs that came night by night, and the nights on which their level shifted."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

from rcpscan.analysis.check.metrics import FEWEST_RUNS, LEAST_SPREAD, METRICS, values_of
from rcpscan.records.checks import Night, Shift, Tolerances
from rcpscan.records.runs import Run
from rcpscan.stats.student import t_tail

_DAY_MS = 86_400_000
_LAST_MS = 2 * 10**14
_FEWEST_DAYS = 4
_LONGEST_SPELL = 30


class History(NamedTuple):
    nights: list[Night]
    shifts: list[Shift]
    latest: list[Run]
    """The runs from the last shift on."""


def history_of(known: Sequence[Run], fresh: Sequence[Run], limits: Tolerances) -> History:
    """Empty for runs that were made in a batch or two, whose order means nothing."""
    runs = sorted(
        (run for run in [*known, *fresh] if 0 < (run.started_ms or 0) < _LAST_MS),
        key=lambda run: (run.started_ms, run.path),
    )
    timed = [run for run in runs if run.minutes_to_target]
    if _days_of(runs) < _FEWEST_DAYS or not timed:
        return History([], [], [])
    found = _shifts(timed, limits)
    levels: dict[int, float] = {}
    for start, end in pairwise([0, *(at for at, _ in found), len(timed)]):
        levels |= dict.fromkeys(map(id, timed[start:end]), fmean(values_of("time", timed[start:end])))
    is_new = set(map(id, fresh))
    nights = [
        Night(
            started=_start(run).isoformat(timespec="seconds"),
            path=run.path,
            is_new=id(run) in is_new,
            minutes=run.minutes_to_target,
            level_minutes=levels.get(id(run)),
        )
        for run in runs
    ]
    latest = timed[found[-1][0] :] if found else []
    return History(nights, [shift for _, shift in found], latest)


def is_nightly(runs: Sequence[Run]) -> bool:
    """Whether they came one after another over days, and not as one batch."""
    starts = sorted(run.started_ms for run in runs if run.started_ms)
    return _days_of(runs) >= _FEWEST_DAYS or (len(starts) > 1 and starts[-1] - starts[-2] >= _DAY_MS / 2)


def _days_of(runs: Sequence[Run]) -> int:
    return len({run.started_ms // _DAY_MS for run in runs if run.started_ms})


def _start(run: Run) -> datetime:
    return datetime.fromtimestamp((run.started_ms or 0) / 1000, UTC)


def _shifts(runs: list[Run], limits: Tolerances, *, is_last: bool = True) -> list[tuple[int, Shift]]:
    """The clearest step, and then those on either side of it. Seeds move step time far less than time."""
    series = {
        metric: values_of(metric, runs) for metric in ("time", "pace") if all(map(METRICS[metric], runs))
    }
    count, first = len(runs), 2 if len(runs) > FEWEST_RUNS + 1 else FEWEST_RUNS
    # One odd run is a level of its own only while nothing has come after it.
    lasting = [(at, count) for at in range(first, count if is_last else count - 1)]
    passing = [
        (at, end) for at in range(first, count) for end in range(at + 2, min(at + _LONGEST_SPELL, count))
    ]
    for spans in (lasting, passing):
        steps = [
            (*step, metric) for metric in series if (step := _clearest_step(series[metric], spans, limits))
        ]
        if steps:
            break
    if not steps:
        return []
    _, at, metric = max(steps)
    before, after = runs[:at], runs[at:]
    earlier, later = _shifts(before, limits, is_last=False), _shifts(after, limits, is_last=is_last)
    before, after = before[earlier[-1][0] if earlier else 0 :], after[: later[0][0] if later else None]
    shift = Shift(
        date=_start(runs[at]).date().isoformat(),
        path=runs[at].path,
        metric="time" if metric == "time" else "pace",
        ratio=fmean(values_of(metric, after)) / fmean(values_of(metric, before)),
        minutes_before=fmean(values_of("time", before)),
        minutes_after=fmean(values_of("time", after)),
    )
    return [*earlier, (at, shift), *((at + place, each) for place, each in later)]


def _clearest_step(
    values: list[float], spans: list[tuple[int, int]], limits: Tolerances
) -> tuple[float, int] | None:
    """The largest t of a span against the rest, and its start, if it holds among so many spans."""
    count, logs = len(values), [math.log(value / values[0]) for value in values]
    sums, squares = list(accumulate(logs, initial=0.0)), math.fsum(each * each for each in logs)
    steps = []
    for at, end in spans:
        within, without = end - at, count - (end - at)
        inside, outside = (sums[end] - sums[at]) / within, (sums[-1] - sums[end] + sums[at]) / without
        variance = max(squares - within * inside**2 - without * outside**2, 0) / (count - 2)
        error = max(math.sqrt(variance), LEAST_SPREAD) * math.sqrt(1 / within + 1 / without)
        steps.append((abs(inside - outside) / error, at, abs(inside - outside)))
    if not steps:
        return None
    t, at, size = max(steps)
    is_shift = size > math.log1p(limits.tolerance) and 2 * len(steps) * t_tail(t, count - 2) < limits.alpha
    return (t, at) if is_shift else None
