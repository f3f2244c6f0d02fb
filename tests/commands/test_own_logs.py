"""Own logs: their counts, their groups, and their place beside other sources."""

import gzip
import shlex

import pytest

import rcpscan
from fixtures import logs
from fixtures.logs import MINUTE_MS, START_MS
from fixtures.scenes import around

LORA = {"benchmark": "llama2_70b_lora", "values": (1.0, 0.95, 0.92), "samples": 1100, "batch": 8}


def jobs(pattern, block=8, count=4, first=0, **changes):
    return {
        pattern.format(seed): logs.log(
            **{"status": "success", **LORA, **changes},
            seed=seed,
            block=block * (1 + seed % 4 / 500),
            start_ms=START_MS + 600 * seed * MINUTE_MS,
        )
        for seed in range(first, first + count)
    }


def counts(result):
    return result.groups.sort("minutes", "id")["gpus"].to_list()


def message(result, code):
    return result.findings.filter(code=code)["message"].item()


def saved(result, tmp_path):
    return logs.write(tmp_path / "saved", {"results.json": result.to_json()}) / "results.json"


@pytest.mark.parametrize("form", ["saved", "study", "partly saved"])
def test_a_bare_count_only_fills_gaps_among_several_sources(folder, tmp_path, form):
    stated = folder(jobs("a/{}.log", 4) | jobs("b/{}.log", 6, first=10), "stated")
    if form == "study":
        stated = logs.write(tmp_path, {"s.toml": 'source = "stated"\ngpus = 16\n'}) / "s.toml"
    else:
        stated = saved(rcpscan.summary(stated, gpus=16 if form == "saved" else {"a": 16}), tmp_path)
    result = rcpscan.summary(stated, folder(jobs("{}.log", first=20)), gpus=8)
    assert counts(result) == [16, 8 if form == "partly saved" else 16, 8]
    assert "gpus-unused" not in result.findings["code"]
    assert counts(rcpscan.summary(stated, gpus=4)) == [4, 4]


@pytest.mark.parametrize(
    ("slow", "fast"),
    [
        ("g8_{}.log", "g16_{}.log"),
        ("lora-n1-{}.log", "lora-n2-{}.log"),
        ("n1/job{}/o.log", "n2/job{}/o.log"),
        ("day{}/g8/o.log", "day{}/g16/o.log"),
        ("job{}/o.log", "job{}/o.log"),
        ("8/{}.log", "16/{}.log"),
    ],
)
def test_the_hint_for_counts_can_be_followed(folder, slow, fast):
    source = folder(jobs(slow, first=8) | jobs(fast, 4, first=12))
    hint = message(rcpscan.summary(source), "gpus-unknown").partition("Add ")[2].removesuffix(".")
    keys = [each.removesuffix("=N") for each in shlex.split(hint)[1::2]]
    assert len(keys) == 2
    for key in keys:
        result = rcpscan.summary(source, gpus={key: 8})
        assert sorted(result.groups.select("runs", "gpus").rows(), key=str) == [(4, 8), (4, None)]


def test_names_that_differ_do_not_split_runs_of_one_speed(folder):
    result = rcpscan.summary(folder(jobs("mon_{}.log") | jobs("tue_{}.log", first=4)))
    assert result.groups["runs"].to_list() == [8]


def test_a_pattern_names_files_and_may_be_typed_as_a_path(folder):
    source = folder(jobs("{}a.log") | jobs("{}b.log", 4, first=4))
    assert counts(rcpscan.summary(source, gpus={"*a.log": 8, f"{source}/*b.log": 16})) == [16, 8]


def test_a_number_that_names_a_folder_is_no_batch_size(folder):
    source = folder(jobs("8/{}.log") | jobs("16/{}.log", 4, first=4))
    assert counts(rcpscan.summary(source, gpus={"8": 8})) == [None, 8]


def test_a_source_is_named_without_a_warning(folder):
    sources = folder(jobs("{}.log"), "one"), folder(jobs("{}.log", 4, first=4), "two")
    result = rcpscan.summary(*sources, gpus={"one": 8, "two": 16})
    assert counts(result) == [16, 8]
    assert "gpus-unused" not in result.findings["code"]


