import pytest

import rcpscan
from fixtures import logs

GPUS = {1024: 4, 2048: 8}


def test_an_unknown_gpu_count_stays_unknown(folder):
    summary = rcpscan.summary(folder(logs.scaling_set()), price=3, deadline="9h")
    assert summary.groups["gpu_minutes_mean"].null_count() == summary.groups["cost_mean"].null_count() == 2
    assert not summary.groups["recommended"].any()
    assert "--gpus 1024=N --gpus 2048=N" in summary.findings["message"].item()


def test_groups_come_from_the_logs_not_the_folders(folder):
    files = {f"x/{index}.log": logs.log(seed=index, platform=f"chip{index % 2}") for index in range(4)}
    summary = rcpscan.summary(folder(files))
    assert summary.groups.select("platform", "runs").rows() == [("chip0", 2), ("chip1", 2)]
    assert summary.steps.is_empty()


def test_copies_count_once_and_other_files_are_named(folder):
    text = logs.log(seed=1)
    copies = {
        "a.log": text,
        "b.log": text,
        "crlf.log": text.replace("\n", "\r\n"),
        "cut.log": text[: text.index("\n", 2200)],
    }
    summary = rcpscan.summary(folder(copies | {"other.log": logs.log(seed=2), "notes.md": "hello"}), gpus=8)
    assert summary.runs["path"].to_list() == ["a.log", "other.log"]
    assert summary.findings["code"].to_list() == ["duplicate-run"] * 3 + ["not-a-log"]


def test_a_single_run_has_no_interval_and_says_why(folder):
    summary = rcpscan.summary(folder(logs.scaling_set(1)), gpus=GPUS, deadline="9h")
    assert (
        summary.groups.select("minutes_low", "speedup_low", "minutes_p90", "recommended").rows()
        == [(None, None, None, False)] * 2
    )
    assert "a single run has no spread" in summary.headline


def test_a_miss_withholds_its_own_group_only(folder):
    files = logs.scaling_set() | {"miss.log": logs.log([0.6], seed=99, batch=1024)}
    summary = rcpscan.summary(folder(files), gpus=GPUS, deadline="9h")
    assert summary.groups.select("converged", "speedup", "recommended").rows() == [
        (5, None, False),
        (5, None, True),
    ]


def test_a_price_alone_names_the_cheapest_and_the_fastest(folder):
    summary = rcpscan.summary(folder(logs.scaling_set(1)), gpus=GPUS, price="€3")
    assert "The cheapest is 4 GPUs, at €6.60 a run; the fastest is 8 GPUs" in repr(summary)


def test_logs_without_blocks_leave_the_causes_out_and_say_why(folder, cli):
    files = {name: text.replace("block_", "other_") for name, text in logs.scaling_set().items()}
    printed = cli("summary", folder(files), "--gpus", "1024=4,2048=8", "--all").stdout
    assert "left out for 4 GPUs and 8 GPUs: block_start" in " ".join(printed.split())


def test_an_unknown_benchmark_needs_a_target_and_a_direction(folder):
    source = folder({"a.log": logs.log([3.0, 2.0, 1.0], benchmark="novel", progress_key="epoch_num")})
    with pytest.raises(rcpscan.InputError, match="--target VALUE --direction"):
        rcpscan.summary(source, target=2)
    groups = rcpscan.summary(source, target=2, direction="lower").groups
    assert groups.select("samples_mean", "progress_unit").row(0) == (2000, "epochs")


def test_one_target_is_not_spread_over_two_benchmarks(folder):
    source = folder({"a.log": logs.log(), "b.log": logs.log([4.0, 3.0], benchmark="llama31_8b")})
    with pytest.raises(rcpscan.InputError, match="Add --benchmark"):
        rcpscan.summary(source, target=0.7)
    assert rcpscan.summary(source, target=0.7, benchmark="hstu").runs["samples_to_target"].to_list() == [2000]


def test_a_source_without_logs_is_an_error(folder):
    with pytest.raises(rcpscan.InputError, match="no MLPerf training logs"):
        rcpscan.summary(folder({"empty.log": "", "notes.txt": "words"}))


def test_a_gpu_count_for_only_one_end_of_a_series(folder):
    assert (
        "from 4 GPUs, batch 1024 to batch 2048"
        in rcpscan.summary(folder(logs.scaling_set()), gpus="1024=4").headline
    )


def test_a_run_that_lost_its_batch_size_joins_no_series(folder):
    files = logs.scaling_set() | {"lost.log": logs.log(seed=99).replace("global_batch_size", "other")}
    assert "from 4 to 8 GPUs" in rcpscan.summary(folder(files), gpus=GPUS).headline


def test_progress_that_runs_backwards_gives_no_evaluation_interval(folder):
    text = logs.log([0.6, 0.8]).replace('"samples_count": 2000', '"samples_count": 500')
    assert rcpscan.summary(folder({"a.log": text})).groups["evaluation_interval"].item() is None


def test_a_group_without_a_gpu_count_is_named_as_left_out_of_the_choice(folder):
    text = " ".join(repr(rcpscan.summary(folder(logs.scaling_set()), gpus="1024=4", deadline="9h")).split())
    assert "Left out of the choice: batch 2048 (no GPU count, so no cost)" in text
