"""Tables as people and spreadsheets save them: finding the header and its columns."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rcpscan import limits
from rcpscan.errors import InputError

TITLE_LINES = 30
_SEPARATORS = (",", ";", "\t", "|")

Names = Mapping[str, Sequence[str]]
"""For each column that is wanted, the headings that it goes by, best first."""
IsHeader = Callable[[list[str]], bool]


class Header(NamedTuple):
    above: int
    """The number of lines before it."""
    headings: list[str]
    separator: str


def match_headings(headings: Sequence[str], names: Names, where: Path) -> dict[str, int]:
    """The position of each wanted column. Case, spacing, `(units)` and `:types` do not matter."""
    exact = [heading.strip().casefold() for heading in headings]
    loose = [_loose(heading) for heading in headings]
    positions = {}
    for column, aliases in names.items():
        for alias in aliases:
            found = [index for index, heading in enumerate(exact) if heading == alias.casefold()]
            found = found or [
                index for index, heading in enumerate(loose) if heading and heading == _loose(alias)
            ]
            if len(found) > 1:
                raise InputError(f"{where}: two columns are headed {alias!r}. Rename or remove one.")
            if found:
                positions[column] = found[0]
                break
    return positions


def _loose(heading: str) -> str:
    return re.sub(r"\(.*\)|\[.*\]|:.*|[\W_]", "", heading.casefold())


def find_header(lines: Sequence[str], is_header: IsHeader) -> Header | None:
    """The first line that is a header, whatever separates its cells."""
    for above, line in enumerate(lines):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            headings = [cell.strip() for cell in cells]
            if is_header(headings):
                return Header(above, headings, separator)
    return None


def top_lines(stream: io.TextIOBase) -> list[str]:
    return list(islice(iter(lambda: stream.readline(limits.MIB // 16), ""), TITLE_LINES))


def too_wide(path: Path, line: int, separator: str) -> InputError:
    return InputError(
        f"{path}:{line}: more cells than the header has. Quote a cell that holds {separator!r}."
    )
