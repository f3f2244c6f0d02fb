"""results.json: an analysis as flat rows, which is also what reports are composed from."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, Literal

from rcpscan import __version__
from rcpscan.errors import InputError
from rcpscan.records.base import Count, Factor, Figure, FileRecord, Finding, Record, refuse_newer, validate
from rcpscan.records.choices import Decision, Series
from rcpscan.records.convergence import Convergence
from rcpscan.records.dataset import Origin
from rcpscan.records.groups import Kind, Score, Setup, Statistics, System
from rcpscan.records.runs import Run
from rcpscan.records.settings import Settings
from rcpscan.records.timing import TimedBy
from rcpscan.rules.benchmarks import Rules, rows_of, rules_for
from rcpscan.store.migrations import results_from_version_1

SCHEMA_VERSION = 2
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

    @property
    def rules(self) -> Rules:
        own = (row for row in rows_of(self.benchmark) if row.model == self.model)
        rules = next(own, rules_for(self.benchmark))._replace(name=self.benchmark)
        return rules.in_round(self.round).at_batch_size(self.batch_size)


class GroupRow(MeasuredRow):
    label: str = ""
    chip: str | None = None
    hardware: str = ""
    minutes: Figure | None = None
    """What `timed_by` names."""
    withheld_because: str | None = None
    no_interval_because: str | None = None
    minutes_p90: Figure | None = None
    gpu_minutes_mean: Figure | None = None
    gpu_minutes_low: Figure | None = None
    gpu_minutes_high: Figure | None = None
    samples_per_gpu_second: Figure | None = None
    speedup: Factor | None = None
    speedup_low: Factor | None = None
    speedup_high: Factor | None = None
    efficiency: Figure | None = None
    gpu_minutes_ratio: Figure | None = None
    gpu_minutes_ratio_low: Figure | None = None
    gpu_minutes_ratio_high: Figure | None = None
    price: Figure | None = None
    billed_gpu_hours: Figure | None = None
    cost_mean: Figure | None = None
    init_cost: Figure | None = None
    """Of the logged initialisation, which `cost_mean` leaves out."""
    met_deadline: Count | None = None
    fits_deadline: bool | None = None
    recommended: bool = False
    rank: Count | None = None
    p_previous: Figure | None = None
    tied_with_previous: bool | None = None
    tie_rank: Count | None = None
    peers: Count | None = None
    peers_faster: Count | None = None
    peers_median: Figure | None = None
    pareto: bool | None = None
    pareto_by_cost: bool | None = None


class Results(Record):
    """With several sources, every path and group id starts with its source's id."""

    schema_version: Literal[2] = 2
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

    def groups_by_id(self) -> dict[str, GroupRow]:
        return {group.id: group for group in self.groups}

    def runs_by_group(self) -> dict[str, list[Run]]:
        grouped = defaultdict(list)
        for run in self.runs:
            grouped[run.group].append(run)
        return grouped

    def prefix_of(self, origin: Origin) -> str:
        return f"{origin.id}/" if len(self.sources) > 1 else ""


def load_results(data: dict[str, Any], path: Path) -> Results:
    refuse_newer(data, "schema_version", SCHEMA_VERSION, path)
    if "schema_version" not in data or "runs" not in data:
        raise InputError(f"{path}: neither saved results of logs nor a lock. {_ADVICE}")
    if data["schema_version"] == 1:
        try:
            data = results_from_version_1(data)
        except KeyError, TypeError, AttributeError:
            raise InputError(f"{path}: not what version 1 of results.json holds. {_ADVICE}") from None
    results = validate(Results, data, path, _ADVICE)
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
