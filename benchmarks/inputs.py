"""Large inputs, made once in the work folder."""

import gzip
import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from fixtures import logs

YAMBDA_ROWS, YAMBDA_USERS, YAMBDA_ITEMS = 881_456, 8_283, 181_304


def prepare(data: Path, work: Path) -> None:
    makers: dict[str, Callable[[Path], object]] = {
        "real": lambda path: _unpack(data, path),
        "ten_rounds_v5.1": lambda path: _ten_rounds(work / "real" / "training_results_v5.1", path),
        "delivery": lambda path: logs.write(path, _delivery()),
        "noisy.log": _noisy_log,
        "noisy.log.gz": lambda path: _compress(work / "noisy.log", path),
        "bomb.log.gz": lambda path: path.write_bytes(gzip.compress(bytes(2**26)) * 100),
        "bomb.tar.gz": _tar_bomb,
        "events.csv": lambda path: _events(path, 1),
        "events_10x.csv": lambda path: _events(path, 10),
    }
    work.mkdir(parents=True, exist_ok=True)
    for name, make in makers.items():
        if not (work / name).exists():
            make(work / "unfinished")
            (work / "unfinished").rename(work / name)


def _unpack(data: Path, folder: Path) -> None:
    for archive in data.glob("*.tar.xz"):
        with tarfile.open(archive) as opened:
            opened.extractall(folder, filter="data")


def _ten_rounds(source: Path, folder: Path) -> None:
    """Each submitter ten times, with its clocks shifted so that every log and run is distinct."""
    for path in (path for path in source.rglob("*") if path.is_file()):
        org, *rest = path.relative_to(source).parts
        data = path.read_bytes()
        for copy in range(10):
            target = folder.joinpath(f"{org}{copy}", *rest)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data.replace(b'"time_ms": 17', b'"time_ms": 1%d' % copy))


def _delivery() -> dict[str, str]:
    files = logs.result("A", "box", [9 + run / 20 for run in range(10)])
    return {Path(name).name: text for name, text in files.items() if name.endswith(".txt")}


def _noisy_log(path: Path) -> None:
    """1 GB, nearly all of it framework output."""
    lines = logs.log().encode().splitlines(keepends=True)
    noise = b"".join(
        b" 3: [step %d] loss=%.6f lr=0.001 allreduce ok\n" % (step, 1 / step) for step in range(1, 50_000)
    )
    with path.open("wb") as stream:
        for line in lines:
            stream.write(noise * (10**9 // len(lines) // len(noise) + 1) + line)


def _compress(source: Path, path: Path) -> None:
    with source.open("rb") as plain, gzip.open(path, "wb", 1) as packed:
        shutil.copyfileobj(plain, packed)


def _tar_bomb(path: Path) -> None:
    entry = tarfile.TarInfo("huge.log")
    entry.size = 100 * 2**26
    path.write_bytes(gzip.compress(entry.tobuf()) + gzip.compress(bytes(2**26)) * 101)


def _events(path: Path, scale: int) -> None:
    """Synthetic events of Yambda's size, with a long tail of items and as many duplicates."""
    chance, rows, items = np.random.default_rng(0), (YAMBDA_ROWS - 6_405) * scale, YAMBDA_ITEMS * scale
    popular = (items * chance.random(rows - items) ** 5).astype(int)
    events = pl.DataFrame(
        {
            "user": chance.integers(YAMBDA_USERS * scale, size=rows),
            "item": chance.permutation(np.concatenate([np.arange(items), popular])),
            "time": chance.integers(26_000_000, size=rows),
        }
    )
    pl.concat([events, events.head(6_405 * scale)]).write_csv(path)
