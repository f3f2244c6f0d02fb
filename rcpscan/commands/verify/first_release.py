"""Opening the reports of rcpscan 0.1 that recorded too little of their inputs to be read again unaided."""

from collections.abc import Mapping
from functools import partial

from rcpscan.commands.check import BASELINE, NEW, compared
from rcpscan.commands.load import load
from rcpscan.commands.rcp import tested
from rcpscan.commands.verify.case import Case, Opened
from rcpscan.errors import InputError
from rcpscan.records.checks import CheckResults
from rcpscan.records.convergence import OwnTable
from rcpscan.records.settings import Settings
from rcpscan.reports.check import check_document
from rcpscan.reports.rcp import rcp_document
from rcpscan.store.inputs import RecordedSide
from rcpscan.store.results import Results


def rcp(case: Case, saved: Results, sides: Mapping[str, RecordedSide]) -> Opened:
    """It kept neither the place of its logs nor the user's own table."""
    opened = Opened(saved, partial(rcp_document, audits=[]))
    origin = saved.source
    if not (case.named or origin.study or origin.repository):
        return opened._replace(unchecked="the figures against the logs; name them with --source")
    own = None
    if any(group.rcp and group.rcp.table_origin == "given with --table" for group in saved.groups):
        own = OwnTable(name="", lists={})
        unchecked = f"the RCP verdicts, as {case.generator} did not record the author's table"
        opened = opened._replace(unchecked=unchecked, unclaimed=("rcp", "rcp_verdict"))
    return opened._replace(sides=sides, compute=lambda read: tested(read[""], saved.settings, own))


def check(case: Case, saved: CheckResults) -> Opened:
    """It kept no hashes or settings, so only the user can say what was compared."""
    opened = Opened(saved, check_document)
    unrecorded = f"which logs were compared, and their provenance, as {case.generator} recorded no hashes"
    if len(case.named) != 2:
        return opened._replace(unchecked=f"the figures and {unrecorded}; name both sides with --source")
    try:
        before = load(case.named[0], Settings(), case.resolver)
        target = Settings(target=before.settings.target, direction=before.settings.direction)
        after = load(case.named[1], target, case.resolver)
    except InputError as error:
        return opened._replace(unchecked=f"the figures, as {case.generator} recorded no settings: {error}")
    # The groups that it names stand in for its filters.
    wanted = {BASELINE: {each.before for each in saved.groups}, NEW: {each.after for each in saved.groups}}
    sides = {
        name: side.dataset.with_groups([group for group in side.dataset.groups if group.id in wanted[name]])
        for name, side in ((BASELINE, before), (NEW, after))
    }
    again = compared(sides, saved.tolerances)
    if _is_at_another_target(saved, again):
        return opened._replace(
            unchecked="the figures, as these logs reach the official target at other evaluations than the "
            f"report's, and {case.generator} recorded neither its --target nor its logs"
        )
    unclaimed = (BASELINE, NEW, "rounds", "provenance_changed")
    return opened._replace(compute=lambda _: again, unchecked=unrecorded, unclaimed=unclaimed)


def _is_at_another_target(saved: CheckResults, again: CheckResults) -> bool:
    """Another target leaves the runs as they are, and moves their samples and their minutes together."""

    def differ(*keys: str) -> bool:
        was, now = ([each.model_dump(include=set(keys)) for each in own.groups] for own in (saved, again))
        return was != now

    is_moved = differ("samples_before", "samples_after") and differ("minutes_before", "minutes_after")
    return is_moved and not differ("before", "after", "added", "removed")
