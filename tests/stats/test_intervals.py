import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rcpscan.stats.intervals import Sample, paired_interval, ratio_of_means, wilson
from rcpscan.stats.student import t_quantile, t_tail

VALUES = st.lists(st.floats(1, 1000), min_size=2, max_size=30)


@given(st.floats(-300, 300), st.floats(1, 50_000), st.sampled_from([0.9, 0.95, 0.975]))
def test_student_equals_scipy(t, degrees, probability):
    assert t_tail(t, degrees) == pytest.approx(stats.t.sf(t, degrees), rel=1e-7, abs=1e-300)
    assert t_quantile(probability, degrees) == pytest.approx(stats.t.ppf(probability, degrees), rel=1e-8)


@given(VALUES, VALUES, st.floats(0.1, 10))
def test_ratios_invert_and_scale(top, bottom, factor):
    ratio = ratio_of_means(Sample.of(top), Sample.of(bottom))
    inverse = ratio_of_means(Sample.of(bottom), Sample.of(top))
    scaled = ratio_of_means(Sample.of([factor * value for value in top]), Sample.of(bottom))
    assert ratio.low <= ratio.value <= ratio.high
    assert (1 / inverse.high, scaled.low / factor) == pytest.approx((ratio.low, ratio.low), rel=1e-6)


@given(st.integers(1, 40), st.data())
def test_shares_equal_scipy(before_trials, draw):
    before = draw.draw(st.integers(0, before_trials))
    expected = stats.binomtest(before, before_trials).proportion_ci(method="wilson")
    assert wilson(before, before_trials) == pytest.approx(tuple(expected), abs=1e-12)


def test_paired_interval_is_the_normal_one():
    differences = [1] * 9 + [-1] * 4 + [0] * 87
    assert paired_interval(9, 4, 100) == pytest.approx(
        stats.norm.interval(0.95, 0.05, stats.sem(differences))
    )


@pytest.mark.parametrize("runs", [3, 10, 20])
@pytest.mark.parametrize("shape", ["normal", "lognormal"])
def test_intervals_cover_what_they_claim(runs, shape):
    chance, trials, covered = random.Random(runs), 3000, [0, 0, 0]

    def draw(mean, cv):
        return mean * (chance.gauss(1, cv) if shape == "normal" else math.exp(chance.gauss(-(cv**2) / 2, cv)))

    for _ in range(trials):
        slow, fast = (
            Sample.of([draw(mean, cv) for _ in range(runs)]) for mean, cv in ((160, 0.05), (80, 0.075))
        )
        (low, high), ratio = slow.interval(), ratio_of_means(slow, fast)
        for index, holds in enumerate(
            (low <= 160 <= high, ratio.low <= 2 <= ratio.high, draw(160, 0.05) <= slow.p90())
        ):
            covered[index] += holds / trials
    assert covered[0] == pytest.approx(0.95, abs=0.013)
    assert 0.937 < covered[1] < 0.98
    assert covered[2] == pytest.approx(0.9, abs=0.02)


def test_an_outlier_far_from_a_trimmed_mean_does_not_overflow():
    assert math.isfinite(ratio_of_means(Sample(1, 1e6, 3), Sample(1, 0.1, 3)).high)
