"""What was measured. Nothing here depends on a price or a deadline."""

import re
from collections.abc import Iterable, Sized
from copy import replace
from typing import NamedTuple

from pydantic import Field

from rcpscan.grouping import grouped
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

    @property
    def is_round(self) -> bool:
        """Whether its files came from MLCommons' own repository of a round."""
        return bool(re.fullmatch(r"mlcommons/\w+_results_v\d\.\d", self.repository or "", re.I))

    def prefix_among(self, sources: Sized) -> str:
        """What its paths and its groups' ids start with."""
        return f"{self.id}/" if len(sources) > 1 else ""


class Measurements(NamedTuple):
    """What one source gave. Paths, and the groups' ids, are those within the source."""

    origin: Origin
    files: tuple[FileRecord, ...]
    groups: tuple[Group, ...]
    findings: tuple[Finding, ...]
    strays: tuple[str, ...] = ()
    """The files that are no run, no part of one, and of no kind known to hold none."""
    is_saved: bool = False

    def with_scope(self, scope: Scope, groups: Iterable[Group]) -> Measurements:
        return self._replace(origin=replace(self.origin, scope=scope), groups=tuple(groups))


def warned_of(findings: Iterable[Finding]) -> tuple[str, ...]:
    """The strays of a lock or of saved results, which keep nothing of them but the warning."""
    return tuple(finding.path for finding in findings if finding.path and finding.severity != "info")


class Dataset(NamedTuple):
    """One or more sources. With several, each group's id starts with its source's."""

    sources: tuple[Measurements, ...]

    @property
    def groups(self) -> list[Group]:
        return [group for source in self.sources for group in source.groups]

    @property
    def has_results(self) -> bool:
        return any(group.kind == "submission" for group in self.groups)

    def with_groups(self, groups: list[Group]) -> Dataset:
        by_source = grouped(groups, lambda group: group.source)
        return Dataset(tuple(each._replace(groups=tuple(by_source[each.origin.id])) for each in self.sources))
