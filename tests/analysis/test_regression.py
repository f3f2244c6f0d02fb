import json
import re

import pytest

import rcpscan
from fixtures import logs

BASE = logs.scaling_set(10)


@pytest.fixture
def check(folder):
    return lambda files, **options: (
        rcpscan.check(folder(BASE, "old"), folder(files, "new"), **options).results
    )


def test_renamed_files_are_not_new_runs(check):
    results = check({f"moved/{index}.txt": text for index, text in enumerate(BASE.values())})
    assert [(group.status, group.identical) for group in results.groups] == [("unchanged", 10)] * 2
    assert not results.fails(strict=True)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"slower": 1.1}, "slower steps"),
        ({"values": (0.6, 0.7, 0.72, 0.76)}, "more samples"),
        ({"startup": 9}, "longer start-up"),
        ({"evaluation": 4}, "more evaluation"),
    ],
)
@pytest.mark.parametrize("first_seed", [0, 100])
def test_a_regression_and_its_cause(check, changes, cause, first_seed):
    results = check(logs.scaling_set(10, first_seed=first_seed, **changes))
    assert [(group.verdict, group.causes) for group in results.groups] == [("regressed", [cause])] * 2
    assert results.groups[0].remeasured == (0 if first_seed else 10)


def test_slower_steps_hidden_by_less_evaluation_still_regress(check):
    group = check(logs.scaling_set(10, slower=1.1, evaluation=0.1)).groups[0]
    assert (group.verdict, group.time.improved, group.causes) == ("regressed", True, ["slower steps"])


def test_an_improvement_is_named_and_tolerances_are_options(check):
    assert "Improved: time to target" in check(logs.scaling_set(10, slower=0.8)).groups[0].explanation
    assert check(logs.scaling_set(10, slower=1.1), tolerance="20%", ok_under="25%").verdict == "ok"


def test_losses_are_regressions(check, folder):
    assert check(BASE | {"gbs_1024/seed0.log": logs.log([0.6], seed=0)}).verdict == "regressed"
    misses = {f"miss{seed}.log": logs.log([0.6], seed=seed) for seed in range(100, 106)}
    assert "6 of 6 new runs failed" in check(BASE | misses).groups[0].explanation
    half = folder({name: text for name, text in BASE.items() if "1024" in name}, "half")
    assert rcpscan.check(folder(BASE, "old"), half).groups["verdict"].to_list() == ["ok", "regressed"]


def test_one_new_miss_is_not_ok(check):
    assert (
        check(logs.scaling_set(10, first_seed=100) | {"miss.log": logs.log([0.6], seed=999)}).verdict
        == "regressed"
    )


def test_new_hardware_is_set_beside_the_old(check, folder):
    other = {f"new_{name}": text for name, text in logs.scaling_set(10, slower=2, platform="novel").items()}
    results = check(BASE | other)
    added = [group for group in results.groups if group.status == "added"]
    assert (results.verdict, len(added), added[0].verdict, results.fails(strict=True)) == (
        "ok",
        2,
        None,
        True,
    )
    assert added[0].time.ratio > 1.5
    assert rcpscan.check(folder(BASE, "old"), folder(other, "only")).verdict != "ok"


def test_provenance_changes(check):
    changes = " ".join(
        check(logs.scaling_set(10, rate=0.002, samples=500, values=[0.6] * 5 + [0.8])).groups[0].changes
    )
    for phrase in (
        "opt_base_learning_rate 0.001 to 0.002",
        "interval changed from 1000 to 500",
        "kept the seed",
    ):
        assert phrase in changes


def test_both_sides_are_judged_at_one_target(folder, tmp_path):
    for name, target in (("a", 0.7), ("b", None)):
        (tmp_path / f"{name}.json").write_text(rcpscan.summary(folder(BASE), target=target).to_json())
    assert rcpscan.check(tmp_path / "a.json", folder(BASE)).groups["status"].to_list() == ["unchanged"] * 2
    with pytest.raises(rcpscan.InputError, match="one --target"):
        rcpscan.check(tmp_path / "a.json", tmp_path / "b.json")


def test_rounds(folder):
    first = logs.result("A", "one", range(100, 110)) | logs.result("B", "two", range(50, 60))
    old = folder(first, "v5.0")
    renamed = folder(
        {name.replace("A/", "Acme/").replace("/one", "/uno"): text for name, text in first.items()},
        "copy/v5.0",
    )
    assert rcpscan.check(old, renamed).groups["identical"].to_list() == [10, 10]
    across = rcpscan.check(old, folder(logs.result("A", "one", range(80, 90)), "v5.1"))
    assert across.groups.select("status", "verdict").rows() == [("compared", "ok"), ("gone", None)]
    assert "compatibility table" in " ".join(repr(across).split())


def test_exit_status_and_outputs(cli, folder, tmp_path):
    old, new = folder(BASE, "old"), folder(logs.scaling_set(10, slower=1.2), "new")
    assert (
        json.loads(cli("check", old, new, "--format", "json", "--out", "out", status=1).stdout)["verdict"]
        == "regressed"
    )
    assert (tmp_path / "out" / "figures" / "minutes-before-and-after.png").exists()
    assert cli("check", old, old, "--strict", "--format", "md").stdout.startswith("# Regression check: ok")


def test_the_real_history(data, dlrmv4):
    first, second = (data / "history" / f"dlrmv4-{name}.tar.xz" for name in ("ac89f824", "23882d1a"))
    grown = rcpscan.check(first, second).results
    assert [(group.identical, group.added, group.verdict) for group in grown.groups] == [
        (10, 10, "ok"),
        (10, 10, "ok"),
        (10, 10, "inconclusive"),
    ]
    assert [group.time.ratio for group in grown.groups] == pytest.approx([1.010, 1.024, 1.057], abs=6e-4)
    assert (round(grown.groups[2].time.p, 3), grown.groups[2].causes) == (0.013, ["more samples"])
    relabelled = rcpscan.check(second, dlrmv4).results
    assert (relabelled.verdict, relabelled.fails(strict=True)) == ("ok", True)
    assert {(group.bytes_only, group.changes[0]) for group in relabelled.groups} == {
        (20, "Platform changed from MI355X to MI350.")
    }
    assert not rcpscan.check(dlrmv4, dlrmv4).results.fails(strict=True)


@pytest.mark.parametrize(
    ("key", "factor", "new_seeds"),
    [("time_ms", 1.1, False), ("time_ms", 1.1, True), ("samples_count", 1.2, True)],
)
def test_the_real_logs_made_worse(folder, dlrmv4, key, factor, new_seeds):
    files = {}
    for path in dlrmv4.rglob("*.log"):
        text = re.sub(
            f'(?<="{key}": )\\d+', lambda found: str(round(int(found[0]) * factor)), path.read_text()
        )
        files[path.name] = text.replace('"seed", "value": ', '"seed", "value": 7') if new_seeds else text
    assert rcpscan.check(dlrmv4, folder(files)).groups["verdict"].to_list() == ["regressed"] * 3
