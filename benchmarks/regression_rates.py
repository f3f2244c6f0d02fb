"""False alarms and detection of the regression rule, by resampling real runs.

`python -m benchmarks.regression_rates DLRMV4_LOGS` exits 1 if a rate misses its goal.
"""

import random
import sys

import rcpscan
from rcpscan.analysis.check.regression import judge_runs
from rcpscan.records.checks import Tolerances
from rcpscan.records.runs import Phases, Run

RUNS, RELEASES = 10, 5000


def worsened(run: Run, time: float, samples: float) -> Run:
    phases = Phases(**{name: minutes * time for name, minutes in run.phases})
    changes = {
        "minutes_to_target": run.minutes_to_target * time,
        "samples_to_target": run.samples_to_target * samples,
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


if __name__ == "__main__":
    real = list(rcpscan.summary(sys.argv[1]).results.runs_by_group().values())
    alarms = rates(real, 1, 1, RELEASES)[0]
    slower, hungrier = rates(real, 1.1, 1, RELEASES)[1], rates(real, 1, 1.2, RELEASES)[1]
    print(f"False alarms, a release of {len(real)} groups: {alarms:.1%}")
    print(f"Detection of a uniform 10% slowdown, a group: {slower:.1%}")
    print(f"Detection of 20% more samples, a group: {hungrier:.1%}")
    sys.exit(alarms > 0.05 or min(slower, hungrier) < 0.95)
