"""Refit rcpscan/stats/scaling_constants.json on the back-test: `python -m scripts.scaling_constants`.

It takes a few minutes and draws nothing at random. The loss is the absolute log error, plus a little of a
Laplace likelihood so that the deviations mean something, plus a pull towards the starting values.
The fit leaves out two guards that the back-test includes: the odd tilt, and staying between neighbours.
"""

import json
import math
from typing import NamedTuple

import numpy as np

from benchmarks.backtest import EARLY, alone, benchmarks, cases_of, far
from rcpscan.analysis.prediction import Evidence, entry_of
from rcpscan.records.groups import Group
from rcpscan.stats.scaling_model import as_arrays, departures, robust_whitening
from rcpscan.stats.scaling_prior import FILE, Constants, Points, Results, among, towards

STEPS, RATE, NUDGE = 60, 0.12, 1e-5
LIKELIHOOD, PULL, SMOOTHING = 0.05, 0.3, 0.02
THIN = 0.3
"""The weight of a case with less evidence than the back-test's main ones."""
SIGNED = np.array([name.endswith("_knee") for name in Constants._fields])


class Problem(NamedTuple):
    """One benchmark's cases, as masks over its results."""

    results: Results
    seen: np.ndarray
    at: Points
    log_cost: np.ndarray
    weight: np.ndarray


def problem_of(groups: list[Group]) -> Problem:
    plain = cases_of(groups)
    thin = alone(plain) + far(plain)
    cases, evidence = plain + thin, Evidence(groups)
    known = [set(map(entry_of, case.evidence)) for case in cases]
    at = Points(
        np.log([case.gpus for case in cases]),
        np.array([evidence.chips.index(case.hardware) for case in cases]),
        np.array([evidence.rounds.index(case.round) for case in cases]),
    )
    return Problem(
        as_arrays(evidence.results()),
        np.array([[entry in entries for entry in evidence.times] for entries in known]),
        at,
        np.log([case.minutes * case.gpus for case in cases]),
        np.array([1 if len(case.sizes) > 1 else THIN for case in plain] + [THIN] * len(thin)),
    )


def constants_at(position: np.ndarray) -> Constants:
    """All but the knees move by factors, and so stay positive."""
    start = np.array(Constants())
    return Constants(*np.where(SIGNED, start + position, start * np.exp(position)).tolist())


def pieces(constants: Constants, problem: Problem) -> list[np.ndarray]:
    """All through which the constants reach a prediction."""
    results, seen = problem.results, problem.seen
    return [
        among(constants, results),
        np.array(constants.noise**2),
        departures(constants, results, seen),
        *towards(constants, results, seen, problem.at),
    ]


def assess(constants: Constants, problem: Problem) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each case's error in deviations, and the loss's derivative by each of `pieces`, with doubts fixed."""
    covariance, _, residuals, trend, cross, variance = pieces(constants, problem)
    weights, gains, doubts = np.zeros((3, *cross.shape))
    for case, seen in enumerate(problem.seen):
        known = residuals[case, seen]
        whiten, doubts[case, seen] = robust_whitening(covariance[np.ix_(seen, seen)], constants.noise, known)
        inverse = whiten.T @ whiten
        weights[case, seen], gains[case, seen] = inverse @ known, inverse @ cross[case, seen]
    error = trend + (cross * weights).sum(axis=1) - problem.log_cost
    deviation = np.sqrt(variance - (cross * gains).sum(axis=1))
    size = np.hypot(error, SMOOTHING)
    by_mean = problem.weight * error / size * (1 + LIKELIHOOD / deviation)
    by_variance = problem.weight * LIKELIHOOD * (1 - size / deviation) / (2 * deviation**2)
    through_mean, through_variance = by_mean[:, None] * weights, by_variance[:, None] * gains
    through_inverse = through_variance - through_mean
    return abs(error) / deviation, [
        gains.T @ through_inverse,
        (gains * through_inverse * doubts).sum(),
        by_mean[:, None] * gains,
        by_mean,
        through_mean - 2 * through_variance,
        by_variance,
    ]


def gradient(position: np.ndarray, problem: Problem) -> np.ndarray:
    """Only the cheap `pieces` are differenced, so each case is solved once and not once a constant."""
    _, derivatives = assess(constants_at(position), problem)

    def linearised(moved: np.ndarray) -> float:
        pairs = zip(derivatives, pieces(constants_at(moved), problem), strict=True)
        return sum(np.vdot(derivative, piece) for derivative, piece in pairs)

    nudged = [linearised(position + nudge) for nudge in NUDGE * np.eye(len(position))]
    return (np.array(nudged) - linearised(position)) / NUDGE


def fit(spans: list[list[Group]]) -> Constants:
    """By Adam with a falling rate. The width is then set so that 90% of the cases are held."""
    problems = [problem_of(groups) for groups in spans if cases_of(groups)]
    position, mean, square = np.zeros((3, len(SIGNED)))
    for step in range(1, STEPS + 1):
        slope = PULL * position + sum(gradient(position, problem) for problem in problems)
        mean, square = 0.8 * mean + 0.2 * slope, 0.95 * square + 0.05 * slope**2
        direction = mean / (1 - 0.8**step) / (np.sqrt(square / (1 - 0.95**step)) + 1e-3)
        position -= RATE * math.cos(math.pi / 2 * (step - 1) / STEPS) * direction
    constants = constants_at(position)
    misses = np.concatenate([assess(constants, problem)[0] for problem in problems])
    weights = np.concatenate([problem.weight for problem in problems])
    return constants._replace(width=float(np.quantile(misses, 0.9, weights=weights, method="inverted_cdf")))


def main() -> None:
    spans = benchmarks()
    early = [[group for group in groups if group.rules.round <= EARLY] for groups in spans]
    sets = {
        name: {field: float(f"{value:.3g}") for field, value in fit(chosen)._asdict().items()}
        for name, chosen in (("all", spans), (EARLY, early))
    }
    FILE.write_text(json.dumps(sets, indent=1) + "\n", encoding="ascii")


if __name__ == "__main__":
    main()
