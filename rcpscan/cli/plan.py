"""`rcpscan plan`."""

from typing import Any

import click

from rcpscan.cli import console, options


@click.command("plan")
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@options.output
@options.everything
@options.also_report
@options.analysis
@console.with_screen
def command(screen: console.Screen, sources: tuple[str, ...], **settings: Any) -> None:
    """Say which chip to rent or buy for a --benchmark, and how many (default SOURCE: published).

    --size predicts a count that nobody ran. --prices may hold rented rows and bids.

    \b
    Example:
      rcpscan plan --benchmark llama2_70b_lora --accelerator B200 --price 5.50 --deadline 5m
    """
    from rcpscan.commands.plan import plan
    from rcpscan.reports.plan.sections import plan_summary, whole_plan

    with screen.resolver() as resolver:
        results, written = plan(sources or "published", settings, resolver, screen.destination)
    console.show_written(written)
    screen.show(
        results,
        results.years or results.options,
        lambda: whole_plan(results) if screen.everything else plan_summary(results),
    )
    console.show_findings(results.findings, everything=screen.everything)
