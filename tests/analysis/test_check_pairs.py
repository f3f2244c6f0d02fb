"""Like with like: which groups are a pair, and what the check says of their difference."""

import pytest

import rcpscan
from fixtures import logs


def runs(seeds, slower=1.0, place="", **changes):
    return {
        f"{place}run{seed}.log": logs.log(seed=seed, block=8 * slower * (1 + seed % 5 / 200), **changes)
        for seed in seeds
    }


@pytest.fixture
def check(folder):
    return lambda old, new: rcpscan.check(folder(old, "old"), folder(new, "new")).results


def test_a_faster_delivery_pairs_whatever_it_is_called(check):
    slower_to_learn = {"values": (0.6, 0.7, 0.72, 0.76), "evaluation": 0.1}
    results = check(runs(range(5)), runs(range(5, 10), 0.6, platform="other", batch=4096, **slower_to_learn))
    (group,) = results.groups
    assert (results.verdict, group.time.improved, group.samples.verdict) == ("ok", True, "regressed")


def test_a_renamed_platform_pairs_at_each_batch_size(check):
    results = check(logs.scaling_set(5), logs.scaling_set(5, first_seed=9, platform="renamed"))
    assert [(group.status, group.verdict) for group in results.groups] == [("compared", "ok")] * 2


@pytest.mark.parametrize("changes", [{"platform": "Syn-Thetic"}, {"place": "later/"}, {"rate": 0.5}])
def test_slower_runs_do_not_escape_as_a_group_of_their_own(check, changes):
    results = check(runs(range(5)), runs(range(5)) | runs(range(5, 10), 2, **changes))
    assert sorted(group.verdict for group in results.groups) == ["ok", "regressed"]


def test_loose_logs_pair_with_a_result_folder(check):
    own = logs.result("Me", "box", range(120, 130), platform="box", rate=0.5)
    loose = {name.rpartition("/")[2]: text for name, text in own.items() if name.endswith(".txt")}
    (group,) = check(logs.result("A", "one", range(100, 110)), loose).groups
    assert (group.verdict, group.gap.total_minutes) == ("regressed", pytest.approx(20))
    assert "opt_base_learning_rate" in [each.name for each in group.differences]


def test_two_vendors_are_compared_by_score(check):
    theirs = logs.result("B", "two", [*range(80, 89), 500], model="Synthetic X2")
    (group,) = check(logs.result("A", "one", range(100, 110)), theirs).groups
    assert (group.timed_by, group.time.ratio) == ("score", pytest.approx(84.5 / 104.5))
    assert group.gap.total_minutes == pytest.approx(-20)
    assert ("Synthetic X1", "Synthetic X2") in [(each.before, each.after) for each in group.differences]


def test_the_parts_of_the_gap(check):
    new = logs.log((0.6, 0.7, 0.72, 0.76), seed=2, block=9, evaluation=2.5, startup=5)
    gap = check({"a.log": logs.log()}, {"b.log": new}).groups[0].gap
    parts = gap.samples_minutes, gap.step_minutes, gap.evaluation_minutes, gap.startup_minutes
    assert (*parts, gap.total_minutes) == pytest.approx((10, 4, 2, 3, 19))


@pytest.mark.parametrize(("share", "verdict"), [(1, "regressed"), (0.5, "ok")])
def test_twice_the_gpus_must_halve_the_time(check, share, verdict):
    minutes = [share * each for each in range(100, 110)]
    (group,) = check(
        logs.result("A", "one", range(100, 110)), logs.result("A", "two", minutes, nodes=2)
    ).groups
    assert (group.verdict, group.gpu_minutes.ratio) == (verdict, pytest.approx(2 * share))


def test_a_change_of_precision_comes_first(check):
    def in_format(name, seeds):
        setting = logs.event("lowest_numerical_precision_in_linear", logs.START_MS, name)
        start = logs.event("init_stop", logs.START_MS)
        return {path: text.replace(start, setting + start) for path, text in runs(seeds).items()}

    (group,) = check(in_format("bf16", range(3)), in_format("fp8", range(3, 6))).groups
    assert group.changes == ["Precision changed: lowest_numerical_precision_in_linear bf16 to fp8."]


def test_rounds_are_compared_by_score():
    results = rcpscan.check("v5.0", "v5.1", benchmark="llama31_405b", submitter="NVIDIA").results
    (group,) = (group for group in results.groups if group.status == "compared")
    assert (group.new.gpus, round(group.time.ratio, 3), results.verdict) == (512, 0.698, "ok")


def test_rounds_that_the_table_keeps_apart_get_no_ratio():
    results = rcpscan.check("v1.0", "v1.1", benchmark="rnnt").results
    assert "incomparable" in {group.status for group in results.groups}
    assert results.verdict == "inconclusive"
    assert not any(group.time for group in results.groups)


def test_an_open_result_does_not_succeed_a_closed_one_of_its_name():
    groups = rcpscan.check("v1.0", "v1.1", benchmark="bert", submitter="Google").results.groups
    assert {group.status for group in groups if "tpu-v4-4096-TF" in group.label} == {"added", "gone"}
