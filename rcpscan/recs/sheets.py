"""Delimited text of any size, read as columns of text."""

import io
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import polars as pl

from rcpscan import limits
from rcpscan.errors import InputError
from rcpscan.files import decoded, read_bytes
from rcpscan.tabular import Names, find_header, match_headings, too_wide, top_lines
from rcpscan.text import listed


class Text(NamedTuple):
    path: Path
    utf8: Path | bytes
    """A file that is UTF-8 already is left for polars to map, and takes no memory."""
    top: list[str]
    line_end: str


def open_text(path: Path) -> Text:
    text, encoding = decoded(read_bytes(path, limits.FILE_BYTES), path)
    start = io.StringIO(text[: 2 * limits.MIB], None)
    top = top_lines(start)
    utf8 = path if encoding.startswith(("ascii", "utf-8")) else text.encode()
    return Text(path, utf8, top, "\r" if start.newlines == "\r" else "\n")


def read_sheet(text: Text, names: Names, required: Collection[str], advice: str) -> pl.DataFrame:
    """The wanted columns by their names, the others as `column_N`, and `line`."""

    def is_header(headings: list[str]) -> bool:
        found = match_headings(headings, names, text.path)
        return set(required) <= found.keys() and len(set(found.values())) == len(found)

    header = find_header(text.top, is_header)
    if not header:
        wanted = listed(names[column][0] for column in required)
        raise InputError(f"{text.path}: no header row with the columns {wanted}. {advice}")
    positions = match_headings(header.headings, names, text.path)
    rows = read_rows(text, header.separator or ",", len(header.headings), header.above + 1)
    # A header met again is where two exports were joined.
    first = positions[next(iter(required))]
    rows = rows.filter(pl.nth(first).ne_missing(header.headings[first]))
    return rows.rename({f"column_{index}": column for column, index in positions.items()})


def read_rows(text: Text, separator: str, width: int, skip: int) -> pl.DataFrame:
    """Blank cells are null, and blank rows are gone."""
    # One spare column shows a row with too many cells, such as an unquoted 2,50.
    schema = {f"column_{index}": pl.String for index in range(width + 1)}
    try:
        rows = pl.read_csv(
            text.utf8,
            has_header=False,
            separator=separator,
            eol_char=text.line_end,
            skip_lines=skip,
            schema=schema,
            missing_columns="insert",
            truncate_ragged_lines=True,
            raise_if_empty=False,
            glob=False,
        )
    except pl.exceptions.PolarsError as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(f"{text.path}: cannot be read as a table ({reason}). Save it as CSV.") from None
    cells = pl.col(list(schema)).str.strip_chars()
    rows = rows.with_columns(pl.when(cells != "").then(cells), line=pl.int_range(pl.len()) + skip + 1)
    if (wide := rows.filter(pl.nth(width).is_not_null())).height:
        raise too_wide(text.path, wide["line"][0], separator)
    return rows.filter(pl.any_horizontal(pl.col(list(schema)).is_not_null())).drop(f"column_{width}")
