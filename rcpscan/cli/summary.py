"""`rcpscan summary`."""

from typing import Any

import click

from rcpscan.cli import console, options


@click.command("summary")
@options.source
@options.output
@click.option("--runs", is_flag=True, help="List each run too; as CSV, the runs in place of the groups.")
@options.analysis
def command(source: str, output: str, runs: bool, offline: bool, **settings: Any) -> None:
    """Print the figures of SOURCE (default: dlrmv4).

    \b
    Example:
      rcpscan summary demo --price 2.50 --currency EUR --deadline 3h
    """
    from rcpscan.document.compose import summary_document
    from rcpscan.workflows.analysing import analyse

    with console.progress() as progress:
        results = analyse(source, settings, offline=offline, progress=progress).results
    console.show(
        output,
        results,
        results.runs if runs else results.groups,
        lambda: summary_document(results, runs=runs),
    )
    console.show_findings(results.findings)
