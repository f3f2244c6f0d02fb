"""The rules of every round and the list of published ones, as a value that each stage is handed."""

import json
import math
import re
import tomllib
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from rcpscan.rules.benchmarks import Rules, Target

SHIPPED = Path(__file__).parent
EVERY_ROUND = "published"


class Publication(NamedTuple):
    suite: str
    round: str
    commit: str | None = None
    """None for a round that the catalogue does not hold."""

    @property
    def name(self) -> str:
        return f"{'hpc-' if self.suite == 'HPC' else ''}v{self.round}"

    @property
    def repository(self) -> str:
        return f"mlcommons/{self.suite.lower()}_results_v{self.round}"


class Rulebook:
    """What a folder's benchmarks.toml, publications.toml and rcp_tables.json say."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        table, listed = (
            tomllib.loads((folder / f"{name}.toml").read_text(encoding="utf-8"))
            for name in ("benchmarks", "publications")
        )
        self.rounds: dict[str, list[str]] = table["rounds"]
        """Each suite's rounds, oldest first."""
        self.unconfirmed: dict[str, str] = table["unconfirmed"]
        """Each suite's first round that MLCommons has not confirmed as comparable with earlier ones."""
        self.rows = [row for model, fields in table["models"].items() for row in self._rows(model, fields)]
        self.retrieved: str = listed["retrieved"]
        self._commits: dict[str, str] = listed["commits"]
        self.catalogued = [each for name in self._commits if (each := self.publication_named(name))]
        # Every log asks these.
        self.rows_of, self.rules_for = lru_cache(256)(self._rows_of), lru_cache(1024)(self._rules_for)

    def __reduce__(self) -> tuple[object, tuple[Path]]:
        """A worker's results lead back to the parent's own book."""
        return rulebook_in, (self.folder,)

    @cached_property
    def rcp_tables(self) -> Any:
        return json.loads((self.folder / "rcp_tables.json").read_bytes())

    @property
    def names(self) -> set[str]:
        return {row.name for row in self.rows}

    def _rows_of(self, name: str) -> list[Rules]:
        """Every round of the models that have gone by this name, newest first."""
        spelt = _spelling(name)
        models = {row.model for row in self.rows if spelt in (row.name, row.model, *row.aliases)}
        return sorted((row for row in self.rows if row.model in models), key=lambda row: str(row.round))[::-1]

    def _rules_for(self, name: str, round_name: str | None = None) -> Rules:
        """The newest rules where the round is unknown or lacks the benchmark; no target for a new name."""
        rows = self.rows_of(name)
        if not rows:
            return Rules(self, name, name, name, round=round_name)
        newest = next((row for row in rows if row.name == _spelling(name)), rows[0])
        row = next((row for row in rows if row.round == round_name), newest)
        return row._replace(name=newest.name, round=round_name)

    def has(self, name: str) -> bool:
        return bool(self.rows_of(name))

    def models_named(self, name: str) -> set[str]:
        """In lower case; `ssd` has been two. `LOGGED=NAME` is how a user says that one is the other."""
        name = name.rpartition("=")[2]
        return {row.model for row in self.rows_of(name)} or {name.casefold()}

    def publication_named(self, name: str) -> Publication | None:
        """By the names that users give them, such as `v5.1` and `hpc-v3.0`."""
        if not (found := re.fullmatch(r"(hpc[-_]?)?v(\d\.\d)", name.strip(), re.I)):
            return None
        named = Publication("HPC" if found[1] else "Training", found[2])
        return named._replace(commit=self._commits.get(named.name))

    def _rows(self, model: str, described: dict[str, Any]) -> Iterator[Rules]:
        fields = {"name": model, "span": described["first"], "progress": "samples_count samples"} | described
        for name in self.rounds[fields.get("suite", "Training")]:
            if fields["first"] <= name <= fields["last"]:
                fields |= fields.get("from", {}).get(name, {})
                yield Rules(self, model=model, round=name, **_fields_of_rules(fields))


def _fields_of_rules(fields: dict[str, Any]) -> dict[str, Any]:
    targets = []
    for text in fields["target"].split(" and "):
        metric, comparison, value = text.rsplit(" ", 2)
        floor = fields.get("floor", 0.0) if comparison == "<=" else -math.inf
        targets.append(Target(metric, comparison, float(value), floor))
    key, unit = fields["progress"].split()
    plain = {name: value for name, value in fields.items() if name in Rules._fields}
    lists = {name: tuple(value) for name, value in plain.items() if isinstance(value, list)}
    return plain | lists | {"targets": tuple(targets), "progress_key": key, "unit": unit}


def _spelling(name: str) -> str:
    return name.strip().casefold().replace("-", "_")


@cache
def rulebook_in(folder: Path) -> Rulebook:
    return Rulebook(folder)


def shipped_rulebook() -> Rulebook:
    return rulebook_in(SHIPPED)
