"""What is being verified, and what comes of it."""

from collections.abc import Callable, Mapping, Sequence
from operator import add
from pathlib import Path
from typing import Any, NamedTuple

from rcpscan.document.blocks import Document
from rcpscan.files import Named
from rcpscan.records.base import Record
from rcpscan.records.dataset import Dataset
from rcpscan.sources.resolver import Resolver
from rcpscan.store.inputs import RecordedSide


class Verification(NamedTuple):
    differences: list[str]
    checked: list[str]
    """What was compared, in words."""
    unchecked: list[str]
    """What could not be compared, and why. `ok` says nothing of these."""

    @property
    def ok(self) -> bool:
        return not self.differences

    def plus(self, other: Verification, label: str = "") -> Verification:
        theirs = ([f"{label}: {line}" if label else line for line in lines] for lines in other)
        return Verification(*map(add, self, theirs, strict=True))


class Case(NamedTuple):
    folder: Path
    stored: dict[str, Any]
    """The data file as it was written, before any migration."""
    generator: str
    named: Sequence[Named]
    resolver: Resolver


class Opened(NamedTuple):
    """A report of any kind."""

    saved: Record
    compose: Callable[[Any], Document]
    data: Mapping[str, str] = {}
    """The data files as they would be written now."""
    sides: Mapping[str, RecordedSide] = {}
    """What its command read, by the name of each argument."""
    compute: Callable[[Mapping[str, Dataset]], Record] | None = None
    """The command's own step from those to the data. None where the figures cannot be had again."""
    unchecked: str | None = None
    unclaimed: tuple[str, ...] = ()
    """The keys of the data that nothing could confirm."""


def not_checked(what: str | None) -> Verification:
    return Verification([], [], [what.rstrip(".")] if what else [])
