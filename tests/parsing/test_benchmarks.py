"""The benchmark table, held against mlperf-logging's own rule files."""

import math
import re
from importlib.resources import files

import pytest
import yaml
from mlperf_logging.benchmark_meta import get_allowed_benchmarks, get_result_file_counts

from rcpscan.analysis.runs import INIT_LIMIT_MINUTES
from rcpscan.parsing.benchmarks import BENCHMARKS, ROUNDS, find_benchmark

RULES = files("mlperf_logging") / "compliance_checker"


@pytest.mark.parametrize("version", ROUNDS)
def test_each_round_has_its_benchmarks_and_its_limit(version):
    assert {row.name for row in BENCHMARKS if version in row.rounds} == set(
        get_allowed_benchmarks("training", f"{version}.0")
    )
    limit = "= {open} if v['value'] == 'open' else {closed} ".format(**INIT_LIMIT_MINUTES)
    assert limit in (RULES / f"training_{version}.0" / "common.yaml").read_text()


@pytest.mark.parametrize(("row", "version"), [(row, version) for row in BENCHMARKS for version in row.rounds])
def test_targets_decide_as_the_rule_files_do(row, version):
    text = (RULES / f"training_{version}.0" / f"closed_{row.name}.yaml").read_text()
    (rule,) = (
        each["KEY"]
        for each in yaml.safe_load(text)
        if "ATLEAST_ONE_CHECK" in each.get("KEY", {}) and "eval_accuracy" in each["KEY"]["NAME"]
    )
    state = {name: float(value) for name, value in re.findall(r"'(target_accuracy)': ([\d.]+)", text)}
    assert row.progress_key in str(rule["CHECK"])
    assert row.runs_required == get_result_file_counts("training")[row.name]
    for target in row.targets:
        probes = [math.nextafter(target.value, 0), target.value, math.nextafter(target.value, 100)]
        for value in probes + ([target.floor] if target.floor > 0 else []):
            others = {each.metric: each.value for each in row.targets}
            logged = others | {target.metric: value} if len(row.targets) > 1 else value
            assert target.met_by(value) == eval(
                rule["ATLEAST_ONE_CHECK"].strip(), {"v": {"value": logged}, "s": state}
            )


def test_first_evaluation_formula_and_aliases():
    text = (RULES / "training_6.1.0" / "closed_dlrmv4.yaml").read_text()
    assert "({} * v['value'] + {}) / {}".format(*find_benchmark("hstu").first_evaluation) in text
    assert find_benchmark("GPT-OSS-20B").name == "gpt_oss_20b"
    assert find_benchmark("rgat").family == find_benchmark("gnn").family
