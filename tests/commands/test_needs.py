"""`rcp` with a benchmark and no logs."""

import json

import pytest

import rcpscan
from fixtures import logs


def test_the_figures_are_those_that_runs_are_later_held_to(folder):
    needs = rcpscan.rcp(benchmark="llama2_70b_lora", round="5.1").needs
    for batch, mean, bound in needs.select("batch_size", "held_against", "bound").rows():
        source = folder(logs.result("A", "box", range(10, 20), batch=batch), str(batch))
        test = rcpscan.rcp(source, round="5.1").results.groups[0].rcp
        assert (test.reference_mean, test.bound) == (mean, bound)
    assert needs.height > 2


def test_the_reference_means_are_the_tables(cli, tmp_path):
    rcpscan.rcp("demo", export=tmp_path / "table.json")
    done = cli("rcp", "--benchmark", "dlrmv4", "--table", "table.json", "--format", "json", "--offline")
    means = {
        each.batch_size: each.rcp.mean
        for each in rcpscan.rcp("demo", table=tmp_path / "table.json").results.groups
    }
    assert {each["batch_size"]: each["reference_mean"] for each in json.loads(done.stdout)["needs"]} == means


def test_a_benchmark_may_stand_in_place_of_the_source(cli):
    assert "at batch size 448, the fewest" in cli("rcp", "bert", "--round", "4.1", "--offline").stdout


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"benchmark": "resnet", "round": "5.1"}, "Rounds with one are 1.0"),
        ({"benchmark": "lama31_8b"}, "nearest is llama31_8b"),
        ({"benchmark": "bert", "audit": True}, "--audit: only for logs"),
    ],
)
def test_what_has_no_answer_is_refused(options, said):
    with pytest.raises(rcpscan.InputError, match=said):
        rcpscan.rcp(**options)
