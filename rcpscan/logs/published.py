"""Published logs, recognised by their bytes or their measurements wherever they lie."""

from collections.abc import Sequence
from copy import replace

from rcpscan.analysis.judge.score import scored
from rcpscan.catalogue.index import published_in
from rcpscan.grouping import gathered
from rcpscan.logs.rounds import Context
from rcpscan.logs.runs import Logged
from rcpscan.records.base import Finding
from rcpscan.records.groups import Group

BY_HASH = "its logs are those of a published result"


def published_results(members: Sequence[Logged], context: Context) -> dict[str, Group]:
    """By path. Of the results that share a log, the one that the path names is taken, or else the first."""
    marks = {mark for each in members for mark in (each.text_sha256, *each.run.marks)}
    if not (known := {mark for mark in marks if published_in(mark, context.book)}):
        return {}
    from rcpscan.catalogue.tables import results_with

    runs = [(run, result) for result in results_with(known, context.book) for run in result.runs]
    by_bytes = gathered((run.sha256, result) for run, result in runs)
    # A fingerprint ends at the crossing, and a score goes on to run_stop.
    by_times = gathered(((run.marks[-1], run.minutes_to_stop), result) for run, result in runs)

    def named_by(path: str, result: Group) -> tuple[bool, ...]:
        where, system = f"{context.address}/{path}", result.system
        return f"/{system.system}/" in where, f"/{system.org}/" in where, f"v{result.rules.round}" in where

    return {
        each.run.path: max(own, key=lambda result: named_by(each.run.path, result))
        for each in members
        if (own := by_bytes[each.text_sha256] or by_times[each.run.marks[-1], each.run.minutes_to_stop])
    }


def as_published(group: Group, result: Group) -> Group:
    """Scored with the system, round, division, copies and factor that the result was published with."""
    message = (
        f"These are logs of the published result {result.id} in v{result.rules.round}, whose system applies."
    )
    copies = {(run.seed, run.started_ms): run.copies for run in result.runs}
    group = replace(
        group,
        published=True,
        rules=result.rules,
        system=result.system,
        runs=tuple(replace(run, copies=copies.get((run.seed, run.started_ms), ())) for run in group.runs),
        setup=replace(group.setup, division=result.setup.division, round_origin=BY_HASH),
        findings=(*group.findings, Finding(code="published-logs", severity="info", message=message)),
    )
    return scored(group, result.score.scaling_origin or "scaling.json", result.score.scaling_factor)
