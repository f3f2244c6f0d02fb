"""`rcpscan summary`."""

from typing import Any

import click

from rcpscan.cli import console, options


@click.command("summary")
@options.sources
@options.output
@options.everything
@click.option("--runs", is_flag=True, help="List each run too; as CSV, the runs in place of the groups.")
@options.analysis
@console.with_screen
def command(screen: console.Screen, sources: Any, runs: bool, **settings: Any) -> None:
    """Print the figures of each SOURCE (default: dlrmv4).

    \b
    Example:
      rcpscan summary demo --price 2.50 --currency EUR --deadline 3h
    """
    from rcpscan.commands.summary import summary
    from rcpscan.reports.summary import summary_document

    with screen.resolver() as resolver:
        results, _ = summary(sources, settings, resolver)
    screen.show(
        results,
        results.runs if runs else results.groups,
        lambda: summary_document(results, runs=runs, everything=screen.everything),
    )
    console.show_findings(results.findings, everything=screen.everything)
