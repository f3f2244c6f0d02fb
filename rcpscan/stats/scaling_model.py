"""A Gaussian process that weighs one benchmark's results against `scaling_prior`, and doubts outliers."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rcpscan.stats.scaling_prior import Constants, Points, Results, among, chip_work, towards, trend

_TAIL = 2.0
"""The degrees of freedom of a result's noise: some published times are four times their peers'."""
_REWEIGHTINGS = 3


class Result(NamedTuple):
    """Chips and submitters are numbered from 0, and rounds counted from the oldest."""

    gpus: int
    chip: int
    round: int
    submitter: int
    minutes: float


class Model:
    def __init__(self, results: Sequence[Result], constants: Constants) -> None:
        self._constants, self._results = constants, as_arrays(results)
        self._seen = np.ones((1, len(results)), dtype=bool)
        residuals = departures(constants, self._results, self._seen)[0]
        self._inverse, _ = robust_inverse(among(constants, self._results), constants.noise, residuals)
        self._weights = self._inverse @ residuals

    def predict(self, count: int, chip: int, round_number: int) -> tuple[float, float]:
        """The logarithm of the minutes, and half the width of its 90% interval."""
        at = Points(np.array([math.log(count)]), np.array([chip]), np.array([round_number]))
        (expected,), (cross,), (variance,) = towards(self._constants, self._results, self._seen, at)
        deviation = math.sqrt(variance - cross @ self._inverse @ cross)
        return float(expected + cross @ self._weights) - math.log(count), self._constants.width * deviation


def as_arrays(results: Sequence[Result]) -> Results:
    count, chip, round_number, submitter, minutes = map(np.array, zip(*results, strict=True))
    log_count = np.log(count.astype(float))
    indicators = np.eye(submitter.max() + 1)[submitter]
    return Results(Points(log_count, chip, round_number), indicators, np.log(minutes) + log_count)


def departures(constants: Constants, results: Results, seen: np.ndarray) -> np.ndarray:
    """Targets x results: how far each result lies from the usual trend."""
    work = chip_work(constants, results, seen, np.arange(results.points.chip.max() + 1))
    return np.asarray(
        results.log_cost - trend(constants, results.points.log_count, work[:, results.points.chip])
    )


def robust_inverse(
    covariance: np.ndarray, noise: float, residuals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of covariance plus Student's t noise, and each result's multiple of the usual variance."""
    doubt = np.ones(len(residuals))
    inverse = np.linalg.inv(covariance + np.diag(noise**2 * doubt))
    for _ in range(_REWEIGHTINGS):
        variance = noise**2 * doubt
        misfit = (variance * (inverse @ residuals)) ** 2 + variance - variance**2 * inverse.diagonal()
        doubt = (_TAIL + misfit / noise**2) / (_TAIL + 1)
        inverse = np.linalg.inv(covariance + np.diag(noise**2 * doubt))
    return inverse, doubt
