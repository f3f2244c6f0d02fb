"""What is being verified, and what comes of it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rcpscan.files import Named
from rcpscan.sources.resolver import Resolver


class Verification(NamedTuple):
    differences: list[str]
    checked: list[str]
    """What was compared, in words."""
    unchecked: list[str]
    """What could not be compared, and why. `ok` says nothing of these."""

    @property
    def ok(self) -> bool:
        return not self.differences

    def plus(self, other: Verification) -> Verification:
        return Verification(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


class Case(NamedTuple):
    folder: Path
    stored: dict[str, Any]
    """The data file as it was written, before any migration."""
    generator: str
    named: Sequence[Named]
    resolver: Resolver


def not_checked(what: str) -> Verification:
    return Verification([], [], [what.rstrip(".")])
