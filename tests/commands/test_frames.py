"""The frames that read a summary's logs again."""

import shutil

import pytest

import rcpscan
from fixtures import logs


def test_evaluations_blocks_and_settings_are_the_logs(folder):
    summary = rcpscan.summary(folder({"a.log": logs.log((0.6, float("nan"), 0.76, 0.77), seed=7)}))
    assert summary.evaluations.select("minutes", "progress", "value", "meets_target").rows() == [
        (13, 1000, 0.6, False),
        (23, 2000, None, False),
        (33, 3000, 0.76, True),
        (43, 4000, 0.77, True),
    ]
    assert summary.blocks.select("start_minutes", "minutes").rows() == [(2, 9), (13, 8), (23, 8), (33, 8)]
    settings = {name: rest for name, *rest in summary.settings.select("name", "value", "number").rows()}
    assert settings["opt_base_learning_rate"] == ["0.001", 0.001]
    assert settings["submission_division"] == ["closed", None]


def test_every_run_of_every_kind_of_source_has_its_evaluations(folder, tmp_path):
    lines = logs.log(seed=3).splitlines(keepends=True)
    rotated = {"job.log.1": "".join(lines[:15]), "job.log": "".join(lines[15:])}
    twice = {"twice.log": logs.log((0.5,)) + logs.log(seed=2, start_ms=logs.START_MS + 10**8)}
    packed = shutil.make_archive(tmp_path / "round", "gztar", folder(logs.result("A", "box", [9, 10, 11])))
    summary = rcpscan.summary("demo", packed, folder(rotated, "rotated"), folder(twice, "twice"))
    keys = ["group", "path", "attempt"]
    counted = summary.evaluations.group_by(keys).len().rows()
    assert sorted(counted) == sorted(summary.runs.select(*keys, "evaluations").rows())
    assert len(counted) == 18 + 3 + 1 + 2


def test_a_log_that_changed_since_is_refused(folder):
    summary = rcpscan.summary(folder({"a.log": logs.log()}))
    folder({"a.log": logs.log(seed=2)})
    with pytest.raises(rcpscan.InputError, match=r"a\.log has changed"):
        _ = summary.blocks


def test_saved_results_need_their_logs(folder, tmp_path):
    source = folder(logs.scaling_set(2))
    (tmp_path / "saved.json").write_text(rcpscan.summary(source).to_json())
    with pytest.raises(rcpscan.InputError, match="need the logs"):
        _ = rcpscan.summary(tmp_path / "saved.json").evaluations
    written = rcpscan.report(source, tmp_path / "out", formats="md")
    assert rcpscan.summary(written.folder).evaluations.height == 16


def test_a_built_in_round_says_what_it_lacks_offline():
    with pytest.raises(rcpscan.FetchError, match="offline=True"):
        _ = rcpscan.summary("v5.1", benchmark="flux1", offline=True).evaluations


def test_a_built_in_round_fetches_only_the_chosen_logs(github, unpacked):
    summary = rcpscan.summary("v5.1", benchmark="llama2_70b_lora", submitter="Nebius", size=32)
    origin, clone = summary.results.sources[0], unpacked / "training_results_v5.1"
    files = {path: (clone / path).read_bytes() for path in summary.runs["path"]}
    github.publish(files, commit=origin.commit)
    assert summary.evaluations.height == summary.runs["evaluations"].sum() > 0
