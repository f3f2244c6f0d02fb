import errno
import os
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import rcpscan
from fixtures import logs
from rcpscan.writers import lock


def content(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture(autouse=True)
def without_charts(monkeypatch):
    monkeypatch.setattr("rcpscan.document.blocks.Document.charts", [])


@pytest.fixture
def out(tmp_path, without_charts):
    return rcpscan.report("demo", tmp_path / "out", formats="md,xlsx").folder


def test_only_its_own_untouched_files_are_replaced_or_removed(out):
    (out / "notes.txt").write_text("mine")
    (out / "report.md").write_text("edited")
    written = rcpscan.report("demo", out, formats="md", price=3)
    after = content(out)
    assert (after["notes.txt"], after["report.edited.md"], "report.xlsx" in after) == (
        b"mine",
        b"edited",
        False,
    )
    assert written.set_aside == [out / "report.edited.md"]


@pytest.mark.parametrize("name", ["report.md", "manifest.json", "tables"])
def test_a_foreign_file_in_the_way_is_kept(folder, name):
    out = folder({name: "mine"}, "out")
    with pytest.raises(rcpscan.InputError):
        rcpscan.report("demo", out, formats="md")
    assert content(out) == {name: b"mine"}


def test_a_manifest_cannot_point_outside_its_folder(out):
    manifest = out / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"report.md"', '"../report.md"'))
    with pytest.raises(rcpscan.InputError, match="not a manifest that rcpscan wrote"):
        rcpscan.report("demo", out, formats="md")


@pytest.mark.parametrize(
    "failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "full"), PermissionError(errno.EACCES, "no")]
)
@pytest.mark.parametrize("after", [0, 3, 12])
def test_a_failure_at_any_point_leaves_the_previous_report(out, monkeypatch, failure, after):
    before, replace, calls = content(out), Path.replace, iter(range(99))

    def failing(source, target):
        if next(calls) == after:
            raise failure
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises((KeyboardInterrupt, rcpscan.InputError)):
        rcpscan.report("demo", out, formats="md", price=3)
    assert content(out) == before


def test_a_disk_that_takes_no_more(out, cli):
    before = content(out)
    done = cli(
        "report",
        "demo",
        "--out",
        out,
        status=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert "cannot write the report" in done.stderr
    assert content(out) == before


def test_what_a_killed_run_left_is_cleared(out):
    before = content(out)
    logs.write(out, {".rcpscan-staging-x/new0": "half"})
    rcpscan.report("demo", out, formats="md,xlsx")
    assert content(out) == before


def test_no_stale_page_keeps_the_name_of_a_report(out):
    (out / "report.xlsx").write_text("edited")
    (out / "report.pdf").write_text("left by an earlier version")
    written = rcpscan.report("demo", out, formats="md", price=3)
    assert written.set_aside == [out / "report.edited.pdf", out / "report.edited.xlsx"]
    assert rcpscan.verify(out).ok


def test_a_report_of_another_kind_is_not_replaced(out, monkeypatch):
    monkeypatch.setattr("rcpscan.writers.folder.parse_formats", lambda asked: ["md"])
    before = content(out)
    with pytest.raises(rcpscan.InputError, match="has a report of `rcpscan report`"):
        rcpscan.check("demo", "demo", out=out)
    assert content(out) == before


def test_writers_at_once_leave_one_whole_report(out):
    with ThreadPoolExecutor(6) as pool:
        written = list(
            pool.map(lambda price: rcpscan.report("demo", out, formats="md", price=price), range(1, 7))
        )
    assert not any(each.set_aside for each in written)
    assert rcpscan.verify(out).ok
    assert not list(out.glob(".*"))


def test_a_live_writer_is_left_alone_and_a_killed_one_blocks_nothing(out, monkeypatch):
    monkeypatch.setattr(lock, "LONGEST_WAIT_SECONDS", 0)
    before = content(out)
    script = (
        "import pathlib, sys, rcpscan.writers.lock as lock\n"
        "with lock.sole_writer(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script, out], stdin=-1, stdout=-1) as other:
        other.stdout.readline()
        logs.write(out, {".rcpscan-staging-x/new0": "half"})
        with pytest.raises(rcpscan.InputError, match="another rcpscan is writing"):
            rcpscan.report("demo", out, formats="md")
        assert (out / ".rcpscan-staging-x/new0").exists()
        other.kill()
    rcpscan.report("demo", out, formats="md,xlsx")
    assert content(out) == before


def test_no_file_passes_through_a_private_folder(out, monkeypatch):
    """On Windows it would keep that folder's owner-only permissions."""
    modes, mkdir = set(), os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: (modes.add(mode), mkdir(path, mode)))
    rcpscan.report("demo", out, formats="md")
    assert modes == {0o777}


def test_inputs_are_never_written(out, folder, tmp_path):
    source = folder(
        logs.result("A", "one", range(10, 20))
        | {"A/results/one/llama2_70b_lora/scaling.json": '{"scaling_factor": 2}'}
    )
    before = content(source), content(out)
    with pytest.raises(rcpscan.InputError, match="inside the input"):
        rcpscan.report(source, source / "report")
    with pytest.raises(rcpscan.InputError, match="is the input"):
        rcpscan.report(out / "results.json", out, formats="md", price=3)
    rcpscan.rcp(source, round="5.1")
    rcpscan.report(source, tmp_path / "elsewhere", formats="md")
    assert (content(source), content(out)) == before
