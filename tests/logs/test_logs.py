import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixtures.logs import MINUTE_MS, START_MS, event, log
from rcpscan import InputError, limits
from rcpscan.logs import events
from rcpscan.logs.files import read_stream
from rcpscan.logs.rounds import Context
from rcpscan.records.settings import Scope
from rcpscan.rules.book import shipped_rulebook

CLEAN = log()
LINES = CLEAN.splitlines(keepends=True)
CROSSING = next(index for index, line in enumerate(LINES) if '"value": 0.76' in line)


def read(data, name="run.log", **settings):
    return read_stream(
        io.BytesIO(data.encode() if isinstance(data, str) else data),
        name,
        Context(shipped_rulebook(), Scope(**settings), ""),
    )


def only_run(data, **settings):
    (measured,) = read(data, **settings).runs
    return measured.run


def figures(data):
    return only_run(data).model_dump(exclude={"sha256", "crossing_line"})


def codes(data):
    reading = read(data)
    return [
        (each.code, each.line)
        for each in [*reading.findings, *(f for run in reading.runs for f in run.findings)]
    ]


def replaced(index, text):
    return "".join([*LINES[:index], text, *LINES[index + 1 :]])


def test_clean_log_by_hand():
    run = only_run(CLEAN)
    assert (run.samples_to_target, run.minutes_to_target, run.crossing_line) == (3000, 33, CROSSING + 1)
    assert list(run.phases.model_dump().values()) == pytest.approx([2, 1, 24, 6, 0])


@pytest.mark.parametrize(
    "dirty",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ""),
        CLEAN.replace("\n", "\x1b[0m trailing words\n"),
        CLEAN.replace(":::", " 12%|##\r  0: \x1b[32m:::"),
        CLEAN.replace(":::MLLOG ", ":::MLLOG"),
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        "+ grep :::MLLOG out.txt\n" + CLEAN,
        CLEAN.encode().replace(b"\n", b"\n\xff\xfe\x00 noise\n"),
        CLEAN.encode().replace(b'"namespace": ""', b'"namespace": "\xe9"'),
        CLEAN.replace('"time_ms": ', '"time_ms": "').replace(', "event_type"', '", "event_type"'),
        "".join(
            line * (8 if "_start" in line and "block" not in line and "eval" not in line else 1)
            for line in LINES
        ),
    ],
    ids=range(13),
)
def test_dirt_changes_nothing(dirty):
    assert figures(dirty) == figures(CLEAN)
    assert codes(dirty) == []


@given(st.randoms(use_true_random=True), st.integers(64, 3000), st.binary(max_size=40))
def test_any_spacing_key_order_noise_and_chunk_size(monkeypatch, chance, chunk, noise):
    # Noise at the very start could be the mark of a compressed file.
    expected, dirty = figures(CLEAN), b"\n"
    for line in LINES:
        items = list(json.loads(line[9:]).items())
        chance.shuffle(items)
        text = json.dumps(dict(items), separators=(chance.choice([",", " , "]), chance.choice([":", " :\t"])))
        dirty += b"%s\n%s:::MLLOG %s\n" % (noise, noise, text.encode())
        dirty += event("train_loss", START_MS, chance.random()).encode()
    monkeypatch.setattr(events, "CHUNK_BYTES", chunk)
    assert figures(dirty) == expected
    assert b"0.76" in dirty.split(b"\n")[only_run(dirty).crossing_line - 1]


@given(st.lists(st.one_of(st.floats(0.5, 0.9), st.sampled_from([float("nan"), float("inf")])), max_size=12))
def test_the_first_finite_passing_value_is_the_crossing(values):
    first = next((index + 1 for index, value in enumerate(values) if 0.75 <= value <= 1), None)
    assert only_run(log(values)).samples_to_target == (first and first * 1000)


@given(st.integers(0, len(CLEAN) - 1), st.integers(1, 150))
def test_a_hole_within_an_event_never_gives_a_later_crossing(start, length):
    hole = CLEAN[start : start + length].partition("\n")[0]
    damaged = CLEAN[:start] + "\x00" + CLEAN[start + len(hole) :]
    assert {each.run.samples_to_target for each in read(damaged).runs} <= {None, 3000}


@pytest.mark.parametrize("left", ["", ":::ML", ":::MLLOG"])
def test_a_crossing_lost_without_trace_yields_no_figure(left):
    assert codes(replaced(CROSSING, left + "\n")) == [("crossing-in-doubt", CROSSING)]


@pytest.mark.parametrize("cut", [9, 30, 100, -3])
def test_a_damaged_crossing_yields_no_figure(cut):
    damaged = replaced(CROSSING, LINES[CROSSING][:cut] + "\n")
    run = only_run(damaged)
    assert (run.converged, run.samples_to_target, run.minutes_to_target) == (False, None, None)
    assert codes(damaged) == [("damaged-event", CROSSING + 1), ("crossing-in-doubt", CROSSING + 1)]


@pytest.mark.parametrize("value", [None, True, [0.8], {"auc": 0.8}, "high"])
def test_an_unusable_quality_is_damage(value):
    assert not only_run(log([0.6, value, 0.8])).converged


