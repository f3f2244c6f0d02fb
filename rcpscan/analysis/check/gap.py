"""Where the difference in time between two sets of runs comes from."""

import math
from collections.abc import Sequence
from copy import replace
from statistics import fmean

from rcpscan.analysis.check.metrics import values_of
from rcpscan.records.checks import Gap, Side
from rcpscan.records.runs import Run

_NOTABLE_SHARE = 0.25


def means_of(runs: Sequence[Run]) -> Side:
    samples, minutes = values_of("samples", runs), values_of("time", runs)
    side = Side(
        runs=len(runs),
        minutes=fmean(minutes) if minutes else None,
        samples=fmean(samples) if samples else None,
    )
    phases = [run.phases for run in runs if run.phases]
    if not phases or len(phases) < len(minutes):
        return side
    return replace(
        side,
        steady_minutes=fmean(each.steady_minutes for each in phases),
        evaluation_minutes=fmean(each.evaluation_minutes for each in phases),
        startup_minutes=fmean(each.startup_minutes + each.warmup_minutes for each in phases),
    )


def gap_between(old: Side, new: Side) -> Gap | None:
    """Further samples are charged at the baseline's speed, with the evaluations that they bring."""
    if not (old.samples and new.samples and old.minutes and new.minutes):
        return None
    growth, total = new.samples / old.samples, new.minutes - old.minutes
    if old.steady_minutes and new.steady_minutes:
        evaluation = old.evaluation_minutes or 0
        parts = {
            "samples_minutes": (growth - 1) * (old.steady_minutes + evaluation),
            "step_minutes": new.steady_minutes - growth * old.steady_minutes,
            "evaluation_minutes": (new.evaluation_minutes or 0) - growth * evaluation,
            "startup_minutes": (new.startup_minutes or 0) - (old.startup_minutes or 0),
        }
        parts["other_minutes"] = total - math.fsum(parts.values())
    else:
        parts = {
            "samples_minutes": (growth - 1) * old.minutes,
            "per_sample_minutes": new.minutes - growth * old.minutes,
        }
    if old.score_minutes and new.score_minutes:
        parts["scoring_minutes"] = new.score_minutes - old.score_minutes - total
    return Gap(total_minutes=math.fsum(parts.values()), **parts)


def causes_of(gap: Gap, sign: int) -> list[str]:
    """The parts that account for most of the change in the direction of `sign`."""
    minutes = {
        ("more samples", "fewer samples"): gap.samples_minutes,
        ("slower steps", "faster steps"): gap.step_minutes,
        ("more evaluation", "less evaluation"): gap.evaluation_minutes,
        ("longer start-up", "shorter start-up"): gap.startup_minutes,
        ("more time between blocks", "less time between blocks"): gap.other_minutes,
        ("more time per sample", "less time per sample"): gap.per_sample_minutes,
        ("the scoring rules",) * 2: gap.scoring_minutes,
    }
    pushing = {names[sign < 0]: sign * part for names, part in minutes.items() if part and sign * part > 1e-9}
    least = _NOTABLE_SHARE * math.fsum(pushing.values())
    return sorted((name for name in pushing if pushing[name] >= least), key=lambda name: -pushing[name])
