"""Several sources at once, and which setting outranks which."""

import json
import shutil

import pytest
from pydantic import ValidationError

import rcpscan
from fixtures import logs
from fixtures.scenes import around, market
from rcpscan.commands.summary import summary as summary_command
from rcpscan.rules.book import SHIPPED, rulebook_in
from rcpscan.sources.resolver import Resolver


@pytest.fixture
def mixed(folder, tmp_path):
    archive = shutil.make_archive(str(tmp_path / "v5.1"), "zip", folder(market(), "round"))
    return [folder(logs.scaling_set(3, platform="mine"), "mine"), archive, "demo"]


def test_each_group_knows_its_source(mixed):
    summary = rcpscan.summary(*mixed)
    assert dict(summary.groups["source"].value_counts().rows()) == {"mine": 2, "v5.1.zip": 5, "demo": 3}
    for each in mixed:
        alone = rcpscan.summary(each).groups
        together = summary.groups.filter(source=alone["source"][0])
        assert together.select("minutes", "gpus").equals(alone.select("minutes", "gpus"))
    assert all(name in repr(summary) for name in ("“mine”", "“v5.1.zip”", "synthetic logs (demo)"))
    assert rcpscan.rcp(mixed, benchmark="dlrmv4").groups["rcp_verdict"].null_count() == 0


def test_a_report_on_several_sources_reloads_and_verifies(mixed, cli, tmp_path):
    cli("report", *mixed, "--format", "md", "--price", "2")
    out = tmp_path / "rcpscan-report"
    assert rcpscan.summary(out).to_json() == (out / "results.json").read_text()
    assert rcpscan.verify(out).differences == []
    moved = shutil.move(mixed[0], tmp_path / "moved")
    with pytest.raises(rcpscan.InputError, match="logs of mine were local"):
        rcpscan.verify(out)
    assert rcpscan.verify(out, [moved, mixed[1]]).differences == []


def test_sources_of_one_name_stay_apart_and_shared_runs_are_named(folder):
    later = logs.scaling_set(3, first_seed=1)
    summary = rcpscan.summary(folder(logs.scaling_set(3), "a/logs"), folder(later, "b/logs"))
    assert set(summary.groups["source"]) == {"logs", "logs (2)"}
    assert summary.groups["id"].n_unique() == summary.groups["label"].n_unique() == 4
    assert summary.findings.filter(code="shared-logs").height == 4


def test_logs_named_one_by_one_are_one_source(folder):
    source = folder(logs.scaling_set(3))
    assert rcpscan.summary(*source.rglob("*.log")).to_json() == rcpscan.summary(source).to_json()


def test_own_logs_beside_a_round_are_read(folder):
    own = {f"mine/{name}": text for name, text in logs.scaling_set(3).items()}
    code = {"A/benchmarks/example.log": logs.log(seed=77)}
    groups = rcpscan.summary(folder(logs.result("A", "one", around(10)) | own | code, "v5.1")).groups
    assert groups.select("kind", "runs").rows() == [("logs", 3), ("logs", 3), ("submission", 10)]


def test_each_study_speaks_of_its_own_logs(folder, tmp_path):
    for name, count, deadline in (("a", 8, "1h"), ("b", 16, "2h")):
        folder({f"{seed}.log": logs.log(seed=seed, block=80 / count) for seed in range(3)}, name)
        (tmp_path / f"{name}.toml").write_text(f'source = "{name}"\ngpus = {count}\ndeadline = "{deadline}"')
    studies = [tmp_path / "a.toml", tmp_path / "b.toml"]
    assert "from 8 to 16 GPUs" in rcpscan.summary(studies, deadline="3h").headline
    with pytest.raises(rcpscan.InputError, match="Give one --deadline"):
        rcpscan.summary(studies)


def test_a_price_is_for_what_a_studys_list_leaves(folder, tmp_path):
    folder(market(), "v5.1")
    (tmp_path / "s.toml").write_text('source = "v5.1"\ncurrency = "EUR"\n[prices]\nX1 = 4')
    groups = rcpscan.summary(tmp_path / "s.toml", price=9).groups
    assert dict(groups.select("accelerator", "price").rows()) == {"Synthetic X1": 4, "Synthetic Y2": 9}
    with pytest.raises(rcpscan.InputError, match="in EUR"):
        rcpscan.summary(tmp_path / "s.toml", price="$9")


