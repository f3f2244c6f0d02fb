import json

import pytest
from mlperf_logging.rcp_checker.rcp_checker import RCP_Checker

import rcpscan
from fixtures import logs
from rcpscan.analysis.judge.rcp import official_points
from rcpscan.analysis.judge.rcp_bounds import Interpretation, run_test
from rcpscan.records.convergence import RcpTest
from rcpscan.rules.book import shipped_rulebook

# Today's checker no longer has the retired dlrm, and v0.7 and minigo never had a test.
TESTED = [row for row in shipped_rulebook().rows if row.round != "0.7" and row.name not in ("dlrm", "minigo")]


@pytest.mark.parametrize("row", TESTED, ids=lambda row: f"{row.name}-{row.round}")
def test_pruning_and_bounds_equal_the_official_checker(row):
    checker = RCP_Checker(row.suite.lower(), f"{row.round}.0", row.name, False)
    official = list(checker.pruned_rcp_data.values())
    points = official_points(row, Interpretation())
    assert [point.batch_size for point in points] == [record["BS"] for record in official]
    if len(official) > 1:
        official.append(checker._create_interp_rcp(official[0]["BS"] + 1, official[0], official[1])[1])
    for record in official:
        test = run_test(
            [1] * 40, record["BS"], points, row, RcpTest(reason=""), Interpretation(slack=False)
        ).rcp
        assert (test.reference_mean, test.bound) == pytest.approx(
            (record["RCP Mean"], record["Min Epochs"]), rel=1e-9, abs=1e-4
        )


@pytest.mark.parametrize(
    ("samples", "batch", "verdict", "status"),
    [
        (1000, 8, "pass", 0),
        (9000, 8, "pass", 0),
        (900, 8, "fail", 1),
        (900, 4, "missing", 1),
        (9000, 4096, "missing", 1),
    ],
)
def test_too_fast_is_what_fails(cli, folder, samples, batch, verdict, status):
    source = folder(logs.result("A", "one", range(10, 20), samples=samples, batch=batch))
    done = cli("rcp", source, "--round", "v5.1", "--format", "json", status=status)
    assert json.loads(done.stdout)["groups"][0]["rcp_verdict"] == verdict
    assert "v5.1 (set by --round)" in done.stderr


def test_a_verdict_that_depends_on_the_round_is_not_guessed(folder):
    files = {
        f"result_{seed}.txt": logs.log(
            [0.81],
            seed=seed,
            benchmark="dlrm_dcnv2",
            batch=160000,
            samples=2,
            progress_key="epoch_num",
            status="success",
        )
        for seed in range(10)
    }
    with pytest.raises(rcpscan.InputError, match="Add --round"):
        rcpscan.rcp(folder(files))
    assert [
        rcpscan.rcp(folder(files), round=name).groups["rcp_verdict"].item() for name in ("5.0", "5.1")
    ] == ["missing", "pass"]


def test_an_exported_table_is_read_by_the_official_checker_and_audits_clean(tmp_path):
    table = tmp_path / "table.json"
    assert {audit.outcome for audit in rcpscan.rcp("demo", export=table).audits} == {"differs"}
    own = rcpscan.rcp("demo", table=table)
    assert {audit.outcome for audit in own.audits} == {"equal"}
    with table.open() as stream:
        first = next(iter(RCP_Checker("training", "6.1.0", "dlrmv4", False, stream).rcp_data.values()))
    assert own.groups["rcp_bound"][0] == pytest.approx(first["Min Epochs"])
    assert list(own.figures()) == ["rcp"]


def test_real_reference_logs(dlrmv4, unpacked):
    summary = rcpscan.rcp(dlrmv4)
    assert summary.groups.select("rcp_mean", "rcp_reference_mean", "rcp_bound").row(1) == pytest.approx(
        (87_545_173, 83_679_763, 80_117_345), abs=1
    )
    audits = summary.audits + [
        audit for path in sorted(unpacked.glob("*llm_*")) for audit in rcpscan.rcp(path).audits
    ]
    assert sorted(audit.outcome for audit in audits) == ["equal"] * 11 + ["part of the list"]
