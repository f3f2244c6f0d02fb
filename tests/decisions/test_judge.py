"""Scores, RCP verdicts and reasons, and what a delivery makes of them."""

import json
from statistics import fmean

import pytest

import rcpscan
from fixtures import logs
from fixtures.generated import CRASHED, FLAWS, MISSED, backdated, with_one_seed
from fixtures.scenes import around
from rcpscan.analysis.judge.rcp_bounds import Interpretation, Point, lower_bound, reference_points, run_test
from rcpscan.records.convergence import RcpTest
from rcpscan.records.standings import Fault, Reason, acted_on, decisive, ruling_on, worst
from rcpscan.rules.book import shipped_rulebook

LORA = "llama2_70b_lora"
TIMES = [9.0, 9.1, 9.2, 9.3, 9.4, 9.5, 9.6, 9.7, 9.8, 12.0]
FACTOR = 3178.6666666666665 / 3000
RULES = shipped_rulebook().rules_for(LORA, "5.1")
runs = logs.lora_runs


@pytest.fixture
def sheet(desk):
    def accept(files, promised="20m", bid=None, **options):
        asked = {"round": "5.1", "bid": bid and desk.folder(bid, "bid")} | options
        return rcpscan.accept(desk.folder(files, "delivery"), promised, **asked).results

    return accept


def stated(reason):
    return {key: value for key, value in reason.model_dump(exclude={"message"}).items() if value}


REASONS = {
    "nine runs": (runs(TIMES[:9]), {"code": "too-few-runs", "found": 9, "allowed": 10}),
    "copies": (runs([9] * 8 + [10, 11]), {"code": "too-few-runs", "found": 3, "allowed": 10}),
    "still going": (
        runs(TIMES[:9]) | runs([5], 9, **CRASHED),
        {"code": "too-few-runs", "found": 9, "allowed": 10},
    ),
    "two miss": (
        runs(TIMES[:8]) | runs([5, 6], 8, **MISSED),
        {
            "code": "runs-failed",
            "verdict": "rejected",
            "path": "run_8.log",
            "names": ["run_8.log", "run_9.log"],
        }
        | {"found": 2, "allowed": 1, "detail": "its status is aborted"},
    ),
    "too fast": (
        runs(TIMES, samples=500),
        {"code": "rcp", "verdict": "rejected", "found": 1500, "allowed": pytest.approx(2961, abs=1)}
        | {"detail": "batch size in the table"},
    ),
    "beyond the table": (
        runs(TIMES, batch=2048),
        {"code": "rcp", "found": 3300, "detail": "the batch size is above the table's largest"},
    ),
    "no batch size": (
        {name: text.replace("global_batch_size", "other") for name, text in runs(TIMES).items()},
        {"code": "rcp-untested", "detail": "the logs have no global_batch_size"},
    ),
    "no progress": (
        runs(TIMES, progress_key="other"),
        {"code": "rcp-untested", "detail": "the evaluations have no usable samples_count"},
    ),
    "open": (FLAWS["open division"](runs(TIMES)), {"code": "open-division"}),
    "two configurations": (
        runs(TIMES[:5]) | runs(TIMES[5:], 5, batch=16),
        {"code": "mixed", "names": [f"{LORA}/synthetic/8", f"{LORA}/synthetic/16"], "found": 2},
    ),
    "one result of two batch sizes": (
        logs.result("A", "box", TIMES) | logs.result("A", "box", TIMES[:1], batch=16),
        {"code": "mixed", "names": ["batch size"]},
    ),
    "an empty log": (
        runs(TIMES) | {"run_10.log": ""},
        {"code": "unreadable", "path": "run_10.log", "names": ["run_10.log"], "found": 1}
        | {"detail": "it holds no MLLOG event"},
    ),
    "strays": (
        runs(TIMES) | {"a.7z": "x", "b.rar": "x", "notes.md": "x", "SHA256SUMS": "x"},
        {"code": "not-read", "path": "a.7z", "names": ["a.7z", "b.rar"], "found": 2},
    ),
    "a gap": (
        runs(TIMES[:4]) | runs(TIMES[4:], 6),
        {"code": "runs-withheld", "names": ["4", "5"]},
    ),
    "one seed": (
        runs(TIMES) | with_one_seed(runs(TIMES[:3])),
        {"code": "repeated-seed", "path": "run_0.log", "names": ["1"], "found": 3},
    ),
    "a seed twice": (
        runs(TIMES) | with_one_seed(runs(TIMES[:1])),
        {"code": "repeated-seed", "path": "run_0.log", "names": ["1"], "found": 2},
    ),
    "backdated": (
        runs(TIMES) | {f"x/y/{name}": text for name, text in backdated(runs([9.45], 10)).items()},
        {"code": "off-the-clock", "path": "x/y/run_10.log", "line": 22, "names": ["run_10.log"], "found": 1},
    ),
    "another benchmark": (
        runs(TIMES) | runs([30], 10, benchmark="other"),
        {"code": "unknown-benchmark", "path": "run_10.log", "names": ["run_10.log"], "found": 1},
    ),
    "none of it": (runs(TIMES, benchmark="bert"), {"code": "no-runs"}),
    "too slow": (
        runs(around(21)),
        {"code": "too-slow", "verdict": "rejected", "found": pytest.approx(21), "allowed": 20},
    ),
}


