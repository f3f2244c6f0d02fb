"""Reading one file: hashed, parsed and measured in a single pass."""

import hashlib
from collections.abc import Collection
from copy import replace
from typing import IO, NamedTuple

from rcpscan import limits
from rcpscan.catalogue.index import published_in
from rcpscan.errors import hash_mismatch
from rcpscan.logs.attempts import Attempt, read_attempts
from rcpscan.logs.events import Entry, scan
from rcpscan.logs.identity import identify
from rcpscan.logs.power import Power, read_power
from rcpscan.logs.rounds import Context
from rcpscan.logs.runs import Logged, measure
from rcpscan.logs.streams import Content
from rcpscan.records.base import FileRecord, Finding, Severity
from rcpscan.records.runs import Run
from rcpscan.rules.benchmarks import Rules
from rcpscan.sources import layout
from rcpscan.sources.archives import damage_of, explain_unreadable, is_archive_name
from rcpscan.sources.folders import SourceFile

LFS_POINTER = "it is a Git LFS pointer; read a clone after `git lfs pull`"
_LFS_START = b"version https://git-lfs.github.com/spec/v1"


class Reading(NamedTuple):
    path: str
    size: int
    sha256: str
    text_sha256: str = ""
    """Of what it holds once unpacked."""
    runs: tuple[Logged, ...] = ()
    power: Power | None = None
    json: bytes | None = None
    problem: str | None = None
    """Why a file that may hold a run cannot be read."""
    findings: tuple[Finding, ...] = ()
    entries: list[Entry] | None = None
    """Kept where other files may hold more of the same log."""
    is_piece: bool = False
    """Whether they do."""

    @property
    def record(self) -> FileRecord:
        return FileRecord(path=self.path, size=self.size, sha256=self.sha256)

    def renamed(self, path: str) -> Reading:
        def moved(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
            return tuple(replace(finding, path=path) for finding in findings)

        runs = (each.having(path=path)._replace(findings=moved(each.findings)) for each in self.runs)
        return self._replace(path=path, runs=tuple(runs), findings=moved(self.findings))

    def without_figure(self, rules: Rules, reason: str | None = None) -> Logged:
        """The file as a run of which nothing is known."""
        run = Run(path=self.path, sha256=self.sha256, benchmark=rules.name)
        return _unreadable(
            Logged(run, rules, rules.unit), reason or self.problem or "it holds no MLLOG event"
        )


def _unreadable(logged: Logged, reason: str) -> Logged:
    named = logged.run.model_dump(
        include={"path", "attempt", "sha256", "benchmark", "platform", "seed", "batch_size"}
    )
    run = Run(**named, state="unreadable", unreadable=True, no_figure_because=reason, slowest_because=reason)
    message = f"Counts as a run without a figure: {reason}. If it is none, move it out of the source."
    return logged._replace(run=run, trail=(), pace=None, findings=()).noting("unreadable-run", message)


def read_file(file: SourceFile, context: Context, rotated: Collection[str] = ()) -> Reading:
    """`rotated` are the logs of the source that have numbered pieces."""
    limits.check_size(file.path, file.size, limits.FILE_BYTES, "Move it out of the source.")
    try:
        stream = file.location.open("rb", buffering=0)
    except OSError as error:
        problem = f"it cannot be opened ({damage_of(error)})"
        return _holding_no_run(Reading(file.path, 0, hashlib.sha256().hexdigest(), problem=problem))
    with explain_unreadable(file.path), stream:
        reading = read_stream(stream, file.path, context, is_rotated=file.path in rotated)
    if file.sha256 and file.sha256 != reading.sha256:
        raise hash_mismatch(file.path, file.sha256, reading.sha256, "Restore the file that the lock names.")
    return reading


def read_stream(stream: IO[bytes], path: str, context: Context, *, is_rotated: bool = False) -> Reading:
    """The hash is that of the bytes as stored, compressed or not."""
    content, role = Content(stream, path), layout.role_of(path)
    if role in ("system", "scaling"):
        json = content.read(limits.SETTINGS_FILE_BYTES + 1)
        limits.check_size(path, len(json), limits.SETTINGS_FILE_BYTES, "Check that it is the right file.")
        return Reading(path, *content.finish(), json=json)
    if role in ("power", "switch"):
        power = read_power(content.read, path, is_switch=role == "switch")
        return Reading(
            path, *content.finish(), power=Power(None, content.problem) if content.problem else power
        )
    if is_archive_name(path):
        message = "Skipped: an archive inside the source. Name it as a source of its own to read it."
        skipped = Finding(code="not-read", message=message, path=path)
        return Reading(path, *content.finish(), findings=(skipped,))
    chunks = list(scan(content.read, path))
    attempts, findings = read_attempts(chunks, path, context.book)
    reading = Reading(
        path, *content.finish(), problem=content.problem and f"it is damaged ({content.problem})"
    )
    if not reading.problem and (is_rotated or (role != "result" and _may_be_piece(path, attempts))):
        reading = reading._replace(entries=[entry for entries in chunks for entry in entries])
    if not attempts:
        problem = _problem_of(content.head, findings) or reading.problem
        return _holding_no_run(reading._replace(problem=problem))
    runs = runs_of(attempts, reading, context)
    if reading.problem:
        return reading._replace(runs=(*runs[:-1], _unreadable(runs[-1], reading.problem)))
    return reading._replace(runs=runs, findings=tuple(findings))


def _may_be_piece(path: str, attempts: list[Attempt]) -> bool:
    """An archive is read before its names are known."""
    if layout.rotation_of(path)[1] or not attempts:
        return True
    header = attempts[0].header
    return not (header.init_start_ms and "submission_benchmark" in header.facts and attempts[-1].timeline)


def _problem_of(head: bytes, damage: list[Finding]) -> str | None:
    if head.startswith(_LFS_START):
        return LFS_POINTER
    if b":::MLL " in head or b":::MLPv0.5" in head:
        return "it is in the :::MLL format of v0.6 and before, which rcpscan does not read"
    return "all its events are damaged" if damage else None


def _holding_no_run(reading: Reading) -> Reading:
    """Only a file that could be a log keeps its problem, which makes it a run without a figure."""
    cause = reading.problem or "not a training log (no :::MLLOG events of a run)"
    severity: Severity = "warning" if layout.looks_like_log(reading.path) else "info"
    code = "unusable-log" if reading.problem else "not-a-log"
    finding = Finding(code=code, severity=severity, message=f"Skipped: {cause}.", path=reading.path)
    return reading._replace(
        findings=(finding,), problem=reading.problem if layout.could_be_log(reading.path) else None
    )


def runs_of(attempts: list[Attempt], reading: Reading, context: Context) -> tuple[Logged, ...]:
    path, sha256, scope = reading.path, reading.sha256, context.scope
    runs, charted = [], layout.role_of(path) != "result"
    if not scope.round and (rounds := published_in(reading.text_sha256, context.book)):
        context = context._replace(address=f"{rounds[0].repository}/{context.address}")
    for number, attempt in enumerate(attempts, 1):
        official, note, doubt = identify(attempt, path, context)
        judged = official.judged_at(scope.target, scope.direction)
        logged = measure(attempt, official, judged, charted=charted, path=path, attempt=number, sha256=sha256)
        logged = logged._replace(text_sha256=reading.text_sha256)
        if doubt:
            slowest = "its benchmark is in doubt"
            logged = logged.untimed(doubt).having(
                doubt="benchmark", samples_to_target=None, slowest_because=slowest
            )
        runs.append(logged.noting("benchmark-differs", note) if note else logged)
    return tuple(runs)
