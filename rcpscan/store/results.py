"""results.json: an analysis as flat rows, which is also what reports are composed from."""

from collections import Counter
from pathlib import Path
from typing import Any, Literal

from pydantic import model_validator

from rcpscan import __version__
from rcpscan.errors import InputError
from rcpscan.grouping import grouped
from rcpscan.records.base import Count, Figure, FileRecord, Finding, Record
from rcpscan.records.choices import Decision, Place, Ratios, Series
from rcpscan.records.convergence import Convergence
from rcpscan.records.dataset import Origin
from rcpscan.records.groups import Kind, Score, Setup, Statistics, System
from rcpscan.records.offers import Offer
from rcpscan.records.runs import Run
from rcpscan.records.settings import Settings
from rcpscan.records.standings import Reason
from rcpscan.records.timing import TimedBy
from rcpscan.rules.benchmarks import Rules
from rcpscan.rules.book import Rulebook, shipped_rulebook
from rcpscan.store.json import load_record
from rcpscan.store.migrations import current_results

GENERATOR = f"rcpscan {__version__}"
_ADVICE = "Write it again with `rcpscan summary --format json`."


class _Identity(Record):
    id: str
    source: str
    kind: Kind
    published: bool = False
    timed_by: TimedBy
    benchmark: str
    model: str
    suite: str
    round: str | None
    runs: Count


class MeasuredRow(Convergence, Score, Statistics, System, Setup, _Identity):
    """The columns of a group that no price or deadline changes."""

    def rules_in(self, book: Rulebook) -> Rules:
        own = (row for row in book.rows_of(self.benchmark) if row.model == self.model)
        rules = next(own, book.rules_for(self.benchmark))._replace(name=self.benchmark)
        return rules.in_round(self.round).at_batch_size(self.batch_size)

    @property
    def rules(self) -> Rules:
        """For a report's wording, such as the title."""
        return self.rules_in(shipped_rulebook())


class GroupRow(Place, Ratios, MeasuredRow):
    label: str = ""
    chip: str | None = None
    hardware: str = ""
    minutes: Figure | None = None
    """What `timed_by` names."""
    withheld_because: str | None = None
    reasons: list[Reason] = []
    barred_because: str | None = None
    no_interval_because: str | None = None
    minutes_p90: Figure | None = None
    gpu_minutes_mean: Figure | None = None
    gpu_minutes_low: Figure | None = None
    gpu_minutes_high: Figure | None = None
    samples_per_gpu_second: Figure | None = None
    offer: Offer | None = None
    price: Figure | None = None
    billed_gpu_hours: Figure | None = None
    cost_mean: Figure | None = None
    init_cost: Figure | None = None
    """Of the logged initialisation, which `cost_mean` leaves out."""
    met_deadline: Count | None = None
    fits_deadline: bool | None = None
    recommended: bool = False


class Results(Record):
    """With several sources, every path and group id starts with its source's id."""

    schema_version: Literal[3] = 3
    generator: str = GENERATOR
    subtitle: str = ""
    notices: list[str] = []
    source: Origin
    """The first of `sources`."""
    sources: list[Origin]
    settings: Settings
    groups: list[GroupRow]
    series: list[Series] = []
    decisions: list[Decision] = []
    findings: list[Finding]
    runs: list[Run]
    files: list[FileRecord]

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, data: Any) -> Any:
        try:
            return current_results(data)
        except KeyError, TypeError, AttributeError:
            raise ValueError("not what its version of results.json holds") from None

    def groups_by_id(self) -> dict[str, GroupRow]:
        return {group.id: group for group in self.groups}

    def runs_by_group(self) -> dict[str, list[Run]]:
        return grouped(self.runs, lambda run: run.group)


def load_results(data: dict[str, Any], path: Path) -> Results:
    if "schema_version" not in data:
        raise InputError(f"{path}: neither saved results of logs nor a lock. {_ADVICE}")
    results = load_record(Results, path, _ADVICE, data)
    if not _belongs_together(results):
        raise InputError(f"{path}: its runs, groups, series and decisions do not belong together. {_ADVICE}")
    return results


def _belongs_together(results: Results) -> bool:
    counts = Counter(run.group for run in results.runs)
    sources = {origin.id for origin in results.sources}
    decided = [key for decision in results.decisions for key in decision.groups]
    return (
        bool(counts)
        and counts == {group.id: group.runs for group in results.groups}
        and sorted(decided) == sorted(counts) == sorted(group.id for group in results.groups)
        and all(key in counts for series in results.series for key in series.groups)
        and len(sources) == len(results.sources)
        and all(group.source in sources for group in results.groups)
    )
