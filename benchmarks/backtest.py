"""Hide each published size in turn and predict it: `python -m benchmarks.backtest`.

Prints the table of the method page, and exits 1 if the error or the coverage misses its goal.
"""

import math
import sys
from collections import defaultdict
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from rcpscan.analysis.prediction import Predictor
from rcpscan.commands.load import load
from rcpscan.records.groups import Group
from rcpscan.records.settings import Settings
from rcpscan.sources.resolver import Resolver
from rcpscan.stats.scaling_prior import Constants, fitted

EARLY = "4.1"
"""The last round behind the constants that are tested on the rounds after it."""
HEADER = "| Cases | Number | Linear | Power | Log-log | Amdahl | rcpscan | Ratio | Held | Width | Refused |"
GOAL, COVERAGE = 0.65, (0.85, 0.95)


class Case(NamedTuple):
    model: str
    round: str
    hardware: str
    gpus: int
    minutes: float
    """The hidden results' median."""
    evidence: list[Group]

    @property
    def series(self) -> list[Group]:
        return [
            each for each in self.evidence if (each.hardware, each.rules.round) == (self.hardware, self.round)
        ]

    @property
    def sizes(self) -> list[int]:
        return sorted({group.system.gpus for group in self.series})

    @property
    def between(self) -> bool:
        return self.sizes[0] < self.gpus < self.sizes[-1]


class Outcome(NamedTuple):
    case: Case
    errors: list[float]
    """Absolute log errors: the four baselines', then the predictor's."""
    held: bool
    half_width: float
    """NaN for a refusal."""


def benchmarks() -> list[list[Group]]:
    """The closed Training results, by model and span."""
    spans = defaultdict(list)
    for group in load("published", Settings(), Resolver(offline=True)).dataset.groups:
        is_closed = group.rules.suite == "Training" and group.setup.division == "closed"
        if is_closed and group.system.gpus and group.timing.minutes:
            spans[group.rules.model, group.rules.span].append(group)
    return [spans[key] for key in sorted(spans)]


def cases_of(groups: list[Group]) -> list[Case]:
    """Each round, chip and count that has another size beside it, without itself and later rounds."""
    cells = [(group.rules.round, group.hardware, group.system.gpus) for group in groups]
    placed = list(zip(cells, groups, strict=True))
    cases = []
    for hidden in sorted(set(cells)):
        minutes = median(group.timing.minutes for cell, group in placed if cell == hidden)
        evidence = [group for cell, group in placed if cell != hidden and cell[0] <= hidden[0]]
        cases.append(Case(groups[0].rules.model, *hidden, minutes, evidence))
    return [case for case in cases if case.sizes]


def alone(cases: list[Case]) -> list[Case]:
    """With no other chip or round to lean on, as for a new benchmark."""
    return [case._replace(evidence=case.series) for case in cases if len(case.sizes) > 1]


def far(cases: list[Case]) -> list[Case]:
    """With nothing on any chip above a quarter of the count."""
    cut = [
        case._replace(evidence=[group for group in case.evidence if group.system.gpus * 4 <= case.gpus])
        for case in cases
    ]
    return [case for case in cut if len(case.sizes) > 1]


def narrowed(spans: list[list[Group]]) -> list[Case]:
    """As near as the catalogue comes to the cases of the independent reference figures."""
    kept = (groups for groups in spans if groups[0].rules.model not in ("maskrcnn", "minigo", "dlrm"))
    available = ([each for each in groups if "Available" in each.system.availability] for groups in kept)
    return [case for groups in available for case in cases_of(groups) if len(case.sizes) > 1]


