"""Reading one file: hashed, parsed and measured in a single pass."""

import gzip
import hashlib
from collections.abc import Callable
from typing import IO, NamedTuple, cast

from rcpscan import limits
from rcpscan.errors import InputError, hash_mismatch
from rcpscan.logs.attempts import Attempt, read_attempts
from rcpscan.logs.events import scan
from rcpscan.logs.power import Power, read_power
from rcpscan.logs.rounds import rules_of_log
from rcpscan.logs.runs import Logged, measure, resumes
from rcpscan.records.base import FileRecord, Finding, Severity
from rcpscan.records.runs import Run
from rcpscan.records.settings import Scope
from rcpscan.rules.benchmarks import Rules
from rcpscan.sources import layout
from rcpscan.sources.archives import explain_unreadable
from rcpscan.sources.folders import SourceFile

UNNAMED_BENCHMARK = "unnamed"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/v1"


class Reading(NamedTuple):
    path: str
    size: int
    sha256: str
    runs: tuple[Logged, ...] = ()
    power: Power | None = None
    json: bytes | None = None
    is_pointer: bool = False
    findings: tuple[Finding, ...] = ()

    @property
    def record(self) -> FileRecord:
        return FileRecord(path=self.path, size=self.size, sha256=self.sha256)

    def renamed(self, path: str) -> "Reading":
        def moved(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
            return tuple(finding.but(path=path) for finding in findings)

        runs = (
            each._replace(run=each.run.but(path=path), findings=moved(each.findings)) for each in self.runs
        )
        return self._replace(path=path, runs=tuple(runs), findings=moved(self.findings))

    def without_figure(self, rules: Rules, reason: str) -> Logged:
        """The file as a run of which nothing is known."""
        run = Run(
            path=self.path,
            sha256=self.sha256,
            benchmark=rules.name,
            no_figure_because=reason,
            slowest_because=reason,
        )
        return Logged(run, rules, rules.unit, None, None, {}, None, None, b"", ())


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


def read_file(file: SourceFile, scope: Scope, address: str) -> Reading:
    limits.check_size(file.path, file.size, limits.FILE_BYTES, "Move it out of the source.")
    with explain_unreadable(file.path), file.location.open("rb") as stream:
        reading = read_stream(stream, file.path, scope, address)
    if file.sha256 and file.sha256 != reading.sha256:
        raise hash_mismatch(file.path, file.sha256, reading.sha256, "Restore the file that the lock names.")
    return reading


def read_stream(stream: IO[bytes], path: str, scope: Scope, address: str = "") -> Reading:
    """The hash is that of the bytes as stored, compressed or not. `address` may name the round."""
    hashing, role = _Hashing(stream), layout.role_of(path)
    read: Callable[[int], bytes] = hashing.read
    if path.lower().endswith(".gz") and not path.lower().endswith(".tar.gz"):
        read = _expanding(hashing, path)
    json = power = None
    attempts: list[Attempt] = []
    findings: list[Finding] = []
    if role in ("system", "scaling"):
        json = read(limits.SETTINGS_FILE_BYTES + 1)
        limits.check_size(path, len(json), limits.SETTINGS_FILE_BYTES, "Check that it is the right file.")
    elif role in ("power", "switch"):
        power = read_power(scan(read, path), is_switch=role == "switch")
    else:
        attempts, findings = read_attempts(scan(read, path), path)
    while hashing.read(limits.MIB):
        pass
    sha256, is_pointer = hashing.digest.hexdigest(), hashing.head == _LFS_POINTER
    if is_pointer:
        message = "A Git LFS pointer, not the file itself. Read a clone after `git lfs pull`."
        findings.append(Finding(code="lfs-pointer", severity="error", message=message, path=path))
    elif role in (None, "result") and not attempts:
        message = "Skipped: not a training log (no :::MLLOG events of a run, in UTF-8)."
        severity: Severity = "warning" if role == "result" or layout.looks_like_log(path) else "info"
        findings.append(Finding(code="not-a-log", severity=severity, message=message, path=path))
    elif len(attempts) > 1:
        message = f"Holds {len(attempts)} attempts; each is a run, timed from its own run_start."
        line = attempts[1].start.line if attempts[1].start else None
        findings.append(Finding(code="several-attempts", message=message, path=path, line=line))
    runs = _runs(attempts, path, sha256, scope, address)
    return Reading(path, hashing.size, sha256, runs, power, json, is_pointer, tuple(findings))


def _runs(attempts: list[Attempt], path: str, sha256: str, scope: Scope, address: str) -> tuple[Logged, ...]:
    runs: list[Logged] = []
    is_result = layout.role_of(path) == "result"
    for number, attempt in enumerate(attempts, 1):
        facts = attempt.header.facts
        name = facts.get("submission_benchmark") or (path.split("/")[-2] if is_result else UNNAMED_BENCHMARK)
        rules = rules_of_log(name, attempt, scope.round, f"{address}/{path}")
        official = rules.at_batch_size(facts.get("global_batch_size"))
        judged = official.judged_at(scope.target, scope.direction)
        logged = measure(
            attempt, official, judged, charted=not is_result, path=path, attempt=number, sha256=sha256
        )
        if runs and resumes(runs[-1], logged):
            logged = logged.untimed("it resumes an earlier attempt, so its clock misses part of the training")
        runs.append(logged)
    return tuple(runs)
