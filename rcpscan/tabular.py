"""Tables as people and spreadsheets save them: finding the header, and reading a small one as text."""

import csv
import html
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from rcpscan import limits
from rcpscan.errors import InputError
from rcpscan.files import read_bytes, read_text
from rcpscan.limits import SETTINGS_FILE_BYTES
from rcpscan.text import listed

TITLE_LINES = 30
_SEPARATORS = (",", ";", "\t", "|")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

Names = Mapping[str, Sequence[str]]
"""For each column that is wanted, the headings that it goes by, best first."""
IsHeader = Callable[[list[str]], bool]


class Header(NamedTuple):
    above: int
    """The number of lines before it."""
    headings: list[str]
    separator: str | None
    """None in a workbook."""


class SmallTable(NamedTuple):
    header: Header
    cells: list[list[str]]
    """Of every row, the titles and the header too."""

    @property
    def titles(self) -> list[str]:
        return [cell for row in self.cells[: self.header.above] for cell in row]

    def rows(self, path: Path) -> Iterator[tuple[int, list[str]]]:
        """Each with its line, and a cell for each heading."""
        above, headings, separator = self.header
        for line, row in enumerate(self.cells[above + 1 :], above + 2):
            if any(row[len(headings) :]):
                raise too_wide(path, line, separator)
            # A header met again is where two exports were joined.
            if any(row) and row != headings:
                yield line, (row + [""] * len(headings))[: len(headings)]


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
            headings = next(_split([line], separator), [])
            if is_header(headings):
                return Header(above, headings, separator)
    return None


def top_lines(stream: io.TextIOBase) -> list[str]:
    return list(islice(iter(lambda: stream.readline(limits.MIB // 16), ""), TITLE_LINES))


def too_wide(path: Path, line: int, separator: str | None) -> InputError:
    return InputError(
        f"{path}:{line}: more cells than the header has. Quote a cell that holds {separator!r}."
    )


def read_small_table(path: Path, is_header: IsHeader) -> SmallTable | None:
    """From delimited text or a workbook. None where it has no header."""
    if path.suffix.lower() in _WORKBOOKS:
        return _workbook_table(path, is_header)
    text = read_text(path)
    top = top_lines(io.StringIO(text, None))
    header = find_header(top, is_header)
    if not header:
        return None
    # Titles are no CSV: a quote in one must not swallow the lines below.
    titles = [[line.strip()] for line in top[: header.above]]
    body = list(io.StringIO(text, None))[header.above :]
    try:
        return SmallTable(header, [*titles, *_split(body, header.separator or ",", strict=True)])
    except csv.Error as error:
        raise InputError(f"{path}: cannot be read as a table ({error}). Check its quotes.") from None


def _split(lines: Sequence[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    for row in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict):
        yield [cell.strip() for cell in row]


def _workbook_table(path: Path, is_header: IsHeader) -> SmallTable | None:
    tables = {}
    for name, cells in _sheets(path):
        above = next((index for index, row in enumerate(cells[:TITLE_LINES]) if is_header(row)), None)
        if above is not None:
            tables[name] = SmallTable(Header(above, cells[above], None), cells)
    if len(tables) > 1:
        raise InputError(f"{path}: the sheets {listed(tables)} each hold such a table. Keep one.")
    if tables and len(signs := _currencies_in_formats(path)) > 1:
        raise InputError(
            f"{path}: its cells are formatted in {listed(signs)}, and nothing is converted. Use one currency."
        )
    return next(iter(tables.values()), None)


def _currencies_in_formats(path: Path) -> list[str]:
    """A spreadsheet keeps the sign of an amount in the cell's format, apart from its value."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return []
    with suppress(KeyError, BadZipFile), ZipFile(path) as book, book.open("xl/styles.xml") as stream:
        styles = stream.read(SETTINGS_FILE_BYTES).decode(errors="replace")
        used = set(re.findall(r'<xf [^>]*numFmtId="(\d+)"', styles.partition("<cellXfs")[2]))
        formats = re.findall(r'<numFmt numFmtId="(\d+)" formatCode="([^"]*)"', styles)
        codes = html.unescape(" ".join(code for key, code in formats if key in used))
        # In `[$€-407]` the dollar sign only opens the bracket.
        return sorted(set(re.findall(r"(?<!\[)[$€£¥₹]", codes)))
    return []


def _sheets(path: Path) -> Iterator[tuple[str, list[list[str]]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        for each in book.sheets_metadata:
            if each.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(each.name, load_merged_cells=path.suffix.lower() != ".ods")
                rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                cells = [[_text(cell) for cell in row] for row in rows]
                # A cell merged downwards, such as a vendor's, holds for each of its rows.
                for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                    for row in cells[top + 1 : bottom + 1]:
                        row[left : left + 1] = cells[top][left : left + 1]
                yield each.name, cells
    except CalamineError as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(
            f"{path}: cannot be read as a workbook ({reason}). Save it again, or as CSV."
        ) from None


def _text(cell: object) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()
