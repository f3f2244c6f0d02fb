"""`plan`: what to rent or buy."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rcpscan.analysis.company import among
from rcpscan.analysis.plan.whole import plan_of
from rcpscan.commands.load import Sources, load
from rcpscan.errors import InputError
from rcpscan.records.dataset import Dataset
from rcpscan.records.plans import PlanResults
from rcpscan.records.settings import Settings
from rcpscan.settings.options import parse_options
from rcpscan.sources.resolver import Resolver
from rcpscan.store.notices import notices_of, suite_of
from rcpscan.store.results import GENERATOR

if TYPE_CHECKING:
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
    results = planned({name: side.dataset for name, side in sides.items()}, settings)
    if destination is None:
        return results, None
    from rcpscan.commands.recording import write_with_inputs
    from rcpscan.reports.plan.sections import plan_document

    return results, write_with_inputs(destination, "plan", plan_document(results), results, sides, resolver)


def planned(sides: Mapping[str, Dataset], settings: Settings) -> PlanResults:
    evidence = sides[EVIDENCE]
    logs = {
        name.removeprefix(BID): among(side.groups, evidence.groups)
        for name, side in sides.items()
        if name != EVIDENCE
    }
    parts = plan_of(evidence, logs, settings)._asdict()
    used = evidence.with_groups(parts.pop("evidence"))
    return PlanResults(
        generator=GENERATOR,
        suite=suite_of(used.groups),
        notices=notices_of(used, *(side for name, side in sides.items() if name != EVIDENCE)),
        sources=[source.origin for source in used.sources if source.groups],
        settings=settings,
        **parts,
    )
