import json

import pytest

import rcpscan
from fixtures import logs
from fixtures.logs import MINUTE_MS, START_MS, event

CELL = "A/results/one/llama2_70b_lora"
TEN = logs.result("A", "one", range(10, 20))
FIRST = f"{CELL}/result_0.txt"


@pytest.fixture
def group_of(folder):
    def analyse(changes):
        files = {name: text for name, text in (TEN | changes).items() if text is not None}
        results = rcpscan.summary(folder(files, "v5.1")).results
        return results.groups[0], {finding.code for finding in results.findings}

    return analyse


@pytest.fixture
def downloaded(github):
    """As MLCommons' own repository serves a round that is not built in."""

    def analyse(changes):
        github.publish(TEN | changes)
        return rcpscan.summary("v6.0").results.groups[0]

    return analyse


def test_score_is_the_olympic_mean_times_the_factor(downloaded, group_of):
    group = downloaded({f"{CELL}/scaling.json": '\ufeff{"scaling_factor": "1.1"}'})
    assert (group.score_raw_minutes, group.score_minutes, group.gpu_minutes_mean) == pytest.approx(
        (14.5, 15.95, 127.6)
    )
    group, _ = group_of({})
    assert (group.org, group.system, group.round, group.rcp_verdict) == ("A", "one", "5.1", "pass")


@pytest.mark.parametrize(
    "text",
    [
        TEN[FIRST].replace("success", "aborted"),
        TEN[FIRST].replace("run_stop", "nothing"),
        TEN[FIRST].replace('"value": 0.001', '"val0.001'),
        TEN[FIRST].replace("0.92,", "0.93,"),
        event("init_start", START_MS - 31 * MINUTE_MS) + TEN[FIRST],
        TEN[FIRST] + TEN[FIRST].replace("17000", "17001"),
        TEN[FIRST].replace("llama2_70b_lora", "flux1"),
        "",
    ],
    ids=["aborted", "unfinished", "damaged", "missed", "slow start", "restarted", "misplaced", "empty"],
)
def test_a_failed_run_counts_as_slowest(group_of, text):
    group, _ = group_of({FIRST: text})
    assert (group.score_minutes, group.runs_slowest) == (pytest.approx(15.5), 1)


def test_two_failed_runs_give_no_score(group_of):
    group, codes = group_of({name: TEN[name].replace("success", "aborted") for name in list(TEN)[1:3]})
    assert (group.score_minutes, group.gpu_minutes_mean, group.rcp_verdict) == (None, None, "fail")
    assert "runs-failed" in codes


def test_too_few_runs_are_marked_and_a_copy_is_no_run(group_of):
    group, codes = group_of({f"{CELL}/result_9.txt": TEN[FIRST]})
    assert (group.runs, group.too_few_runs, group.score_minutes) == (9, True, pytest.approx(14))
    assert {"too-few-runs", "duplicate-run"} <= codes


@pytest.mark.parametrize(
    ("system", "code"),
    [(None, "no-system-file"), ("{", "bad-json"), ('{"number_of_nodes": "2x"}', "bad-json")],
)
def test_without_a_system_file_the_score_stands(group_of, system, code):
    group, codes = group_of({"A/systems/one.json": system})
    assert (group.gpus, group.score_minutes) == (None, pytest.approx(14.5))
    assert code in codes


def test_an_unreadable_factor_or_an_lfs_pointer_withholds_the_score(downloaded, group_of):
    assert downloaded({f"{CELL}/scaling.json": "{}"}).score_minutes is None
    pointer = {
        f"{CELL}/scaling.json": '{"scaling_factor": 1}',
        FIRST: "version https://git-lfs.github.com/spec/v1\n",
    }
    group, codes = group_of(pointer)
    assert group.score_minutes is None
    assert "unreadable-run" in codes


