"""The benchmark table, held against mlperf-logging's own rule files."""

import math
import re
from importlib.resources import files

import pytest
import yaml
from mlperf_logging.benchmark_meta import get_allowed_benchmarks, get_result_file_counts

from rcpscan.logs.runs import INIT_LIMIT_MINUTES
from rcpscan.rules.book import shipped_rulebook
from scripts.rcp_tables import tables_text

RULES = files("mlperf_logging") / "compliance_checker"

BOOK = shipped_rulebook()


@pytest.mark.parametrize(
    ("suite", "version"), [(suite, name) for suite in BOOK.rounds for name in BOOK.rounds[suite]]
)
def test_each_round_has_its_benchmarks_and_its_limit(suite, version):
    own = {row.name for row in BOOK.rows if (row.suite, row.round) == (suite, version)}
    assert own == set(get_allowed_benchmarks(suite.lower(), f"{version}.0"))
    if suite == "Training" and version >= "2.0":
        limit = "= {open} if v['value'] == 'open' else {closed} ".format(**INIT_LIMIT_MINUTES)
        assert limit in (RULES / f"training_{version}.0" / "common.yaml").read_text()


@pytest.mark.parametrize("row", BOOK.rows, ids=lambda row: f"{row.name}-{row.round}")
@pytest.mark.parametrize("batch", [256, 8192])
def test_targets_decide_as_the_rule_files_do(row, batch):
    text = (RULES / f"{row.suite.lower()}_{row.round}.0" / f"closed_{row.name}.yaml").read_text()
    (rule,) = (
        each["KEY"]
        for each in yaml.safe_load(text)
        if "ATLEAST_ONE_CHECK" in each.get("KEY", {}) and "eval_" in each["KEY"]["NAME"]
    )
    state = {name: float(value) for name, value in re.findall(r"'(target_accuracy)': ([\d.]+)", text)}
    assert row.progress_key in str(rule["CHECK"])
    assert row.runs_required == get_result_file_counts(row.suite.lower())[row.name]
    for target in row.at_batch_size(batch).targets:
        probes = [math.nextafter(target.value, 0), target.value, math.nextafter(target.value, 100)]
        for value in probes + ([target.floor] if target.floor > 0 else []):
            others = {each.metric: each.value for each in row.targets}
            logged = others | {target.metric: value} if len(row.targets) > 1 else value
            names = {"v": {"value": logged}, "s": state | {"global_batch_size": batch}}
            assert target.met_by(value) == eval(rule["ATLEAST_ONE_CHECK"].strip(), names)


def test_first_evaluation_formula_and_aliases():
    text = (RULES / "training_6.1.0" / "closed_dlrmv4.yaml").read_text()
    assert "({} * v['value'] + {}) / {}".format(*BOOK.rules_for("hstu").first_evaluation) in text
    assert BOOK.rules_for("GPT-OSS-20B").name == "gpt_oss_20b"
    assert BOOK.rules_for("rgat").model == BOOK.rules_for("gnn").model


def test_ssd_is_two_models():
    assert [BOOK.rules_for("ssd", name).title for name in ("1.1", "2.0")] == ["SSD-ResNet34", "RetinaNet"]
    assert BOOK.rules_for("ssd", "4.1").model == BOOK.rules_for("retinanet", "5.0").model


def test_the_shipped_rcp_tables_are_what_the_script_writes():
    assert (BOOK.folder / "rcp_tables.json").read_text() == tables_text()
