"""`rcpscan rcp`."""

from pathlib import Path
from typing import Any

import click

from rcpscan.cli import console, options


@click.command("rcp")
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@options.output
@options.everything
@options.round_name
@click.option(
    "--table", type=options.PATH, metavar="FILE", help="Your own RCP table, in the official JSON format."
)
@click.option(
    "--audit",
    is_flag=True,
    help="Take these for reference logs, and exit 1 unless the table lists their crossings.",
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
@console.with_screen
def command(
    screen: console.Screen,
    sources: Any,
    table: Path | None,
    audit: bool,
    export: Path | None,
    **settings: Any,
) -> int:
    """Give each group of SOURCE its reference convergence (RCP) verdict: pass, fail, missing or untested.

    What fails is converging too fast. Exits 1 unless every group that could be tested passes.

    With a --benchmark and no SOURCE, say what each batch size needs. With neither, the source is dlrmv4.

    \b
    Example:
      rcpscan rcp dlrmv4 --audit
      rcpscan rcp --benchmark llama31_8b
    """
    from rcpscan.commands.rcp import Asked, RcpOutcome, rcp
    from rcpscan.reports.needs import needs_document
    from rcpscan.reports.rcp import rcp_document, rounds_used

    with screen.resolver() as resolver:
        outcome = rcp(sources or None, settings, Asked(table, audit, export), resolver, screen.destination)
    if not isinstance(outcome, RcpOutcome):
        screen.show(outcome, outcome.needs, lambda: needs_document(outcome))
        return 0
    results = outcome.results
    if export:
        console.tell(f"Wrote the RCP table {export}.")
    console.show_written(outcome.written)
    screen.show(
        results, results.groups, lambda: rcp_document(results, outcome.audits, brief=not screen.everything)
    )
    if screen.output in ("json", "csv"):
        console.tell(rounds_used(results.groups) or "No RCP table was used.")
    console.show_findings(results.findings, everything=screen.everything)
    # Logs exported as a new reference need not pass the old one.
    return int(not export and outcome.fails(audited=audit))
