"""The rule of a regression check, at its edges."""

import math
import re

import pytest
from scipy import stats

import rcpscan
from fixtures import logs
from fixtures.generated import CRASHED, MISSED
from fixtures.scenes import around
from rcpscan.analysis.check.metrics import compare_values
from rcpscan.records.checks import Tolerances

STEADY, NOISY = around(100, 5), [80, 90, 100, 110, 120]


def scaled(values, factor):
    return [value * factor for value in values]


@pytest.mark.parametrize(
    ("before", "after", "verdict", "improved", "needed"),
    [
        (STEADY, scaled(STEADY, 1.029), "ok", False, None),
        (STEADY, scaled(STEADY, 1.031), "regressed", False, None),
        (STEADY, scaled(STEADY, 1 / 1.029), "ok", False, None),
        (STEADY, scaled(STEADY, 1 / 1.031), "ok", True, None),
        (NOISY, NOISY, "inconclusive", False, 25),
        (NOISY, scaled(NOISY, 1.2), "inconclusive", False, 12),
        (NOISY, scaled(NOISY, 0.8), "ok", False, None),
        (NOISY, [109], "ok", False, None),
        (NOISY, [111], "inconclusive", False, 35),
        ([100], NOISY, "ok", False, None),
        ([100], [100], "inconclusive", False, 3),
        ([100, 100], [104], "regressed", False, None),
    ],
)
def test_one_figure(before, after, verdict, improved, needed):
    test = compare_values(before, after, Tolerances())
    assert (test.verdict, test.improved, test.runs_needed) == (verdict, improved, needed)
    assert (test.before, test.after) == pytest.approx((sum(before) / len(before), sum(after) / len(after)))
    assert test.ratio == pytest.approx(test.after / test.before)


def test_two_runs_are_held_to_the_baselines_spread():
    old, new = [math.log(each) for each in NOISY], [math.log(120), math.log(130)]
    error = stats.tstd(old) * math.sqrt(1 / 5 + 1 / 2)
    reach = math.exp(stats.t.ppf(0.975, 4) * error)
    test = compare_values(NOISY, [120, 130], Tolerances())
    p = stats.t.sf((stats.tmean(new) - stats.tmean(old)) / error, 4)
    assert (test.low, test.high, test.p) == pytest.approx((1.25 / reach, 1.25 * reach, p))


@pytest.fixture
def check(desk):
    def run(new, old=None, **options):
        # One batch, and not nights.
        sides = [desk.folder(files, "logs") for files in (old or batch(around(30, 5), 0), new)]
        (group,) = rcpscan.check(*sides, **options).results.groups
        return group

    return run


def batch(minutes, first=20, **changes):
    return {
        f"job{seed}.log": logs.lora_run(seed, each, **{"start_ms": logs.START_MS + seed * 10**6} | changes)
        for seed, each in enumerate(minutes, first)
    }


SAME, LONGER = around(30.01, 5), {"values": (1.0, 0.98, 0.95, 0.92)}


@pytest.mark.parametrize(
    ("new", "verdict", "explanation"),
    [
        (batch(SAME), "ok", "Within tolerance."),
        (
            batch(around(33, 5)),
            "regressed",
            "Worse: time to target +10.0% and steady time per sample +10.0%. Cause: slower steps.",
        ),
        (
            batch(around(24, 5)),
            "ok",
            "Improved: time to target -20.0% and steady time per sample -20.0%. Cause: faster steps.",
        ),
        (
            batch(around(22.5, 5), **LONGER),
            "regressed",
            "Worse: progress to target +33.3%. Cause: more samples. Improved: steady time per sample -25.0%.",
        ),
        (
            batch(around(18, 5), **LONGER),
            "ok",
            "Improved: time to target -20.0% and steady time per sample -40.0%. Cause: faster steps.",
        ),
        (batch([22.5], **LONGER), "ok", "Improved: steady time per sample -25.0%."),
        (batch(around(22.5, 5), batch=16, **LONGER), "ok", "Improved: steady time per sample -25.0%."),
        (
            batch([27, 30, 33, 36]),
            "inconclusive",
            "Neither clearly worse nor within tolerance: time to target +5.0% and steady time per sample "
            "+5.0%. Cause: slower steps. About 55 runs a side would decide it.",
        ),
        (
            batch([*SAME, 46]),
            "regressed",
            "Far slower than any run of the baseline: job25.log (46.0 minutes).",
        ),
        (batch([20, 26, 38]), "ok", "Within tolerance."),
    ],
    ids=[
        "same",
        "slower",
        "faster",
        "samples",
        "bought",
        "one run",
        "batch",
        "noisy",
        "stray",
        "noisy and faster",
    ],
)
def test_the_verdict_and_its_words(check, new, verdict, explanation):
    group = check(new)
    assert (group.verdict, group.explanation) == (verdict, explanation)


