"""`rcpscan fetch`."""

from pathlib import Path

import click

from rcpscan.cli import console, options
from rcpscan.text import counted, printable


@click.command("fetch")
@options.source
@click.option(
    "--from",
    "copy",
    type=options.PATH,
    metavar="DIR_OR_ARCHIVE",
    help="Fill the cache from this copy, with no network.",
)
@click.option(
    "--lock",
    type=options.PATH,
    metavar="FILE",
    help="Write the lock here, not into the cache. End it in .json or .lock.",
)
@options.offline
@console.with_screen
def command(screen: console.Screen, source: str, copy: Path | None, lock: Path | None) -> None:
    """Download SOURCE (default: dlrmv4) into the cache, verify it and write its lock.

    The lock is itself a source: it repeats the analysis on exactly these bytes.

    \b
    Example:
      rcpscan fetch dlrmv4 --lock dlrmv4.lock.json
    """
    from rcpscan.commands.fetch import fetch

    with screen.resolver(copy) as resolver:
        fetched = fetch(source, resolver, lock)
    pinned = f" at commit {fetched.commit}" if fetched.commit else ""
    console.emit(f"Verified {counted(fetched.files, 'file')} ({fetched.size / 1e6:,.1f} MB){pinned}.\n")
    console.emit(f"Lock: {printable(str(fetched.lock_file))}\n")
