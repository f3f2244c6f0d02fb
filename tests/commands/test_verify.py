import json
import shutil
from pathlib import Path

import pytest

import rcpscan
from fixtures import logs
from fixtures.scenes import SOURCES
from rcpscan.files import sha256_of

STORED = Path(__file__).parents[2] / "fixtures" / "stored" / "reports-v1"


@pytest.fixture
def source(folder):
    return folder(logs.scaling_set(3))


@pytest.fixture
def out(source, tmp_path):
    return rcpscan.report(
        source, tmp_path / "deep" / "out", formats="md", gpus={1024: 4, 2048: 8}, price=2, target=0.7
    ).folder


def test_a_changed_missing_or_forged_file_is_named(out, cli):
    assert "The report holds" in cli("verify", out).stdout
    (out / "report.md").write_text("forged")
    (out / "figures" / "seeds.png").rename(out / "seeds.png")
    lines = cli("verify", out, status=1).stdout.splitlines()
    assert [line.split(" (")[0] for line in lines[:2]] == ["figures/seeds.png: missing", "report.md: changed"]
    (out / "seeds.png").rename(out / "figures" / "seeds.png")
    manifest = json.loads((out / "manifest.json").read_text())
    manifest["files"]["report.md"] = sha256_of(out / "report.md")
    (out / "manifest.json").write_text(json.dumps(manifest))
    assert rcpscan.verify(out).differences == ["report.md: not what results.json renders to"]


def test_a_forged_figure_is_named_even_in_a_consistent_report(out, tmp_path):
    results = json.loads((out / "results.json").read_text())
    results["groups"][1]["minutes_mean"] = 1.0
    (tmp_path / "forged.json").write_text(json.dumps(results))
    (difference,) = rcpscan.verify(
        rcpscan.report(tmp_path / "forged.json", tmp_path / "f", formats="md").folder
    ).differences
    assert difference.startswith("groups[dlrmv4/synthetic/2048].minutes_mean: the report has 1.0")


def test_changed_missing_and_added_logs_are_named(out, source):
    (source / "gbs_1024" / "seed0.log").write_text(logs.log(seed=0, block=20))
    (source / "gbs_1024" / "seed1.log").unlink()
    (source / "extra.log").write_text(logs.log(seed=50))
    text = "\n".join(rcpscan.verify(out).differences)
    for phrase in (
        "seed0.log: changed",
        "seed1.log: missing",
        "extra.log: not in the report",
        "minutes_mean: the report has",
    ):
        assert phrase in text


def test_on_another_machine_the_logs_are_named(out, source, tmp_path):
    archive = shutil.make_archive(str(tmp_path / "copy"), "zip", source)
    shutil.move(source, tmp_path / "far" / "away")
    with pytest.raises(rcpscan.InputError, match="--source"):
        rcpscan.verify(out)
    assert rcpscan.verify(out, archive).ok
    assert rcpscan.verify(out, tmp_path / "far").ok
    with pytest.raises(rcpscan.InputError, match="prove nothing"):
        rcpscan.verify(out, out / "results.json")


def test_a_github_round_with_a_study_is_fetched_again(github, tmp_path, monkeypatch):
    github.publish(logs.result("A", "one", range(10, 20)) | logs.result("B", "two", range(20, 30)))
    (tmp_path / "s.toml").write_text(
        'repository = "synthetic/training_results_v5.1"\ncommit = "master"\nsubmitter = "A"\n[prices]\nX1 = 2'
    )
    out = rcpscan.report(tmp_path / "s.toml", tmp_path / "out", formats="md").folder
    monkeypatch.setenv("RCPSCAN_CACHE_DIR", str(tmp_path / "other cache"))
    assert rcpscan.verify(out).differences == []
    assert len(github.downloads()) == 44


def test_a_false_origin_or_a_hidden_warning_is_named(folder, tmp_path):
    source = folder(logs.scaling_set(3) | {"miss.log": logs.log([0.6], seed=9)})
    results = json.loads(rcpscan.summary(source).to_json())
    results |= {"findings": [], "sources": [results["source"] | {"name": "dlrmv4", "study": "dlrmv4"}]}
    (tmp_path / "forged.json").write_text(json.dumps(results))
    out = rcpscan.report(tmp_path / "forged.json", tmp_path / "f", formats="md").folder
    named = [line.partition(":")[0] for line in rcpscan.verify(out, source).differences]
    assert named == ["findings[miss.log]", "sources[logs].name", "sources[logs].study"]


def test_a_changed_file_is_named_even_if_the_logs_cannot_be_fetched(github, tmp_path, monkeypatch):
    github.publish(logs.scaling_set(3))
    out = rcpscan.report("github.com/synthetic/logs", tmp_path / "out", formats="md").folder
    monkeypatch.setenv("RCPSCAN_CACHE_DIR", str(tmp_path / "other cache"))
    with pytest.raises(rcpscan.FetchError):
        rcpscan.verify(out, offline=True)
    (out / "report.md").write_text("forged")
    (difference,) = rcpscan.verify(out, offline=True).differences
    assert difference.startswith("report.md: changed")


@pytest.mark.parametrize(
    ("name", "sources"),
    [
        ("logs", ["sizes"]),
        ("round", ["synthetic_v5.1"]),
        ("rcp", ["synthetic_v5.1"]),
        ("check", ["sizes", "slower"]),
    ],
)
def test_reports_of_format_version_one_hold(name, sources, folder):
    """These folders stand for what users have issued. Never rewrite them."""
    assert rcpscan.verify(STORED / name, [folder(SOURCES[each], each) for each in sources]).differences == []


@pytest.mark.parametrize(("key", "named"), [("minutes_mean", False), ("billed_gpu_hours", True)])
def test_an_old_figure_that_differs_is_named_with_the_version_that_changed_it(folder, tmp_path, key, named):
    out = shutil.copytree(STORED / "logs", tmp_path / "out")
    results, manifest = (json.loads((out / f"{name}.json").read_text()) for name in ("results", "manifest"))
    results["groups"][0] |= {key: 1.5, "label": "other words"}
    (out / "results.json").write_text(json.dumps(results))
    manifest["files"]["results.json"] = sha256_of(out / "results.json")
    (out / "manifest.json").write_text(json.dumps(manifest))
    (difference,) = rcpscan.verify(out, folder(SOURCES["sizes"], "sizes")).differences
    assert f"{key}: the report has 1.5" in difference
    assert ("rcpscan 0.2.0 changed this figure" in difference) == named