@pytest.mark.parametrize("case", REASONS)
def test_each_reason_has_its_data(sheet, case):
    files, expected = REASONS[case]
    (row,) = sheet(files, f"{LORA}=20m").benchmarks
    expected = {"verdict": "incomplete"} | expected
    assert (row.verdict, list(map(stated, row.reasons))) == (expected["verdict"], [expected])


def test_an_accepted_row_says_what_was_judged(sheet):
    files = logs.result("A", "box", TIMES, samples=1000, nodes=2, model="NVIDIA B200-SXM-180GB")
    results = sheet(files, "10m", tolerance="2%")
    assert results.benchmarks[0].model_dump() == {
        "benchmark": LORA,
        "verdict": "accepted",
        "promised_minutes": 10,
        "limit_minutes": 10.2,
        "score_raw_minutes": pytest.approx(9.45),
        "scaling_factor": pytest.approx(FACTOR),
        "score_minutes": pytest.approx(9.45 * FACTOR),
        "runs": 10,
        "runs_required": 10,
        "rcp_verdict": "pass",
        "round": "5.1",
        "round_origin": "set by --round",
        "target": RULES.target_text,
        "system": "box",
        "chip": "B200",
        "gpus": 16,
        "batch_size": 8,
        "reasons": [],
    }
    assert [(run.benchmark, run.attempt, run.seed, run.minutes, run.use) for run in results.runs] == [
        (LORA, 1, seed, pytest.approx(minutes), "dropped" if seed in (0, 9) else "averaged")
        for seed, minutes in enumerate(TIMES)
    ]


@pytest.mark.parametrize(("promised", "verdict"), [("9.45m", "accepted"), ("9.44999m", "rejected")])
def test_the_limit_itself_is_kept(sheet, promised, verdict):
    assert sheet(runs(TIMES), promised).verdict == verdict


def test_a_raw_score_over_the_limit_needs_no_factor(sheet):
    (row,) = sheet(runs(TIMES, progress_key="other"), "9m").benchmarks
    assert (row.score_minutes, [each.code for each in row.reasons]) == (None, ["rcp-untested", "too-slow"])
    assert (row.verdict, row.system) == ("rejected", "synthetic")


def test_what_becomes_of_each_run(sheet):
    files = runs(TIMES) | runs([5], 10, **CRASHED) | runs([TIMES[3]], 11)
    results = sheet(files)
    uses = {run.seed: run.use for run in results.runs}
    assert [uses[seed] for seed in (0, 9, 10)] == ["dropped", "averaged", "failed: it has no run_stop"]
    assert sorted([uses[3], uses[11]]) == ["a copy", "averaged"]
    (row,) = results.benchmarks
    assert (row.verdict, row.runs, row.score_minutes) == ("accepted", 10, pytest.approx(fmean(TIMES[1:])))
    assert {run.use for run in sheet(runs(TIMES[:2])).runs} == {"not scored"}
    mixed = sheet(runs(TIMES[:5]) | runs(TIMES[5:], 5, batch=16))
    assert ({run.use for run in mixed.runs}, mixed.benchmarks[0].runs) == ({"not scored"}, 10)


