"""A delivery is accepted only on its own, complete and valid runs."""

import gzip
import json
import re
import zipfile
from datetime import timedelta
from statistics import fmean

import pytest

import rcpscan
from fixtures import logs
from fixtures.generated import CRASHED, FLAWS, MISSED, backdated, with_one_seed
from rcpscan.files import sha256_of

LORA = "llama2_70b_lora"
TIMES = [9.0, 9.1, 9.2, 9.3, 9.4, 9.5, 9.6, 9.7, 9.8, 12.0]
SCORE = fmean(TIMES[1:-1])


run = logs.lora_run


def runs(times=TIMES, first=0, **changes):
    return logs.lora_runs(times, first, **changes)


def shifted(text):
    return re.sub(r'(?<="time_ms": )\d+', lambda found: str(int(found[0]) + 86_400_123), text)


def resaved(text):
    """With another clock, seed, spacing and line end."""
    text = re.sub(r'("key": "seed", "value": )', r"\g<1>77", shifted(text))
    return text.replace('", "', '",  "').replace("\n", "\r\n")


def codes(outcome):
    return [reason.code for each in outcome.results.benchmarks for reason in each.reasons]


@pytest.fixture
def accept(folder):
    return lambda files, promised="20m", **options: rcpscan.accept(
        folder(files), promised, offline=True, **{"round": "5.1"} | options
    )


@pytest.mark.parametrize(
    ("promised", "tolerance", "verdict"),
    [
        ("9.45m", None, "accepted"),
        ("9.449m", None, "rejected"),
        (timedelta(minutes=9), "5%", "accepted"),
        ({LORA: "9m"}, 0.049, "rejected"),
    ],
)
def test_the_score_is_held_to_the_promise_and_its_tolerance(accept, promised, tolerance, verdict):
    outcome = accept(runs(), promised, tolerance=tolerance)
    assert outcome.verdict == verdict
    assert outcome.benchmarks["score_minutes"][0] == pytest.approx(SCORE)
    assert outcome.runs["use"].to_list() == ["dropped", *["averaged"] * 8, "dropped"]


OPEN = FLAWS["open division"](runs())
WANTING = {
    "nine runs": (runs(TIMES[:9]), "incomplete", "too-few-runs"),
    "copies": ({f"run_{at}.log": run(0, 9) for at in range(10)}, "incomplete", "too-few-runs"),
    "copies with new seeds and dates": (runs([9] * 10), "incomplete", "too-few-runs"),
    "one still going": (runs(TIMES[:9]) | runs([5], 9, **CRASHED), "incomplete", "too-few-runs"),
    "two miss": (runs(TIMES[:8]) | runs([5, 6], 8, **MISSED), "rejected", "runs-failed"),
    "two claim success": (runs() | runs([5, 6], 10, values=(1.0, 0.99)), "rejected", "runs-failed"),
    "two more crash": (runs() | runs([5, 6], 10, **CRASHED), "rejected", "runs-failed"),
    "converges too fast": (runs(samples=500), "rejected", "rcp"),
    "batch size beyond the table": (runs(batch=2048), "incomplete", "rcp"),
    "open division": (OPEN, "incomplete", "open-division"),
    "two configurations": (runs(TIMES[:5]) | runs(TIMES[5:], 5, rate=0.5), "incomplete", "mixed"),
    "an empty log": (runs() | {"run_10.log": ""}, "incomplete", "unreadable"),
    "a nested archive": (runs() | {"slow.zip": "x"}, "incomplete", "not-read"),
    "a run replaced": (runs(TIMES[:4]) | runs(TIMES[4:], 5), "incomplete", "runs-withheld"),
    "one lucky seed": (with_one_seed(runs()), "incomplete", "repeated-seed"),
    "a clock stopped early": (backdated(runs()), "incomplete", "off-the-clock"),
    "an unknown benchmark beside it": (
        runs() | runs([30], 10, benchmark="other"),
        "incomplete",
        "unknown-benchmark",
    ),
}


@pytest.mark.parametrize("case", WANTING)
def test_fast_runs_are_not_enough(accept, case):
    files, verdict, code = WANTING[case]
    outcome = accept(files)
    assert (outcome.verdict, codes(outcome)) == (verdict, [code])


def test_one_failed_run_is_dropped_as_the_slowest(accept):
    outcome = accept(runs(TIMES[:9]) | runs([1], 9, **MISSED), "9.45m")
    assert outcome.verdict == "accepted"
    assert outcome.benchmarks["score_minutes"][0] == pytest.approx(SCORE)


