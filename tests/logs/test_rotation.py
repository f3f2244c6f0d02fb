"""However a log is cut into rotated pieces, it holds the same runs."""

import gzip
import shutil
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rcpscan
from fixtures import logs
from fixtures.logs import MINUTE_MS, START_MS

FIGURES = ("started_ms", "seed", "batch_size", "status", "minutes_to_target", "evaluations", "init_minutes")
NAMES = {
    "counted down": lambda index, count: f"t.log.{count - 1 - index}".removesuffix(".0"),
    "counted up": lambda index, count: f"t.log.{index + 1}",
    "dated": lambda index, count: "t.log" if index == count - 1 else f"t.log-202601{index + 10}",
}


def job(number, ending="success", **changes):
    values = (0.6, 0.7, 0.76) if ending != "killed" else (0.6, 0.7)
    status = "success" if ending == "success" else None
    start_ms = START_MS + 600 * number * MINUTE_MS
    text = logs.log(values, seed=number, start_ms=start_ms, status=status, block=8 + number / 50, **changes)
    return text.splitlines(keepends=True)


def runs_in(folder, files):
    shutil.rmtree(folder, ignore_errors=True)
    result = rcpscan.summary(logs.write(folder, files))
    assert result.groups["id"].is_unique().all()
    return result.runs.select(FIGURES).sort("started_ms").rows()


@given(st.lists(st.sampled_from(["success", "killed", "no stop"]), min_size=2, max_size=4), st.data())
def test_cutting_a_log_at_any_lines_changes_no_run(tmp_path, endings, data):
    lines = [line for number, ending in enumerate(endings) for line in job(number, ending)]
    cuts = sorted(data.draw(st.sets(st.integers(1, len(lines) - 1), min_size=1, max_size=12)))
    name = NAMES[data.draw(st.sampled_from(["counted down", "dated"]))]
    spans = list(pairwise([0, *cuts, len(lines)]))
    pieces = {name(index, len(spans)): "".join(lines[a:b]) for index, (a, b) in enumerate(spans)}
    whole = runs_in(tmp_path / "logs", {"t.log": "".join(lines)})
    assert len(whole) == len(endings)
    assert runs_in(tmp_path / "logs", pieces) == whole


@pytest.mark.parametrize("naming", NAMES)
def test_every_line_may_be_a_piece(tmp_path, naming):
    lines = job(0) + job(1)
    pieces = {NAMES[naming](index, len(lines)): line for index, line in enumerate(lines)}
    assert runs_in(tmp_path / "a", pieces) == runs_in(tmp_path / "b", {"t.log": "".join(lines)})


def test_an_archive_of_pieces_is_joined_too(tmp_path):
    lines = job(0) + job(1)
    source = logs.write(tmp_path / "a", {"t.log.1": "".join(lines[3:26]), "t.log": "".join(lines[26:])})
    (source / "t.log.2.gz").write_bytes(gzip.compress("".join(lines[:3]).encode()))
    runs = rcpscan.summary(shutil.make_archive(str(source), "tar", source)).runs
    assert runs.select("seed", "path").sort("seed").rows() == [(0, "t.log.2.gz"), (1, "t.log.1")]


def test_the_end_of_a_lost_run_is_not_mixed_into_the_next(tmp_path):
    runs = runs_in(tmp_path / "a", {"t.log": "".join(job(0)[-5:] + job(1))})
    assert [run[4] for run in runs] == [None, pytest.approx(33.06)]


def test_numbered_logs_of_their_own_stay_apart(tmp_path):
    files = {"job.1": "".join(job(0)[:5]), "job.2": "".join(job(1)), "job.3": "".join(job(2))}
    assert [run[3] for run in runs_in(tmp_path / "a", files)] == [None, "success", "success"]