def test_of_two_copies_the_slower_stop_counts(sheet):
    stop_ms = logs.START_MS + 20 * logs.DAY_MS + (TIMES[4] + 0.05) * logs.MINUTE_MS
    late = logs.lora_run(20, TIMES[4], status=None) + logs.event("run_stop", round(stop_ms), status="success")
    (row,) = sheet(runs(TIMES) | {"late.log": late}).benchmarks
    assert row.score_minutes == pytest.approx(9.45 + 0.05 / 8)


def test_two_empty_logs_are_two_runs_and_each_folder_has_its_own_numbers(sheet):
    (row,) = sheet(runs(TIMES) | {"run_10.log": "", "run_11.log": ""}).benchmarks
    assert [(each.code, each.found) for each in row.reasons] == [("unreadable", 2)]
    files = {f"{'ab'[at % 2]}/run_{at}.log": logs.lora_run(at, minutes) for at, minutes in enumerate(TIMES)}
    assert sheet(files).benchmarks[0].reasons[0].names == list("12345678")


def test_the_bids_runs_prove_nothing(sheet):
    results = sheet(runs(TIMES), bid=runs(TIMES[:2]))
    (row,) = results.benchmarks
    assert list(map(stated, row.reasons)) == [
        {"code": "not-new", "verdict": "incomplete", "path": "run_0.log", "line": 22}
        | {"names": ["run_0.log", "run_1.log"], "found": 2, "allowed": 10, "detail": "the bid"}
    ]
    assert (row.runs, [run.use for run in results.runs[:3]]) == (
        8,
        ["from the bid", "from the bid", "averaged"],
    )
    assert results.findings == []


def test_what_differs_from_the_bid_is_said(sheet):
    bid = logs.result("A", "box", around(8, 2), model="NVIDIA B200")
    files = logs.result("A", "box", TIMES, nodes=2, model="NVIDIA H200-SXM5") | runs(
        [30], 10, benchmark="bert"
    )
    results = sheet(files, f"{LORA}=20m", bid=bid)
    assert [(each.code, each.stage, each.group, each.message) for each in results.findings] == [
        ("unlike-the-bid", "asked", None, f"The GPU count of {LORA} is 16, and in the bid 8."),
        ("unlike-the-bid", "asked", None, f"The chip of {LORA} is H200 SXM, and in the bid B200."),
        (
            "seeds-of-the-bid",
            "asked",
            None,
            "2 of 10 runs have a seed of the bid's, as its logs with edited times would.",
        ),
        (
            "not-promised",
            "logs",
            "bert/synthetic/8",
            "Nothing is promised of bert, so its runs are not judged.",
        ),
    ]
    assert sheet(logs.result("A", "box", TIMES), bid=runs([8], 50)).findings == []


def test_a_promise_without_a_name_is_of_the_bids_benchmark(sheet):
    bid = runs([8], 50, benchmark="bert")
    assert list(map(stated, sheet(runs(TIMES), bid=bid).benchmarks[0].reasons)) == [
        {"code": "other-benchmark", "verdict": "incomplete", "names": [LORA]}
    ]
    assert sheet(runs(TIMES), f"{LORA}=20m", bid=bid).verdict == "accepted"
    with pytest.raises(rcpscan.InputError, match=rf"has bert and {LORA}\. .* bert=9\.5m\.$"):
        sheet(runs(TIMES) | bid)
    assert sheet(runs(TIMES) | runs([30], 10, benchmark="other")).benchmarks[0].benchmark == LORA


LARGE = {"benchmark": "llama31_405b", "values": (5.9, 5.7, 5.5), "batch": 1152}


