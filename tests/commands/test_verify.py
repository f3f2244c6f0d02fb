import json
import shutil
import zipfile
from pathlib import Path

import pytest

import rcpscan
from fixtures import logs
from fixtures.scenes import SOURCES
from rcpscan.files import sha256_of
from rcpscan.store.results import GENERATOR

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


def test_a_report_is_held_to_its_own_logs_and_not_to_a_later_copy(out, source, tmp_path):
    copy = shutil.copytree(source, tmp_path / "copy")
    rcpscan.report(copy, tmp_path / "other", formats="md", target=0.7)
    changed = next(copy.rglob("*.log"))
    changed.write_text(changed.read_text() + "edited")
    assert rcpscan.verify(out).ok
    assert not rcpscan.verify(tmp_path / "other").ok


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
    assert len(github.downloads()) == 22


def test_a_false_origin_or_a_hidden_warning_is_named(folder, tmp_path):
    source = folder(logs.scaling_set(3) | {"miss.log": logs.log([0.6], seed=9)})
    results = json.loads(rcpscan.summary(source).to_json())
    results |= {"findings": [], "sources": [results["source"] | {"name": "dlrmv4", "study": "dlrmv4"}]}
    (tmp_path / "forged.json").write_text(json.dumps(results))
    out = rcpscan.report(tmp_path / "forged.json", tmp_path / "f", formats="md").folder
    named = [line.partition(":")[0] for line in rcpscan.verify(out, source).differences]
    assert sorted(named) == ["findings[miss.log]", "sources[logs].name", "sources[logs].study"]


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


SINCE = STORED.with_name("reports-0.2.0")


def of_0_2(folder, report, *sources):
    return rcpscan.verify(report, [folder(SOURCES[each], each) for each in sources]).differences


@pytest.mark.parametrize(
    ("name", "sources"),
    [
        ("plan", ["synthetic_v5.1", "fair"]),
        ("year", ["fair", "synthetic_v5.1"]),
        ("check", ["slower", "sizes"]),
        ("accept", ["fair", "delivered"]),
    ],
)
def test_reports_of_0_2_hold_whatever_the_order_of_their_sources(name, sources, folder):
    assert of_0_2(folder, SINCE / name, *sources) == []


@pytest.mark.parametrize(
    ("name", "sources", "figure"),
    [
        ("plan-own-factor", ["synthetic_v5.1", "fair", "own-factor"], "picks[0].choice"),
        ("report-own-factor", ["own-factor"], "groups[llama2_70b_lora/synthetic/8].score_minutes"),
        ("accept-hidden-runs", ["hidden-runs"], "verdict"),
    ],
)
def test_what_a_mended_rule_changes_is_named_as_a_correction(name, sources, figure, folder):
    lines = of_0_2(folder, SINCE / name, *sources)
    assert figure in [line.partition(":")[0] for line in lines]
    assert all("a correction: rcpscan 0.3.0" in line for line in lines)


@pytest.mark.parametrize(
    ("name", "sources", "was", "edited"),
    [
        ("accept", ["delivered", "fair"], '"verdict": "accepted"', '"verdict": "rejected"'),
        ("check", ["sizes", "slower"], '"verdict": "regressed"', '"verdict": "ok"'),
        ("plan", ["synthetic_v5.1", "fair"], '"recommended":true', '"recommended":false'),
    ],
)
def test_an_edit_of_an_old_verdict_is_no_correction(name, sources, was, edited, folder, tmp_path):
    out = shutil.copytree(SINCE / name, tmp_path / "out")
    (out / f"{name}.json").write_text((out / f"{name}.json").read_text().replace(was, edited, 1))
    forge(out)
    (line,) = of_0_2(folder, out, *sources)
    assert "the report has" in line and "correction" not in line


def test_a_correction_of_one_bid_excuses_no_edit_of_another(folder, tmp_path):
    out = shutil.copytree(SINCE / "plan-own-factor", tmp_path / "out")
    plan = json.loads((out / "plan.json").read_text())
    next(each for each in plan["options"] if each["vendor"] == "Reseller")["cost"] = 0.125
    (out / "plan.json").write_text(json.dumps(plan))
    forge(out)
    lines = of_0_2(folder, out, "synthetic_v5.1", "fair", "own-factor")
    assert ["has 0.125" in line for line in lines if "correction" not in line] == [True]


