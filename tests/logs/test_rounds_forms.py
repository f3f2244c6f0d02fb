"""The log forms of old rounds, of HPC, and of rounds that rcpscan does not know."""

import pytest

import rcpscan
from fixtures import logs


def result_of(benchmark, values, folder="A/results/one/", swap=("", ""), **changes):
    shape = {"benchmark": benchmark, "status": "success", "progress_key": "epoch_num", "samples": 5} | changes
    return {
        f"{folder}{benchmark}/result_{seed}.txt": logs.log(values, seed=seed, **shape).replace(*swap)
        for seed in range(5)
    }


def test_two_metrics_in_one_value(folder):
    values = [{"BBOX": 0.38, "SEGM": 0.3}, {"BBOX": 0.38, "SEGM": 0.34}]
    groups = rcpscan.summary(folder(result_of("maskrcnn", values), "training_results_v2.0")).groups
    assert groups.select("samples_mean", "minutes_mean", "phases_steady_minutes").row(0) == (10, 23, 16)


def test_hpc_times_to_train_and_no_throughput(folder):
    swap = ("eval_accuracy", "eval_error")
    files = result_of("oc20", [0.05, 0.03], "A/results/one/strong/", swap)
    summary = rcpscan.summary(
        folder(files | result_of("oc20", [0.03], "A/results/one/weak/", swap), "hpc_results_v2.0")
    )
    assert summary.groups.select("suite", "round", "score_minutes").rows() == [("HPC", "2.0", 23)]
    assert summary.findings.filter(code="throughput")["path"].to_list() == ["A/results/one/weak/oc20"]


@pytest.mark.parametrize(("name", "minutes"), [("training_results_v1.1", 13), ("training_results_v2.0", 23)])
def test_a_target_that_changed(folder, name, minutes):
    assert (
        rcpscan.summary(folder(result_of("ssd", [0.24, 0.35]), name)).groups["minutes_mean"].item() == minutes
    )


def test_with_no_round_ssd_is_told_by_its_settings(folder):
    files = result_of(
        "ssd", [0.24], "", ("opt_base_learning_rate", "opt_learning_rate_decay_boundary_epochs")
    )
    assert "SSD-ResNet34" in rcpscan.summary(folder(files)).headline


def test_a_round_newer_than_the_rules(folder):
    summary = rcpscan.rcp(folder(logs.result("A", "one", range(10, 20)), "training_results_v9.0"))
    assert summary.groups.select("round", "score_minutes", "rcp_verdict").row(0) == ("9.0", 14.5, "untested")
    assert "newer than rcpscan's rules" in summary.findings.filter(code="newer-round")["message"].item()


def test_the_logs_of_v0_6_are_refused_by_name(folder):
    for source in ("v0.6", folder({"result_0.txt": ':::MLL 1558000000.0 run_start: {"value": null}\n'})):
        with pytest.raises(rcpscan.InputError, match=r"v0\.6 and before"):
            rcpscan.summary(source)
