"""`rcp`: every group's RCP verdict, the audit of the table, and the export of one."""

from collections.abc import Mapping, Sequence
from copy import replace
from pathlib import Path
from typing import Any, NamedTuple

from rcpscan.analysis.contests import analyse
from rcpscan.analysis.judge.rcp import ROUND_IN_DOUBT, audit, converged_at
from rcpscan.commands.judging import with_reasons, with_verdicts
from rcpscan.commands.load import load
from rcpscan.commands.needs import DEFAULT_SOURCE, needs_alone
from rcpscan.commands.recording import dataset_of
from rcpscan.errors import InputError
from rcpscan.files import Named, refuse_inside_inputs, write_new
from rcpscan.records.base import Finding
from rcpscan.records.convergence import Audit, OwnTable
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.records.needs import Needs
from rcpscan.records.settings import Settings
from rcpscan.records.standings import acted_on
from rcpscan.reports.rcp import rcp_document
from rcpscan.rules.book import Rulebook
from rcpscan.settings.options import parse_options
from rcpscan.sources.places import Whereabouts, remember_places
from rcpscan.sources.resolver import Resolver
from rcpscan.store.inputs import RCP_TABLE, TableUsed
from rcpscan.store.json import dump
from rcpscan.store.projection import findings_of, in_order
from rcpscan.store.rcp_files import export_table, read_rcp_table
from rcpscan.store.results import Results
from rcpscan.text import listed
from rcpscan.writers.folder import Destination, Written


class Asked(NamedTuple):
    table: Path | None
    audit: bool
    export: Path | None


class RcpOutcome(NamedTuple):
    results: Results
    audits: list[Audit]
    written: Written | None
    places: list[Whereabouts]

    def fails(self, *, audited: bool) -> bool:
        """As for the official checker, a missing point is a failure; and so is having tested nothing."""
        groups = self.results.groups
        if any(acted_on("rcp", each.reasons) for each in groups):
            return True
        is_untested = all(each.rcp_verdict != "pass" for each in groups)
        return is_untested or (audited and any(each.outcome != "equal" for each in self.audits))


def rcp(
    sources: Sequence[Named] | None,
    options: Mapping[str, Any],
    asked: Asked,
    resolver: Resolver,
    destination: Destination | None,
) -> RcpOutcome | Needs:
    """With benchmarks in place of logs, what each batch size needs."""
    (table, audit_all, export), settings = asked, parse_options(options)
    own = read_rcp_table(table) if table else None
    for_logs = {"audit": audit_all, "export": export, "out": destination}
    if needed := needs_alone(sources or (), settings, for_logs, own, resolver.book):
        return needed
    loaded = load(DEFAULT_SOURCE if sources is None else sources, settings, resolver)
    _require_table(loaded.dataset.groups, own, table, loaded.settings.round)
    dataset = loaded.dataset
    if audit_all:
        groups = [replace(each, kind="reference") if each.kind == "logs" else each for each in dataset.groups]
        dataset = dataset.with_groups(groups)
    results = tested(dataset, loaded.settings, own)
    audits = audits_of(results, own, resolver.book)
    inputs, written = [*loaded.inputs, *filter(None, [table])], None
    if export:
        refuse_inside_inputs(export, inputs, "--export")
        lists = [(group, converged_at(group)) for group in dataset_of(results, resolver.book).groups]
        write_new(export, export_table(lists).encode())
    if destination:
        data = {"results.json": dump(results), RCP_TABLE: dump(TableUsed(table=own))}
        written = destination.write(rcp_document(results, audits), data, "rcp", inputs)
        remember_places(loaded.places, written.folder)
    return RcpOutcome(results, audits, written, loaded.places)


def tested(dataset: Dataset, settings: Settings, own: OwnTable | None) -> Results:
    groups = [group for part in dataset.sources for group in with_verdicts(part.groups, own, everyone=True)]
    if any(group.convergence.rcp and group.convergence.rcp.reason == ROUND_IN_DOUBT for group in groups):
        raise InputError(
            "The source names no round, and the verdicts differ between rounds. Add --round, such as "
            "--round 5.1."
        )
    dataset = with_reasons(dataset.with_groups(groups))
    audits = (audit(group, own) for group in groups if group.kind == "reference")
    differing = [_differing(each) for each in audits if each.outcome == "differs"]
    # What would be said of prices and counts is beside the point here.
    return replace(analyse(dataset, settings), findings=in_order([*findings_of(dataset), *differing]))


def audits_of(results: Results, own: OwnTable | None, book: Rulebook) -> list[Audit]:
    """From the rows alone, so that a saved report can be composed again."""
    return [audit(group, own) for group in dataset_of(results, book).groups if group.kind == "reference"]


def _require_table(
    groups: Sequence[Group], own: OwnTable | None, table: Path | None, asked: str | None
) -> None:
    names = listed(sorted({group.rules.name for group in groups}))
    rounds = groups[0].rules.book.rounds[groups[0].rules.suite]
    if own:
        if not any(own.lists_for(group.rules) for group in groups):
            raise InputError(f'{table}: has no entry for {names}. Check its "Benchmark" fields.')
    elif asked and asked <= rounds[-1] and not any(group.rules.rcp_lists for group in groups):
        raise InputError(
            f"--round {asked} has no RCP table for {names}. Rounds are {listed(rounds, 20)}; or give --table."
        )
    elif any(group.setup.target != group.rules.target_text for group in groups):
        raise InputError(
            "The official RCP tables hold for the official targets only. Leave out the target, or give "
            "--table."
        )


def _differing(audited: Audit) -> Finding:
    message = f"{len(audited.only_in_logs)} of its crossings are not in the table's list."
    return Finding(code="rcp-audit", group=audited.group, message=message, stage="asked")
