"""`rcpscan verify`."""

from pathlib import Path

import click

from rcpscan.cli import console, options
from rcpscan.text import counted, printable

_MOST_SHOWN = 100


@click.command("verify")
@click.argument("report_dir", type=options.PATH)
@click.option(
    "--source",
    multiple=True,
    metavar="SOURCE",
    help="Where the logs are, for each local source of the report.",
)
@options.offline
@console.with_screen
def command(screen: console.Screen, report_dir: Path, source: tuple[str, ...]) -> int:
    """Rehash a report and its logs, recompute it, and name whatever differs (exit 1).

    \b
    Example:
      rcpscan verify rcpscan-report
    """
    from rcpscan.commands.verify import verify

    with screen.resolver() as resolver:
        differences, checked, unchecked = verify(report_dir, source, resolver)
    lines = [*differences[:_MOST_SHOWN], *(["..."] if differences[_MOST_SHOWN:] else [])]
    lines += [f"Not checked: {each}." for each in unchecked]
    if differences:
        verdict = f"Failed: {counted(len(differences), 'difference')}."
    else:
        verdict = "Checked in part, with no difference." if unchecked else "The report holds."
    lines.append(f"{verdict} Compared: {'; '.join(checked)}.")
    console.emit("".join(f"{printable(line)}\n" for line in lines))
    return int(bool(differences))
