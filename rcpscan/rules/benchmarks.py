"""What one benchmark is in one round of one suite."""

import math
import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from rcpscan.rules.book import Rulebook

Lists = dict[int, list[float]]
"""For each batch size, the progress that each reference run needed."""
_COMPARE = {">=": operator.ge, ">": operator.gt, "<=": operator.le}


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
    book: Rulebook
    """Where they are from, and their other rounds are."""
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
        alike = (row for row in self._rows if row.name == self.name)
        return sorted(str(row.round) for row in alike if row.large_batch == self.large_batch)

    @property
    def _rows(self) -> list[Rules]:
        return [row for row in self.book.rows_of(self.name) if row.model == self.model]

    @property
    def rcp_lists(self) -> Lists:
        """Empty where the round has no table for the model."""
        lists = self.book.rcp_tables["tables"].get(f"{self.suite} {self.round} {self.model}", {})
        return {int(batch_size): values for batch_size, values in lists.items()}

    def is_named(self, name: str) -> bool:
        return self.model.casefold() in self.book.models_named(name)

    def in_round(self, round_name: str | None) -> Rules:
        """The model's rules in that round; these, where the round did not have the model."""
        own = (row for row in self._rows if row.round == round_name)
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


def possible_rounds(rules: Iterable[Rules]) -> list[str]:
    """The rounds that had all of these benchmarks, unknown ones aside, oldest first."""
    known = [set(rounds) for each in set(rules) if (rounds := each.rounds)]
    return sorted(set.intersection(*known)) if known else []
