"""The catalogue against the official tools' tables, and against a fresh reading of the rounds at hand."""

import csv
import json
import shutil

import pytest

import rcpscan
from fixtures import logs
from rcpscan.catalogue.tables import FOLDER
from rcpscan.rules.book import shipped_rulebook

LORA = "Dell/results/1xXE9780x8B200-SXM-180GB/llama2_70b_lora"


@pytest.fixture(scope="module")
def published():
    return rcpscan.summary("published").results


def expected_rows(data, name):
    def rows(suffix):
        path = data / "expected" / f"{name}{suffix}.csv"
        lines = path.read_text().splitlines() if path.exists() else []
        return {
            f"{row['org']}/results/{row['system']}/{row['benchmark']}": row for row in csv.DictReader(lines)
        }

    verdicts = rows("-rcp")
    return rows("") or {
        key: row | {"rcp_verdict": verdicts.get(key, {}).get("verdict")}
        for key, row in rows("-scores").items()
    }


@pytest.mark.parametrize("name", [each.name for each in shipped_rulebook().catalogued])
def test_every_official_score_and_pass(data, published, name):
    groups = {
        group.id.removeprefix(f"{name}/").replace("/strong/", "/"): group
        for group in published.groups
        if group.source == name
    }
    lacking = {each.path for each in published.findings if each.code == "not-in-catalogue"}
    expected = expected_rows(data, name)
    assert groups.keys() <= expected.keys()
    for key, row in expected.items():
        if f"{name}/{key}" in lacking:
            assert not row["score_minutes"]
            continue
        group = groups[key]
        assert group.gpus == int(float(row["accelerators"]))
        if row["score_minutes"]:
            assert group.score_minutes == pytest.approx(float(row["score_minutes"]), abs=1e-9)
        assert group.rcp_verdict == row["rcp_verdict"] or not row["rcp_verdict"]


def test_its_size_and_what_it_lacks(published):
    assert sum(path.stat().st_size for path in FOLDER.iterdir() if path.is_file()) < 4e6
    assert (len(published.groups), len(published.runs)) == (2006, 19945)
    unscored = [group.id for group in published.groups if group.score_minutes is None]
    assert unscored == ["v1.0/Supermicro/results/as-2124gq-nart+/bert"], "all of its runs were aborted"
    lacking = [each.path[:4] for each in published.findings if each.code == "not-in-catalogue"]
    assert [lacking.count(name) for name in ("v1.0", "v1.1", "v4.0", "v4.1", "v5.1")] == [10, 3, 3, 1, 1]
    assert "`published v6.1`" in next(
        each.message for each in published.findings if each.code == "later-rounds"
    )


@pytest.mark.parametrize("name", ["v5.1", "v4.1"])
def test_it_equals_a_fresh_analysis(unpacked, name):
    fresh, built_in = (
        json.loads(rcpscan.summary(each).to_json()) for each in (unpacked / f"training_results_{name}", name)
    )
    for group in fresh["groups"]:
        group["source"] = name
    assert all(fresh[key] == built_in[key] for key in ("groups", "runs", "series", "decisions", "files"))


def test_a_report_names_its_commit_and_is_recomputed_from_a_clone(unpacked, tmp_path):
    out = rcpscan.report("v5.1", tmp_path / "out", formats="md", benchmark="flux1").folder
    assert "training_results_v5.1, commit 441d65f4" in (out / "report.md").read_text()
    alone = rcpscan.verify(out, offline=True)
    assert (alone.ok, "name a clone" in alone.unchecked[0]) == (True, True)
    assert rcpscan.verify(out, unpacked / "training_results_v5.1")[::2] == ([], [])
    clone = tmp_path / "clone"
    shutil.copytree(unpacked / "training_results_v5.1" / "NVIDIA", clone / "NVIDIA")
    assert not rcpscan.verify(out, clone).ok


def test_a_published_log_is_known_wherever_it_turns_up(unpacked, tmp_path):
    for index, path in enumerate((unpacked / "training_results_v5.1" / LORA).glob("result_*")):
        shutil.copy(path, tmp_path / f"{index}.log")
    columns = ("org", "system", "chip", "gpus", "round", "score_minutes")
    official = rcpscan.summary("v5.1", benchmark="llama2_70b_lora").groups.filter(id=LORA)
    assert rcpscan.summary(tmp_path).groups.select(columns).equals(official.select(columns))


def test_old_rounds_by_their_own_rules():
    assert {group.rules.title for group in rcpscan.summary("v1.1", benchmark="ssd").results.groups} == {
        "SSD-ResNet34"
    }
    assert set(rcpscan.rcp("v2.0", benchmark="minigo", division="closed").groups["rcp_verdict"]) == {
        "untested"
    }
    assert "by today's checker" in rcpscan.summary("v3.1").findings.filter(code="rcp-verdict")["message"][0]
    hpc = rcpscan.summary("hpc-v3.0")
    assert ("MLPerf® HPC v3.0" in repr(hpc), hpc.findings.filter(code="throughput").height) == (True, 8)


def test_a_folder_of_a_rounds_name_is_still_that_folder(folder, cli):
    folder(logs.result("A", "one", range(10, 20)), "v5.1")
    assert len(json.loads(cli("summary", "v5.1", "--format", "json").stdout)["groups"]) == 1
