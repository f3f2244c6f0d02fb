"""What one benchmark is in one round of one suite, looked up in benchmarks.toml."""

import math
import operator
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

_COMPARE = {">=": operator.ge, ">": operator.gt, "<=": operator.le}
_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
ROUNDS: dict[str, list[str]] = _TABLE["rounds"]
"""Each suite's rounds, oldest first."""
UNCONFIRMED: dict[str, str] = _TABLE["unconfirmed"]
"""Each suite's first round that MLCommons has not confirmed as comparable with earlier ones."""


class Target(NamedTuple):
    metric: str
    comparison: str
    value: float
    floor: float = -math.inf
    """The rules take a value at or under this for a broken evaluation."""

    def met_by(self, value: float) -> bool:
        return self.floor < value < math.inf and _COMPARE[self.comparison](value, self.value)

    def __str__(self) -> str:
        return f"{self.metric} {self.comparison.replace('>=', '≥').replace('<=', '≤')} {self.value:.10g}"


class Rules(NamedTuple):
    name: str
    model: str
    """One name for a model and task, whatever each round calls it."""
    title: str
    task: str = ""
    suite: str = "Training"
    round: str | None = None
    span: str = ""
    """The first of the rounds that this one may be compared with."""
    targets: tuple[Target, ...] = ()
    """All must hold at the same progress."""
    large_batch: tuple[float, ...] = ()
    """A batch size, and the target that holds from there on."""
    runs_required: int | None = None
    runs_dropped: int = 1
    progress_key: str | None = None
    unit: str = "samples"
    result_key: str = "eval_accuracy"
    aliases: tuple[str, ...] = ()
    telltale: str | None = None
    """A setting that only this one of the models of its name logs."""
    evaluated_offline: bool = False
    rcp_list: str = "Epochs to converge"
    rcp_slack: int = 0
    rcp_by_train_samples: bool = False
    """The checker may read the train_samples event in place of the last evaluation."""
    first_evaluation: tuple[int, ...] = ()
    """(a, b, c): submissions skip evaluations before (a * batch size + b) // c samples."""

    @property
    def target_text(self) -> str | None:
        return " and ".join(map(str, self.targets)) or None

    @property
    def rounds(self) -> list[str]:
        """The rounds in which logs of this name are judged as these rules judge them."""
        alike = (row for row in rows_of(self.name) if (row.name, row.model) == (self.name, self.model))
        return sorted(str(row.round) for row in alike if row.large_batch == self.large_batch)

    def in_round(self, round_name: str | None) -> Rules:
        """The model's rules in that round; these, where the round did not have the model."""
        own = (row for row in rows_of(self.name) if (row.model, row.round) == (self.model, round_name))
        return next(own, self)._replace(name=self.name, round=round_name)

    def at_batch_size(self, batch_size: int | None) -> Rules:
        is_large = self.large_batch and (batch_size or 0) >= self.large_batch[0]
        return self.judged_at(self.large_batch[1], None) if is_large else self

    def judged_at(self, value: float | None, direction: str | None) -> Rules:
        """These rules with the user's target in place of their own."""
        if value is None or len(self.targets) > 1 or not (self.targets or direction):
            return self
        if not self.targets:
            return self._replace(targets=(Target("quality", ">=" if direction == "higher" else "<=", value),))
        own = self.targets[0]
        floor = own.floor if value > own.floor else -math.inf
        return self._replace(targets=(own._replace(value=value, floor=floor),))


def _rows(model: str) -> Iterator[Rules]:
    described = _TABLE["models"][model]
    fields = {"name": model, "span": described["first"], "progress": "samples_count samples"} | described
    for name in ROUNDS[fields.get("suite", "Training")]:
        if fields["first"] <= name <= fields["last"]:
            fields |= fields.get("from", {}).get(name, {})
            yield _row(model, name, fields)


def _row(model: str, round_name: str, fields: dict[str, Any]) -> Rules:
    targets = []
    for text in fields["target"].split(" and "):
        metric, comparison, value = text.rsplit(" ", 2)
        floor = fields.get("floor", 0.0) if comparison == "<=" else -math.inf
        targets.append(Target(metric, comparison, float(value), floor))
    key, unit = fields["progress"].split()
    plain: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in fields.items()
        if name in Rules._fields
    }
    return Rules(model=model, round=round_name, targets=tuple(targets), progress_key=key, unit=unit, **plain)


@cache
def all_rules() -> list[Rules]:
    return [row for model in _TABLE["models"] for row in _rows(model)]


def _spelling(name: str) -> str:
    return name.strip().casefold().replace("-", "_")


@lru_cache(maxsize=256)
def rows_of(name: str) -> list[Rules]:
    """Every round of the models that have gone by this name, newest first."""
    spelt = _spelling(name)
    models = {row.model for row in all_rules() if spelt in (row.name, row.model, *row.aliases)}
    return sorted((row for row in all_rules() if row.model in models), key=lambda row: str(row.round))[::-1]


@lru_cache(maxsize=1024)
def rules_for(name: str, round_name: str | None = None) -> Rules:
    """The newest rules where the round is unknown or lacks the benchmark; no target for an unknown name."""
    rows = rows_of(name)
    if not rows:
        return Rules(name, name, name, round=round_name)
    newest = next((row for row in rows if row.name == _spelling(name)), rows[0])
    row = next((row for row in rows if row.round == round_name), newest)
    return row._replace(name=newest.name, round=round_name)


def is_benchmark(name: str) -> bool:
    return bool(rows_of(name))


def models_named(name: str) -> set[str]:
    """In lower case; `ssd` has been two. `LOGGED=NAME` is how a user says that one is the other."""
    name = name.rpartition("=")[2]
    return {row.model for row in rows_of(name)} or {name.casefold()}


def possible_rounds(rules: Iterable[Rules]) -> list[str]:
    """The rounds that had all of these benchmarks, unknown ones aside, oldest first."""
    known = [set(rounds) for each in set(rules) if (rounds := each.rounds)]
    return sorted(set.intersection(*known)) if known else []