def baselines(case: Case) -> list[float]:
    """Log minutes by linear speedup, a power law, log-log interpolation and Amdahl's law."""
    series, sizes = case.series, np.array(case.sizes)
    times = np.array([median(each.timing.minutes for each in series if each.system.gpus == n) for n in sizes])
    x, y, at = np.log(sizes), np.log(times), math.log(case.gpus)
    nearest = abs(x - at).round(9).argmin()
    linear = y[nearest] + x[nearest] - at
    if len(sizes) == 1:
        return [linear, math.nan, math.nan, math.nan]
    start = min(max(np.searchsorted(x, at) - 1, 0), len(x) - 2)
    power, local = (
        np.polyval(np.polyfit(x[part], y[part], 1), at) for part in (slice(None), slice(start, start + 2))
    )
    return [linear, power, local, math.log(amdahl(sizes, times, case.gpus))]


def amdahl(sizes: np.ndarray, times: np.ndarray, gpus: int) -> float:
    """a + b/N on relative error. A negative part is dropped, so that every case has a positive time."""
    terms, at = np.column_stack([1 / times, 1 / (sizes * times)]), np.array([1, 1 / gpus])
    parts = np.linalg.lstsq(terms, np.ones(len(sizes)))[0]
    if parts.min() >= 0:
        return parts @ at
    kept = parts.argmax()
    return terms[:, kept].sum() / (terms[:, kept] ** 2).sum() * at[kept]


def judge(case: Case, constants: Constants | None = None) -> Outcome:
    errors = [abs(guess - math.log(case.minutes)) for guess in baselines(case)]
    answer = Predictor(case.evidence, constants).predict(case.hardware, case.gpus)
    if isinstance(answer, str):
        # A refusal must not flatter: it is charged the worst baseline's error, and counts as a miss.
        return Outcome(case, [*errors, np.nanmax(errors)], False, math.nan)
    errors.append(abs(math.log(answer.minutes / case.minutes)))
    return Outcome(
        case, errors, answer.low <= case.minutes <= answer.high, math.log(answer.high / answer.minutes)
    )


def ratio(outcomes: list[Outcome]) -> float:
    """The predictor's mean absolute log error over Amdahl's."""
    return fmean(each.errors[-1] for each in outcomes) / fmean(each.errors[-2] for each in outcomes)


def coverage(outcomes: list[Outcome]) -> float:
    return fmean(each.held for each in outcomes)


def row(name: str, outcomes: list[Outcome]) -> str:
    errors = np.expm1(np.mean([each.errors for each in outcomes], axis=0))
    widths = np.array([each.half_width for each in outcomes])
    cells = [name, str(len(outcomes)), *(f"{error:.1%}" for error in errors), f"{ratio(outcomes):.2f}"]
    cells += [
        f"{coverage(outcomes):.0%}",
        f"{math.expm1(np.nanmedian(widths)):.0%}",
        str(np.isnan(widths).sum()),
    ]
    return "| " + " | ".join("" if cell.startswith("nan") else cell for cell in cells) + " |"


def main() -> int:
    spans = benchmarks()
    cases = [case for groups in spans for case in cases_of(groups)]
    outcomes = [judge(case) for case in cases if len(case.sizes) > 1]
    late = [each for each in outcomes if each.case.round > EARLY]
    held_to_goals = {
        "All": outcomes,
        "Between measured sizes": [each for each in outcomes if each.case.between],
        "Outside them": [each for each in outcomes if not each.case.between],
        f"After v{EARLY}, constants fitted up to it": [judge(each.case, fitted(EARLY)) for each in late],
    }
    others = {
        f"After v{EARLY}, constants fitted on all": late,
        "Available only; no maskrcnn, minigo or dlrm": [judge(case) for case in narrowed(spans)],
        "One other size": [judge(case) for case in cases if len(case.sizes) == 1],
        "No other chip or round": [judge(case) for case in alone(cases)],
        "Nothing above a quarter of the size": [judge(case) for case in far(cases)],
    }
    print(HEADER)
    print("|---" + "|--:" * 10 + "|")
    for name, chosen in (held_to_goals | others).items():
        print(row(name, chosen))
    calibrated = all(COVERAGE[0] <= coverage(each) <= COVERAGE[1] for each in held_to_goals.values())
    return 0 if calibrated and ratio(outcomes) <= GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
