"""Which mended rules could have moved an older report's figures, by what its logs and settings show."""

import math
from collections.abc import Mapping, Sequence, Set

from rcpscan.analysis.check.nights import is_nightly
from rcpscan.analysis.judge.handed_in import distinct
from rcpscan.commands.accept import DELIVERY
from rcpscan.commands.check import NEW
from rcpscan.commands.plan import BID, EVIDENCE
from rcpscan.records.base import Record
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.records.plans import PlanResults
from rcpscan.records.settings import Settings
from rcpscan.sources.archives import is_archive_name
from rcpscan.store.corrections import Sign, Signs
from rcpscan.store.inputs import RecordedSource, Stated
from rcpscan.store.results import Results

Recorded = Mapping[str, Sequence[RecordedSource]]


def signs_of(saved: Record, again: Record, sources: Recorded, sides: Mapping[str, Dataset]) -> Signs:
    was = {
        (name, each.origin.id, key): own
        for name in sources
        for each in sources[name]
        for key, own in each.groups.items()
    }
    now = {
        (name, part.origin.id, group.id.removeprefix(part.origin.prefix_among(side.sources))): group
        for name, side in sides.items()
        for part in side.sources
        for group in part.groups
    }
    groups, settings = now.values(), getattr(saved, "settings", Settings())
    strays = (path for side in sides.values() for part in side.sources for path in part.strays)
    runs = [run for group in groups for run in group.runs]
    codes = {finding.code for group in groups for finding in group.findings}
    rescaled = {key[0] for key, each in now.items() if _is_rescaled(was.get(key), each)}
    placed = (each for key, each in now.items() if key[0] == EVIDENCE or each.kind == "submission")
    holding: dict[Sign, object] = {
        "regrouped": was.keys() != now.keys() or codes & {"ranks", "rotated", "benchmark-differs"},
        "untimed": any(run.doubt or run.no_figure_because for run in runs),
        "prices": settings.has_price_list or settings.billing_minutes,
        "billing": settings.billing_minutes and any(each.is_held or each.is_bid for each in settings.offers),
        "repeats": "counted-once" in codes,
        "proof": not all(map(is_archive_name, strays))
        or any(run.state in (None, "unreadable") and not run.unreadable for run in runs)
        or any(group.setup.varying for group in groups),
        "nights": NEW in sides and any(is_nightly(group.runs) for group in sides[NEW].groups),
        # A delivery never took its factor from a file.
        "factor": DELIVERY not in sides and rescaled,
        "beside": any(group.published for group in groups) and any(not group.published for group in placed),
    }
    signs: Signs = {sign: None for sign, holds in holding.items() if holds}
    if isinstance(saved, PlanResults) and isinstance(again, PlanResults):
        unsound = {key[0] for key, each in now.items() if _is_irregular(each)}
        return _of_a_plan(saved, again, signs, rescaled, unsound)
    if isinstance(again, Results):
        read = {row.id for row in again.groups if not row.published or row.kind != "submission"}
        signs |= {sign: read for sign in signs if sign in ("factor", "beside")}
        if settings.has_price_list and not all(each.cheapest for each in again.decisions):
            signs["unpriced"] = None
    return signs


def _is_rescaled(stated: Stated | None, group: Group) -> bool:
    score, origin = group.score, stated and stated.scaling_origin
    factor = {"scaling.json": score.stated_factor, "published without one": 1}.get(origin or "")
    is_same = origin in (None, score.scaling_origin) or math.isclose(factor or -1, score.scaling_factor or 0)
    return not is_same or any(each.code in ("duplicate-run", "published-logs") for each in group.findings)


def _of_a_plan(
    saved: PlanResults, again: PlanResults, signs: Signs, rescaled: Set[str], unsound: Set[str]
) -> Signs:
    """The sets name the sides whose logs are so."""
    side_of = {
        each.id: f"{BID}{each.offer.logs}" if each.offer and each.evidence == "the bid's logs" else EVIDENCE
        for each in again.options
        if each.evidence != "published"
    }
    moved = {"factor": rescaled, "beside": {EVIDENCE}}
    signs |= {
        sign: {key for key in side_of if side_of[key] in moved[sign]} for sign in signs if sign in moved
    }
    slowed = {point.chip for point in again.trend if (point.software_speedup or 1) < 1}
    if older := {
        each.id for each in again.options if each.newer or (not each.measured and each.chip in slowed)
    }:
        signs["older round"] = older
    bids = {each.id for each in again.options if each.reasons or side_of.get(each.id) in unsound - {EVIDENCE}}
    is_other = saved.options_by_id().keys() != again.options_by_id().keys()
    if bids or (is_other and any(offer.is_bid for offer in saved.settings.offers)):
        signs["bid"] = bids
    is_respelt = len(saved.settings.workload) != len(again.settings.workload)
    is_monthly = any(offer.period == "month" for offer in saved.settings.offers)
    return signs | ({"workload": None} if is_respelt or is_monthly else {})


def _is_irregular(group: Group) -> bool:
    is_unsound = any(run.state != "converged" or not run.status for run in group.runs)
    return is_unsound or len(distinct(group.runs)) < len(group.runs)
