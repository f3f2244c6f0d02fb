"""`rcpscan rcp`."""

from pathlib import Path
from typing import Any

import click

from rcpscan.cli import console, options


@click.command("rcp")
@options.source
@options.output
@options.round_name
@click.option(
    "--table", type=options.PATH, metavar="FILE", help="Your own RCP table, in the official JSON format."
)
@click.option(
    "--audit", is_flag=True, help="Also exit 1 unless the table's lists equal these logs' crossings."
)
@click.option(
    "--export",
    type=options.PATH,
    metavar="FILE",
    help="Write these logs as an RCP table in the official format.",
)
@options.also_report
@options.target
@options.filters
@options.offline
def command(
    source: str,
    output: str,
    table: Path | None,
    audit: bool,
    export: Path | None,
    out: Path | None,
    paper: Any,
    offline: bool,
    **settings: Any,
) -> int:
    """Give each group of SOURCE its reference convergence (RCP) verdict: pass, fail or missing.

    What fails is converging too fast. Exits 1 unless every group that could be tested passes.

    \b
    Example:
      rcpscan rcp dlrmv4 --audit
    """
    from rcpscan.document.rcp import rcp_document
    from rcpscan.document.rounds import rounds_used
    from rcpscan.workflows.rcp_testing import export_rcp_table, judge_source
    from rcpscan.workflows.reporting import write_rcp
    from rcpscan.writers.folder import Destination

    with console.progress() as progress:
        outcome = judge_source(source, settings, table, offline=offline, progress=progress)
    results = outcome.analysis.results
    if export:
        export_rcp_table(outcome.analysis, export)
        console.tell(f"Wrote the RCP table {export}.")
    if out:
        console.show_written(write_rcp(outcome, Destination.of(out, None, paper)))
    console.show(output, results, results.groups, lambda: rcp_document(results, outcome.audits))
    if output in ("json", "csv"):
        console.tell(rounds_used(results.groups))
    console.show_findings(
        [each for each in results.findings if output in ("json", "csv") or not each.code.startswith("rcp-")]
    )
    # Logs exported as a new reference need not pass the old one.
    return int(not export and outcome.fails(audited=audit))
