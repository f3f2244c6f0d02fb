"""The published rounds by the names that users give them, such as `v5.1` and `hpc-v3.0`."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

from rcpscan.rules.benchmarks import ROUNDS

EVERY_ROUND = "published"
_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_COMMITS: dict[str, str] = _TABLE["commits"]
RETRIEVED: str = _TABLE["retrieved"]


class Publication(NamedTuple):
    suite: str
    round: str

    @property
    def name(self) -> str:
        return f"{'hpc-' if self.suite == 'HPC' else ''}v{self.round}"

    @property
    def repository(self) -> str:
        return f"mlcommons/{self.suite.lower()}_results_v{self.round}"

    @property
    def commit(self) -> str | None:
        """None for a round that the catalogue does not hold."""
        return _COMMITS.get(self.name)


def publication_named(name: str) -> Publication | None:
    found = re.fullmatch(r"(hpc[-_]?)?v(\d\.\d)", name.strip(), re.I)
    return Publication("HPC" if found[1] else "Training", found[2]) if found else None


CATALOGUED = [each for name in _COMMITS if (each := publication_named(name))]


def later_rounds() -> list[str]:
    """The rounds that are published, and newer than the catalogue."""
    newest = max(each.round for each in CATALOGUED if each.suite == "Training")
    return [f"v{name}" for name in ROUNDS["Training"] if name > newest]
