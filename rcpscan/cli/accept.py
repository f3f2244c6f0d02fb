"""`rcpscan accept`."""

from typing import Any

import click

from rcpscan.cli import console, options


@click.command("accept")
@click.argument("delivery", nargs=-1, required=True)
@click.option(
    "--promised",
    multiple=True,
    required=True,
    metavar="[NAME=]TIME",
    help="The promised score, such as 9.5m or llama31_8b=2h. Repeatable.",
)
@click.option("--tolerance", metavar="SHARE", help="How far over it a score may be.  [default: none]")
@click.option(
    "--bid", multiple=True, metavar="SOURCE", help="The bid's logs, which prove no delivery. Repeatable."
)
@options.output
@options.everything
@click.option("--out", type=options.PATH, metavar="DIR", help="Also write a one-page sheet to sign here.")
@options.paper
@click.option("--title", metavar="TEXT", help="Title of the sheet.")
@options.round_name
@options.gpus
@options.filters
@options.offline
@console.with_screen
def command(
    screen: console.Screen,
    delivery: tuple[str, ...],
    promised: tuple[str, ...],
    tolerance: str | None,
    bid: tuple[str, ...],
    **settings: Any,
) -> int:
    """Say whether the logs of a DELIVERY keep the promise: accepted, rejected or incomplete.

    The score follows MLPerf's rules and needs all required runs. Only accepted exits 0.

    \b
    Example:
      rcpscan accept demo --promised 3h --tolerance 5% || echo "Do not sign yet."
    """
    from rcpscan.commands.accept import Asked, accept
    from rcpscan.reports.accept import accept_document, accept_summary

    with screen.resolver() as resolver:
        asked = Asked(promised, tolerance, bid or None)
        results, written = accept(delivery, settings, asked, resolver, screen.destination)
    console.show_written(written)
    compose = accept_document if screen.everything else accept_summary
    screen.show(results, results.benchmarks, lambda: compose(results))
    console.show_findings(results.findings, everything=screen.everything)
    return int(results.verdict != "accepted")
