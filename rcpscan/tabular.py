"""Delimited text as people and spreadsheets save it, read as columns of text."""

import csv
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

from rcpscan import limits
from rcpscan.errors import InputError
from rcpscan.files import explain_os_errors
from rcpscan.text import listed

_SEPARATORS = (",", ";", "\t", "|")
_TITLE_LINES = 30

Names = Mapping[str, Sequence[str]]
"""For each column that is wanted, the headings that it goes by, best first."""


class Sheet(NamedTuple):
    rows: pl.DataFrame
    """The wanted columns that exist and `line`, with blank cells as null and blank rows gone."""
    headings: dict[str, str]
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


def read_sheet(
    path: Path, names: Names, required: Collection[str], advice: str, *, keep_others: bool = False
) -> Sheet:
    """The header is the first line that has the required columns, whatever separates them."""
    with (
        explain_os_errors(f"cannot read {path}"),
        path.open(encoding="utf-8-sig", errors="replace") as stream,
    ):
        top = list(islice(iter(lambda: stream.readline(limits.MIB // 16), ""), _TITLE_LINES))
        line_end = "\r" if stream.newlines == "\r" else "\n"
    for above, line in enumerate(top):
        for separator in _SEPARATORS:
            headings = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            positions = match_headings(headings, names, path)
            if set(required) <= positions.keys() and len(set(positions.values())) == len(positions):
                rows = read_rows(path, separator, len(headings), above + 1, line_end)
                # A header met again is where two exports were joined.
                first = positions[next(iter(required))]
                rows = rows.filter(pl.nth(first).ne_missing(headings[first].strip()))
                rows = rows.rename({f"column_{index}": column for column, index in positions.items()})
                found = {column: headings[index] for column, index in positions.items()}
                return Sheet(rows if keep_others else rows.select(*positions, "line"), found, separator)
    wanted = listed(names[column][0] for column in required)
    raise InputError(f"{path}: no header row with the columns {wanted}, in UTF-8 text. {advice}")


def read_rows(path: Path, separator: str, width: int, skip: int, line_end: str = "\n") -> pl.DataFrame:
    # One spare column shows a row with too many cells, such as an unquoted 2,50.
    schema = {f"column_{index}": pl.String for index in range(width + 1)}
    try:
        rows = pl.read_csv(
            path,
            has_header=False,
            separator=separator,
            eol_char=line_end,
            skip_lines=skip,
            schema=schema,
            missing_columns="insert",
            truncate_ragged_lines=True,
            raise_if_empty=False,
            glob=False,
        )
    except pl.exceptions.PolarsError as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(f"{path}: cannot be read as a table ({reason}). Save it as CSV UTF-8.") from None
    cells = pl.col(list(schema)).str.strip_chars()
    rows = rows.with_columns(pl.when(cells != "").then(cells), line=pl.int_range(pl.len()) + skip + 1)
    too_wide = rows.filter(pl.nth(width).is_not_null())
    if too_wide.height:
        raise InputError(
            f"{path}:{too_wide['line'][0]}: more cells than the header has. Quote a cell that holds "
            f"{separator!r}."
        )
    return rows.filter(pl.any_horizontal(pl.col(list(schema)).is_not_null())).drop(f"column_{width}")