@pytest.mark.parametrize(
    ("minutes", "verdict", "causes"), [(15.01, "ok", ["faster steps"]), (20, "regressed", ["more GPUs"])]
)
def test_twice_the_gpus_must_halve_the_time(desk, minutes, verdict, causes):
    sides = [
        desk.folder(logs.result("A", "box", around(each), nodes=nodes))
        for each, nodes in ((30, 1), (minutes, 2))
    ]
    (group,) = rcpscan.check(*sides).results.groups
    assert (group.verdict, group.causes, group.timed_by) == (verdict, causes, "score")
    assert (group.time.ratio, group.gpu_minutes.ratio) == pytest.approx((minutes / 30, minutes / 15))
    assert f"score {minutes / 30 - 1:+.1%}" in group.explanation


@pytest.mark.parametrize(
    ("bad", "what"),
    [
        (batch([30], 25, **CRASHED), "1 stopped short of the target, with no run_stop"),
        (batch([30], 25, **MISSED), "1 did not reach the target"),
        (batch([30.3], 25, status=None), "1 ended without a run_stop"),
        (batch([30.3], 25, status="aborted"), "1 ended without success"),
        ({"job25.log": ""}, "1 cannot be read"),
    ],
)
def test_one_failed_run_is_a_regression(check, bad, what):
    group = check(batch(SAME) | bad)
    assert (group.verdict, group.failed) == ("regressed", 1)
    assert group.explanation == f"1 of 6 new runs failed: {what} (job25.log)."


def test_no_run_stop_is_asked_for_where_the_baseline_mostly_has_none(check):
    old = batch(around(30, 2), 0) | batch(around(30.1, 2), 2, status=None)
    assert check(batch(SAME, status=None), old).verdict == "ok"
    assert check(batch(SAME, status=None), old | batch([30.2], 4)).failed == 5


def test_a_run_with_nothing_to_be_held_to_fails_only_where_the_baseline_had_something(check):
    def bare(files):
        return {name: text.replace("eval_", "other_") for name, text in files.items()}

    assert check(bare(batch(SAME)), bare(batch(around(30, 5), 0))).failed == 0
    assert check(bare(batch(SAME))).failed == 5
    assert check(batch([30], **MISSED), bare(batch(around(30, 5), 0))).failed == 1


def test_scores_are_compared_and_not_the_means(desk):
    sides = [desk.folder(logs.result("A", "box", each)) for each in (around(30), [*around(33, 8), 32, 44])]
    (group,) = rcpscan.check(*sides).results.groups
    assert (group.time.before, group.time.after) == pytest.approx((30, 33))


def test_more_gpus_and_a_longer_time_are_both_causes(desk):
    sides = [desk.folder(logs.result("A", "box", around(30 * nodes), nodes=nodes)) for nodes in (1, 2)]
    assert rcpscan.check(*sides).results.groups[0].causes == ["more GPUs", "slower steps"]


def test_without_times_progress_decides(check):
    def untimed(files):
        return {name: re.sub(r'"time_ms": \d+, ', "", text) for name, text in files.items()}

    group = check(untimed(batch(SAME, **LONGER)), untimed(batch(around(30, 5), 0)))
    assert (group.verdict, group.causes) == ("regressed", ["more samples"])
    group = check(untimed(batch(SAME, samples=1101)))
    assert (group.verdict, group.explanation) == (
        "inconclusive",
        "One side lacks the times or the progress to compare.",
    )


@pytest.mark.parametrize(
    ("new", "verdict"),
    [
        # Further samples are excused only by a time that is over a tenth shorter.
        (batch(around(30 / 1.09 * 0.75, 5), **LONGER), "regressed"),
        (batch(around(30 / 1.11 * 0.75, 5), **LONGER), "ok"),
        # Three runs are enough for progress to decide.
        (batch(around(22.5, 3), **LONGER), "regressed"),
        # With another batch size, a longer step is no fault.
        (batch(SAME, batch=16, samples=550), "ok"),
        # A noisy set is ok if it is faster by more than the tolerance.
        (batch([20, 29, 38]), "ok"),
        (batch([21, 29.5, 38]), "inconclusive"),
    ],
)
def test_which_figures_decide(check, new, verdict):
    assert check(new).verdict == verdict


def test_speed_that_took_many_more_gpus_stays_an_open_question(desk):
    noisy = [10, 12, 14, 16, 17, 18, 19, 20, 22, 24]
    sides = [
        desk.folder(logs.result("A", "box", each, nodes=nodes))
        for each, nodes in ((around(30), 1), (noisy, 2))
    ]
    (group,) = rcpscan.check(*sides).results.groups
    assert (group.verdict, group.time.improved, group.runs_needed > 10) == ("inconclusive", True, True)
    assert (group.baseline.score_minutes, group.new.score_minutes) == pytest.approx((30, 17.25))
