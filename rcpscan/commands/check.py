"""`check`: whether one source is worse than another."""

from collections.abc import Mapping
from copy import replace
from pathlib import PurePosixPath
from typing import Any

from rcpscan.analysis.check.verdicts import compare
from rcpscan.analysis.counts import refuse_other_count
from rcpscan.commands.load import read
from rcpscan.commands.recording import written
from rcpscan.files import Named
from rcpscan.records.checks import CheckResults, Tolerances
from rcpscan.records.dataset import Dataset
from rcpscan.records.settings import Scope
from rcpscan.reports.check import check_document
from rcpscan.settings.options import parse_options
from rcpscan.sources.layout import name_pattern
from rcpscan.sources.resolver import Resolver
from rcpscan.store.notices import notices_of
from rcpscan.store.projection import findings_of, in_order
from rcpscan.writers.folder import Destination, Written

BASELINE = "baseline"
NEW = "new"


def check(
    baseline: Named,
    new: Named,
    options: Mapping[str, Any],
    tolerances: Tolerances,
    resolver: Resolver,
    destination: Destination | None = None,
) -> tuple[CheckResults, Written | None]:
    asked = parse_options(options)
    before = read(baseline, asked, resolver, is_one_side=True)
    # New logs are judged and narrowed as the baseline was, unless they bring a target of their own.
    scope = Scope(**before.settings.model_dump(include={"target", "direction", "filters"}))
    after = read(new, asked, resolver, is_one_side=True, baseline=scope)
    has_results = before.dataset.has_results or after.dataset.has_results
    sides = {
        BASELINE: before.judged(beside_results=has_results),
        NEW: after.judged(beside_results=has_results),
    }
    groups = [group for side in sides.values() for group in side.dataset.groups]
    if (count := asked.gpus.get("*")) and all(group.system.gpus != count for group in groups):
        refuse_other_count(groups, "*", count)
    results = compared({name: side.dataset for name, side in sides.items()}, tolerances)
    return results, written(results, "check", check_document, sides, destination)


def compared(sides: Mapping[str, Dataset], tolerances: Tolerances) -> CheckResults:
    before, after = sides[BASELINE], sides[NEW]
    results = compare(before, after, tolerances, in_order(findings_of(after)), _unread_logs(before, after))
    return replace(results, notices=notices_of(before, after))


def _unread_logs(baseline: Dataset, new: Dataset) -> list[str]:
    """Strays that end as the logs do, as a crash leaves them, unless the baseline had their like."""
    if not new.groups:
        return [file.path for part in new.sources for file in part.files]
    paths = (run.path for group in new.groups if not group.published for run in group.runs)
    # A result folder keeps its notes and its checker's output as .txt too.
    endings = {PurePosixPath(path).suffix for path in paths} - {".txt", ""}
    usual = {name_pattern(path) for part in baseline.sources for path in part.strays}
    strays = (path for part in new.sources for path in part.strays)
    return [
        path for path in strays if PurePosixPath(path).suffix in endings and name_pattern(path) not in usual
    ]