def test_with_no_round_the_strictest_stands(sheet):
    (row,) = sheet(runs([12.9, 13, 13.1], samples=100_000, **LARGE), round=None).benchmarks
    assert (row.verdict, row.round, row.score_minutes) == (
        "accepted",
        "5.0",
        pytest.approx(13 * 322_560 / 300_000),
    )
    assert row.round_origin == "the strictest that fits, as none is named"
    assert sheet(runs(TIMES), round=None).benchmarks[0].round == "6.1"
    (row,) = sheet(runs([12.9, 13, 13.1], samples=87_000, **LARGE), round=None).benchmarks
    assert (row.rcp_verdict, list(map(stated, row.reasons))) == (
        "untested",
        [{"code": "round-in-doubt", "verdict": "incomplete", "names": ["5.0", "5.1", "6.0"]}],
    )


def test_a_results_file_is_a_run_whatever_it_holds(sheet):
    crash = {f"A/results/box/{LORA}/result_0.txt": logs.lora_run(0, 5, **CRASHED)}
    (row,) = sheet(logs.result("A", "box", TIMES) | crash).benchmarks
    assert (row.verdict, row.runs) == ("accepted", 10)


def test_each_promise_has_its_own_runs(sheet):
    results = sheet(
        runs(TIMES) | runs([12.9, 13, 13.1], 10, samples=110_000, **LARGE),
        {LORA: "9m", "llama31_405b": "14m"},
    )
    assert [(row.verdict, row.runs) for row in results.benchmarks] == [("rejected", 10), ("accepted", 3)]
    assert "not-promised" not in [each.code for each in results.findings]


def test_only_the_logs_themselves_count(desk):
    source = desk.folder(runs(TIMES), "logs")
    (source.parent / "saved.json").write_text(rcpscan.summary(source).to_json())
    for name, setting in (("narrow", f'benchmark = "{LORA}"'), ("easy", "target = 0.96")):
        (source.parent / f"{name}.toml").write_text(f'source = "logs"\n{setting}\n')
    reasons = [
        list(map(stated, rcpscan.accept(source.parent / name, "20m").results.benchmarks[0].reasons))
        for name in ("saved.json", "narrow.toml", "easy.toml")
    ]
    easy = {"names": [RULES.judged_at(0.96, None).target_text], "detail": RULES.target_text}
    assert reasons == [
        [{"verdict": "incomplete", "code": code} | more]
        for code, more in (("saved-results", {}), ("filtered", {}), ("other-target", easy))
    ]


def test_doubts_come_before_failures_and_failures_before_the_score():
    doubt = Reason(code=Fault.NOT_NEW)
    failed, slow = (Reason(code=code, verdict="rejected") for code in (Fault.RUNS_FAILED, Fault.TOO_SLOW))
    cases = ([slow, failed, doubt], [slow, failed], [slow], [])
    assert [decisive(each) for each in cases] == [[doubt], [failed], [slow], []]
    assert [ruling_on(each) for each in cases] == ["incomplete", "rejected", "rejected", "accepted"]
    assert (worst(["accepted", "incomplete"]), worst(["incomplete", "rejected"])) == (
        "incomplete",
        "rejected",
    )
    assert (acted_on("bid", cases[0]), acted_on("accept", cases[0])) == ([slow, failed], cases[0])


def scored(desk, files, **options):
    results = desk.summary(desk.folder(files, "logs"), **{"round": "5.1"} | options)
    return results.groups[0], [
        (each.code, each.path, each.message) for each in results.findings if each.stage != "asked"
    ]


def test_runs_that_may_still_be_going_leave_the_score_provisional(desk):
    group, _ = scored(desk, runs(TIMES) | runs([5], 10, **CRASHED))
    assert (group.score_minutes, group.provisional, group.runs_to_go) == (pytest.approx(9.45), True, 0)
    assert (group.rcp_verdict, group.rcp.mean, group.runs_slowest) == ("untested", 3300, 0)
    assert group.rcp.reason == "1 of 11 runs without a run_stop: still going, killed or unreadable"
    assert [(each.code, each.names) for each in group.reasons] == [
        ("unfinished", ["run_10.log"]),
        ("rcp-untested", []),
    ]
    group, findings = scored(desk, runs(TIMES[:4]))
    assert (group.runs_required, group.runs_to_go, group.too_few_runs, group.provisional) == (
        10,
        6,
        True,
        True,
    )
    assert findings == [("rcp-provisional", None, "The RCP pass is provisional, on 4 of 10 runs.")]


