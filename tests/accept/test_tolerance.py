"""A system as good as promised passes the suggested tolerance 19 times in 20."""

import random
from collections import defaultdict
from copy import replace
from statistics import fmean

import pytest

from rcpscan.analysis.tolerance import suggested_tolerance
from rcpscan.commands.load import load
from rcpscan.records.settings import Settings
from rcpscan.sources.resolver import Resolver

WORLDS = {
    "even": lambda chance: chance.gauss(10, 0.6),
    "skewed": lambda chance: 9 + chance.expovariate(1),
    "by whole evaluations": lambda chance: (
        chance.choices([9, 10.3, 11.6], [5, 4, 1])[0] * chance.gauss(1, 0.004)
    ),
}


@pytest.fixture(scope="module")
def published():
    groups = defaultdict(list)
    for group in load("v5.1", Settings(), Resolver(offline=True)).dataset.groups:
        if group.setup.division == "closed" and group.timing.minutes:
            groups[group.rules.name].append(group)
    return groups


def score(times):
    return fmean(sorted(times)[1:-1])


def with_times(group, times):
    runs = (replace(group.runs[0], minutes_to_stop=each, slowest_because=None, copies=()) for each in times)
    return replace(
        group, runs=tuple(runs), score=replace(group.score, score_minutes=score(times), runs_slowest=0)
    )


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize(
    ("benchmark", "results"), [("llama2_70b_lora", 1), ("llama2_70b_lora", 5), ("llama31_405b", 4)]
)
def test_fresh_deliveries_pass_19_times_in_20(published, world, benchmark, results):
    """The tolerance sees a few results; the deliveries are drawn from the world behind them."""
    chance, model = random.Random(1), published[benchmark][0]

    def delivery():
        return [WORLDS[world](chance) for _ in range(model.rules.runs_required)]

    scores = [score(delivery()) for _ in range(2000)]
    rates = []
    for _ in range(30):
        seen = [with_times(model, delivery()) for _ in range(results)]
        limit = fmean(scores) * (1 + suggested_tolerance(seen, seen))
        rates.append(fmean(each <= limit for each in scores))
    assert 0.93 < fmean(rates) < 0.995


def test_published_systems_pass_their_own_scores_19_times_in_20(published):
    chance, rates, bare = random.Random(2), defaultdict(list), []
    for name, groups in published.items():
        alike = defaultdict(list)
        for group in groups:
            alike[group.chip, group.system.gpus].append(group)
        for like in alike.values():
            tolerance = suggested_tolerance(like, groups)
            for group in like:
                draws = (chance.choices(group.timing.times, k=group.rules.runs_required) for _ in range(200))
                ratios = [score(draw) / group.timing.minutes for draw in draws]
                rates[name].append(fmean(ratio <= 1 + tolerance for ratio in ratios))
                bare.append(fmean(ratio <= 1 for ratio in ratios))
    assert 0.95 <= fmean(rate for own in rates.values() for rate in own) < 0.985
    assert min(map(fmean, rates.values())) > 0.94
    assert fmean(bare) < 0.6
