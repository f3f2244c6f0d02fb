"""What was measured. Nothing here depends on a price or a deadline."""

from collections import defaultdict
from typing import NamedTuple

from pydantic import Field

from rcpscan.records.base import Count, FileRecord, Finding, Record
from rcpscan.records.groups import Group
from rcpscan.records.settings import Scope


class Origin(Record):
    """Where the logs came from, in terms that are safe to publish."""

    name: str
    id: str = ""
    """What its groups know it by: the name, numbered where another source has it too."""
    study: str | None = None
    repository: str | None = None
    commit: str | None = None
    path: str | None = None
    retrieved: str | None = None
    synthetic: bool = False
    catalogued: bool = False
    """Whether the figures came from the catalogue, and not from the logs themselves."""
    logs_absent: Count = 0
    """How many of the study's logs the source lacks: a selection can flatter."""
    scope: Scope = Field(default_factory=Scope)


class Measurements(NamedTuple):
    """What one source gave. Paths, and the groups' ids, are those within the source."""

    origin: Origin
    files: tuple[FileRecord, ...]
    groups: tuple[Group, ...]
    findings: tuple[Finding, ...]


class Dataset(NamedTuple):
    """One or more sources. With several, each group's id starts with its source's."""

    sources: tuple[Measurements, ...]

    @property
    def groups(self) -> list[Group]:
        return [group for source in self.sources for group in source.groups]

    def with_groups(self, groups: list[Group]) -> Dataset:
        by_source = defaultdict(list)
        for group in groups:
            by_source[group.source].append(group)
        return Dataset(tuple(each._replace(groups=tuple(by_source[each.origin.id])) for each in self.sources))