def test_a_results_unfinished_run_is_its_slowest(desk):
    path = f"A/results/box/{LORA}/result_0.txt"
    group, findings = scored(desk, logs.result("A", "box", TIMES) | {path: logs.lora_run(0, 5, **CRASHED)})
    assert (group.score_minutes, group.runs_slowest) == (pytest.approx(fmean(TIMES[2:])), 1)
    assert (group.provisional, group.rcp_verdict, group.reasons) == (False, "pass", [])
    assert ("counts-as-slowest", path, "Counts as the slowest run: it has no run_stop.") in findings


@pytest.mark.parametrize(
    ("files", "verdict", "factor", "said"),
    [
        (runs(TIMES, samples=1000), "pass", FACTOR, []),
        (
            runs(TIMES, samples=900),
            "fail",
            1,
            ["RCP fail: the runs converge faster than the reference allows; batch size in the table."],
        ),
        (
            runs(TIMES[:3], batch=2048),
            "missing",
            1,
            ["RCP missing (provisional, on 3 of 10 runs): the batch size is above the table's largest."],
        ),
        (FLAWS["open division"](runs(TIMES, samples=900)), None, 1, []),
        (
            runs(TIMES, samples=1000) | {"scaling.json": '{"scaling_factor": 0.8}'},
            "pass",
            FACTOR,
            [
                "Its scaling.json says 0.800000, which only a published result keeps; "
                "the RCP test gives 1.059556."
            ],
        ),
        (runs(TIMES, samples=1000) | {"scaling.json": '{"scaling_factor": 1.0595556}'}, "pass", FACTOR, []),
    ],
    ids=["pass", "fail", "missing", "open", "own factor", "right factor"],
)
def test_the_factor_follows_the_verdict(desk, files, verdict, factor, said):
    group, findings = scored(desk, files)
    assert (group.rcp_verdict, group.scaling_factor) == (verdict, pytest.approx(factor))
    assert group.score_minutes == pytest.approx(group.score_raw_minutes * factor)
    assert [message for _, _, message in findings] == said


def test_what_depends_on_the_round_is_left_unknown(desk):
    group, findings = scored(desk, runs([12.9, 13, 13.1], samples=100_000, **LARGE), round=None)
    assert (group.rcp_verdict, group.rcp.table, group.score_minutes) == ("pass", "v6.0", None)
    assert group.rcp.table_origin.startswith("the source names no round")
    said = {code: message for code, _, message in findings}
    assert said["rcp-factor"].endswith("depends on the round; name one with --round.")
    assert said["rcp-written-rules"].endswith("hull and allow the extra slack in v5.0 only, would say fail.")
    group, findings = scored(desk, runs([12.9, 13, 13.1], samples=87_000, **LARGE), round=None)
    assert (group.rcp_verdict, group.rcp.reason) == ("untested", "the verdict depends on the round")
    assert (
        "rcp-round",
        None,
        "No RCP verdict: it differs between rounds 5.0, 5.1 and 6.0. Name one with --round.",
    ) in findings


def metered(watts, nodes=1, switch=50):
    node = logs.event("power_measurement_start", 1000) + logs.event("power_reading", 2000, watts)
    files = {f"node_{at}.txt": node + logs.event("power_measurement_stop", 2000) for at in range(nodes)}
    return files | {"sw_0.txt": logs.event("interconnect_power_est" if switch else "other", 1, switch)}