def test_further_runs_all_count(accept):
    outcome = accept(runs([*TIMES, 13, 14]), "9.5m")
    assert outcome.verdict == "rejected"
    assert outcome.benchmarks["score_minutes"][0] == pytest.approx(fmean([*TIMES[1:], 13]))


def test_the_factor_is_the_rcp_tests_and_not_the_vendors(accept):
    scaling = {f"A/results/box/{LORA}/scaling.json": '{"scaling_factor": 0.5}'}
    (row,) = accept(logs.result("A", "box", TIMES, samples=1000) | scaling, "9.5m").results.benchmarks
    assert (row.verdict, row.score_minutes) == ("rejected", pytest.approx(SCORE * 1.0595555))


def test_a_submissions_copies_count_once(accept):
    files = logs.result("A", "box", TIMES[:9])
    files[f"A/results/box/{LORA}/result_9.txt"] = files[f"A/results/box/{LORA}/result_0.txt"] + "\n"
    assert codes(accept(files)) == ["too-few-runs"]


@pytest.mark.parametrize(
    ("samples", "promised", "by_round", "unnamed"),
    [
        (330_000, "14m", ["accepted", "accepted"], "accepted"),
        (330_000, "12m", ["rejected", "rejected"], "rejected"),
        # Faster than v5.0's table allows, and within v5.1's.
        (260_000, "20m", ["rejected", "accepted"], "incomplete"),
        # Both pass, and v5.0's larger factor takes the score over the promise.
        (300_000, "13.8m", ["rejected", "accepted"], "incomplete"),
    ],
)
def test_without_a_round_every_fitting_one_must_agree(accept, samples, promised, by_round, unnamed):
    shape = {"benchmark": "llama31_405b", "values": (5.9, 5.7, 5.5), "batch": 1152, "samples": samples // 3}
    files = runs([12.9, 13, 13.1], **shape)
    assert [accept(files, promised, round=name).verdict for name in ("5.0", "5.1")] == by_round
    outcome = accept(files, promised, round=None)
    assert outcome.verdict == unnamed
    assert (codes(outcome) == ["round-in-doubt"]) == (unnamed == "incomplete")


@pytest.mark.parametrize("kept", [10, 1])
def test_the_bids_runs_are_no_evidence_however_they_are_saved(folder, kept):
    bid = folder(runs(), "bid")
    delivery = folder(runs([time + 0.01 for time in TIMES[kept:]], 20), "delivery")
    delivery.mkdir(exist_ok=True)
    for index, text in enumerate(list(runs().values())[:kept]):
        (delivery / f"job{index}.out.gz").write_bytes(gzip.compress(resaved(text).encode("utf-16")))
    assert rcpscan.accept(delivery, "20m", round="5.1").verdict == "accepted"
    assert codes(rcpscan.accept(delivery, "20m", round="5.1", bid=bid)) == ["not-new"]


def test_fresh_runs_pass_beside_a_bid_of_their_benchmark_only(accept, folder):
    assert accept(runs(), bid=folder(runs([9.05, 9.15]), "bid")).verdict == "accepted"
    assert codes(accept(runs(), bid="demo")) == ["other-benchmark"]


def test_published_logs_are_no_evidence(accept, folder, unpacked, dlrmv4):
    result = next((unpacked / "training_results_v5.1" / "Nebius").glob(f"results/*/{LORA}"))
    files = {f"job{at}.log": resaved(path.read_text()) for at, path in enumerate(result.glob("result_*"))}
    assert codes(accept(files)) == ["not-new"]
    reference = {path.name: resaved(path.read_text()) for path in (dlrmv4 / "gbs_32768").iterdir()}
    outcome = rcpscan.accept(folder(reference, "reference"), "99h")
    assert outcome.runs["use"].to_list() == ["from the study dlrmv4"] * 20


def test_built_in_sources_are_no_evidence(accept):
    assert "not-new" in codes(rcpscan.accept("v5.1", "9h", benchmark=LORA, submitter="Nebius", size=8))
    files = {name: resaved(text) for name, text in logs.demo_logs().items()}
    assert set(accept(files, round=None).runs["use"]) == {"from the study demo"}


def test_a_vendors_study_or_saved_results_decide_nothing(folder, tmp_path):
    folder(runs() | runs([30, 31], 10, benchmark="bert"))
    for setting, code in (
        (f'benchmark = "{LORA}"', "filtered"),
        (f'benchmark = "{LORA}"\ntarget = 0.96', "other-target"),
    ):
        (tmp_path / "study.toml").write_text(f'source = "logs"\n{setting}\n')
        assert code in codes(rcpscan.accept(tmp_path / "study.toml", "20m", round="5.1"))
    (tmp_path / "saved.json").write_text(rcpscan.summary(folder(runs(), "own"), round="5.1").to_json())
    assert codes(rcpscan.accept(tmp_path / "saved.json", "20m")) == ["saved-results"]


def test_each_of_several_promises_must_be_kept(accept):
    outcome = accept(runs(), [f"{LORA}=10m", "llama31_8b=2h"])
    assert outcome.verdict == "incomplete"
    assert outcome.benchmarks["verdict"].to_list() == ["accepted", "incomplete"]
    assert accept(runs(), [f"{LORA}=9m", "llama31_8b=2h"]).verdict == "rejected"
    with pytest.raises(rcpscan.InputError, match="Name each promise"):
        accept(runs() | runs([30], 10, benchmark="bert"))


@pytest.mark.parametrize(
    ("promised", "tolerance", "said"),
    [
        ("9.5", None, "no unit"),
        ("lama31_8b=2h", None, "nearest is llama31_8b"),
        (["9m", "bert=2h"], None, "each need their benchmark"),
        (["rgat=9m", "gnn=2h"], None, "twice"),
        ("9m", "5", "percentage or a ratio"),
        ("9m", "-5%", "from 0%"),
    ],
)
def test_unclear_terms_are_refused(promised, tolerance, said):
    with pytest.raises(rcpscan.InputError, match=said):
        rcpscan.accept("demo", promised, tolerance=tolerance)


def test_only_accepted_exits_zero(cli, folder):
    for files, time, verdict, status in (
        (runs(TIMES[:3]), "10m", "incomplete", 1),
        (runs(), "9m", "rejected", 1),
        (runs(), "10m", "accepted", 0),
    ):
        done = cli(
            "accept", folder(files), "--promised", time, "--offline", "--format", "json", status=status
        )
        assert json.loads(done.stdout)["verdict"] == verdict


CROWDED = {
    f"{name}/{'long_' * 12}{at}.log": run(at, 9 + at / 7, benchmark=name, platform="p" * 200, **MISSED)
    for name in ("bert", "rgat", "flux1", "llama31_8b", "retinanet", "dlrm_dcnv2", LORA)
    for at in range(12)
}


@pytest.mark.parametrize(
    ("files", "promised"),
    [
        (runs(), "10m"),
        (runs([9 + at / 9 for at in range(40)]), "9m"),
        (OPEN | {"run_12.log": "", "more.zip": "x"}, "9m"),
        ({name: text for name, text in CROWDED.items() if name.startswith(LORA)}, "9m"),
        (CROWDED, {path.partition("/")[0]: "9m" for path in CROWDED}),
    ],
    ids=["accepted", "many runs", "many reasons", "long names", "many benchmarks"],
)
def test_the_sheet_is_one_page_and_verifies(accept, folder, tmp_path, files, promised):
    accept(
        files,
        promised,
        tolerance="5%",
        bid=folder(runs([8, 8.1]), "bid"),
        out=tmp_path / "out",
        paper="letter",
    )
    assert len(re.findall(rb"/Type\s*/Page\b", (tmp_path / "out" / "report.pdf").read_bytes())) == 1
    assert rcpscan.verify(tmp_path / "out", offline=True).differences == []


def test_verify_finds_a_forged_verdict(folder, tmp_path):
    with zipfile.ZipFile(tmp_path / "delivery.zip", "w") as archive:
        for name, text in runs().items():
            archive.writestr(name, text)
    out = tmp_path / "out"
    rcpscan.accept(tmp_path / "delivery.zip", "9m", round="5.1", out=out)
    assert rcpscan.verify(out).ok
    (out / "accept.json").write_text((out / "accept.json").read_text().replace('"rejected"', '"accepted"', 1))
    manifest = json.loads((out / "manifest.json").read_text())
    manifest["files"]["accept.json"] = sha256_of(out / "accept.json")
    (out / "manifest.json").write_text(json.dumps(manifest))
    assert any(line.startswith("verdict") for line in rcpscan.verify(out).differences)
