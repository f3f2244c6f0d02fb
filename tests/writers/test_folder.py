import errno
import resource
from pathlib import Path

import pytest

import rcpscan
from fixtures import logs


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
