"""Results to standard output; progress and findings to standard error."""

import codecs
import io
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import wraps
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from rcpscan.errors import InputError
from rcpscan.grouping import grouped
from rcpscan.progress import Progress
from rcpscan.text import printable

if TYPE_CHECKING:
    from rcpscan.document.blocks import Document
    from rcpscan.records.base import Finding, Record
    from rcpscan.sources.resolver import Resolver
    from rcpscan.writers.folder import Destination, Written
    from rcpscan.writers.pages import Paper

_MOST_FINDINGS = 10
_QUIET_SECONDS = 0.3
_LOG_EVERY_SECONDS = 5.0
_MANY_FILES = 500
_PLAIN = {
    "×": "x",
    "≥": ">=",
    "≤": "<=",
    "–": "-",
    "−": "-",
    "®": "(R)",
    "“": '"',
    "”": '"',
    "†": "+",
    "€": "EUR",
}


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end]
    return "".join(_PLAIN.get(each) or each.encode("unicode_escape").decode() for each in text), error.end


def set_up_streams() -> None:
    codecs.register_error("rcpscan", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="rcpscan")


def tell(message: str, end: str = "\n") -> None:
    with suppress(OSError):
        print(printable(message), end=end, file=sys.stderr, flush=True)


def emit(text: str, *, as_file: bool = False) -> None:
    """JSON, CSV and Markdown are files, so they are UTF-8 whatever the console is."""
    try:
        if as_file:
            data = memoryview(text.encode())
            while data:
                data = data[sys.stdout.buffer.write(data) :]
        else:
            sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        # Keeps the interpreter's own last flush from failing again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader that has seen enough, such as head, is no failure and must not hide a verdict.
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"cannot write to standard output: {error.strerror}. Free some space.") from None


class Screen(NamedTuple):
    """The options that say where a command's results go, and whether it may download."""

    output: str = "table"
    everything: bool = False
    out: Path | None = None
    paper: Paper = "a4"
    offline: bool = False

    @property
    def destination(self) -> Destination | None:
        from rcpscan.writers.folder import Destination

        return Destination.optional(self.out, self.paper)

    @contextmanager
    def resolver(self, import_from: Path | None = None) -> Iterator[Resolver]:
        from rcpscan.sources.resolver import Resolver

        with progress() as update:
            yield Resolver(self.offline, update, import_from)

    def show(self, record: Record, rows: Sequence[Record], compose: Callable[[], Document]) -> None:
        """Print in the format asked for. `compose` makes the document, for the formats that need one."""
        if self.output == "json":
            from rcpscan.store.json import pieces_of

            for pieces in batched(pieces_of(record), 1000, strict=False):
                emit("".join(pieces), as_file=True)
        elif self.output == "csv":
            from rcpscan.writers.datasets import write_csv

            emit(write_csv(rows) if rows else "", as_file=True)
        elif self.output == "md":
            from rcpscan.writers.markdown import write_markdown

            emit(write_markdown(compose(), figures=False), as_file=True)
        else:
            from rcpscan.writers.terminal import write_terminal

            emit(write_terminal(compose(), min(shutil.get_terminal_size((100, 0)).columns, 100)))


def with_screen(command: Callable[..., int | None]) -> Callable[..., int | None]:
    @wraps(command)
    def run(**given: Any) -> int | None:
        return command(Screen(**{name: given.pop(name) for name in Screen._fields if name in given}), **given)

    return run


def show_findings(findings: Sequence[Finding], *, everything: bool = False) -> None:
    """By default, the first of each kind."""
    is_cut = len(findings) > _MOST_FINDINGS and not everything
    kinds = list(grouped(findings, lambda finding: finding.code).values())[:_MOST_FINDINGS]
    for finding, *others in kinds if is_cut else ([each] for each in findings):
        where = f"{finding.where}: " if finding.where else ""
        more = f", and {len(others):,} like it" if others else ""
        tell(f"{finding.severity}: {where}{finding.message} [{finding.code}{more}]")
    if is_cut:
        tell(f"{len(findings):,} findings in all; --format json and the report list each.")


def show_written(written: Written | None) -> None:
    if written is None:
        return
    for path in written.set_aside:
        tell(f"An edited file of the previous report is kept as {path}.")
    reports = ", ".join(path.name for path in written.files if path.stem == "report")
    tell(f"Wrote {len(written.files)} files to {written.folder}{f': {reports} and more' if reports else ''}.")


@contextmanager
def progress() -> Iterator[Progress]:
    """A counter on a terminal, an occasional line in a log file, and nothing for a short job."""
    is_terminal = sys.stderr.isatty()
    due, width = time.monotonic() + (_QUIET_SECONDS if is_terminal else _LOG_EVERY_SECONDS), 0

    def update(doing: str, done: int, total: int | None) -> None:
        nonlocal due, width
        starts_long_job = done == 1 and (doing == "Downloading" or (total or 0) >= _MANY_FILES)
        if time.monotonic() < due and not starts_long_job:
            return
        due = time.monotonic() + (0.1 if is_terminal else _LOG_EVERY_SECONDS)
        line = f"{doing}: {done:,}{f' of {total:,}' if total else ''} files"
        if is_terminal:
            width = max(width, len(line))
            tell(line.ljust(width), end="\r")
        else:
            tell(line)

    try:
        yield update
    finally:
        if width:
            tell(" " * width, end="\r")
