import csv
import json
import os
import pty
import resource
import subprocess
import sys

import pytest

from fixtures import logs
from rcpscan.cli import rcpscan

HEAVY = ("polars", "pydantic", "matplotlib", "numpy", "scipy", "requests", "typst", "docx", "pandas")


def imported(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rcpscan", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_commands_load_only_what_they_use():
    assert not imported("--help") & set(HEAVY)
    assert imported("summary", "demo") & {*HEAVY, "rcpscan.recs"} == {"pydantic"}


@pytest.mark.parametrize("name", rcpscan.commands)
def test_help_has_an_example(cli, name):
    assert f"Example:\n    rcpscan {name} " in cli(name, "--help").stdout


def test_summary_formats(cli):
    results = json.loads(cli("summary", "demo", "--format", "json").stdout)
    rows = list(csv.DictReader(cli("summary", "demo", "--format", "csv").stdout.splitlines()))
    assert [float(row["speedup"]) for row in rows] == [group["speedup"] for group in results["groups"]]
    assert len(cli("summary", "demo", "--format", "csv", "--runs").stdout.splitlines()) == 19
    assert "synthetic_seed6.log" in cli("summary", "demo", "--format", "md", "--runs").stdout
    assert (
        f"{results['groups'][0]['gpu_minutes_mean']:,.0f}"
        in cli("summary", "demo", env={"COLUMNS": "30"}).stdout
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("summary", "nowhere"), "nowhere: no such file"),
        (("summary", "demo", "--deadline", "2"), "--deadline: '2' has no unit"),
        (("summary", "demo", "--gpus", "8192=x"), "8192=8"),
        (("summary", "demo", "--target", "nan"), "not a number"),
        (("summary", "demo", "--direction", "lower"), "higher is better"),
        (("summary", "https://user:secret@example.invalid/x"), "not of the form"),
        (("report", "demo", "--format", "odt"), "no format 'odt'"),
        (("report", "demo", "--out", "/dev/null/x", "--format", "md"), "cannot write the report"),
        (("verify", "."), "no manifest.json"),
        (("rcp", "demo", "--round", "4.0"), "no RCP table"),
        (("check", "demo", "demo", "--tolerance", "3"), "3% or 0.03"),
        (("recs", "demo", "--method", "magic"), "no method magic"),
    ],
)
def test_bad_input_gets_one_message(cli, arguments, message):
    done = cli(*arguments, status=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert message in done.stderr
    assert "secret" not in done.stderr


def test_a_console_that_is_not_utf8(cli, folder):
    source = folder(logs.scaling_set(platform="Платформа"), "é folder")
    plain = {"PYTHONIOENCODING": "ascii"}
    assert "AUC >= 0.75" in cli("summary", source, "--all", env=plain).stdout
    assert (
        json.loads(cli("summary", source, "--format", "json", env=plain).stdout)["groups"][0]["platform"]
        == "Платформа"
    )


def test_a_closed_pipe_keeps_the_verdict_and_a_full_one_is_an_error(cli, folder):
    reader, writer = os.pipe()
    os.close(reader)
    assert cli("summary", "demo", stdout=writer).stderr == ""
    cli(
        "check",
        folder(logs.scaling_set(), "a"),
        folder(logs.scaling_set(slower=2), "b"),
        stdout=writer,
        status=1,
    )
    os.close(writer)
    with open("/dev/full", "w") as full:
        assert "standard output" in cli("summary", "demo", "--format", "json", stdout=full, status=2).stderr


def test_progress_on_a_terminal(github):
    github.publish(logs.scaling_set())
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "rcpscan", "fetch", "github.com/synthetic/logs"]
    subprocess.run(
        command, stderr=terminal, stdout=subprocess.DEVNULL, check=True, env=os.environ | {"TERM": "xterm"}
    )
    assert b"Downloading" in os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize(
    ("start", "size", "limit"), [(b":::MLLOG {", 2**30, "1 MiB"), (b"", 5 * 2**30, "4 GiB")]
)
def test_refusals_under_a_cap_on_memory_and_time(cli, tmp_path, start, size, limit):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (400 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    with (tmp_path / "huge.log").open("wb") as stream:
        stream.write(start)
        stream.truncate(size)
    assert f"limit of {limit}" in cli("summary", "huge.log", status=2, preexec_fn=cap).stderr
