"""What is one group."""

from collections import defaultdict

import pytest

import rcpscan
from fixtures import logs
from fixtures.logs import START_MS, event


def runs(folder, count=3, first=0, setting=None, **changes):
    block = changes.pop("block", 8)
    extra = event(setting[0], START_MS - 500, setting[1]) if setting else ""
    return {
        f"{folder}/{seed}.log".lstrip("/"): extra
        + logs.log(seed=seed, block=block * (1 + seed % 3 / 200), **changes)
        for seed in range(first, first + count)
    }


@pytest.mark.parametrize(
    ("key", "one", "other"),
    [
        ("lowest_numerical_precision_in_linear", "bf16", "fp8"),
        ("tensor_parallelism", 1, 2),
        ("number_of_ranks", 8, 16),
        ("opt_learning_rate_decay_boundary_epochs", [40, 50], [44, 55]),
        ("attention_backend", "flash", "fused"),
    ],
)
def test_a_logged_setting_splits_runs_of_one_folder(folder, key, one, other):
    summary = rcpscan.summary(folder(runs("", setting=(key, one)) | runs("", first=3, setting=(key, other))))
    assert summary.groups["runs"].to_list() == [3, 3]
    assert summary.groups["label"].n_unique() == 2
    assert summary.steps.is_empty()


def test_open_runs_are_neither_pooled_with_closed_nor_chosen_over_them(folder):
    faster = {name: text.replace("closed", "open") for name, text in runs("", first=3, block=7).items()}
    groups = rcpscan.summary(folder(runs("") | faster), gpus=8, deadline="9h").groups
    assert groups.select("division", "recommended").rows() == [("closed", True), ("open", True)]


@pytest.mark.parametrize("key", ["slurm_job_id", "launched", "seed_of_data"])
def test_what_differs_in_every_run_splits_nothing(folder, key):
    files = {name: text for seed in range(4) for name, text in runs("", 1, seed, (key, 100 + seed)).items()}
    assert rcpscan.summary(folder(files)).groups["runs"].to_list() == [4]


def test_folders_of_other_speeds_are_groups_and_a_series_once_they_have_counts(folder, monkeypatch):
    source = folder(runs("n2", 2, block=30) | runs("n4", 2, 2, block=16) | runs("n8", 2, 4, block=9))
    assert "--gpus n8=N" in rcpscan.summary(source).findings.filter(code="gpus-unknown")["message"].item()
    monkeypatch.chdir(source.parent)
    summary = rcpscan.summary(source, gpus={"n2": 8, "logs/n4/": 16, str(source / "n8"): 32})
    assert "from 8 to 32 GPUs" in summary.headline
    assert str(source) not in summary.to_json()


def test_counts_split_folders_of_one_speed(folder):
    groups = rcpscan.summary(folder(runs("a") | runs("b", first=3)), gpus={"a": 8, "b": 16}).groups
    assert groups["gpus"].to_list() == [8, 16]


def test_a_folder_a_day_or_a_run_is_one_group_outlier_and_all(folder):
    days = runs("mon") | runs("tue", first=3, block=8.1) | runs("wed", 1, 6)
    nights = {
        name: text for n in range(7) for name, text in runs(f"n{n}", 1, n, block=16 if n == 4 else 8).items()
    }
    for name, files in (("days", days), ("nights", nights)):
        assert rcpscan.summary(folder(files, name)).groups["runs"].to_list() == [7]


def test_node_counts_in_a_platforms_name_form_a_series(folder):
    source = folder(runs("a", platform="2xBox") | runs("b", platform="4xBox", block=4))
    assert "from 16 to 32 GPUs" in rcpscan.summary(source, gpus={"2xBox": 16, "b": 32}).headline


def test_a_crash_counts_against_the_group_of_its_folder(folder):
    crash = {"fp8/9.log": "".join(logs.log(seed=9).splitlines(keepends=True)[:3])}
    files = (
        runs("bf16", setting=("precision", "bf16"))
        | runs("fp8", first=3, setting=("precision", "fp8"))
        | crash
    )
    assert dict(rcpscan.summary(folder(files)).groups.select("variant", "runs").rows()) == {
        "bf16": 3,
        "fp8": 4,
    }


def test_gpus_never_relabels_a_stated_count(folder):
    submitted = folder(logs.result("A", "one", range(10, 20)))
    for source, gpus in (("demo", 24), ("demo", "8192=2"), (submitted, "one=64"), (submitted, 64)):
        with pytest.raises(rcpscan.InputError, match="only fills gaps"):
            rcpscan.summary(source, gpus=gpus)
    assert rcpscan.summary("demo", gpus="8192=4").groups["gpus"].to_list() == [4, 8, 16]


@pytest.mark.parametrize("part", ["A/results/box_v5.0", "loose"])
def test_a_systems_name_is_no_round(folder, part):
    files = logs.result("A", "box_v5.0", range(10, 20))
    files |= {f"loose/box_v5.0/{index}.log": text for index, text in enumerate(list(files.values())[1:])}
    assert rcpscan.summary(folder(files) / part).groups["round"].to_list() == [None]


@pytest.fixture(scope="module")
def published(unpacked):
    root = unpacked / "training_results_v5.1"
    results = rcpscan.summary(root).results
    return root, results.groups, results.runs_by_group()


def taken_out(root, destination, places):
    """Links to the logs under other names, and the groups that they then form."""
    for place, run in places.items():
        (destination / place).parent.mkdir(parents=True, exist_ok=True)
        (destination / place).symlink_to(root / run.path)
    return rcpscan.summary(destination).results


def test_published_results_that_arrive_loose_stay_apart(published, tmp_path):
    root, groups, members = published
    owners = {
        f"f{n}/{k}.log": (run, group)
        for n, group in enumerate(groups)
        for k, run in enumerate(members[group.id])
    }
    systems = defaultdict(set)
    for run in taken_out(root, tmp_path, {place: run for place, (run, _) in owners.items()}).runs:
        systems[run.group].add(owners[run.path][1].id)
    by_id = {group.id: group for group in groups}
    mixed = [[by_id[key] for key in keys] for keys in systems.values()]
    mixed = [own for own in mixed if len({(group.chip, group.gpus) for group in own}) > 1]
    # What no log tells apart, and runs at the same speed, makes no figure wrong.
    assert sum(map(len, mixed)) <= 6
    assert all(
        max(each.minutes_mean for each in own) < 1.1 * min(each.minutes_mean for each in own) for own in mixed
    )


@pytest.mark.parametrize("runs_a_folder", [1, 3])
def test_a_published_result_spread_over_folders_stays_one(published, tmp_path, runs_a_folder, monkeypatch):
    root, groups, members = published
    # Their hashes would keep them together, whatever their speed.
    monkeypatch.setattr("rcpscan.logs.loose.published_results", lambda *_: {})
    split = []
    for number, group in enumerate(groups):
        places = {f"d{k // runs_a_folder}/{k}.log": run for k, run in enumerate(members[group.id])}
        if len(taken_out(root, tmp_path / str(number), places).groups) > 1:
            split.append(group.org)
    # Two results' runs log different settings, and one has a run far slower than its others.
    assert split.count("University-of-Florida") == 2
    assert len(split) <= 3
