"""Which mended rules could have moved an older report's figures, by what its logs and settings show."""

from collections.abc import Mapping, Sequence

from rcpscan.analysis.check.nights import is_nightly
from rcpscan.commands.recording import recorded
from rcpscan.records.base import Record
from rcpscan.records.checks import CheckResults
from rcpscan.records.dataset import Dataset
from rcpscan.records.plans import PlanResults
from rcpscan.records.settings import Settings
from rcpscan.store.corrections import Sign
from rcpscan.store.inputs import RecordedSource

Recorded = Mapping[str, Sequence[RecordedSource]]


def signs_of(saved: Record, again: Record, sources: Recorded, sides: Mapping[str, Dataset]) -> set[Sign]:
    groups = [group for dataset in sides.values() for group in dataset.groups]
    runs = [run for group in groups for run in group.runs]
    codes = {finding.code for group in groups for finding in group.findings}
    was, now = _factors(sources), _factors({name: recorded(dataset) for name, dataset in sides.items()})
    settings = getattr(saved, "settings", Settings())
    plan = again if isinstance(again, PlanResults) else None
    signs: dict[Sign, object] = {
        "regrouped": was.keys() != now.keys() or codes & {"ranks", "rotated", "benchmark-differs"},
        "untimed": any(run.doubt or run.no_figure_because for run in runs),
        "factor": any(now.get(key, origin) != origin for key, origin in was.items() if origin)
        or codes & {"duplicate-run", "published-logs", "scaling-file"},
        "repeats": "counted-once" in codes,
        "proof": any(part.strays for dataset in sides.values() for part in dataset.sources)
        or any(group.setup.varying for group in groups)
        or any(run.state != "converged" or not run.status for run in runs),
        "nights": isinstance(again, CheckResults) and any(is_nightly(group.runs) for group in groups),
        "prices": settings.has_price_list or settings.billing_minutes,
        "bid": plan and any(offer.is_bid for offer in settings.offers),
        "older round": plan and any(option.newer for option in plan.options),
        "workload": plan and len(settings.workload) != len(plan.settings.workload),
    }
    return {sign for sign, holds in signs.items() if holds}


def _factors(sides: Recorded) -> dict[tuple[str, ...], str | None]:
    """Where each group's scaling factor came from."""
    return {
        (name, part.origin.id, key): stated.scaling_origin
        for name, parts in sides.items()
        for part in parts
        for key, stated in part.groups.items()
    }
