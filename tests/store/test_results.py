import json
import re
from pathlib import Path

import pytest

import rcpscan
from fixtures import logs
from rcpscan.store.results import GENERATOR

STORED = Path(__file__).parents[2] / "fixtures" / "stored"


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "results.json"
    path.write_text(rcpscan.summary("demo").to_json())
    return path


def test_saved_results_reload_whole_and_take_new_settings(saved):
    assert rcpscan.summary(saved).to_json() == saved.read_text()
    settings = {"price": "2,50", "deadline": "3h", "billing": "1h", "gpus": "8192=4"}
    assert rcpscan.summary(saved, **settings).to_json() == rcpscan.summary("demo", **settings).to_json()


def test_a_round_reloads_and_narrows(folder, tmp_path):
    source = folder(logs.result("A", "one", range(10, 20)) | logs.result("B", "two", range(20, 30)), "v5.1")
    (tmp_path / "r.json").write_text(rcpscan.summary(source).to_json())
    assert (
        rcpscan.summary(tmp_path / "r.json", submitter="b").to_json()
        == rcpscan.summary(source, submitter="b").to_json()
    )


def test_another_target_needs_the_logs(saved):
    assert rcpscan.summary(saved, target=0.75).groups.height == 3
    with pytest.raises(rcpscan.InputError, match=r"judged at AUC ≥ 0\.75"):
        rcpscan.summary(saved, target=0.76)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"schema_version": 4, "novel": 1}, r"results\.json: written by a newer rcpscan \(schema_version 4"),
        ({"lock_version": 7}, r"newer rcpscan \(lock_version 7"),
        ({"runs": []}, "do not belong together"),
        ({"groups": [{}]}, r"groups\.0\.id"),
        ({"decisions": []}, "do not belong together"),
        (
            {"series": [{"groups": ["x"], "axis": "gpus", "steps": [], "differences": {}}]},
            "do not belong together",
        ),
    ],
)
def test_bad_or_newer_files_are_refused_by_name(saved, change, message):
    saved.write_text(json.dumps(json.loads(saved.read_text()) | change))
    with pytest.raises(rcpscan.InputError, match=message):
        rcpscan.summary(saved)


@pytest.mark.parametrize(
    "text", ["", "[]", "{", "[" * 100_000, '{"a": ' * 100_000, '{"verdict": "ok"}'], ids=range(6)
)
def test_other_json_is_refused(saved, text):
    saved.write_text(text)
    with pytest.raises(rcpscan.InputError, match=r"results\.json"):
        rcpscan.summary(saved)


def only_keys_of(stored, opened):
    if isinstance(stored, dict):
        return {key: only_keys_of(stored[key], opened[key]) for key in stored}
    if isinstance(stored, list):
        return [only_keys_of(*pair) for pair in zip(stored, opened, strict=True)]
    return pytest.approx(opened, rel=1e-12) if isinstance(opened, float) else opened


def test_files_of_format_version_one_open_whole(folder):
    """These files stand for what users have stored. Never rewrite them; migrate on reading."""
    for name in ("results-v1.json", "round-v1.json"):
        stored = json.loads((STORED / name).read_text()) | {"schema_version": 3, "generator": GENERATOR}
        assert only_keys_of(stored, json.loads(rcpscan.summary(STORED / name).to_json())) == stored
    rcpscan.fetch(STORED / "study-v1.toml", from_copy=folder(logs.scaling_set(3)))
    assert rcpscan.summary(STORED / "study-v1.toml", offline=True).groups["recommended"].to_list() == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("key", "value"),
    [("samples_to_target", "9" * 400), ("gpus", "9" * 400), ("throughput", "0"), ("speedup", "0")],
    ids=range(4),
)
def test_numbers_that_no_arithmetic_survives_are_refused(saved, key, value):
    saved.write_text(re.sub(f'"{key}":[\\d.]+', f'"{key}":{value}', saved.read_text()))
    with pytest.raises(rcpscan.InputError, match=key):
        rcpscan.summary(saved)