def test_a_crossing_without_its_marker_yields_no_figure():
    assert not only_run(replaced(CROSSING, LINES[CROSSING][9:])).converged
    assert only_run(replaced(CROSSING - 4, LINES[CROSSING - 4][9:])).samples_to_target == 3000


@pytest.mark.parametrize(
    "damaged",
    [CLEAN[:-30], replaced(11, LINES[11] + event("train_loss", START_MS, 0.1).replace('"value', '"vXX"'))],
)
def test_damage_that_cannot_be_the_crossing_keeps_the_figure(damaged):
    assert only_run(damaged).minutes_to_target == 33
    assert [code for code, _ in codes(damaged)] == ["damaged-event"]


@pytest.mark.parametrize("header", [True, False])
def test_appended_attempts_are_timed_apart(header):
    second = log(seed=2, start_ms=START_MS + 600 * MINUTE_MS)
    runs = read(log([0.6]) + (second if header else "".join(second.splitlines(True)[9:]))).runs
    assert [(each.run.minutes_to_target, each.run.seed) for each in runs] == [
        (None, 1),
        (33, 2 if header else None),
    ]
    assert runs[1].run.batch_size == 1024


@pytest.mark.parametrize("lost", [("run_start",), ("run_start", "init_start")])
def test_a_restart_without_run_start_has_no_time(lost):
    second = log(start_ms=START_MS + 600 * MINUTE_MS).splitlines(True)
    runs = read(log([0.6]) + "".join(line for line in second if not any(key in line for key in lost))).runs
    assert [(each.run.converged, each.run.minutes_to_target) for each in runs] == [
        (False, None),
        (True, None),
    ]


def test_a_resumed_attempt_has_no_time():
    second = log(start_ms=START_MS + 600 * MINUTE_MS, batch=8).splitlines(True)
    run = read(log([0.6]) + "".join(second[:10] + second[14:])).runs[1].run
    assert (run.samples_to_target, run.minutes_to_target) == (3000, None)


def test_an_impossible_timestamp_gives_no_time():
    run = only_run(CLEAN.replace(event("run_start", START_MS), event("run_start", 0)))
    assert (run.samples_to_target, run.minutes_to_target) == (3000, None)


@pytest.mark.parametrize(
    ("logged", "seed"), [(1_700_000_000_000_000_123, 1_700_000_000_000_000_123), ("a1", "a1"), (None, None)]
)
def test_seeds_are_kept_exactly(logged, seed):
    assert only_run(log(seed=logged)).seed == seed


def test_stable_diffusion_pairs_its_metrics_and_uses_the_backdated_stop():
    text = log([], benchmark="stable_diffusion")
    for samples, fid, clip in ((3000, 80, 0.2), (1000, 85, 0.1), (2000, 89, 0.16)):
        for metric, value in (("CLIP", clip), ("FID", fid)):
            text += event(
                "eval_accuracy", START_MS + 900 * MINUTE_MS, value, samples_count=samples, metric=metric
            )
    run = only_run(text + event("run_stop", START_MS + 46 * MINUTE_MS, status="success"))
    assert (run.samples_to_target, run.minutes_to_target, run.progress_at_stop) == (2000, 46, 2000)


def test_a_stall_is_a_finding():
    assert codes(log([0.5, 0.6, 0.7, 0.8], warmup=180)) == [("stall", 14)]


def test_free_text_never_becomes_a_hyperparameter():
    extra = event("hf_token", START_MS, "secret") + event("opt_file", START_MS, "/home/someone/x")
    assert read(extra + CLEAN).runs[0].hyperparameters == {"opt_base_learning_rate": 0.001}


def test_gzip_and_long_output_lines():
    text = "#" * (3 * events.CHUNK_BYTES) + CLEAN
    assert read(gzip.compress(text.encode(), 1), "run.log.gz").runs[0].run.minutes_to_target == 33


def test_deep_nesting_is_damage():
    assert (
        codes(CLEAN + ':::MLLOG {"key": "x", "value": ' + "[" * 5000 + "]" * 5000 + "}\n")[0][0]
        == "damaged-event"
    )


@pytest.mark.parametrize(
    ("limit", "text"),
    [
        ("EVENT_BYTES", CLEAN + event("x", 1, "y" * 2000)),
        ("EVENTS_PER_LOG", CLEAN + event("x", 1) * 1001),
        ("DAMAGED_EVENTS_PER_LOG", CLEAN + ":::MLLOG {\n" * 1001),
        ("ATTEMPTS_PER_LOG", log([0.6]) * 1001),
        ("FILE_BYTES", CLEAN),
    ],
    ids=range(5),
)
def test_limits(monkeypatch, limit, text):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match=r"run\.log.*limit"):
        read(text)


def test_a_benchmark_named_late_is_no_restart():
    assert figures("".join([LINES[0], *LINES[2:15], LINES[1], *LINES[15:]])) == figures(CLEAN)


def test_a_gzip_bomb_is_refused_early():
    with pytest.raises(InputError, match="limit of 800 times"):
        read(gzip.compress(bytes(2**24)) * 1000, "run.log.gz")


def test_a_file_that_expands_beyond_reason_is_refused_early(monkeypatch):
    monkeypatch.setattr("rcpscan.limits.FILE_BYTES", 2**30)
    with pytest.raises(InputError, match="expands more than"):
        read(gzip.compress(bytes(2**26)) * 100)
