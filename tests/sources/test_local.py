import io
import os
import shutil
import tarfile
import zipfile

import pytest

import rcpscan
from fixtures import logs
from rcpscan.sources.study import BUILT_IN

FILES = logs.scaling_set(3)


def add(archive, name, text="", **fields):
    entry = tarfile.TarInfo(name)
    entry.size = len(text)
    for field, value in fields.items():
        setattr(entry, field, value)
    archive.addfile(entry, io.BytesIO(text.encode()))


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
@pytest.mark.parametrize("files", [FILES, logs.result("A", "one", range(10, 20))], ids=["set", "round"])
def test_an_archive_equals_its_folder(folder, tmp_path, kind, files):
    source = folder(files, "home/someone/v5.1")
    archived = rcpscan.summary(shutil.make_archive(str(tmp_path / "packed"), kind, tmp_path, "home"))
    assert archived.groups.drop("source").equals(rcpscan.summary(source).groups.drop("source"))
    assert archived.runs.equals(rcpscan.summary(source).runs)
    assert "someone" not in archived.to_json()


def test_hostile_members_do_no_harm(tmp_path):
    with tarfile.open(tmp_path / "bad.tar", "w") as archive:
        add(archive, "good.log", logs.log())
        add(archive, "../escape.log", logs.log(seed=2))
        add(archive, "link.log", type=tarfile.SYMTYPE, linkname="/etc/passwd")
        add(archive, "hard.log", type=tarfile.LNKTYPE, linkname="good.log")
    summary = rcpscan.summary(tmp_path / "bad.tar", gpus=1)
    assert summary.runs["path"].to_list() == ["good.log"]
    assert summary.findings["path"].to_list() == ["escape.log", "hard.log", "link.log"]
    assert os.listdir(tmp_path) == ["bad.tar"]


@pytest.mark.parametrize(
    ("kind", "keep"),
    [("tar", 5632), ("tar", 5700), ("tar", 3000), ("gztar", -6), ("xztar", 400), ("zip", 900)],
)
def test_a_cut_archive_is_refused(tmp_path, folder, kind, keep):
    path = tmp_path / shutil.make_archive(str(tmp_path / "cut"), kind, folder(FILES))
    if kind == "tar":
        with tarfile.open(path) as archive:
            keep += archive.getmembers()[-1].offset - 5632
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(rcpscan.InputError, match="cannot be read"):
        rcpscan.summary(path)


def test_a_declared_bomb_is_refused_before_it_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w") as archive:
        archive.writestr("a.log", "x")
        archive.infolist()[0].file_size = 2**40
    with pytest.raises(rcpscan.InputError, match="limit of 32 GiB"):
        rcpscan.summary(tmp_path / "bomb.zip")


def test_link_loops_pipes_and_odd_names(folder):
    source = folder(FILES | {"é ü/x\x1b[2J.log": logs.log(seed=9)}, "a folder")
    (source / "loop").symlink_to(source)
    (source / "up").symlink_to("..")
    (source / "self.log").symlink_to("self.log")
    os.mkfifo(source / "pipe.log")
    (source / os.fsdecode(b"\xff.log")).write_text(logs.log(seed=10))
    summary = rcpscan.summary(source, gpus=1)
    assert summary.runs.height == 8
    assert summary.findings["path"].to_list() == ["loop", "pipe.log", "self.log", "up"]
    assert "\x1b" not in "".join(summary.runs["path"])


def test_many_files_in_parallel_equal_one_by_one(folder, monkeypatch):
    expected = rcpscan.summary(folder(FILES)).to_json()
    monkeypatch.setattr("rcpscan.logs.sources._PARALLEL_FROM_BYTES", 0)
    assert rcpscan.summary(folder(FILES)).to_json() == expected


def test_the_demo_is_what_its_generator_makes_and_stays_synthetic_when_copied(folder):
    shipped = {
        path.relative_to(BUILT_IN / "demo").as_posix(): path.read_text() for path in BUILT_IN.rglob("*.log")
    }
    assert shipped == logs.demo_logs()
    assert rcpscan.summary(folder(shipped)).to_json() == rcpscan.summary("demo").to_json()


def test_a_study_file_and_the_options_over_it(folder, tmp_path):
    folder(FILES)
    study = tmp_path / "study.toml"
    study.write_text(
        '\ufefftitle = "Tender"\r\nsource = "logs"\nprice = "2,50"\ncurrency = "eur"\n'
        "price_date = 2026-09-01\n"
        'price_source = "a quote"\ndeadline = "30m"\n[gpus]\n1024 = 4\n'
        "[[groups]]\nbatch_size = 2048\ngpus = 8\n"
    )
    summary = rcpscan.summary(study)
    assert summary.groups.select("gpus", "price", "recommended").rows() == [(4, 2.5, False), (8, 2.5, True)]
    assert "€2.50 per GPU-hour (a quote and dated 2026-09-01)" in " ".join(repr(summary).split())
    with pytest.raises(rcpscan.InputError, match="prices are in EUR"):
        rcpscan.summary(study, currency="USD")
    assert "a quote" not in rcpscan.summary(study, price=4).to_json()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('source = "demo"\ndeadline = 120', "deadline: '120' has no unit"),
        ('source = "demo"\nprize = 3', "prize: no such setting"),
        ('source = "study.toml"', "leads back to itself"),
        ("title = 3", "names no logs"),
        ("source = demo", "line 1"),
        ("study_version = 2", "newer rcpscan"),
        ("a = " + "[" * 9000, "not valid TOML"),
        ('source = "a\\u0000b"', "no such file"),
        ('lock = "a\\u0000b"', "cannot read"),
    ],
    ids=range(9),
)
def test_bad_study_files(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(rcpscan.InputError, match=message):
        rcpscan.summary(tmp_path / "study.toml")
