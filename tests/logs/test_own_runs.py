"""What is one run, and how long it took, on logs as sites keep them."""

import bz2
import gzip
import json
import lzma
import shutil

import pytest
from xopen import xopen

import rcpscan
from fixtures import logs
from fixtures.logs import MINUTE_MS, START_MS, event

HOUR_MS = 60 * MINUTE_MS


def job(number, values=(0.6, 0.7, 0.76), **changes):
    """A run of 33 minutes, on a day of its own."""
    shape = {"seed": number, "start_ms": START_MS + 24 * number * HOUR_MS, "status": "success", "batch": 8}
    return logs.log(values, **shape | changes)


JOBS = {f"run{number}.log": job(number) for number in range(3)}


@pytest.fixture
def summary(folder):
    def of(files, **options):
        source = folder({name: text for name, text in files.items() if isinstance(text, str)})
        source.mkdir(exist_ok=True)
        for name, data in files.items():
            if isinstance(data, bytes):
                (source / name).write_bytes(data)
        return rcpscan.summary(source, **options)

    return of


def ranks(count, apart_ms):
    return [
        logs.log(seed=rank, start_ms=START_MS + rank * apart_ms, status="success") for rank in range(count)
    ]


def by_time(texts):
    lines = [line for text in texts for line in text.splitlines(keepends=True)]
    return "".join(sorted(lines, key=lambda line: json.loads(line[9:])["time_ms"]))


@pytest.mark.parametrize(
    "files",
    [
        {f"rank{rank}.log": text for rank, text in enumerate(ranks(4, 0))},
        {f"{host}.out": text for host, text in zip(("ash", "elm", "oak"), ranks(3, 40), strict=True)},
        {f"worker-{rank}/train.log": text for rank, text in enumerate(ranks(4, 7000))},
        {"all.log": "".join(ranks(4, 40))},
        {"all.log": by_time(ranks(8, 9000))},
        {"a.log": ranks(1, 0)[0], "b.log": event("init_start", START_MS - 900) + event("seed", START_MS, 5)},
        {"rank0.log": ranks(1, 0)[0], "rank1.log": "NCCL output only\n"},
    ],
    ids=["files", "hosts", "folders", "in turn", "seconds apart", "one evaluates", "one logs"],
)
def test_the_ranks_of_a_job_are_one_run(summary, files):
    columns = ("runs", "minutes_mean", "minutes_low", "phases_steady_minutes")
    assert summary(files).groups.select(columns).rows() == [(1, 33, None, 24)]


def test_jobs_that_start_together_stay_runs_of_their_own(summary):
    files = {
        f"node{n}.log": logs.log((0.6, 0.7 + n / 1000, 0.76), seed=n, start_ms=START_MS + n) for n in range(3)
    }
    assert summary(files).groups["runs"].to_list() == [3]


def resumed(*, blocks):
    lines = job(9, (0.5, 0.6, 0.76), startup=0, warmup=0).splitlines(keepends=True)
    text = "".join(line for line in lines if blocks or "block_" not in line)
    for done in (3000, 2000, 1000, 0):
        text = text.replace(f'"samples_count": {done}}}', f'"samples_count": {done + 7000}}}')
    return text


@pytest.mark.parametrize(("others", "blocks"), [({}, True), (JOBS, True), (JOBS, False)])
def test_a_resumed_job_has_no_time_in_whichever_file(summary, others, blocks):
    result = summary(others | {"run9.log": resumed(blocks=blocks)}, gpus=8, deadline="9h")
    last = result.runs.filter(path="run9.log")
    assert last.select("samples_to_target", "minutes_to_target", "minutes_to_stop").row(0) == (
        10000,
        None,
        None,
    )
    assert result.groups.select("minutes_mean", "recommended").rows() == [(33 if others else None, False)]


def docker(text, piece=10**6):
    pieces = (line[at : at + piece] for line in text.splitlines(True) for at in range(0, len(line), piece))
    return "".join(json.dumps({"log": each, "stream": "stdout"}) + "\n" for each in pieces).encode()


def zstd(data, tmp_path):
    with xopen(tmp_path / "packed.zst", "wb", threads=0) as stream:
        stream.write(data)
    return (tmp_path / "packed.zst").read_bytes()