@pytest.mark.parametrize(("values", "runs"), [((1.0,), [5, 4]), ((), [5, 5])])
def test_a_crashed_run_goes_by_its_pace_where_it_has_one(folder, values, runs):
    crashed = jobs("job{}/o.log", 4, count=1, first=8, values=values, status=None)
    source = folder(jobs("job{}/o.log") | jobs("job{}/o.log", 4, first=4) | crashed)
    assert rcpscan.summary(source).groups.sort("minutes")["runs"].to_list() == runs


def test_a_price_that_only_one_source_records_is_refused(folder, tmp_path):
    priced = saved(rcpscan.summary(folder(jobs("{}.log"), "one"), gpus=8, price=2), tmp_path)
    other = folder(jobs("{}.log", first=4))
    with pytest.raises(rcpscan.InputError, match="Only some of the sources record a price"):
        rcpscan.summary(priced, other, gpus=8)
    assert rcpscan.summary(priced, other, gpus=8, price=3).results.settings.price == 3


@pytest.mark.parametrize("asked", [{"gpus": {"a": 8}}, {"benchmark": "llama2_70b_lora=llama31_8b"}])
def test_saved_results_cannot_be_regrouped(folder, tmp_path, asked):
    results = saved(rcpscan.summary(folder(jobs("a/{}.log") | jobs("b/{}.log", first=4))), tmp_path)
    with pytest.raises(rcpscan.InputError, match="cannot be regrouped"):
        rcpscan.summary(results, **asked)


@pytest.fixture
def peers(folder):
    files = logs.result("A", "b", around(20), model="NVIDIA B200") | logs.result(
        "B", "h", around(60), model="H200"
    )
    return folder(files | logs.result("A", "large", around(12), nodes=2, model="NVIDIA B200"), "v5.1")


@pytest.mark.parametrize("asked", [{}, {"size": 8}, {"submitter": "A"}, {"availability": "on-premise"}])
def test_own_logs_get_their_standing_on_the_chip_asked_for(folder, peers, asked):
    mine = folder(jobs("{}.log", count=10), "mine")
    result = rcpscan.summary(mine, peers, accelerator="B200", gpus=8, **asked)
    assert "(unreviewed) scores" in repr(result)
    assert "place 2 of 2 on 8 × B200" in " ".join(repr(result).split())


def test_own_logs_leave_only_where_they_contradict_a_filter(folder, peers):
    def is_kept(platform, **asked):
        mine = folder(jobs("{}.log", platform=platform), "mine")
        return "mine" in rcpscan.summary(mine, peers, **asked).groups["source"]

    assert is_kept("site", accelerator="B200", size=8)
    assert not is_kept("1xH200", accelerator="B200")
    assert not is_kept("site", size=8, gpus=4)


def test_packed_copies_of_published_logs_are_recognised(unpacked, tmp_path):
    result = next((unpacked / "training_results_v5.1").glob("NVIDIA/results/*/llama2_70b_lora"))
    for log in result.glob("result_*.txt"):
        (tmp_path / f"{log.name}.gz").write_bytes(gzip.compress(log.read_bytes()))
    groups = rcpscan.summary(tmp_path).groups
    assert groups.select("published", "org").rows() == [(True, "NVIDIA")]


@pytest.mark.parametrize("spelling", ["close", "CLOSED", " Closed "])
def test_spellings_of_closed_are_one_division(folder, spelling):
    files = {name: text.replace('"closed"', f'"{spelling}"') for name, text in jobs("{}.log").items()}
    result = rcpscan.summary(folder(files | jobs("{}.log", first=4)))
    assert result.groups.select("division", "runs").rows() == [("closed", 8)]


def test_no_score_names_its_cause(folder):
    result = rcpscan.summary(folder(jobs("{}.log", count=10, status="aborted")))
    assert "10 runs failed, and the rules forgive 1" in (said := message(result, "runs-failed"))
    assert "its status is aborted" in said


@pytest.mark.parametrize(("samples", "code"), [(1100, "rcp-provisional"), (100, "rcp-verdict")])
def test_a_verdict_on_too_few_runs_is_provisional(folder, samples, code):
    result = rcpscan.summary(folder(jobs("{}.log", samples=samples)), round="5.1")
    assert "provisional, on 4 of 10 runs" in message(result, code)


def test_own_logs_in_a_copy_of_a_round_are_not_said_to_be_published(folder):
    result = rcpscan.summary(folder(logs.result("A", "s", around(20), samples=100), "training_results_v5.1"))
    assert message(result, "rcp-verdict").startswith("RCP fail: ")
