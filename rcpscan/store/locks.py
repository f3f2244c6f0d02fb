"""A lock: the files of a source with their sizes and SHA-256 hashes."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from rcpscan import limits
from rcpscan.records.base import FileRecord, Finding, Record, refuse_newer, validate
from rcpscan.store.json import read_json_file

LOCK_VERSION = 1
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


def load_lock(data: dict[str, object], path: Path) -> Lock:
    refuse_newer(data, "lock_version", LOCK_VERSION, path)
    lock = validate(Lock, data, path, "Write the lock again with `rcpscan fetch`.")
    limits.check_source(str(path), len(lock.files), sum(file.size for file in lock.files))
    return lock


def read_lock(path: Path) -> Lock:
    return load_lock(read_json_file(path), path)
