"""The Python API: one function for each command. Failures raise RcpscanError; nothing prints."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Unpack

from rcpscan.api.outcomes import Acceptance as Acceptance
from rcpscan.api.outcomes import BatchSizes as BatchSizes
from rcpscan.api.outcomes import Check as Check
from rcpscan.api.outcomes import Plan as Plan
from rcpscan.api.outcomes import RcpSummary as RcpSummary
from rcpscan.api.outcomes import Summary as Summary
from rcpscan.commands import accept as accept_command
from rcpscan.commands import check as check_command
from rcpscan.commands import fetch as fetch_command
from rcpscan.commands import plan as plan_command
from rcpscan.commands import rcp as rcp_command
from rcpscan.commands import summary as summary_command
from rcpscan.commands import verify as verify_command
from rcpscan.commands.load import Sources
from rcpscan.commands.timelines import timelines
from rcpscan.files import Named
from rcpscan.settings.options import Options, parse_tolerances
from rcpscan.settings.promises import Promised
from rcpscan.sources.resolver import Resolver, several
from rcpscan.writers.folder import Destination, Written
from rcpscan.writers.pages import Paper


def plan(
    source: Sources = "published",
    *more: Named,
    out: Named | None = None,
    paper: Paper = "a4",
    offline: bool = False,
    **options: Unpack[Options],
) -> Plan:
    """Which chip and how many: `plan(benchmark="llama31_8b", prices="prices.csv", deadline="1h")`."""
    destination = Destination.optional(out, paper)
    return Plan(plan_command.plan([*several(source), *more], options, Resolver(offline), destination)[0])


def summary(
    source: Sources = "dlrmv4", *more: Named, offline: bool = False, **options: Unpack[Options]
) -> Summary:
    """Analyse one source or several: `summary("dlrmv4", price=3, deadline="2h").groups`."""
    resolver = Resolver(offline)
    results, loaded = summary_command.summary([*several(source), *more], options, resolver)
    return Summary(results, read_again=partial(timelines, results, loaded.places, resolver))


def report(
    source: Sources = "dlrmv4",
    out: Named = "rcpscan-report",
    *,
    formats: str | Sequence[str] | None = None,
    paper: Paper = "a4",
    offline: bool = False,
    **options: Unpack[Options],
) -> Written:
    """Write the report folder, in every format unless some are named."""
    destination = Destination.of(out, formats, paper)
    return summary_command.report(source, options, Resolver(offline), destination)[1]


def fetch(
    source: Named = "dlrmv4",
    *,
    from_copy: Named | None = None,
    lock: Named | None = None,
    offline: bool = False,
) -> fetch_command.Fetched:
    """Download a source into the cache, or import a copy of it, and write its lock."""
    return fetch_command.fetch(source, Resolver(offline, import_from=_path(from_copy)), _path(lock))


def verify(
    folder: Named, source: Sources | None = None, *, offline: bool = False
) -> verify_command.Verification:
    """Rehash a report and its logs, and recompute its figures."""
    return verify_command.verify(Path(folder), source or (), Resolver(offline))


def rcp(
    source: Sources | None = None,
    *more: Named,
    table: Named | None = None,
    audit: bool = False,
    export: Named | None = None,
    out: Named | None = None,
    paper: Paper = "a4",
    offline: bool = False,
    **options: Unpack[Options],
) -> RcpSummary | BatchSizes:
    """Give every closed group its RCP verdict; with `out`, also write the report.

    With a benchmark and no logs, say what each batch size needs. With neither, the source is dlrmv4.
    """
    sources, resolver = (more or None) if source is None else [*several(source), *more], Resolver(offline)
    asked = rcp_command.Asked(_path(table), audit, _path(export))
    outcome = rcp_command.rcp(sources, options, asked, resolver, Destination.optional(out, paper))
    if not isinstance(outcome, rcp_command.RcpOutcome):
        return BatchSizes(outcome)
    read_again = partial(timelines, outcome.results, outcome.places, resolver)
    return RcpSummary(outcome.results, outcome.audits, read_again=read_again)


def check(
    baseline: Named,
    new: Named,
    *,
    tolerance: float | str | None = None,
    ok_under: float | str | None = None,
    alpha: float | None = None,
    out: Named | None = None,
    paper: Paper = "a4",
    offline: bool = False,
    **options: Unpack[Options],
) -> Check:
    """Check `new` against `baseline`; with `out`, also write the report."""
    tolerances = parse_tolerances(tolerance=tolerance, ok_under=ok_under, alpha=alpha)
    destination = Destination.optional(out, paper)
    return Check(check_command.check(baseline, new, options, tolerances, Resolver(offline), destination)[0])


def accept(
    delivery: Sources,
    promised: Promised,
    *,
    tolerance: float | str | None = None,
    bid: Sources | None = None,
    out: Named | None = None,
    paper: Paper = "a4",
    offline: bool = False,
    **options: Unpack[Options],
) -> Acceptance:
    """Hold a delivery to a promised score, such as "9.5m" or {"llama31_8b": "2h"}; `out` gets the sheet."""
    asked, destination = accept_command.Asked(promised, tolerance, bid), Destination.optional(out, paper)
    return Acceptance(accept_command.accept(delivery, options, asked, Resolver(offline), destination)[0])


def _path(named: Named | None) -> Path | None:
    return None if named is None else Path(named)
