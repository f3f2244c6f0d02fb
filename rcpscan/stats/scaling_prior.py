"""What all benchmarks teach about log GPU-minutes, before one benchmark's results are weighed.

Perfect scaling keeps GPU-minutes constant, so every term but a level describes a loss of efficiency.
Each function serves many targets at once: `seen` (targets x results) says what each may know.
"""

import json
import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

FILE = Path(__file__).with_name("scaling_constants.json")
_ANY_LEVEL = 100.0
"""The variance of a benchmark's level, of which nothing is assumed."""


class Constants(NamedTuple):
    """The defaults are where `scripts.scaling_constants` starts. None belongs to a benchmark or chip."""

    # The usual loss: past one node, past a count, and as the run becomes short. Knees are logarithms.
    node_loss: float = 0.08
    count_loss: float = 0.3
    count_knee: float = 4.0
    brevity_loss: float = 0.3
    brevity_knee: float = 0.0
    # Standard deviations of the departures from it.
    node_step: float = 0.05
    slope: float = 0.2
    chip_level: float = 0.6
    chip_slope: float = 0.04
    chip_bumps: float = 0.06
    chip_round: float = 0.03
    round_level: float = 0.04
    round_slope: float = 0.04
    submitter_slope: float = 0.15
    submitter_round: float = 0.07
    submitter_chip: float = 0.1
    submitter_bumps: float = 0.06
    noise: float = 0.035
    target_noise: float = 0.035
    # Where slopes set in, and how far bumps and rounds reach.
    slope_knee: float = 2.5
    bump_reach: float = 1.3
    round_reach: float = 3.0
    # The odds that a result's submitter is the one who would run the target.
    per_distance: float = 1.5
    per_round: float = 1.5
    same_chip: float = 30.0
    same_size: float = 20.0
    in_round: float = 10.0
    in_series: float = 8.0
    newcomer: float = 0.15
    # Half the 90% interval, in standard deviations.
    width: float = 1.645


class Points(NamedTuple):
    """One entry a result or target. Chips are numbered, and rounds counted from the oldest."""

    log_count: np.ndarray
    chip: np.ndarray
    round: np.ndarray


class Results(NamedTuple):
    points: Points
    submitter: np.ndarray
    """Results x submitters, with a single 1 in each row."""
    log_cost: np.ndarray
    """Of GPU-minutes."""


class Targets(NamedTuple):
    trend: np.ndarray
    cross: np.ndarray
    """Targets x results: their covariance."""
    variance: np.ndarray


@cache
def fitted(up_to: str | None = None) -> Constants:
    """As fitted on the rounds up to that one, or on all."""
    sets = json.loads(FILE.read_bytes())
    return Constants(**sets[up_to or "all"])


def chip_work(constants: Constants, results: Results, seen: np.ndarray, chips: np.ndarray) -> np.ndarray:
    """Targets x `chips`: roughly each one's log GPU-minutes if nothing were lost to scale."""
    member = (results.points.chip[:, None] == chips).astype(float)
    work = results.log_cost - _count_loss(constants, results.points.log_count)
    return np.asarray((seen * work) @ member / np.maximum(seen @ member, 1))


def trend(constants: Constants, log_count: np.ndarray, work: np.ndarray) -> np.ndarray:
    """Fixed costs tell as a run becomes short, so a faster chip stops scaling at a smaller count."""
    brevity = _hinge(log_count - work - constants.brevity_knee)
    return np.asarray(_count_loss(constants, log_count) + constants.brevity_loss * brevity)


def among(constants: Constants, results: Results) -> np.ndarray:
    """The covariance of the results, without their noise."""
    same = results.submitter @ results.submitter.T
    return _covariance(constants, _column(results.points), results.points, same)


def towards(constants: Constants, results: Results, seen: np.ndarray, at: Points) -> Targets:
    shares = _shares(constants, results, seen, _column(at))
    work = chip_work(constants, results, seen, at.chip).diagonal()
    return Targets(
        trend(constants, at.log_count, work),
        _covariance(constants, _column(at), results.points, shares @ results.submitter.T),
        _covariance(constants, at, at, (shares**2).sum(axis=1)) + constants.target_noise**2,
    )


def _shares(constants: Constants, results: Results, seen: np.ndarray, at: Points) -> np.ndarray:
    """Targets x submitters. Each size has its habitual submitters, and their tuning sets its median."""
    points, submitter = results.points, results.submitter
    distance, age = abs(at.log_count - points.log_count), abs(at.round - points.round)
    chip, current = at.chip == points.chip, seen & (age == 0)
    odds = seen * np.exp(-constants.per_distance * distance - constants.per_round * age)
    odds *= np.where(chip, constants.same_chip, 1) * np.where(
        chip & (distance < 1e-9), constants.same_size, 1
    )
    totals = odds @ submitter
    totals *= np.where(current @ submitter, constants.in_round, 1)
    totals *= np.where((current & chip) @ submitter, constants.in_series, 1)
    return np.asarray(totals / (totals.sum(axis=1, keepdims=True) + constants.newcomer))


def _covariance(constants: Constants, one: Points, other: Points, same_submitter: np.ndarray) -> np.ndarray:
    c = constants
    chip, same_round = one.chip == other.chip, one.round == other.round
    slope = _hinge(one.log_count - c.slope_knee) * _hinge(other.log_count - c.slope_knee)
    bumps = np.exp(-abs(one.log_count - other.log_count) / c.bump_reach)
    drift = np.exp(-abs(one.round - other.round) / c.round_reach)
    shared = c.slope**2 * slope + c.node_step**2 * _past_node(one.log_count) * _past_node(other.log_count)
    of_round = c.round_level**2 + c.round_slope**2 * slope
    of_chip = (
        c.chip_level**2 + c.chip_slope**2 * slope + c.chip_bumps**2 * bumps + c.chip_round**2 * same_round
    )
    of_submitter = c.submitter_slope**2 * slope + c.submitter_round**2 * same_round
    of_submitter += chip * (c.submitter_chip**2 + c.submitter_bumps**2 * bumps)
    return np.asarray(_ANY_LEVEL + shared + drift * of_round + chip * of_chip + same_submitter * of_submitter)


def _count_loss(constants: Constants, log_count: np.ndarray) -> np.ndarray:
    large = _hinge(log_count - constants.count_knee)
    return np.asarray(constants.node_loss * _past_node(log_count) + constants.count_loss * large)


def _past_node(log_count: np.ndarray) -> np.ndarray:
    """0 up to the usual node of 8, and 1 from 16."""
    return np.asarray(np.clip(log_count / math.log(2) - 3, 0, 1))


def _hinge(values: np.ndarray) -> np.ndarray:
    """0 well below zero and the value well above, as the logarithm of Amdahl's law bends."""
    return np.asarray(np.logaddexp(0, values))


def _column(points: Points) -> Points:
    return Points(*(values[:, None] for values in points))
