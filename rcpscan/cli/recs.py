"""`rcpscan recs`."""

from typing import Any

import click

from rcpscan.cli import console, options


@click.command("recs")
@click.argument("events")
@options.output
@click.option(
    "--split",
    type=click.Choice(["time", "last", "random"], case_sensitive=False),
    default="time",
    show_default=True,
    help="Global time cuts, each user's last event, or a random one (a leaking control).",
)
@click.option(
    "--cut",
    "--as-of",
    "cuts",
    multiple=True,
    metavar="WHEN",
    help="A date, a time, or a share of the time range. Repeatable.  [default: 60%, 70%, 80%]",
)
@click.option("-k", "--k", default=10, show_default=True, help="Length of each list.")
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAME",
    help="popularity, recent, future (a leaking control) or bpr. Repeatable.",
)
@click.option("--seeds", default=5, show_default=True, help="How many times bpr is trained.")
@click.option(
    "--scores",
    multiple=True,
    metavar="[NAME=]FILE",
    help="A model's scores or ranks: user, item, score. Repeatable.",
)
@click.option("--trained-until", metavar="WHEN", help="When that model's training data ends.")
@click.option(
    "--catalogue",
    "--catalog",
    type=options.PATH,
    metavar="FILE",
    help="item, published and optionally withdrawn, region.",
)
@click.option("--region", metavar="NAME", help="The catalogue's region to evaluate, or any.")
@click.option(
    "--targets",
    type=click.Choice(["next", "all"]),
    help="Which later events count.  [default: next; all with a catalogue]",
)
@click.option(
    "--exclude-seen/--keep-seen",
    default=None,
    help="Whether a user's own items leave the list.  [default: kept at time cuts]",
)
@options.together(
    *(
        click.option(
            f"--{name}-column", metavar="HEADING", help=f"The {name} column, if it has no usual name."
        )
        for name in ("user", "item", "time", "flag")
    )
)
@click.option("--date-format", metavar="FORMAT", help="For ambiguous dates, such as %d/%m/%Y.")
@options.also_report
@options.offline
@console.with_screen
def command(screen: console.Screen, events: str, **protocol: Any) -> None:
    """Evaluate recommenders on EVENTS with only what was known at the time.

    EVENTS is Parquet or delimited text with user, item and time; MovieLens as shipped; demo; or yambda.

    \b
    Example:
      rcpscan recs demo --cut 70%
    """
    from rcpscan.recs import evaluate

    with console.progress() as progress:
        evaluation = evaluate(events, offline=screen.offline, progress=progress, **protocol)
    if screen.out:
        console.show_written(evaluation.report(screen.out, screen.paper))
    screen.show(evaluation.results, evaluation.results.results, lambda: evaluation.short_document)
    console.show_findings(evaluation.results.findings)
