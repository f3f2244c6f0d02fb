"""The wall time and peak memory of a whole process, with its workers. Linux only."""

import os
import resource
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple


class Case(NamedTuple):
    command: Sequence[object]
    statuses: tuple[int, ...] = (0,)
    before: Callable[[], object] = lambda: None
    capped: bool = False
    """Run with 500 MB of address space and 60 seconds of processor time."""
    once: bool = False


class Measurement(NamedTuple):
    seconds: float
    megabytes: float


def measure(case: Case, repeats: int) -> Measurement:
    """The first run warms the caches and is watched for memory; the others are timed."""
    seconds, megabytes = _run(case, watch=True)
    if not case.once:
        seconds = median(_run(case, watch=False)[0] for _ in range(repeats if seconds < 10 else 1))
    return Measurement(seconds, megabytes)


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (500 * 10**6,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def _run(case: Case, *, watch: bool) -> tuple[float, float]:
    case.before()
    # An installed package has its bytecode compiled.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(
        list(map(str, case.command)), env=environment, preexec_fn=_cap if case.capped else None, **quiet
    ) as process:
        while watch and process.poll() is None:
            with suppress(OSError, IndexError):
                workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
                peak = max(peak, sum(_peak_kilobytes(pid) for pid in (process.pid, *workers)))
            time.sleep(0.005)
    if process.returncode not in case.statuses:
        raise SystemExit(f"exit status {process.returncode}: {' '.join(map(str, case.command))}")
    return time.perf_counter() - start, peak * 1024 / 1e6


def _peak_kilobytes(pid: object) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
