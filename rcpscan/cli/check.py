"""`rcpscan check`."""

from typing import Any

import click

from rcpscan.cli import console, options


@click.command("check")
@click.argument("baseline")
@click.argument("new")
@options.output
@options.everything
@click.option("--strict", is_flag=True, help="Also exit 1 when inconclusive, or when the provenance changed.")
@click.option(
    "--tolerance", metavar="SHARE", help="A worsening must exceed this to be a regression.  [default: 3%]"
)
@click.option(
    "--ok-under", metavar="SHARE", help="For ok, the 95% interval must end under this.  [default: 10%]"
)
@click.option("--alpha", metavar="P", help="One-sided significance level.  [default: 0.005]")
@options.also_report
@options.gpus
@options.target
@options.filters
@options.offline
@console.with_screen
def command(
    screen: console.Screen,
    baseline: str,
    new: str,
    strict: bool,
    tolerance: str | None,
    ok_under: str | None,
    alpha: str | None,
    **settings: Any,
) -> int:
    """Say what changed from BASELINE to NEW, and whether it got worse (exit 1).

    Either side is any source: a saved results.json, a folder, one log, a published result. A new run
    that crashed, missed the target or cannot be read is a regression.

    \b
    Example:
      rcpscan check baseline.json dlrmv4 --strict
    """
    from rcpscan.commands.check import check
    from rcpscan.reports.check import check_document
    from rcpscan.settings.options import parse_tolerances

    tolerances = parse_tolerances(tolerance=tolerance, ok_under=ok_under, alpha=alpha)
    with screen.resolver() as resolver:
        results, written = check(baseline, new, settings, tolerances, resolver, screen.destination)
    console.show_written(written)
    is_brief = screen.output == "table" and not screen.everything
    screen.show(results, results.groups, lambda: check_document(results, detailed=False, brief=is_brief))
    console.show_findings(
        [each for each in results.findings if screen.output in ("json", "csv") or each.code != "provenance"],
        everything=screen.everything,
    )
    if results.fails(strict=strict) and not results.fails(strict=False):
        why = "the provenance changed" if results.verdict == "ok" else "the verdict is inconclusive"
        console.tell(f"--strict fails the check, as {why}.")
    return int(results.fails(strict=strict))