def test_a_vendor_in_results_of_0_2_keeps_its_meaning(tmp_path):
    results = json.loads((SINCE / "report-own-factor" / "results.json").read_text())
    results["settings"]["offers"] = [
        {"accelerator": "synthetic", "vendor": "M", "price": 900, "period": "month"}
    ]
    (tmp_path / "results.json").write_text(json.dumps(results))
    assert rcpscan.summary(tmp_path / "results.json").results.groups[0].offer is None


def test_results_of_0_2_open_with_a_state_for_each_run():
    runs = rcpscan.summary(SINCE / "report-own-factor").runs
    assert runs["state"].to_list() == ["converged"] * 10


@pytest.mark.parametrize(("key", "cause"), [("minutes_mean", ""), ("scaling_factor", "lack the RCP factor")])
def test_an_old_figure_is_called_a_correction_only_if_one_could_explain_it(folder, tmp_path, key, cause):
    out = shutil.copytree(STORED / "logs", tmp_path / "out")
    results = json.loads((out / "results.json").read_text())
    results["groups"][0] |= {key: 1.5, "label": "other words"}
    (out / "results.json").write_text(json.dumps(results))
    forge(out)
    (difference,) = rcpscan.verify(out, folder(SOURCES["sizes"], "sizes")).differences
    assert f"{key}: the report has 1.5" in difference
    assert ("rcpscan 0.2.0 changed this figure" in difference, cause in difference) == (bool(cause), True)


def forge(out, **claims):
    """Make the manifest agree with the files, as the author of an edit would."""
    manifest = json.loads((out / "manifest.json").read_text())
    files = {name: sha256_of(out / name) for name in manifest["files"] if (out / name).exists()}
    (out / "manifest.json").write_text(json.dumps(manifest | {"files": files} | claims))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def named(out, *sources):
    return {line.partition(": ")[0] for line in rcpscan.verify(out, sources).differences}


@pytest.mark.parametrize(
    "claims",
    [{"formats": []}, {"kind": "recs"}, {"files": {}}, {"renderer": {"rcpscan": "0.1.0", "typst": "0.1"}}],
)
def test_no_claim_of_the_manifest_hides_an_edit(out, claims):
    edit(out / "report.md", "Unverified", "Verified")
    forge(out, **claims)
    assert "report.md" in named(out)


def test_a_page_too_many_a_file_too_few_or_a_false_writer_is_named(out):
    (out / "figures" / "best.png").write_text("added")
    (out / "logs.sha256").unlink()
    (out / "tables" / "groups.csv").unlink()
    forge(out)
    assert named(out) == {"figures/best.png", "logs.sha256", "tables/groups.csv"}
    edit(out / "results.json", GENERATOR, "rcpscan 0.1.0")
    forge(out)
    assert "results.json" in named(out)


def repack(path, old=b"", new=b""):
    with zipfile.ZipFile(path) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    with zipfile.ZipFile(path, "w") as package:
        for name, data in parts.items():
            package.writestr(name, data.replace(old, new))


def test_with_other_libraries_the_text_is_compared(source, tmp_path, cli):
    out = rcpscan.report(source, tmp_path / "out", title="Annex C", paper="letter").folder
    repack(out / "report.docx")
    repack(out / "report.xlsx")
    edit(out / "figures" / "seeds.svg", "<defs>", "<defs> ")
    with (out / "figures" / "seeds.png").open("ab") as picture:
        picture.write(b"\0")
    # Another paper stands for a typesetter that breaks lines and pages elsewhere.
    forge(out, renderer={"typst": "0.1"}, paper="a4")
    edit(out / "report.html", "size: letter", "size: a4")
    forge(out)
    shown = cli("verify", out).stdout
    assert "Not checked: figures/seeds.png" in shown
    assert "holds" not in shown

    other = rcpscan.report(source, tmp_path / "other", title="Annex D", formats="pdf").folder
    shutil.copy(other / "report.pdf", out)
    repack(out / "report.docx", b"Annex C", b"Annex D")
    repack(out / "report.xlsx", b"<v>1024</v>", b"<v>1025</v>")
    edit(out / "report.html", "<h1>Annex C", "<h1>Annex D")
    edit(out / "figures" / "seeds.svg", "</text>", "0</text>")
    (out / "figures" / "finished.svg").write_text("damaged")
    forge(out)
    pages = {f"report.{name}" for name in ("pdf", "docx", "xlsx", "html")}
    assert named(out) == pages | {"figures/seeds.svg", "figures/finished.svg"}


