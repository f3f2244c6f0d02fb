"""The reference figures of the real logs, from independent scripts."""

import csv

import pytest

import rcpscan


def about(*values, within=0.0006):
    return pytest.approx(list(values), abs=within)


@pytest.fixture(scope="module")
def summary(dlrmv4):
    return rcpscan.summary(dlrmv4, price=3, deadline="2h")


@pytest.mark.parametrize(
    ("column", "expected"),
    {
        "gpus": [8, 16, 32],
        "samples_mean": [69_271_552, 87_736_320, 112_967_680],
        "samples_cv": about(0.05644, 0.07191, 0.06682, within=6e-6),
        "minutes_mean": about(159.613, 112.025, 83.317),
        "minutes_low": about(155.682, 108.094, 81.137),
        "minutes_high": about(163.544, 115.956, 85.498),
        "minutes_cv": about(0.05262, 0.07498, 0.05593, within=6e-6),
        "gpu_minutes_mean": about(1276.905, 1792.406, 2666.154),
        "speedup": about(1, 1.425, 1.916),
        "phases_startup_minutes": about(13.749, 13.712, 14.502),
        "phases_warmup_minutes": about(1.894, 3.146, 3.392),
        "phases_steady_minutes": about(101.088, 66.735, 45.347),
        "phases_evaluation_minutes": about(42.881, 28.432, 20.076),
        "samples_per_gpu_second": about(1427.6, 1369.5, 1297.5, within=0.06),
        "minutes_p90": about(171.041, 123.453, 89.657),
        "met_deadline": [0, 17, 20],
        "cost_mean": about(63.85, 89.62, 133.31, within=0.006),
        "evaluation_interval": [2_293_760] * 3,
    }.items(),
)
def test_groups(summary, column, expected):
    assert summary.groups[column].to_list() == expected


def test_steps(summary):
    steps = summary.steps.to_dict(as_series=False)
    assert steps["speedup"] == about(1.425, 1.345, 1.916)
    assert steps["speedup_low"] + steps["speedup_high"] == about(
        1.367, 1.288, 1.850, 1.486, 1.403, 1.984, within=0.002
    )
    assert steps["efficiency"] + steps["gpu_minutes_ratio"] == about(0.712, 0.672, 0.479, 1.404, 1.487, 2.088)
    assert [steps[f"gpu_minutes_ratio_{end}"][-1] for end in ("low", "high")] == about(
        2.017, 2.162, within=0.002
    )
    assert steps["extra_gpu_hours_per_hour_saved"] == about(10.833, 30.436, 18.209)
    assert [steps[f"split_{part}"][-1] for part in ("samples", "throughput", "overhead")] == about(
        1.6308, 1.1003, 1.1637, within=6e-5
    )


def test_words(summary):
    assert "1.92× faster" in summary.headline
    for phrase in (
        "2.088 = 1.631 × 1.100 × 1.164",
        "90.9%",
        "20 of 20",
    ):
        assert phrase in " ".join(repr(summary).split())
    assert summary.findings.is_empty()


def test_sensitivity(summary):
    *targets, what_if = summary.results.decisions[0].scenarios
    assert [each.target for each in targets] == [0.74, 0.745, 0.755, 0.76]
    assert [each.speedup for each in targets] == about(1.922, 1.916, 1.923, 1.954)
    assert list(what_if.minutes.values()) == about(125.524, 89.696, 67.011)
    assert what_if.recommended.endswith("/16384")


@pytest.mark.parametrize(("deadline", "gpus"), [("3h", [8]), ("120m", [32]), ("1h", [])])
def test_deadlines_and_billing(dlrmv4, deadline, gpus):
    groups = rcpscan.summary(dlrmv4, price=3, deadline=deadline, billing="1h").groups
    assert groups.filter("recommended")["gpus"].to_list() == gpus
    assert groups["cost_mean"].to_list() == about(72, 103.2, 192)


def test_runs_that_miss_withhold_the_comparison(dlrmv4):
    assert rcpscan.summary(dlrmv4, target=0.760788).groups["converged"].to_list() == [20, 20, 20]
    summary = rcpscan.summary(dlrmv4, target=0.77, deadline="100h")
    assert summary.groups["converged"].to_list() == [13, 18, 19]
    assert summary.groups["speedup"].null_count() == summary.groups["gpu_minutes_ratio"].null_count() == 3
    assert not summary.groups["recommended"].any()
    assert "converged runs only" in repr(summary)
    assert "AUC ≥ 0.77" in summary.headline


