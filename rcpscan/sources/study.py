"""Study files: a source, the facts that its logs lack, and settings for its report."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from rcpscan.errors import InputError
from rcpscan.files import read_toml
from rcpscan.records.base import Record, Repository, refuse_newer, validate
from rcpscan.records.groups import Setup
from rcpscan.records.settings import GpuCount
from rcpscan.store.locks import Lock, read_lock

STUDY_VERSION = 1
BUILT_IN = Path(__file__).with_name("studies")
FINGERPRINTS = BUILT_IN / "fingerprints.json"


class GroupFacts(Record):
    """Facts for the groups with this batch size and platform; either may be left open."""

    batch_size: int | None = None
    platform: str | None = None
    gpus: GpuCount | None = None
    accelerator: str | None = None
    origin: str = "the study file"

    def fit(self, setup: Setup) -> bool:
        return self.batch_size in (None, setup.batch_size) and self.platform in (None, setup.platform)


class StudyFile(Record):
    study_version: int = STUDY_VERSION
    source: str | None = None
    repository: Repository | None = None
    commit: str | None = None
    path: str = ""
    lock: str | None = None
    synthetic: bool = False
    groups: list[GroupFacts] = []


@dataclass(frozen=True)
class Study:
    file: Path
    declared: StudyFile
    lock: Lock | None
    options: dict[str, Any]
    """Every other key: the same settings as the command line's options."""

    @property
    def name(self) -> str:
        return self.file.stem


def read_study(path: Path) -> Study:
    data = {key.casefold(): value for key, value in read_toml(path).items()}
    refuse_newer(data, "study_version", STUDY_VERSION, path)
    own = {key: data.pop(key) for key in StudyFile.model_fields if key in data}
    declared = validate(StudyFile, own, path, "docs/formats.md lists a study's keys.")
    if not (declared.source or declared.lock or (declared.repository and declared.commit)):
        raise InputError(
            f'{path}: names no logs. Add source = "dlrmv4", a folder, an archive or a GitHub URL.'
        )
    lock = read_lock(path.parent / declared.lock) if declared.lock else None
    if lock and declared.commit and lock.commit and not lock.commit.startswith(declared.commit):
        raise InputError(f"{path}: its commit is not its lock's, {lock.commit}. Remove one of the two.")
    return Study(path, declared, lock, data)


@cache
def built_in_studies() -> dict[str, Study]:
    return {path.stem: read_study(path) for path in sorted(BUILT_IN.glob("*.toml"))}


@cache
def study_by_hash() -> dict[str, Study]:
    studies = built_in_studies().values()
    return {file.sha256: study for study in studies if study.lock for file in study.lock.files}


@cache
def study_by_fingerprint() -> dict[str, str]:
    """The study's name, by what a resaved log keeps. scripts/fingerprints.py writes the file."""
    listed: dict[str, list[str]] = json.loads(FINGERPRINTS.read_bytes())
    return {fingerprint: name for name, own in listed.items() for fingerprint in own}
