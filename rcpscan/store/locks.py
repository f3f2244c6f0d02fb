"""A lock: the files of a source with their sizes and SHA-256 hashes."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from rcpscan import limits
from rcpscan.records.base import FileRecord, Finding, Record
from rcpscan.store.json import load_record

Repository = Annotated[str, Field(pattern=r"^[\w-][\w.-]*/[\w.-]+$")]
Commit = Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")]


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