@pytest.mark.parametrize(
    ("usual", "fifth", "watts", "said"),
    [
        (metered(200), metered(200), 250, []),
        (metered(200, switch=0), metered(200, switch=0), 200, [("switch-power", "info", "add no energy.")]),
        (
            metered(200),
            metered(200, 2),
            None,
            [("power-unusable", "warning", "numbers of nodes. The score stands.")],
        ),
        (metered(200), {}, None, [("power-unusable", "warning", "no node power log. The score stands.")]),
    ],
    ids=["metered", "silent switch", "more nodes", "no log"],
)
def test_energy_is_that_of_the_scored_runs(desk, usual, fifth, watts, said):
    files = logs.result("A", "box", TIMES, samples=1000)
    for run in range(10):
        own = fifth if run == 4 else usual
        files |= {f"A/results/box/{LORA}/power/result_{run}/{name}": text for name, text in own.items()}
    results = desk.summary(desk.folder(files))
    assert results.groups[0].energy_joules == (watts and pytest.approx(watts * 9.45 * 60 * FACTOR))
    assert [(each.code, each.severity) for each in results.findings] == [each[:2] for each in said]
    assert all(each.message.endswith(end) for each, (*_, end) in zip(results.findings, said, strict=True))


@pytest.mark.parametrize(
    ("listed", "batch", "outcome", "only"),
    [
        ([3000, 3300, 3600], 8, "equal", ([], [])),
        ([3000, 3300, 3600, 3600.1234], 8, "part of the list", ([], [3600.123])),
        ([3000, 3300, 3900], 8, "differs", ([3600], [3900])),
        ([3000, 3300, 3600], 16, "not in the table", ([3000, 3300, 3600], [])),
    ],
)
def test_an_audit_sets_the_crossings_beside_the_list(desk, listed, batch, outcome, only):
    files = {f"{each}.log": logs.lora_run(each, 9, samples=each, status=None) for each in (1000, 1100, 1200)}
    entry = {"Benchmark": LORA, "BS": batch, "samples to converge": listed}
    table = desk.folder({"own.json": json.dumps({"entry": entry})}) / "own.json"
    found = rcpscan.rcp(desk.folder(files, "logs"), table=table, audit=True)
    (audit,), (group,) = found.audits, found.results.groups
    assert (audit.group, audit.outcome, audit.only_in_logs, audit.only_in_table) == (group.id, outcome, *only)
    assert (audit.logged, audit.listed) == (3, len(listed) if batch == 8 else 0)
    assert (group.rcp.table, group.rcp.table_origin, group.rcp.mean) == (
        "own.json",
        "given with --table",
        3300,
    )


def test_an_audit_uses_the_table_of_the_verdict(desk):
    found = rcpscan.rcp(desk.folder(runs(TIMES), "logs"), audit=True)
    assert (found.audits[0].outcome, found.audits[0].listed) == ("differs", len(RULES.rcp_lists[8]))
    assert found.results.groups[0].rcp.table_version.startswith("mlperf-logging")


@pytest.mark.parametrize(("trained", "verdict"), [(3_000_000, "pass"), (1000, "fail")])
def test_early_bert_results_may_pass_by_their_train_samples(desk, trained, verdict):
    shape = {"benchmark": "bert", "values": (0.5, 0.6, 0.73), "batch": 256, "samples": 600_000}
    shape |= {"progress_key": "epoch_num"}
    event = logs.event("train_samples", logs.START_MS, trained)
    files = {name: event + text for name, text in runs(TIMES, **shape).items()}
    group, _ = scored(desk, files, round="1.0")
    assert (group.rcp_verdict, group.rcp.reason.endswith(", by train_samples")) == (
        verdict,
        verdict == "pass",
    )


def test_a_round_without_a_table_gives_no_verdict_and_no_factor(desk):
    group, _ = scored(desk, runs(TIMES, samples=1000), round="9.9")
    assert (group.rcp_verdict, group.scaling_factor) == ("untested", 1)
    assert group.rcp.reason == "the round has no table for this benchmark"


TABLE = {4: [50] * 4, 8: [8, 10, 10, 12], 16: [30] * 4, 24: [29] * 4, 32: [28, 30, 30, 40], 64: [1]}


