"""`rcpscan report`."""

from typing import Any

import click

from rcpscan.cli import console, options


@click.command("report")
@options.sources
@click.option(
    "--out",
    type=options.PATH,
    default="rcpscan-report",
    show_default=True,
    metavar="DIR",
    help="Report folder.",
)
@click.option(
    "--format",
    "formats",
    multiple=True,
    metavar="LIST",
    help="Some of md,html,pdf,docx,xlsx.  [default: all]",
)
@options.paper
@options.analysis
@console.with_screen
def command(screen: console.Screen, sources: Any, formats: tuple[str, ...], **settings: Any) -> None:
    """Write the report on one SOURCE or several (default: dlrmv4), with its tables, charts and hashes.

    \b
    Example:
      rcpscan report demo --price 2.50 --deadline 3h --out tender
    """
    from rcpscan.commands.summary import report
    from rcpscan.reports.summary import headline
    from rcpscan.writers.folder import Destination

    destination = Destination.of(screen.out or ".", ",".join(formats) or None, screen.paper)
    with screen.resolver() as resolver:
        results, written = report(sources, settings, resolver, destination)
    console.show_findings(results.findings)
    console.emit(headline(results))
    console.show_written(written)