@pytest.mark.parametrize("kind", ["folder", "zip", "github"])
def test_logs_as_they_are_stored_are_read_from_every_kind_of_source(kind, tmp_path, github):
    stored = {
        "a.log.xz": lzma.compress(job(0).encode()),
        "b.bz2": bz2.compress(job(1).encode()),
        "c.log.zst": zstd(job(2).encode(), tmp_path),
        "d.log.1": gzip.compress(job(3).encode()),
        "job.o4711": job(4).encode(),
        "f-json.log": docker(job(5)),
        "g-json.log": docker(job(6), 50),
        "powershell.txt": job(7).encode("utf-16"),
    }
    (tmp_path / "logs").mkdir()
    for name, data in stored.items():
        (tmp_path / "logs" / name).write_bytes(data)
    github.publish(stored)
    source = {
        "folder": tmp_path / "logs",
        "zip": shutil.make_archive(str(tmp_path / "packed"), "zip", tmp_path / "logs"),
        "github": "github.com/synthetic/logs",
    }[kind]
    assert rcpscan.summary(source).runs["minutes_to_target"].to_list() == [33] * 8


@pytest.mark.parametrize("cuts", [(4, 15), (12, 19), (10, 22)])
def test_a_rotated_log_is_one_run(summary, cuts):
    lines = job(0).splitlines(keepends=True)
    first, second, third = ("".join(lines[a:b]) for a, b in zip((0, *cuts), (*cuts, None), strict=True))
    result = summary({"t.log.2.gz": gzip.compress(first.encode()), "t.log.1": second, "t.log": third})
    assert result.runs.select("minutes_to_target", "status").rows() == [(33, "success")]
    assert len(result.results.files) == 3


def test_a_rotated_log_with_a_piece_missing_has_no_figure(summary):
    lines = job(0, (0.6, 0.76, 0.77)).splitlines(keepends=True)
    runs = summary({"t.log.2": "".join(lines[:14]), "t.log": "".join(lines[18:])}).runs
    assert runs["minutes_to_target"].to_list() == [None]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("run3.log.gz", gzip.compress(job(3).encode())[:-40], "damaged"),
        ("other.xz", lzma.compress(job(3).encode())[:60], "damaged"),
        ("run3.log", "Segmentation fault\n", "no MLLOG event"),
        ("x.log", "version https://git-lfs.github.com/spec/v1\n", "LFS pointer"),
        ("x.log", ':::MLLOG {"key\n', "all its events are damaged"),
    ],
    ids=range(5),
)
def test_a_run_that_cannot_be_read_keeps_the_survivors_from_being_recommended(summary, name, content, cause):
    result = summary(JOBS | {name: content, "notes.txt": "words"}, gpus=8, deadline="9h")
    assert result.groups.select("converged", "runs", "recommended").rows() == [(3, 4, False)]
    assert cause in result.findings.filter(code="unreadable-run", path=name)["message"].item()


def test_time_ends_at_a_backdated_run_stop(summary):
    files = {
        "a.log": logs.log((0.6, 0.7, 0.76)) + event("run_stop", START_MS + 25 * MINUTE_MS, status="success")
    }
    assert summary(files).runs.select("minutes_to_target", "phases_steady_minutes").row(0) == (25, None)


def test_steps_that_run_during_the_evaluation_give_no_split(summary):
    text, now = logs.log([]), START_MS
    for step in range(1, 47):
        text += event("block_start", now, samples_count=1024)
        now += 2000 if step < 43 else 900
        text += event("block_stop", now, samples_count=1024)
        if step >= 43:
            text += event("eval_start", now, samples_count=step * 1024)
            now += 2400
            text += event("eval_accuracy", now, 0.8 if step == 46 else 0.7, samples_count=step * 1024)
    group = summary({"a.log": text}, gpus=8).groups.row(0, named=True)
    assert (group["converged"], group["samples_per_gpu_second"]) == (1, None)
    assert "run during it" in group["no_phases_because"]


def test_initialisation_is_shown_and_said_where_it_changes_the_choice(summary):
    files = {
        f"{batch}/{n}.log": event("init_start", START_MS + 24 * n * HOUR_MS - init * MINUTE_MS)
        + job(n, batch=batch, block=block)
        for batch, block, init in ((8, 8, 20), (16, 4, 1))
        for n in range(3)
    }
    result = summary(files, gpus={8: 4, 16: 8}, price=3, deadline="40m")
    assert result.groups.select("init_minutes", "init_cost", "recommended").rows() == [
        (20, 4, True),
        (1, 0.4, False),
    ]
    assert "initialisation (20.0 minutes here), the choice would be 8 GPUs" in " ".join(repr(result).split())


def test_initialisation_counts_from_the_earliest_of_many_ranks(summary):
    starts = (event("init_start", START_MS - (1 + rank * 7 % 200) * 3000, lineno=1) for rank in range(200))
    opening = "".join(starts).replace("POINT_IN_TIME", "INTERVAL_START")
    alone = summary({"a.log": job(0)}).runs
    runs = summary({"a.log": opening + job(0)}).runs
    assert runs.select("init_minutes", "crossing_line").rows() == [(10, alone["crossing_line"].item() + 200)]