@pytest.mark.parametrize(("recorded", "gpus"), [("1024=2", "8"), ("synthetic:1024=2", "1024=8")])
def test_a_new_count_outranks_a_saved_one(folder, tmp_path, recorded, gpus):
    (tmp_path / "r.json").write_text(rcpscan.summary(folder(logs.scaling_set(2)), gpus=recorded).to_json())
    out = rcpscan.report(tmp_path / "r.json", tmp_path / "out", formats="md", gpus=gpus).folder
    assert rcpscan.summary(out).groups.filter(batch_size=1024)["gpus"].item() == 8
    assert rcpscan.verify(out).differences == []


def test_rcp_on_its_own_json_neither_doubles_nor_keeps_findings(tmp_path):
    first = rcpscan.rcp("demo", export=tmp_path / "table.json")
    (tmp_path / "r.json").write_text(first.to_json())
    assert first.findings.height == 3
    assert rcpscan.rcp(tmp_path / "r.json").to_json() == first.to_json()
    assert rcpscan.rcp(tmp_path / "r.json", table=tmp_path / "table.json").findings.is_empty()
    assert json.loads(first.to_json())["groups"][0]["rcp"]["table_version"].startswith("mlperf-logging ")


def test_rounding_a_bill_up_never_lowers_it(github):
    files = logs.result("A", "one", [*range(10, 19), 90])
    slowest = "A/results/one/llama2_70b_lora/result_9.txt"
    github.publish(files | {slowest.replace("_9", "_raw_9"): f"noise\n{files[slowest]}"})
    exact, rounded = (rcpscan.summary("v6.0", price=1, billing=step).groups for step in (None, "1s"))
    assert exact["score_minutes"].item() == pytest.approx((sum(range(11, 19)) + 90) / 9)
    assert rounded["cost_mean"].item() == pytest.approx(exact["cost_mean"].item())


def test_records_are_frozen():
    with pytest.raises(ValidationError, match="frozen"):
        rcpscan.summary("demo").results.groups[0].gpus = 1


@pytest.mark.parametrize(("sources", "names"), [(["v5.0", "v5.1"], 2), (["published", "v5.1"], 11)])
def test_rounds_may_be_named_together(sources, names):
    assert len(rcpscan.summary(sources, benchmark="llama2_70b_lora").results.sources) == names
    options = rcpscan.plan(sources, benchmark="llama2_70b_lora", accelerator="B200").options
    assert options.filter(gpus=8).select("round", "results").row(0) == ("5.1", 11)


def test_a_log_may_stand_beside_a_round(folder):
    summary = rcpscan.summary(folder(logs.lora_runs([9])) / "run_0.log", "v5.1")
    assert summary.groups.filter(published=False)["minutes"].to_list() == [9]
    assert "9.00 minutes" in " ".join(repr(summary).split())


def test_a_round_and_its_clone_count_once(unpacked):
    sources = ["v5.1", unpacked / "training_results_v5.1"]
    asked = {"benchmark": "llama2_70b_lora", "price": 5, "deadline": "9m"}
    assert rcpscan.plan(sources, **asked).results.options == rcpscan.plan("v5.1", **asked).results.options


def test_a_published_result_is_known_however_it_is_saved(unpacked, folder):
    result = next((unpacked / "training_results_v5.1" / "Nebius").glob("results/*/llama2_70b_lora"))
    files = {f"{path.stem}.log": path.read_text().replace("\n", "\r\n") for path in result.glob("result_*")}
    (group,) = rcpscan.summary(copy := folder(files)).results.groups
    official = rcpscan.summary("v5.1", benchmark="llama2_70b_lora")
    assert group.published
    assert group.score_minutes == official.groups.filter(system=result.parent.name)["score_minutes"].item()
    assert rcpscan.summary("v5.1", copy, benchmark="llama2_70b_lora").groups.height == official.groups.height


def test_the_rules_are_a_value_that_is_passed_along(folder, tmp_path):
    rules = shutil.copytree(SHIPPED, tmp_path / "rules")
    table = rules / "benchmarks.toml"
    table.write_text(table.read_text().replace("<= 0.925", "<= 0.96"))
    source = folder(logs.lora_runs([9]))
    eased, _ = summary_command([source], {}, Resolver(book=rulebook_in(rules)))
    assert (eased.groups[0].minutes, rcpscan.summary(source).results.groups[0].minutes) == (6, 9)