def test_an_open_cpu_system(group_of):
    system = json.loads(TEN["A/systems/one.json"]) | {
        "accelerators_per_node": 0,
        "number_of_nodes": 2.0,
        "division": "Open",
        "status": "onprem",
    }
    group, codes = group_of({"A/systems/one.json": json.dumps(system)})
    assert (group.gpus, group.gpu_minutes_mean, group.rcp_verdict, group.availability) == (
        0,
        None,
        None,
        "Available on-premise",
    )
    assert "division-differs" in codes


def power_logs(window_ms):
    node = (
        event("power_measurement_start", 1000)
        + event("power_reading", 1000 + window_ms, 200)
        + event("conversion_eff", 1000, 0.5)
    )
    node += event("power_reading", 1000 + window_ms / 4, 600) + event(
        "power_measurement_stop", 1000 + window_ms
    )
    files = {
        "node_0.txt": node.replace('"metadata": {}', '"metadata": ""'),
        "sw_0.txt": event("interconnect_power_est", 1, 50),
    }
    return {f"{CELL}/power/result_{run}/{name}": text for run in range(10) for name, text in files.items()}


def test_energy_by_hand(group_of):
    assert group_of(power_logs(4000))[0].energy_joules == pytest.approx((0.5 * 300 + 50) * 14.5 * 60)


@pytest.mark.parametrize(
    "power", [power_logs(0), power_logs(4000) | {f"{CELL}/power/result_4/node_0.txt": None}]
)
def test_unusable_power_logs_leave_the_score(group_of, power):
    group, codes = group_of(power)
    assert (group.energy_joules, group.score_minutes) == (None, pytest.approx(14.5))
    assert "power-unusable" in codes


@pytest.mark.parametrize("part", ["A", "A/results", "A/results/one", CELL])
def test_any_folder_of_a_round_is_recognised(folder, part):
    groups = rcpscan.summary(folder(TEN, "v5.1") / part).groups
    assert groups.select("org", "system", "gpus", "round").rows() == [("A", "one", 8, "5.1")]


def test_a_result_folder_on_its_own_is_scored(folder):
    files = {name.removeprefix(f"{CELL}/"): text for name, text in TEN.items() if name.startswith(CELL)}
    assert rcpscan.summary(folder(files)).groups["score_minutes"].item() == pytest.approx(14.5)


@pytest.fixture
def market(folder):
    def spread(mean):
        return [mean * (1 + (index - 4.5) / 500) for index in range(10)]

    files = logs.result("A", "small", spread(40), model="Synthetic B200") | logs.result(
        "A", "large", spread(24), nodes=2, model="Synthetic B200"
    )
    files |= logs.result("B", "slow", spread(40.02), model="Synthetic B200") | logs.result(
        "C", "other", spread(20), model="Synthetic GB200"
    )
    return folder(files, "v5.1")


def test_ranks_ties_fronts_and_series(market):
    summary = rcpscan.summary(market, deadline="30m")
    assert summary.groups.select("system", "tied_with_previous", "pareto").rows() == [
        ("other", None, True),
        ("large", False, True),
        ("small", False, True),
        ("slow", True, False),
    ]
    assert summary.steps["efficiency"].to_list() == pytest.approx([40 / 24 / 2])
    assert not summary.groups["recommended"].any(), "accelerator-minutes do not compare across chips"


@pytest.mark.parametrize(("gb200", "chosen"), [(9, "other"), (10, "large")])
def test_the_cheapest_system_that_fits(market, gb200, chosen):
    groups = rcpscan.summary(market, deadline="30m", prices={"b200": 4, "GB200": gb200}).groups
    assert groups.filter("recommended")["system"].to_list() == [chosen]
    assert groups.filter(system="large")["cost_mean"].item() == pytest.approx(16 * 24 / 60 * 4)


def test_filters(market):
    assert (
        rcpscan.summary(market, accelerator="B200", submitter="a,c", availability="onprem").groups.height == 2
    )
    with pytest.raises(rcpscan.InputError, match="The source has: closed"):
        rcpscan.summary(market, division="open")
