"""Reading one file: hashed, parsed and measured in a single pass."""

import gzip
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO, cast

from rcpscan import limits
from rcpscan.analysis.runs import Measured, measure
from rcpscan.errors import InputError, hash_mismatch
from rcpscan.model.base import FileRecord, Finding
from rcpscan.model.settings import Settings
from rcpscan.parsing.attempts import read_attempts
from rcpscan.parsing.benchmarks import find_benchmark
from rcpscan.parsing.events import scan
from rcpscan.parsing.power import Power, read_power
from rcpscan.sources import layout
from rcpscan.sources.archives import explain_unreadable
from rcpscan.sources.folders import SourceFile

UNNAMED_BENCHMARK = "unnamed"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1"


@dataclass
class Reading:
    path: str
    size: int = 0
    sha256: str = ""
    runs: list[Measured] = field(default_factory=list)
    power: Power | None = None
    json: bytes | None = None
    is_pointer: bool = False
    findings: list[Finding] = field(default_factory=list)

    @property
    def record(self) -> FileRecord:
        return FileRecord(path=self.path, size=self.size, sha256=self.sha256)

    def rename(self, path: str) -> None:
        self.path = path
        for measured in self.runs:
            measured.run.path = path
        for finding in [*self.findings, *(finding for each in self.runs for finding in each.findings)]:
            finding.path = path


class _Hashing:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.digest = hashlib.sha256()
        self.size = 0
        self.head = b""

    def read(self, size: int) -> bytes:
        block = self._stream.read(size)
        self.digest.update(block)
        self.size += len(block)
        self.head = self.head or block[: len(_LFS_POINTER)]
        return block


def _expanding(packed: _Hashing, path: str) -> Callable[[int], bytes]:
    """A gzip file does not declare its size, so its rate of expansion is watched."""
    stream = gzip.GzipFile(fileobj=cast(IO[bytes], packed), mode="rb")

    def read(size: int) -> bytes:
        if stream.tell() > max(limits.GZIP_EXPANSION * packed.size, limits.GZIP_WATCHED_FROM_BYTES):
            raise InputError(
                f"{path}: expands more than the limit of {limits.GZIP_EXPANSION} times, which no log does. "
                "Move it out of the source, or unpack it."
            )
        return stream.read(size)

    return read


def read_file(file: SourceFile, settings: Settings) -> Reading:
    limits.check_size(file.path, file.size, limits.FILE_BYTES, "Move it out of the source.")
    with explain_unreadable(file.path), file.location.open("rb") as stream:
        reading = read_stream(stream, file.path, settings)
    if file.sha256 and file.sha256 != reading.sha256:
        raise hash_mismatch(file.path, file.sha256, reading.sha256, "Restore the file that the lock names.")
    return reading


def read_stream(stream: IO[bytes], path: str, settings: Settings) -> Reading:
    """The hash is that of the bytes as stored, compressed or not."""
    reading, hashing, role = Reading(path), _Hashing(stream), layout.role_of(path)
    read: Callable[[int], bytes] = hashing.read
    if path.lower().endswith(".gz") and not path.lower().endswith(".tar.gz"):
        read = _expanding(hashing, path)
    if role in ("system", "scaling"):
        reading.json = read(limits.SETTINGS_FILE_BYTES + 1)
        limits.check_size(
            path, len(reading.json), limits.SETTINGS_FILE_BYTES, "Check that it is the right file."
        )
    elif role in ("power", "switch"):
        reading.power = read_power(scan(read, path), is_switch=role == "switch")
    else:
        attempts, reading.findings = read_attempts(scan(read, path), path)
        for number, attempt in enumerate(attempts, 1):
            logged = attempt.header.facts.get("submission_benchmark")
            official = find_benchmark(
                logged or (path.split("/")[-2] if role == "result" else UNNAMED_BENCHMARK)
            )
            judged = official.judged_at(settings.target, settings.direction)
            earlier = reading.runs[-1] if reading.runs else None
            identity = {"path": path, "attempt": number, "sha256": hashing.digest.hexdigest()}
            reading.runs.append(measure(attempt, official, judged, earlier, **identity))
        if len(attempts) > 1:
            message = f"Holds {len(attempts)} attempts; each is a run, timed from its own run_start."
            line = attempts[1].start.line if attempts[1].start else None
            reading.findings.append(Finding(code="several-attempts", message=message, path=path, line=line))
    while hashing.read(limits.MIB):
        pass
    reading.size, reading.sha256 = hashing.size, hashing.digest.hexdigest()
    reading.is_pointer = hashing.head == _LFS_POINTER
    if reading.is_pointer:
        message = "A Git LFS pointer, not the file itself. Read a clone after `git lfs pull`."
        reading.findings.append(Finding(code="lfs-pointer", severity="error", message=message, path=path))
    elif role in (None, "result") and not reading.runs:
        is_suspect = role == "result" or layout.looks_like_log(path)
        message = "Skipped: not a training log (no :::MLLOG events of a run, in UTF-8)."
        reading.findings.append(
            Finding(
                code="not-a-log", severity="warning" if is_suspect else "info", message=message, path=path
            )
        )
    return reading
