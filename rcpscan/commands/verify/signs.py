"""Which mended rules could have moved an older report's figures, by what its logs and settings show."""

import math
from collections.abc import Mapping, Sequence

from rcpscan.analysis.check.nights import is_nightly
from rcpscan.analysis.judge.handed_in import distinct
from rcpscan.commands.accept import DELIVERY
from rcpscan.commands.check import NEW
from rcpscan.commands.plan import BID, EVIDENCE
from rcpscan.records.base import Record
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group, Score
from rcpscan.records.plans import PlanResults
from rcpscan.records.settings import Settings
from rcpscan.store.corrections import Sign
from rcpscan.store.inputs import RecordedSource
from rcpscan.store.results import Results

Recorded = Mapping[str, Sequence[RecordedSource]]


def signs_of(saved: Record, again: Record, sources: Recorded, sides: Mapping[str, Dataset]) -> set[Sign]:
    groups = [group for dataset in sides.values() for group in dataset.groups]
    runs = [run for group in groups for run in group.runs]
    codes = {finding.code for group in groups for finding in group.findings}
    was = {
        (name, part.origin.id, key): stated.scaling_origin
        for name, parts in sources.items()
        for part in parts
        for key, stated in part.groups.items()
    }
    now = {
        (name, part.origin.id, group.id.removeprefix(part.origin.prefix_among(side.sources))): group.score
        for name, side in sides.items()
        for part in side.sources
        for group in part.groups
    }
    settings = getattr(again, "settings", Settings())
    handed_in = [side for name, side in sides.items() if name == DELIVERY or name.startswith(BID)]
    placed = (
        sides[EVIDENCE].groups
        if EVIDENCE in sides
        else [each for each in groups if each.kind == "submission"]
    )
    has_vendors = isinstance(again, Results) and any(
        offer.vendor and not offer.by_submitter for offer in settings.offers
    )
    signs: dict[Sign, object] = {
        "regrouped": was.keys() != now.keys() or codes & {"ranks", "rotated", "benchmark-differs"},
        "untimed": any(run.doubt or run.no_figure_because for run in runs),
        "factor": any(_is_rescaled(origin, now[key]) for key, origin in was.items() if origin and key in now)
        or codes & {"duplicate-run", "published-logs", "scaling-file"},
        "beside": any(group.published for group in groups) and any(not group.published for group in placed),
        "repeats": "counted-once" in codes,
        "proof": any(part.strays for dataset in sides.values() for part in dataset.sources)
        or any(run.state in (None, "unreadable") for run in runs)
        or any(_is_irregular(group) for side in handed_in for group in side.groups),
        "nights": NEW in sides and any(is_nightly(group.runs) for group in sides[NEW].groups),
        "prices": settings.has_price_list or settings.billing_minutes,
        "vendor": has_vendors or (settings.billing_minutes and any(each.is_held for each in settings.offers)),
    }
    if isinstance(saved, PlanResults) and isinstance(again, PlanResults):
        is_other = saved.options_by_id().keys() != again.options_by_id().keys()
        signs |= {
            "bid": any(offer.is_bid for offer in settings.offers)
            and (is_other or signs["proof"] or any(option.reasons for option in again.options)),
            "older round": _has_older_round(again),
            "workload": len(saved.settings.workload) != len(settings.workload),
        }
    return {sign for sign, holds in signs.items() if holds}


def _is_irregular(group: Group) -> bool:
    is_unsound = any(run.state != "converged" or not run.status for run in group.runs)
    return is_unsound or bool(group.setup.varying) or len(distinct(group.runs)) < len(group.runs)


def _has_older_round(plan: PlanResults) -> bool:
    """In an option's own time, or in what a prediction rests on."""
    slowed = {point.chip for point in plan.trend if (point.software_speedup or 1) < 1}
    return any(option.newer or (not option.measured and option.chip in slowed) for option in plan.options)


def _is_rescaled(origin: str, score: Score) -> bool:
    """Whether a factor of that origin can differ from the one that the score has now."""
    factor = {"scaling.json": score.stated_factor, "published without one": 1}.get(origin)
    return origin != score.scaling_origin and not (factor and math.isclose(factor, score.scaling_factor or 0))
