"""One or two new runs, runs that failed, and a folder that grows night by night."""

import json
import math
from statistics import fmean, stdev

import pytest
from scipy import stats

import rcpscan
from benchmarks.regression_rates import left_out, runs_of
from fixtures import logs

DAY_MS = 86_400_000


def night(day, slower=1.0, **changes):
    """Day 0 is 2023-11-14."""
    block = 8 * slower * (1 + day * 7 % 5 / 200)
    usual = {"values": (0.6, 0.7, 0.76), "status": "success", "start_ms": logs.START_MS + day * DAY_MS}
    return logs.log(**{"seed": day, "block": block} | usual | changes)


def nights(days, slower=1.0, name="run{}.log", **changes):
    return {name.format(day): night(day, slower, **changes) for day in days}


BASE = nights(range(8))


@pytest.fixture
def check(folder):
    return lambda files, base=BASE: rcpscan.check(folder(base, "old"), folder(files, "new")).results


@pytest.mark.parametrize("kept", [BASE, {}])
@pytest.mark.parametrize("days", [[8], [8, 9]])
@pytest.mark.parametrize(("slower", "verdict"), [(1, "ok"), (0.7, "ok"), (1.25, "regressed")])
def test_one_or_two_runs_are_enough(check, kept, days, slower, verdict):
    results = check(kept | nights(days, slower))
    assert (results.verdict, results.fails(strict=True)) == (verdict, verdict != "ok")


def test_one_run_is_held_to_the_spread_of_the_baseline(check):
    group = check(nights([8], 1.02)).groups[0]
    old = [math.log(minutes) for minutes in group.minutes_before]
    t = (math.log(group.minutes_after[0]) - fmean(old)) / (stdev(old) * math.sqrt(1 / 8 + 1))
    assert group.time.p == pytest.approx(stats.t.sf(t, 7))


def test_one_run_against_one_has_no_spread_to_go_by(check):
    assert check(nights([8], 2), nights([0])).verdict == "inconclusive"


def test_tonight_need_not_run_every_group(check):
    results = check(nights([8]), BASE | nights(range(3), name="big{}.log", batch=2048))
    assert [group.verdict for group in results.groups] == ["ok", None]


@pytest.mark.parametrize("kept", [BASE, {}])
@pytest.mark.parametrize(
    "files",
    [
        {"run8.log": night(8, values=[0.6], status=None)},
        {"run8.log": night(8, values=[0.6], status="aborted")},
        {"run8.log": night(8, values=[0.6], status="aborted", batch=4096)},
        {"run8.log": night(8, status=None)},
        {"run8.log": night(8, values=[])},
        {"run8.log": "".join(night(8).splitlines(keepends=True)[:2])},
        {"run8.log": ""},
        {"run8.log.xz": "not xz"},
        {"tonight.log": "Traceback (most recent call last):\n"},
    ],
)
def test_a_failed_run_fails_the_check(check, kept, files):
    assert check(kept | files).fails(strict=False)


def test_a_failure_counts_once_and_the_next_one_counts_again(check):
    assert check(BASE | {"run8.log": ""}, BASE | {"run8.log": ""}).verdict == "ok"


def test_another_empty_log_is_another_failure(check):
    assert check(BASE | {"run9.log": ""}, BASE | {"run8.log": ""}).verdict == "regressed"


def test_a_log_that_lost_its_run_stop_is_not_ok(check):
    assert check(BASE | {"run3.log": night(3, status=None)}).groups[0].failed == 1


def test_a_side_file_that_the_baseline_has_too_is_no_failure(check):
    usual = BASE | {"build1.log": "made"}
    assert check(usual | nights([8]) | {"build2.log": "made", "notes.txt": "fine"}, usual).verdict == "ok"


@pytest.mark.parametrize("reuses_seeds", [False, True])
def test_a_fresh_set_is_no_change_of_provenance(check, reuses_seeds):
    fresh = {f"{day}.log": night(day, 1.001, seed=day - 20 * reuses_seeds) for day in range(20, 30)}
    assert not check(fresh).fails(strict=True)