@pytest.fixture
def without_charts(monkeypatch):
    monkeypatch.setattr("rcpscan.writers.folder.parse_formats", lambda asked: ["md"])
    monkeypatch.setattr("rcpscan.document.blocks.Document.charts", [])


@pytest.mark.parametrize("has_table", [False, True])
def test_an_rcp_report_is_recomputed(source, tmp_path, without_charts, has_table):
    out, table = tmp_path / "deep" / "out", tmp_path / "own.json"
    rcpscan.rcp(source, export=table)
    rcpscan.rcp(source, table=table if has_table else None, out=out)
    table.unlink()
    assert rcpscan.verify(out)[::2] == ([], [])
    results = json.loads((out / "results.json").read_text())
    results["groups"][0]["rcp_verdict"] = "untested"
    (out / "results.json").write_text(json.dumps(results))
    forge(out)
    assert "groups[dlrmv4/synthetic/1024].rcp_verdict" in named(out)


def test_a_check_is_recomputed(folder, tmp_path, without_charts):
    sides = [folder(SOURCES[name], name) for name in ("sizes", "slower")]
    out = tmp_path / "deep" / "out"
    assert "sha256" not in rcpscan.check(*sides, out=out, target=0.7, gpus={1024: 4}).to_json()
    assert rcpscan.verify(out)[::2] == rcpscan.verify(out, sides)[::2] == ([], [])
    edit(out / "check.json", '"verdict": "regressed"', '"verdict": "ok"')
    forge(out)
    assert {"verdict", "report.md"} <= named(out)
    next(sides[1].rglob("*.log")).unlink()
    assert "new" in named(out)
    (out / "inputs.json").unlink()
    forge(out)
    assert "inputs.json" in named(out)


def test_a_check_against_saved_results_outlives_their_logs(folder, tmp_path, without_charts):
    old, new = (folder(SOURCES[name], name) for name in ("sizes", "slower"))
    saved, out = tmp_path / "baseline.json", tmp_path / "out"
    saved.write_text(rcpscan.summary(old, price=7.125).to_json())
    rcpscan.check(saved, new, out=out)
    assert "7.125" not in (out / "inputs.json").read_text()
    assert rcpscan.verify(out)[::2] == ([], [])
    next(old.rglob("*.log")).unlink()
    for sources in (None, new, [saved, new]):
        found = rcpscan.verify(out, sources)
        assert found.ok
        assert found.unchecked[0].startswith("baseline: its saved results against the logs")
    assert named(out, old, new) == {"baseline"}


@pytest.mark.parametrize("name", ["rcp", "check"])
def test_an_old_folder_without_its_logs_says_what_was_not_checked(cli, name):
    shown = cli("verify", STORED / name, "--offline").stdout
    assert "Not checked: the figures" in shown
    assert "holds" not in shown


def test_an_old_check_is_recomputed_from_the_named_logs(folder, tmp_path):
    out = shutil.copytree(STORED / "check", tmp_path / "out")
    edit(out / "check.json", '"verdict": "regressed"', '"verdict": "ok"')
    forge(out)
    assert named(out, *(folder(SOURCES[name], name) for name in ("sizes", "slower"))) == {"verdict"}


def test_the_pages_of_a_recs_report_are_compared_and_its_figures_are_not(tmp_path, without_charts):
    from rcpscan.recs import evaluate

    out = evaluate("demo").report(tmp_path / "out").folder
    found = rcpscan.verify(out)
    assert (found.ok, len(found.unchecked)) == (True, 1)
    (out / "report.md").write_text("forged")
    forge(out)
    assert named(out) == {"report.md"}


def test_an_old_check_at_a_target_that_it_did_not_record_is_no_false_alarm(folder, tmp_path, without_charts):
    sides = [folder(SOURCES[name], name) for name in ("sizes", "slower")]
    out = shutil.copytree(STORED / "check", tmp_path / "out")
    groups = json.loads(rcpscan.check(*sides, target=0.7).to_json())["groups"]
    (out / "check.json").write_text(
        json.dumps(json.loads((out / "check.json").read_text()) | {"groups": groups})
    )
    forge(out)
    found = rcpscan.verify(out, sides)
    assert found.ok
    assert "--target" in found.unchecked[-1]
