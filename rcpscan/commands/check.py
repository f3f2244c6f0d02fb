"""`check`: whether one source is worse than another."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rcpscan.analysis.check.verdicts import compare
from rcpscan.commands.load import load
from rcpscan.files import Named
from rcpscan.records.checks import CheckResults, Tolerances
from rcpscan.records.dataset import Dataset
from rcpscan.records.settings import Settings
from rcpscan.reports.check import check_document
from rcpscan.settings.options import parse_options
from rcpscan.sources.resolver import Resolver
from rcpscan.store.projection import findings_of, in_order

if TYPE_CHECKING:
    from rcpscan.writers.folder import Destination, Written


def check(
    baseline: Named,
    new: Named,
    options: Mapping[str, Any],
    tolerances: Tolerances,
    resolver: Resolver,
    destination: "Destination | None" = None,
) -> "tuple[CheckResults, Written | None]":
    asked = parse_options(options)
    before = load(baseline, asked, resolver)
    # New logs are judged and narrowed as the baseline was, unless they bring a target of their own.
    inherited = Settings(**before.settings.model_dump(include={"target", "direction", "filters"}))
    after = load(new, asked, resolver, inherited)
    results = compared(before.dataset, after.dataset, tolerances)
    if destination is None:
        return results, None
    from rcpscan.commands.recording import write_with_inputs

    sides = {"baseline": before, "new": after}
    return results, write_with_inputs(
        destination, "check", check_document(results, detailed=True), results, sides, resolver
    )


def compared(before: Dataset, after: Dataset, tolerances: Tolerances) -> CheckResults:
    return compare(before, after, tolerances, in_order(findings_of(after)))