def test_one_very_slow_run_does_not_hide_among_good_ones(check):
    results = check(nights(range(8, 18), start_ms=logs.START_MS) | nights([12], 2, start_ms=logs.START_MS))
    assert results.verdict == "regressed"
    assert "run12.log" in results.groups[0].explanation


@pytest.mark.parametrize("name", ["run{}.log", "night{}/train.log"])
@pytest.mark.parametrize("bad", [[28], [26, 27, 28]])
def test_the_night_of_the_shift_is_named_and_judged(check, name, bad):
    base = nights(range(8), name=name)
    results = check(base | nights(range(8, 29), name=name) | nights(bad, 1.2, name=name), base)
    (shift,) = (shift for group in results.groups for shift in group.shifts)
    assert (results.verdict, shift.path, shift.date) == (
        "regressed",
        name.format(bad[0]),
        f"2023-12-{bad[0] - 16}",
    )
    assert not any("missing" in change for group in results.groups for change in group.changes)


def test_steady_nights_have_no_shift(check):
    (group,) = check(nights(range(30))).groups
    assert (len(group.history), group.shifts, group.verdict) == (30, [], "ok")


def test_the_shift_is_in_every_output_and_the_report_verifies(cli, folder, tmp_path):
    sides = folder(BASE, "old"), folder(nights(range(12)) | nights(range(12, 16), 1.3) | {"x.log": ""}, "new")
    shown = cli("check", *sides, "--out", "out", status=1).stdout
    assert "shifted on 2023-11-26" in shown
    assert len(shown.splitlines()) <= 45
    saved = json.loads((tmp_path / "out" / "check.json").read_text())
    assert saved["groups"][0]["shifts"][0]["date"] == "2023-11-26"
    assert (tmp_path / "out" / "figures" / "nights.png").exists()
    assert rcpscan.verify(tmp_path / "out").differences == []


@pytest.mark.parametrize("name", ["v5.0", "v5.1"])
def test_error_rates_on_published_runs(name):
    groups = runs_of(name)
    assert left_out(groups, 1)[0] <= 0.02
    assert left_out(groups, 2)[0] >= 0.95


def test_a_slow_spell_is_named_and_the_latest_level_decides(check):
    spell = nights(range(8, 14)) | nights(range(14, 18), 1.25) | nights(range(18, 26))
    recovered = check(spell)
    assert recovered.verdict == "ok"
    assert [shift.path for shift in recovered.groups[0].shifts] == ["run14.log", "run18.log"]
    assert check(spell | nights([26], 1.25)).verdict == "regressed"


def test_fast_nights_do_not_hide_the_slow_ones_after_them(check):
    assert check(nights(range(8, 24), 0.75) | nights(range(24, 28), 1.1)).verdict == "regressed"


def test_another_batch_size_does_not_hide_a_slowdown(check):
    assert check(BASE | nights([8, 9], 2, batch=2048)).verdict == "regressed"


def test_a_count_for_the_new_side_leaves_the_baselines(folder, tmp_path):
    (tmp_path / "old.json").write_text(rcpscan.summary(folder(BASE, "old"), gpus=8).to_json())
    (group,) = rcpscan.check(tmp_path / "old.json", folder(nights(range(8, 14), 0.9)), gpus=16).results.groups
    assert (group.baseline.gpus, group.new.gpus, group.verdict) == (8, 16, "regressed")


def test_filters_pick_their_result_and_leave_my_logs(folder):
    files = logs.result("Me", "box", [12 + k / 50 for k in range(10)])
    mine = folder({name.rpartition("/")[2]: text for name, text in files.items() if name.endswith(".txt")})
    theirs = {"benchmark": "llama2_70b_lora", "submitter": "Nebius", "accelerator": "B200", "size": 8}
    (group,) = rcpscan.check("v5.1", mine, **theirs).results.groups
    assert group.verdict == "regressed"
    with pytest.raises(rcpscan.InputError, match="nothing matches"):
        rcpscan.check(mine, mine, submitter="Nebius")
