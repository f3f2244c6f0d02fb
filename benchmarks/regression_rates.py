"""False alarms and detection of the regression rule, on real runs.

`python -m benchmarks.regression_rates DLRMV4_LOGS` exits 1 if a rate misses its goal. The published runs
come from the built-in rounds.
"""

import random
import sys

import rcpscan
from rcpscan.analysis.check.regression import judge_runs
from rcpscan.records.checks import Tolerances
from rcpscan.records.runs import Phases, Run

RUNS, RELEASES = 10, 5000
ROUNDS = ("v5.1", "v5.0")


def worsened(run: Run, time: float, samples: float) -> Run:
    phases = run.phases and Phases(**{name: minutes * time for name, minutes in run.phases})
    changes = {
        "minutes_to_target": run.minutes_to_target * time,
        "samples_to_target": run.samples_to_target and run.samples_to_target * samples,
    }
    return run.model_copy(update=changes | {"phases": phases})


def rates(groups: list[list[Run]], time: float, samples: float, releases: int) -> tuple[float, float]:
    """The shares of releases, and of groups, judged regressed. Both sides are drawn with replacement."""
    chance = random.Random(0)
    changed = [[worsened(run, time, samples) for run in runs] for runs in groups]
    flagged = [
        [
            judge_runs(chance.choices(old, k=RUNS), chance.choices(new, k=RUNS), Tolerances()).verdict
            == "regressed"
            for old, new in zip(groups, changed, strict=True)
        ]
        for _ in range(releases)
    ]
    return sum(map(any, flagged)) / releases, sum(map(sum, flagged)) / releases / len(groups)


def left_out(groups: list[list[Run]], time: float) -> tuple[float, int]:
    """The share of runs judged regressed against the rest of their own group, and how many there are."""
    timed = [[run for run in runs if run.minutes_to_target] for runs in groups]
    flagged = [
        judge_runs(runs[:index] + runs[index + 1 :], [worsened(run, time, 1)], Tolerances()).verdict
        == "regressed"
        for runs in timed
        if len(runs) > 2
        for index, run in enumerate(runs)
    ]
    return sum(flagged) / len(flagged), len(flagged)


def runs_of(source: str) -> list[list[Run]]:
    return list(rcpscan.summary(source, offline=True).results.runs_by_group().values())


def main(dlrmv4: str) -> bool:
    real, is_met = runs_of(dlrmv4), True
    for name, groups in {**{name: runs_of(name) for name in ROUNDS}, "DLRMv4": real}.items():
        (alarms, count), (quarter, _), (doubled, _) = (left_out(groups, time) for time in (1, 1.25, 2))
        print(
            f"{name}, {count:,} runs left out in turn: {alarms:.1%} false alarms; caught {quarter:.1%} at "
            "25% "
            f"slower and {doubled:.1%} at twice as slow"
        )
        is_met &= name not in ROUNDS or (alarms <= 0.02 and doubled >= 0.95)
    alarms = rates(real, 1, 1, RELEASES)[0]
    slower, hungrier = rates(real, 1.1, 1, RELEASES)[1], rates(real, 1, 1.2, RELEASES)[1]
    print(f"False alarms, a release of {len(real)} groups: {alarms:.1%}")
    print(f"Detection of a uniform 10% slowdown, a group: {slower:.1%}")
    print(f"Detection of 20% more samples, a group: {hungrier:.1%}")
    return is_met and alarms <= 0.05 and min(slower, hungrier) >= 0.95


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1]))
