"""A lock: the files of a source with their sizes and SHA-256 hashes."""

from pathlib import Path
from typing import Literal

from rcpscan import limits
from rcpscan.records.base import Commit, FileRecord, Finding, Record, Repository
from rcpscan.store.json import load_record


class Lock(Record):
    lock_version: Literal[1] = 1
    name: str
    repository: Repository | None = None
    commit: Commit | None = None
    path: str = ""
    """The folder that the files' paths start from."""
    findings: list[Finding] = []
    files: list[FileRecord]


def read_lock(path: Path, data: dict[str, object] | None = None) -> Lock:
    lock = load_record(Lock, path, "Write the lock again with `rcpscan fetch`.", data)
    limits.check_source(str(path), len(lock.files), sum(file.size for file in lock.files))
    return lock
