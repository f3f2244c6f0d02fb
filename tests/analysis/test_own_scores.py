"""Scores and verdicts for a user's own logs, and what those logs may get wrong."""

import gzip

import pytest

import rcpscan
from fixtures import logs
from fixtures.generated import CRASHED, MISSED
from fixtures.logs import START_MS, event

FACTOR = 3178.6666666666665 / 3072


def lora(count=10, **changes):
    texts = list(logs.result("A", "one", range(10, 10 + count), **{"samples": 1024} | changes).values())[1:]
    return {f"job-{index}.out": text for index, text in enumerate(texts)}


def row(summary, *columns):
    return summary.groups.select(columns).row(0)


def test_own_runs_get_the_factor_of_a_submission_whatever_they_are_called(folder):
    summary = rcpscan.summary(folder(lora()), round="5.1")
    assert row(summary, "score_raw_minutes", "score_minutes") == pytest.approx((14.5, 14.5 * FACTOR))
    assert row(summary, "provisional", "scaling_origin") == (False, "RCP test")


@pytest.mark.parametrize("name", ["mine", "training_results_v5.1", "mlcommons/training_results_v5.1"])
@pytest.mark.parametrize("stated", [None, 0.8])
@pytest.mark.parametrize("laid_out", [True, False])
def test_neither_a_folders_name_nor_a_scaling_file_sets_the_factor_of_own_logs(
    folder, name, stated, laid_out
):
    files = logs.result("A", "one", range(10, 20), samples=1024) if laid_out else lora()
    where = "A/results/one/llama2_70b_lora/" if laid_out else ""
    files |= {f"{where}scaling.json": f'{{"scaling_factor": {stated}}}'} if stated else {}
    summary = rcpscan.summary(folder(files, name), round="5.1")
    assert row(summary, "published", "stated_factor") == (False, stated)
    assert row(summary, "score_minutes") == pytest.approx((14.5 * FACTOR,))
    assert ("scaling-file" in summary.findings["code"]) == bool(stated)


def test_each_run_has_one_state(folder):
    files = {
        "converged.log": logs.lora_run(0, 9),
        "missed.log": logs.lora_run(1, 9, **MISSED),
        "unfinished.log": logs.lora_run(2, 9, **CRASHED),
        "unreadable.log.gz": "",
    }
    source = folder(files)
    (source / "unreadable.log.gz").write_bytes(gzip.compress(logs.lora_run(3, 9).encode())[:-40])
    states = rcpscan.summary(source).runs.select("path", "state").rows()
    assert sorted(states) == [(name, name.partition(".")[0]) for name in files]


def test_a_factor_that_depends_on_the_round_is_not_guessed(folder):
    files = {
        f"{seed}.log": logs.log(
            [5.5], seed=seed, benchmark="llama31_405b", batch=1152, samples=315000, status="success"
        )
        for seed in range(3)
    }
    assert row(rcpscan.summary(folder(files)), "score_raw_minutes", "score_minutes") == (13, None)
    assert row(rcpscan.summary(folder(files), round="5.1"), "score_minutes") == (13,)


def test_runs_still_going_leave_a_provisional_score_and_no_verdict(folder):
    going = {
        name: text[: text.index("0.92,")].rpartition("\n")[0] for name, text in list(lora(8).items())[6:]
    }
    summary = rcpscan.summary(folder(lora(6) | going))
    assert row(summary, "score_minutes", "provisional") == (pytest.approx(12.5 * FACTOR), True)
    assert row(summary, "rcp_verdict", "rcp_reason")[0] == "untested"
    assert "6 of 10 runs, 4 to go" in repr(summary)
    assert "did not converge" not in summary.to_json()


@pytest.mark.parametrize("key", ["samples_count", "global_batch_size", "eval_accuracy"])
def test_a_missing_key_is_untested_and_named(folder, key):
    files = {name: text.replace(key, "other") for name, text in lora().items()}
    verdict, reason = row(rcpscan.rcp(folder(files), round="5.1"), "rcp_verdict", "rcp_reason")
    assert verdict == "untested"
    assert key in reason


def test_logs_with_neither_benchmark_nor_accuracy_have_their_time_to_run_stop(folder):
    files = {
        name: text.replace("submission_bench", "x").replace("eval_acc", "x") for name, text in lora(3).items()
    }
    summary = rcpscan.summary(folder(files))
    assert sorted(summary.runs["minutes_to_stop"]) == [10, 11, 12]
    assert all(
        key in " ".join(summary.findings["message"]) for key in ("submission_benchmark", "eval_accuracy")
    )


@pytest.mark.parametrize(("where", "samples"), [("metadata", 450_000), ("event", 450_000), ("nowhere", None)])
def test_epochs_are_not_taken_for_samples(folder, where, samples):
    text = logs.log([], benchmark="bert", batch=256)
    for epoch, value in enumerate((0.6, 0.7, 0.73), 1):
        extra = {"train_samples": epoch * 150_000} if where == "metadata" else {}
        text += event("eval_accuracy", START_MS + epoch * 60_000, value, epoch_num=epoch, **extra)
    text += event("train_samples", START_MS + 180_000, 450_000) if where == "event" else ""
    summary = rcpscan.summary(folder({"a.log": text}))
    assert row(summary, "samples_mean", "minutes_mean") == (samples, 3)
    assert ("impossible-progress" in summary.findings["code"]) == (samples is None)


@pytest.mark.parametrize(
    ("name", "benchmark", "minutes"),
    [
        ("logs", None, None),
        ("logs", "llama31_8b", 43),
        ("logs", "llama31_405b", 23),
        ("logs", "llama31_405b=llama31_8b", 43),
        ("llama31_8b", None, 43),
    ],
)
def test_a_benchmark_that_run_stop_contradicts(folder, name, benchmark, minutes):
    source = folder({"a.log": logs.log([6, 5, 4, 3.29], benchmark="llama31_405b", status="success")}, name)
    assert row(rcpscan.summary(source, benchmark=benchmark), "minutes_mean") == (minutes,)


def test_the_user_can_name_a_benchmark_that_the_logs_do_not(folder):
    source = folder({name: text.replace("submission_bench", "x") for name, text in lora().items()})
    with pytest.raises(rcpscan.InputError, match="no submission_benchmark"):
        rcpscan.summary(source)
    assert row(rcpscan.summary(source, benchmark="llama2_70b_lora"), "converged") == (10,)


def test_only_reference_logs_are_audited(folder):
    assert rcpscan.rcp(folder(lora())).audits == []
    assert len(rcpscan.rcp(folder(lora()), audit=True).audits) == 1
    assert len(rcpscan.rcp(folder(lora(), "rcp_logs")).audits) == 1