def test_first_crossings_of_every_set(data, dlrmv4, unpacked):
    folders = [dlrmv4, *unpacked.glob("*llm_*")]
    runs = {
        (run.benchmark, run.batch_size, run.seed): run
        for each in folders
        for run in rcpscan.summary(each).results.runs
    }
    expected = list(csv.DictReader((data / "expected" / "rcp-sets-runs.csv").read_text().splitlines()))
    assert len(runs) == len(expected) == 137
    for row in expected:
        run = runs[row["set"], int(row["batch_size"]), int(row["seed"])]
        assert row["path"].endswith(run.path)
        assert (run.samples_to_target, run.value_at_target) == (
            int(row["samples_at_first_crossing"]),
            float(row["value_at_first_crossing"]),
        )
        assert run.minutes_to_target == (
            int(row["ms_to_first_crossing"]) / 60_000 if row["ms_to_first_crossing"] else None
        )


@pytest.mark.parametrize(
    ("name", "minutes"),
    [("llm_post_training", about(161.1, 139.6, 150.4, within=0.06)), ("llm_moe_pretraining", [None] * 3)],
)
def test_sets_at_a_constant_gpu_count(unpacked, name, minutes):
    summary = rcpscan.summary(unpacked / name)
    assert summary.groups["minutes_mean"].to_list() == minutes
    assert "constant at 256, so this series is over batch size" in summary.headline


@pytest.mark.parametrize(("version", "count"), [("v5.1", 184), ("v4.1", 153)])
def test_rounds_equal_the_official_tools(data, unpacked, version, count):
    results = rcpscan.summary(unpacked / f"training_results_{version}").results
    groups = {(group.org, group.system, group.benchmark): group for group in results.groups}
    scores, verdicts = (
        list(csv.DictReader((data / "expected" / f"{version}-{name}.csv").read_text().splitlines()))
        for name in ("scores", "rcp")
    )
    assert len(groups) == len(scores) == len(verdicts) == count
    for row in scores:
        group = groups[row["org"], row["system"], row["benchmark"]]
        assert group.score_minutes == pytest.approx(float(row["score_minutes"]), abs=1e-9)
        assert (group.gpus, group.runs_slowest, group.availability) == (
            int(row["accelerators"]),
            int(row["runs_dropped"]),
            row["availability"],
        )
        assert group.energy_joules == (
            pytest.approx(float(row["energy_joules"])) if row["energy_joules"] else None
        )
    for row in verdicts:
        group = groups[row["org"], row["system"], row["benchmark"]]
        assert group.rcp_verdict == row["verdict"]
        expected = (float(row[name]) for name in ("submission_mean", "rcp_mean", "rcp_min", "norm_factor"))
        assert [group.rcp.mean, group.rcp.reference_mean, group.rcp.bound, group.rcp.norm_factor] == about(
            *expected, within=2e-4
        )


def test_series_ties_and_findings_of_a_round(unpacked):
    source = unpacked / "training_results_v5.1"
    results = rcpscan.summary(source).results
    groups = results.groups_by_id()
    benchmarks = [groups[series.groups[0]].benchmark for series in results.series]
    assert (benchmarks.count("llama2_70b_lora"), benchmarks.count("llama31_8b")) == (11, 7)
    (florida,) = (
        each for each in results.series if "Florida" in each.groups[0] and each.groups[0].endswith("_8b")
    )
    assert [groups[key].score_minutes for key in florida.groups[:6]] == about(
        93.687, 59.561, 35.682, 18.1, 11.569, 10.024
    )
    assert sum(each.code == "shared-logs" for each in results.findings) == 4
    assert sum(each.code == "rcp-written-rules" and "slack" in each.message for each in results.findings) == 4
    b200 = rcpscan.summary(source, benchmark="llama2_70b_lora", accelerator="B200").groups.filter(gpus=8)
    assert (b200.height, b200["tied_with_previous"][1:].sum()) == (11, 8)


def test_a_selection_of_a_studys_logs_says_so(dlrmv4):
    summary = rcpscan.summary(dlrmv4 / "gbs_8192")
    assert summary.groups["gpus"].to_list() == [8]
    assert "without 40 of its logs" in " ".join(repr(summary).split())
