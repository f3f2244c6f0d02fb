"""A price list's cells as text, from delimited text, a workbook or a TOML table."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence, Set
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from rcpscan import limits
from rcpscan.errors import InputError
from rcpscan.files import decoded
from rcpscan.prices.headings import is_header
from rcpscan.prices.units_row import is_row_of_units, merged
from rcpscan.tabular import TITLE_LINES, find_header, top_lines
from rcpscan.text import words

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_NO_ACCELERATORS = {"price", "utilisation", "vendor", "gpus", "count", "unit", "per", "period", "term"}
_NO_ACCELERATORS |= {"region", "accelerator", "purchase", "support", "years", "kw", "logs"}


class Table(NamedTuple):
    headings: list[str]
    rows: list[list[str]]
    """None is empty, or shorter than the headings."""
    lines: list[int]
    titles: Sequence[str] = ()
    hidden: Set[int] = frozenset()
    """Lines."""
    sheet: str | None = None
    """Where a workbook has several with prices."""
    separator: str | None = None
    unit: str = ""
    """What the makers of a catalogue say that its prices are in."""

    def column(self, at: int) -> Iterator[str]:
        return map(itemgetter(at), self.rows)


class Tables(NamedTuple):
    tables: list[Table]
    notes: list[str]
    """What was not read."""


def tables_in(data: bytes, path: Path) -> Tables:
    if path.suffix.lower() in _WORKBOOKS:
        found = _of_workbook(data, path)
    else:
        found = Tables(_of_text(decoded(data, path)[0], path), [])
    if not found.tables:
        raise InputError(
            f"{path}: no header row with an accelerator and a price. Head one column accelerator, "
            "and one price. Prices of several vendors need a row each, and a column named vendor."
        )
    return found


def _of_text(text: str, path: Path) -> list[Table]:
    stream = io.StringIO(text, None)
    top = top_lines(stream)
    if not (header := find_header(top, is_header)):
        return []
    # Titles are no CSV: a quote in one must not swallow the lines below.
    stream.seek(sum(map(len, top[: header.above + 1])))
    reader = csv.reader(stream, delimiter=header.separator, skipinitialspace=True, strict=True)
    numbered = ((reader.line_num + header.above + 1, list(map(str.strip, row))) for row in reader)
    above = [[cell.strip('" \n') for cell in line.split(header.separator)] for line in top[: header.above]]
    try:
        return [_table(above, header.headings, numbered, path)._replace(separator=header.separator)]
    except csv.Error as error:
        where = f"{path}:{reader.line_num + header.above + 1}"
        raise InputError(f"{where}: cannot be read as a table ({error}). Check its quotes.") from None


def _table(
    above: list[list[str]], headings: list[str], numbered: Iterator[tuple[int, list[str]]], path: Path
) -> Table:
    table, width = Table(headings, [], []), len(headings)
    for line, row in numbered:
        # A header met again is where two exports were joined.
        if any(row) and row != headings:
            table.rows.append(row if len(row) >= width else row + [""] * (width - len(row)))
            table.lines.append(line)
            if len(table.rows) > limits.PRICE_LIST_ROWS:
                raise InputError(
                    f"{path}: has more than the limit of {limits.PRICE_LIST_ROWS:,} rows. Keep those "
                    "with GPUs."
                )
    # A lone word in the first column is a title, or the heading of a section.
    if table.rows and any(table.rows[0][1:]) and is_row_of_units(table.rows[0], headings):
        headings = merged(headings, table.rows[0], units_below=True)
        del table.rows[0], table.lines[0]
    elif (
        above and sum(map(bool, above[-1])) > 1 and not above[-1][0] and is_row_of_units(above[-1], headings)
    ):
        *above, units = above
        headings = merged(units + [""] * width, headings, units_below=False)
    return table._replace(headings=headings, titles=[cell for row in above for cell in row if cell])


def _of_workbook(data: bytes, path: Path) -> Tables:
    from rcpscan.prices.workbooks import sheets_in

    sheets, notes = sheets_in(data, path)
    tables, elsewhere = [], []
    for name, rows, hidden in sheets:
        top = [row for line, row in rows[:TITLE_LINES] if line not in hidden]
        above = next(
            (at for at, (_, row) in enumerate(rows[:TITLE_LINES]) if row in top and is_header(row)), None
        )
        if above is None:
            notes += [f"The sheet {name!r} has no table of prices, and gave no offer."] if rows else []
            elsewhere += [cell for row in top for cell in row if words(cell) & {"prices", "amounts"}]
            continue
        table = _table(
            [[name], *(row for _, row in rows[:above])], rows[above][1], iter(rows[above + 1 :]), path
        )
        tables.append(table._replace(hidden=hidden, sheet=name))
    return Tables(
        [
            each._replace(titles=[*each.titles, *elsewhere], sheet=each.sheet if tables[1:] else None)
            for each in tables
        ],
        notes,
    )


def table_of(names_and_prices: Mapping[str, Any], where: str) -> Table:
    """`B200 = 5.5`, with an optional currency."""
    rows = list(_entries(names_and_prices, where, ""))
    return Table(["accelerator", "price", "currency"], rows, list(range(1, len(rows) + 1)))


def _entries(table: Mapping[str, Any], where: str, currency: str) -> Iterator[list[str]]:
    entries = {str(name): value for name, value in table.items()}
    currency = next((str(value) for key, value in entries.items() if key.casefold() == "currency"), currency)
    for name, value in entries.items():
        if name.casefold() == "prices" and isinstance(value, dict):
            yield from _entries(value, where, currency)
        elif name.casefold() in _NO_ACCELERATORS or isinstance(value, dict | list):
            raise InputError(
                f"{where}: {name}: a table holds names and prices, like B200 = 5.5. For more, use a CSV "
                "file with the columns vendor,accelerator,gpus,price."
            )
        elif name.casefold() != "currency":
            yield [name.strip(), str(value).strip(), currency]
