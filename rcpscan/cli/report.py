"""`rcpscan report`."""

from pathlib import Path
from typing import Any

import click

from rcpscan.cli import console, options


@click.command("report")
@options.source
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
def command(
    source: str, out: Path, formats: tuple[str, ...], paper: Any, offline: bool, **settings: Any
) -> None:
    """Write the report on SOURCE (default: dlrmv4), with its tables, charts and hashes.

    \b
    Example:
      rcpscan report demo --price 2.50 --deadline 3h --out tender
    """
    from rcpscan.document.compose import headline
    from rcpscan.workflows.analysing import analyse
    from rcpscan.workflows.reporting import write_analysis
    from rcpscan.writers.folder import Destination

    destination = Destination.of(out, ",".join(formats) or None, paper)
    with console.progress() as progress:
        analysis = analyse(source, settings, offline=offline, progress=progress)
    console.show_findings(analysis.results.findings)
    written = write_analysis(analysis, destination)
    console.emit(headline(analysis.results))
    console.show_written(written)
