"""The visible sheets of a workbook, with each cell as text that says what the cell shows."""

import io
from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile, is_zipfile
from zlib import error as ZlibError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from rcpscan import limits
from rcpscan.errors import InputError
from rcpscan.prices.units import UNSAVED
from rcpscan.prices.workbook_marks import Marks, marks_in

_DAMAGED = (CalamineError, BadZipFile, ZlibError, ParseError, ExpatError, LookupError, ValueError, EOFError)


class Sheet(NamedTuple):
    name: str
    rows: list[tuple[int, list[str]]]
    """Those that are not empty, each with its number."""
    hidden: Set[int]


def sheets_in(data: bytes, path: Path) -> tuple[list[Sheet], list[str]]:
    """With a sentence for whatever is not read."""
    sheets, notes = [], []
    try:
        marks = _marks(data, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for each in book.sheets_metadata:
            if each.visible != SheetVisibleEnum.Visible:
                notes.append(f"The hidden sheet {each.name!r} is not read.")
                continue
            sheet = book.get_sheet_by_name(each.name, load_merged_cells=each.name not in marks)
            own = marks.get(each.name) or Marks(merged=sheet.merged_cell_ranges or [])
            sheets.append(Sheet(each.name, list(_rows(sheet, own)), {row + 1 for row in own.hidden}))
    except _DAMAGED as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(
            f"{path}: cannot be read as a workbook ({reason}). Save it again, or as CSV."
        ) from None
    if not marks:
        notes.append("This kind of workbook does not show hidden rows or number formats. Save it as .xlsx.")
    return sheets, notes


def _marks(data: bytes, path: Path) -> dict[str, Marks]:
    """The library fills in every cell up to the furthest, so the limits are tested before it starts."""
    if not is_zipfile(io.BytesIO(data)):
        return {}
    with ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_size(f"{path}, unpacked", size, limits.WORKBOOK_BYTES, "Save its prices as CSV.")
        marks = marks_in(archive)
    if sum(each.height * each.width for each in marks.values()) > limits.WORKBOOK_CELLS:
        name, largest = max(marks.items(), key=lambda pair: pair[1].height * pair[1].width)
        raise InputError(
            f"{path}: the sheet {name!r} reaches to row {largest.height:,} and column "
            f"{largest.width:,}, past the "
            f"limit of {limits.WORKBOOK_CELLS:,} cells. Delete the cell that lies far from the table."
        )
    return marks


def _rows(sheet: CalamineSheet, marks: Marks) -> Iterator[tuple[int, list[str]]]:
    if not sheet.start:
        return iter(())
    left = sheet.start[1]
    width = max(marks.width, left + sheet.width)
    rows: dict[int, list[str]] = {}
    # The rows start at the top of the sheet, and their cells at the first column that is used.
    stream: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for number, values in enumerate(stream):
        if values.count("") < len(values):
            formats = marks.formats.get(number, {})
            cells = [
                value.strip() if type(value) is str else _text(value, formats.get(column))
                for column, value in enumerate(values, left)
            ]
            rows[number] = [""] * left + cells + [""] * (width - left - len(cells))
    for number, column in marks.formulas:
        row = rows.setdefault(number, [""] * width)
        if not row[column] or (marks.is_stale and row[column].partition(" ")[0] in ("0", "0%")):
            row[column] = UNSAVED
    # A cell merged downwards, such as a vendor's, holds for each of its rows.
    for (top, column), (bottom, _) in marks.merged:
        for number in range(top + 1, min(bottom, max(marks.height, sheet.total_height)) + 1):
            if top in rows and number in rows and column < width:
                rows[number][column] = rows[top][column]
    return ((number + 1, rows[number]) for number in sorted(rows) if any(rows[number]))


def _text(value: object, shown: str | None) -> str:
    """`shown` is what the cell's format adds to a number."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value).strip()
    if shown == "%":
        return f"{value * 100:.15g}%"
    text = f"{value:.15g}"
    # Three decimals must not be taken for thousands after a point.
    text += "0" if text[-4:-3] == "." else ""
    return f"{text} {shown}" if shown else text