def test_the_table_is_pruned():
    checker = [Point(8, 10, 2**0.5, 2), Point(24, 29, 0, 2), Point(32, 30, 22**0.5, 2)]
    assert reference_points(TABLE | {24: [20] * 4}, 1, Interpretation()) == [
        checker[0],
        Point(24, 20, 0, 2),
        checker[2],
    ]
    assert reference_points(TABLE, 1, Interpretation()) == [checker[0], checker[2]]
    bulging = {1: [10] * 3, 2: [19] * 3, 3: [29] * 3, 4: [30] * 3}
    sizes = [
        [point.batch_size for point in reference_points(bulging, 1, Interpretation(convex_hull=hull))]
        for hull in (False, True)
    ]
    assert sizes == [[1, 2, 4], [1, 4]]
    assert len(reference_points({1: [1] * 3, 2: [2] * 3, 3: [3] * 3}, 1, Interpretation())) == 3
    assert reference_points(TABLE, 1, Interpretation(trimmed_deviation=True))[0].deviation == 0
    assert reference_points({}, 1, Interpretation()) == []


def test_the_bound():
    # t(0.95, 24) is 1.710882.
    bound = 100 - 1.710882 * 10 * (1 / 18 + 1 / 8) ** 0.5
    assert lower_bound(Point(8, 100, 10, 18), RULES, Interpretation()) == pytest.approx(bound)
    slack = RULES._replace(rcp_slack=5)
    assert lower_bound(Point(8, 100, 10, 18), slack, Interpretation()) == pytest.approx(bound - 5)
    assert lower_bound(Point(8, 100, 10, 18), slack, Interpretation(slack=False)) == pytest.approx(bound)
    assert lower_bound(Point(8, 1, 10, 18), RULES, Interpretation()) == 0
    # t(0.95, 1) is 6.313752.
    fewest = lower_bound(Point(8, 100, 1, 1), RULES._replace(runs_required=3), Interpretation())
    assert fewest == pytest.approx(100 - 6.313752 * 2**0.5)


@pytest.mark.parametrize(
    ("values", "batch", "verdict", "reason", "figures"),
    [
        ([1, 100, 999], 8, "pass", "batch size in the table", (100, 8, 100, 0, 100, 0, 1)),
        ([1, 80, None], 8, "fail", "batch size in the table", (80, 8, 100, 0, 100, -20, 1.25)),
        ([1, 80, 999], 4, "missing", "held against the smallest", (80, 8, 100, 0, 100, -20, 1.25)),
        ([1, 200, 999], 4, "pass", "held against the smallest", (200, 8, 100, 0, 100, 100, 1)),
        # t(0.95, 26) is 1.705618.
        ([1, 124, 999], 12, "pass", "interpolated", (124, 12, 125, 2, 123.573, 0.427, 125 / 124)),
        ([1, 999, 999], 24, "pass", "batch size in the table", (999, 24, 200, 8, 194.184, 804.816, 1)),
        ([1, 80, 999], 25, "missing", "the batch size is above", (80, *[None] * 6)),
        ([1, 2], 8, "untested", "too few runs to drop the fastest and slowest", (None,) * 7),
        ([0, 0, 2], 8, "untested", "too few runs", (None,) * 7),
        ([1, 2, None, None], 8, "fail", "2 runs did not converge", (None,) * 7),
        ([1, 2, 3], None, "fail", "the runs do not log one global batch size", (None,) * 7),
    ],
)
def test_the_rcp_test(values, batch, verdict, reason, figures):
    points = [Point(8, 100, 0, 18), Point(24, 200, 8, 18)]
    outcome = run_test(values, batch, points, RULES, RcpTest(reason=""), Interpretation())
    names = (
        "mean",
        "reference_batch_size",
        "reference_mean",
        "reference_deviation",
        "bound",
        "margin",
        "norm_factor",
    )
    assert (outcome.rcp_verdict, outcome.rcp.reason[: len(reason)]) == (verdict, reason)
    assert tuple(getattr(outcome.rcp, name) for name in names) == pytest.approx(figures, abs=1e-3)
