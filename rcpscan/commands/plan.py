"""`plan`: what to rent or buy."""

from collections.abc import Mapping
from typing import Any

from rcpscan.analysis.judge.handed_in import standing_of
from rcpscan.analysis.plan.whole import plan_of
from rcpscan.commands.judging import package_of
from rcpscan.commands.load import Sources, load
from rcpscan.commands.recording import written
from rcpscan.errors import InputError
from rcpscan.grouping import grouped
from rcpscan.records.dataset import Dataset
from rcpscan.records.plans import PlanResults
from rcpscan.records.settings import Settings
from rcpscan.reports.plan.sections import plan_document
from rcpscan.reports.reasons import worded
from rcpscan.rules.book import Rulebook
from rcpscan.settings.options import parse_options
from rcpscan.sources.resolver import Resolver
from rcpscan.writers.folder import Destination, Written

EVIDENCE = "evidence"
BID = "bid "
# Other chips and counts are still evidence of how a benchmark scales.
_OF_THE_OPTIONS = ("accelerator", "size")


def plan(
    sources: Sources, options: Mapping[str, Any], resolver: Resolver, destination: Destination | None = None
) -> tuple[PlanResults, Written | None]:
    loaded = load(sources, parse_options(options), resolver, unapplied=_OF_THE_OPTIONS)
    settings = loaded.settings
    if settings.workload and not settings.has_prices:
        raise InputError("A workload is ranked by its yearly cost, which needs prices. Add --prices.")
    sides = {EVIDENCE: loaded}
    for bid in settings.offers:
        if bid.logs and bid.location is None:
            raise InputError(
                f"The bid {bid.name} has logs, and saved results keep no path. Give --prices again."
            )
        if bid.logs and bid.location:
            sides[BID + bid.logs] = load(bid.location, Settings(round=settings.round), resolver)
    results = planned({name: side.dataset for name, side in sides.items()}, settings, resolver.book)
    return results, written(results, "plan", plan_document, sides, destination)


def planned(sides: Mapping[str, Dataset], settings: Settings, book: Rulebook) -> PlanResults:
    evidence, logs = sides[EVIDENCE], {}
    for name in sides.keys() - {EVIDENCE}:
        package = package_of(sides[name], book, {})
        for model, groups in grouped(evidence.groups, lambda group: group.rules.model).items():
            standing = standing_of(package, model, beside=max(group.rules.round or "" for group in groups))
            logs[name.removeprefix(BID), model] = standing._replace(reasons=worded(standing.reasons))
    return plan_of(evidence, logs, settings, [side for name, side in sides.items() if name != EVIDENCE])
