import math

import pytest

from rcpscan.stats.scaling_model import Model, Result
from rcpscan.stats.scaling_prior import fitted


def series(curve, sizes, chip=0, round_number=0, submitter=0):
    return [Result(gpus, chip, round_number, submitter, curve(gpus)) for gpus in sizes]


def minutes(results, gpus, chip=0, round_number=0):
    return math.exp(Model(results, fitted()).predict(gpus, chip, round_number)[0])


def amdahl(gpus):
    return 2 + 800 / gpus


@pytest.mark.parametrize("gpus", [4, 24, 96, 512])
def test_it_follows_amdahls_law(gpus):
    assert minutes(series(amdahl, [8, 16, 32, 64, 128, 256]), gpus) == pytest.approx(amdahl(gpus), rel=0.1)


def test_a_benchmark_that_scales_badly_at_every_size_overrules_the_prior():
    results = series(lambda gpus: 900 / math.sqrt(gpus), [2, 4, 8, 16, 32])
    assert minutes(results, 64) == pytest.approx(900 / 8, rel=0.1)
    assert minutes(results, 1) == pytest.approx(900, rel=0.1)


def test_a_chip_with_one_size_borrows_the_shape_of_another():
    lone, sizes = [Result(8, 1, 0, 0, 90.0)], [8, 32, 128]
    scales = minutes(series(lambda gpus: 800 / gpus, sizes) + lone, 128, chip=1)
    stalls = minutes(series(lambda gpus: 20 + 640 / gpus, sizes) + lone, 128, chip=1)
    assert stalls > 3 * scales


def test_one_slow_submitter_among_several_barely_moves_it():
    clean = [each for who in range(4) for each in series(amdahl, [8, 32], submitter=who)]
    spoilt = [*clean[1:], clean[0]._replace(minutes=4 * clean[0].minutes)]
    assert minutes(spoilt, 16) == pytest.approx(minutes(clean, 16), rel=0.03)


def test_a_newer_rounds_gain_carries_to_sizes_that_only_the_older_ran():
    results = series(amdahl, [8, 16, 64]) + series(lambda gpus: 0.8 * amdahl(gpus), [8, 16], round_number=1)
    assert minutes(results, 64, round_number=1) == pytest.approx(0.8 * amdahl(64), rel=0.08)


def test_the_interval_widens_with_distance():
    model = Model(series(amdahl, [8, 16, 32]), fitted())
    near, further, furthest = (model.predict(gpus, 0, 0)[1] for gpus in (24, 64, 256))
    assert 0 < near < further < furthest
