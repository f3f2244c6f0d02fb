"""What must never be compared, recommended or billed."""

import pytest

import rcpscan
from fixtures import logs
from fixtures.scenes import around, market


def in_division(files, division):
    return {name: text.replace('"closed"', f'"{division}"') for name, text in files.items()}


def test_a_result_with_too_few_runs_is_never_the_choice(folder):
    summary = rcpscan.summary(folder(market(), "v5.1"), price=1, deadline="9h")
    short = summary.groups.filter(system="short").row(0, named=True)
    assert short["cost_mean"] == summary.groups["cost_mean"].min()
    assert summary.groups.filter("recommended")["system"].to_list() == ["other"]
    (decision,) = summary.results.decisions
    assert short["id"] not in (decision.cheapest, decision.fastest)


def test_open_is_not_ranked_with_closed(folder):
    files = logs.result("A", "one", around(20)) | in_division(logs.result("B", "two", around(10)), "open")
    groups = rcpscan.summary(folder(files, "v5.1"), price=1, deadline="9h").groups
    assert groups.select("division", "rank", "recommended").rows() == [("closed", 1, True), ("open", 1, True)]


def test_rounds_are_not_ranked_together(folder):
    folder(logs.result("A", "one", around(20)), "all/training_results_v5.0")
    source = folder(logs.result("A", "one", around(10)), "all/training_results_v5.1").parent
    groups = rcpscan.summary(source, price=1, deadline="9h").groups
    assert groups.select("round", "rank", "recommended").rows() == [("5.0", 1, True), ("5.1", 1, True)]


@pytest.mark.parametrize("gpus", ["64", "8=64"])
def test_a_system_file_outranks_gpus(folder, gpus):
    files = logs.result("A", "known", around(10)) | logs.result("A", "unknown", around(20))
    del files["A/systems/unknown.json"]
    groups = rcpscan.summary(folder(files, "v5.1"), gpus=gpus).groups
    assert groups.select("system", "gpus").rows() == [("known", 8), ("unknown", 64)]


def test_a_result_is_billed_on_the_runs_that_its_score_averages(folder):
    source = folder(logs.result("A", "one", [5, *[50] * 8, 500]), "v5.1")
    assert rcpscan.summary(source, price=1, billing="1h").groups["cost_mean"].item() == pytest.approx(8)


def test_a_slowdown_is_called_slower(folder):
    files = {
        f"{batch}/{seed}.log": logs.log(seed=seed, batch=batch, block=block + seed / 10)
        for batch, block in ((1024, 8), (2048, 19))
        for seed in range(3)
    }
    headline = rcpscan.summary(folder(files), gpus={1024: 4, 2048: 8}).headline
    assert "1.99× slower" in headline
    assert "faster" not in headline
