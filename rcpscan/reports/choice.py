"""One decision with its groups, series and runs, as the sections of a report need it."""

import re
from dataclasses import dataclass
from functools import cached_property

from rcpscan.grouping import grouped
from rcpscan.records.choices import Decision, Series
from rcpscan.records.dataset import Origin
from rcpscan.records.runs import Run
from rcpscan.records.settings import Settings
from rcpscan.store.results import GroupRow, Results


@dataclass(frozen=True)
class Choice:
    decision: Decision
    by_id: dict[str, GroupRow]
    series: list[Series]
    runs: dict[str, list[Run]]
    settings: Settings
    origins: dict[str, Origin]
    prefix: str
    """Keeps the names of its charts apart from those of other choices."""

    @cached_property
    def groups(self) -> list[GroupRow]:
        return list(self.by_id.values())

    @cached_property
    def title(self) -> str:
        return self.groups[0].rules.title

    @property
    def leader(self) -> tuple[str, str | None]:
        """What was asked for, and the group that is it."""
        decision = self.decision
        if self.settings.deadline_minutes and decision.basis:
            return "choice", decision.recommended
        return ("cheapest", decision.cheapest) if decision.basis == "cost" else ("fastest", decision.fastest)

    @cached_property
    def has_long_initialisation(self) -> bool:
        return any((each.init_minutes or 0) > 0.02 * (each.minutes or 0) for each in self.groups)

    @property
    def unit(self) -> str:
        return self.groups[0].progress_unit

    def label(self, key: str | None) -> str:
        return self.by_id[key].label if key else "none"


def choices_of(results: Results) -> list[Choice]:
    groups, runs = results.groups_by_id(), results.runs_by_group()
    starting_at = grouped(results.series, lambda series: series.groups[0])
    choices, origins = [], {origin.id: origin for origin in results.sources}
    for number, decision in enumerate(results.decisions, 1):
        members = {key: groups[key] for key in decision.groups}
        name = re.sub(r"[^a-z0-9_]+", "-", groups[decision.groups[0]].benchmark.lower())[:40]
        prefix = f"{number}-{name}-" if len(results.decisions) > 1 else ""
        own = [series for key in members for series in starting_at[key]]
        choices.append(Choice(decision, members, own, runs, results.settings, origins, prefix))
    return choices


def without_count(group: GroupRow) -> str:
    """The label, for a place where the GPU count stands beside it."""
    return group.label.removesuffix(f", {group.gpus or 0:,} GPUs")
