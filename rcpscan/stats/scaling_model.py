"""A Gaussian process that weighs one benchmark's results against `scaling_prior`, and doubts outliers."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rcpscan.stats.scaling_prior import Constants, Points, Results, among, chip_work, towards, trend

_TAIL = 2.0
"""The degrees of freedom of a result's noise: some published times are four times their peers'."""
_REWEIGHTINGS = 3
_ODD_SHARE, _ODD_TILT = 0.03, 0.4
"""Set by hand: how often a benchmark loses efficiency at every size, and that slope's deviation."""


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
        self._whiten, _ = robust_whitening(among(constants, self._results), constants.noise, residuals)
        self._residuals = self._whiten @ residuals
        self._counts = self._whiten @ self._results.points.log_count
        self._tilt, self._tilt_variance = _tilt(self._counts @ self._residuals, self._counts @ self._counts)

    def predict(self, count: int, chip: int, round_number: int) -> tuple[float, float]:
        """The logarithm of the minutes, and half the width of its 90% interval."""
        at = Points(np.array([math.log(count)]), np.array([chip]), np.array([round_number]))
        (expected,), (cross,), (variance,) = towards(self._constants, self._results, self._seen, at)
        link = self._whiten @ cross
        lever = math.log(count) - link @ self._counts
        log_cost = float(expected + link @ self._residuals + lever * self._tilt)
        deviation = math.sqrt(variance - link @ link + lever**2 * self._tilt_variance)
        # The tenth decimal depends on the number of BLAS threads.
        return round(log_cost - math.log(count), 5), round(self._constants.width * deviation, 5)


def _tilt(signal: float, information: float) -> tuple[float, float]:
    """The mean and variance of an extra slope over log count, which is zero unless the results insist."""
    variance = 1 / (information + _ODD_TILT**-2)
    mean = variance * signal
    against = (1 / _ODD_SHARE - 1) * _ODD_TILT / math.sqrt(variance) * math.exp(-mean * signal / 2)
    chance = 1 / (1 + against)
    return chance * mean, chance * (variance + (1 - chance) * mean**2)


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


def robust_whitening(
    covariance: np.ndarray, noise: float, residuals: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The inverse Cholesky factor under Student's t noise, and each result's multiple of the usual variance.

    With a plain inverse, the intervals' seventh digit would depend on the number of BLAS threads.
    """
    doubt = np.ones(len(residuals))
    for _ in range(_REWEIGHTINGS):
        variance = noise**2 * doubt
        inverse = np.linalg.inv(covariance + np.diag(variance))
        misfit = (variance * (inverse @ residuals)) ** 2 + variance - variance**2 * inverse.diagonal()
        doubt = (_TAIL + misfit / noise**2) / (_TAIL + 1)
    return np.linalg.inv(np.linalg.cholesky(covariance + np.diag(noise**2 * doubt))), doubt
