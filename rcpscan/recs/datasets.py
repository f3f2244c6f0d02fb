"""Named data sets, and MovieLens as GroupLens packs it."""

import os
import random
import shutil
from itertools import accumulate
from pathlib import Path

from rcpscan.errors import FetchError, InputError
from rcpscan.progress import Progress
from rcpscan.sources import cache
from rcpscan.sources.archives import explain_unreadable, is_archive, members

YAMBDA_REVISION = "dd6f3a19eef5866e346c3270e098baa641a44948"
YAMBDA_FILE = "flat/50m/likes.parquet"
YAMBDA_SHA256 = "694087077dbacfcc1d22a5ca85cc6bd8ab182361933406e60500624c6a422bc4"
_YAMBDA_ABOUT_BYTES = 7_200_000
_MOVIELENS_FILES = ("u.data", "ratings.dat", "ratings.csv")


def locate(named: str | Path, scratch: Path, *, offline: bool, progress: Progress) -> Path:
    """The file of events; one that has to be made or unpacked goes into `scratch`."""
    if named == "demo":
        (scratch / "demo").write_text(demo_events())
        return scratch / "demo"
    if named == "yambda":
        return _yambda(offline, progress)
    path = Path(named)
    if not path.exists():
        raise InputError(
            f"{path}: no such file. Name a Parquet or delimited file of events, demo, or yambda."
        )
    if path.is_file() and not is_archive(path):
        return path
    with explain_unreadable(path):
        if is_archive(path):
            for name, _, stream in members(path):
                if stream and name.rpartition("/")[2] in _MOVIELENS_FILES:
                    with (scratch / "events").open("wb") as copy:
                        shutil.copyfileobj(stream, copy)
                    return scratch / "events"
    if found := next((path / name for name in _MOVIELENS_FILES if (path / name).is_file()), None):
        return found
    if path.is_dir() or is_archive(path):
        raise InputError(
            f"{path}: holds none of MovieLens's {', '.join(_MOVIELENS_FILES)}. Name the file of events."
        )
    return path


def _yambda(offline: bool, progress: Progress) -> Path:
    if cache.stored_hash(YAMBDA_SHA256) != YAMBDA_SHA256:
        from rcpscan.sources.github.downloads import Wanted, download
        from rcpscan.sources.github.http import Refused, Unreachable

        host = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
        url = f"{host.rstrip('/')}/datasets/yandex/yambda/resolve/{YAMBDA_REVISION}/{YAMBDA_FILE}"
        ways_on = f"Connect and run it again, or download {YAMBDA_FILE} of yandex/yambda and name that file."
        if offline:
            raise FetchError(f"yambda: not intact in the cache, and --offline forbids a download. {ways_on}")
        try:
            download([Wanted(YAMBDA_FILE, url, _YAMBDA_ABOUT_BYTES, YAMBDA_SHA256)], progress)
        except (Unreachable, Refused) as error:
            raise FetchError(f"yambda: {str(error).partition('. ')[0]}. {ways_on}") from None
    return cache.location(YAMBDA_SHA256)


def demo_events() -> str:
    """Synthetic likes in which each item is in fashion for a while."""
    chance = random.Random(11)
    days, items = 200, 400
    peaks = [chance.uniform(0, days) for _ in range(items)]
    appeal = [chance.paretovariate(1.5) for _ in range(items)]
    lines = ["user,item,time,is_organic"]
    for day in range(days):
        weights = (
            pull * (0.02 + 2 ** -abs((day - peak) / 15)) * (day > peak - 25)
            for pull, peak in zip(appeal, peaks, strict=True)
        )
        for item in chance.choices(range(items), cum_weights=list(accumulate(weights)), k=100):
            row = (
                f"{chance.randrange(900)},{item},{1_767_225_600 + day * 86_400 + chance.randrange(86_400)},"
                f"{int(chance.random() < 0.6)}"
            )
            lines += [row] * (2 if chance.random() < 0.01 else 1)
    return "\n".join(lines) + "\n"
