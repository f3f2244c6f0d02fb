import subprocess
import sys
from copy import replace

import pytest

from benchmarks import backtest
from rcpscan.analysis.prediction import Predictor
from rcpscan.commands.load import load
from rcpscan.records.settings import Settings
from rcpscan.sources.resolver import Resolver
from rcpscan.stats.scaling_prior import fitted


@pytest.fixture(scope="module")
def spans():
    return backtest.benchmarks()


@pytest.fixture(scope="module")
def cases(spans):
    return [case for groups in spans for case in backtest.cases_of(groups) if len(case.sizes) > 1]


@pytest.fixture
def result(spans):
    def made(gpus, minutes, chip="Zeta", round_name="5.1"):
        group = spans[0][0]
        return replace(
            group,
            rules=group.rules._replace(round=round_name),
            system=replace(group.system, gpus=gpus, accelerator=chip, org=None),
            score=replace(group.score, score_minutes=minutes),
        )

    return made


def test_the_back_test_meets_its_goals(cases):
    outcomes = [backtest.judge(case) for case in cases]
    assert len(outcomes) > 600
    assert backtest.ratio(outcomes) < 0.55
    for between in (True, False):
        assert 0.85 <= backtest.coverage([each for each in outcomes if each.case.between == between]) <= 0.95


def test_constants_fitted_on_early_rounds_serve_later_ones(cases):
    outcomes = [backtest.judge(case, fitted(backtest.EARLY)) for case in cases if case.round > backtest.EARLY]
    assert backtest.ratio(outcomes) < 0.65
    assert 0.85 <= backtest.coverage(outcomes) <= 0.95


def test_a_case_sees_neither_its_answer_nor_a_later_round(cases):
    for case in cases:
        assert case.gpus not in case.sizes
        assert max(group.rules.round for group in case.evidence) == case.round


def test_dlrmv4_leans_on_other_benchmarks(dlrmv4):
    predictor = Predictor(load(str(dlrmv4), Settings(), Resolver(offline=True)).dataset.groups)
    between, outside = predictor.predict("MI350X", 24), predictor.predict("MI350X", 64)
    assert 75 < between.low < 83.4 < between.minutes < between.high < 112
    assert 83.3 / 2 < outside.minutes < 83.3
    assert outside.high / outside.low > between.high / between.low
    assert "too far" in predictor.predict("MI350X", 4096)


@pytest.mark.parametrize("times", [(100, 50, 25), (100, 99, 98), (100, 20, 19), (0.5, 0.3, 0.2)])
def test_between_two_sizes_it_stays_between_their_times(result, times):
    predictor = Predictor([result(gpus, minutes) for gpus, minutes in zip((8, 16, 32), times, strict=True)])
    for gpus in range(9, 32):
        answer, (slower, faster) = predictor.predict("Zeta", gpus), times[:2] if gpus <= 16 else times[1:]
        assert faster <= answer.minutes <= slower
        assert answer.low < answer.minutes < answer.high


def test_it_assumes_the_chips_newest_round_and_takes_own_logs_for_newer(result):
    groups = [result(8, 100, round_name="4.1"), result(16, 55, round_name="5.0"), result(8, 40, "Eta")]
    assert Predictor(groups).predict("Zeta", 24).round == "5.0"
    assert Predictor([*groups, result(8, 90, round_name=None)]).predict("Zeta", 24).round is None


def test_the_order_of_the_groups_changes_nothing(spans):
    hardware = spans[0][-1].hardware
    assert Predictor(spans[0]).predict(hardware, 24) == Predictor(spans[0][::-1]).predict(hardware, 24)


@pytest.mark.parametrize(
    ("sizes", "chip", "gpus", "reason"),
    [
        ([], "Zeta", 8, "no timed result on Zeta"),
        ([8, 16], "Eta", 24, "no timed result on Eta"),
        ([8, 8], "Zeta", 24, "no chip was measured at two sizes"),
        ([8, 16], "Zeta", 1025, "too far: over 64 times"),
        ([512, 1024], "Zeta", 4, "too far: under 1/64"),
        ([16, 32], "Zeta", 2048, "more than a factor of 3"),
    ],
)
def test_a_refusal_says_why(result, sizes, chip, gpus, reason):
    assert reason in Predictor([result(size, 800 / size) for size in sizes]).predict(chip, gpus)


def test_numpy_waits_for_a_prediction():
    code = "import sys, rcpscan.analysis.prediction as p; p.Predictor([]); sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
