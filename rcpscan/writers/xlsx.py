"""XLSX: the text and the first table on one sheet, every other table on its own, costs as live formulas."""

import io
import math
import re
from collections.abc import Sequence
from typing import Any

import xlsxwriter
from xlsxwriter.utility import quote_sheetname, xl_rowcol_to_cell

from rcpscan.document.blocks import Cell, Column, Heading, Paragraph, Table
from rcpscan.text import printable
from rcpscan.writers.pages import Job

_NAVY = "#0B3C5D"
_PAGE_CHARACTERS = 110
_WIDEST_COLUMN = 74
_ROLES: dict[str, dict[str, Any]] = {"lead": {"bold": True, "font_size": 11}, "note": {"font_size": 9}}


def write_xlsx(job: Job) -> bytes:
    stream = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(stream, options) as workbook:
        workbook.set_properties({"title": job.document.title, "author": "rcpscan", "created": job.moment})
        _Book(workbook, job).fill()
    return stream.getvalue()


class _Sheet:
    """A worksheet that is filled from the top, with columns as wide as its one table needs."""

    def __init__(self, book: "_Book", name: str, table: Table | None) -> None:
        self.book, self.row = book, 0
        self.columns, self.rows = _spread(table) if table else ([], [])
        self.marked = table.marked if table else []
        self.widths = [
            min(
                max(*(len(row[index].text) * 1.1 for row in self.rows), len(column.title) * 0.7, 9) + 4,
                _WIDEST_COLUMN,
            )
            for index, column in enumerate(self.columns)
        ]
        # A last, empty column gives the text room beside a narrow table.
        self.widths.append(max(_PAGE_CHARACTERS - sum(self.widths), 1))
        self.cells = book.workbook.add_worksheet(name)
        for index, width in enumerate(self.widths):
            self.cells.set_column(index, index, width)
        self.cells.hide_gridlines(2)
        self.cells.set_paper(1 if book.job.paper == "letter" else 9)
        self.cells.fit_to_pages(1, 0)
        if sum(self.widths) > 1.25 * _PAGE_CHARACTERS:
            self.cells.set_landscape()
        self.cells.set_footer(f"&L&8{book.job.document.footer}&R&8Page &P of &N")

    def prose(self, text: str, *, link: str | None = None, gap: int = 5, **look: Any) -> None:
        """Merged cells do not grow with their text, so the height is set from its length."""
        size, cell_format = (
            look.get("font_size", 10),
            self.book.format(text_wrap=True, valign="vcenter", **look),
        )
        self.cells.merge_range(self.row, 0, self.row, max(len(self.widths) - 1, 1), "", cell_format)
        if link:
            self.cells.write_url(self.row, 0, f"internal:{quote_sheetname(link)}!A1", cell_format)
        self.cells.write_string(self.row, 0, text, cell_format)
        self.cells.set_row(self.row, math.ceil(len(text) * size / 10 / sum(self.widths)) * size * 1.3 + gap)
        self.row += 1

    def table(self) -> None:
        for index, column in enumerate(self.columns):
            look = self.book.format(
                bold=True, text_wrap=True, bottom=1, bg_color="#EEF5FA", valign="bottom", **_aligned(column)
            )
            self.cells.write_string(self.row, index, column.title, look)
        self.cells.set_row(self.row, 32)
        for cells, marked in zip(self.rows, self.marked, strict=True):
            self.row += 1
            lines = max(
                math.ceil(len(cell.text) / (width - 4))
                for cell, width in zip(cells, self.widths, strict=False)
            )
            self.cells.set_row(self.row, 4 + 13 * max(lines, 1))
            for index, cell in enumerate(cells):
                self._cell(index, cell, marked)
        self.row += 2

    def _cell(self, index: int, cell: Cell, marked: bool) -> None:
        wraps = len(cell.text) > self.widths[index] - 4
        look = self.book.format(
            bold=marked,
            num_format=cell.pattern or "General",
            text_wrap=wraps,
            valign="vcenter",
            **_aligned(self.columns[index]),
        )
        titles = [column.title for column in self.columns] if cell.priced else []
        if cell.priced and cell.priced.quantity_column in titles:
            price = self.book.price_names[cell.priced.price]
            quantity = xl_rowcol_to_cell(self.row, titles.index(cell.priced.quantity_column))
            formula = f'=IF(ISNUMBER({price}),{price}*{quantity},"")'
            self.cells.write_formula(self.row, index, formula, look, "" if cell.value is None else cell.value)
        elif cell.value is not None:
            self.cells.write_number(self.row, index, cell.value, look)
        else:
            self.cells.write_string(self.row, index, cell.text, look)


class _Book:
    def __init__(self, workbook: Any, job: Job) -> None:
        self.workbook, self.job = workbook, job
        self._formats: dict[object, Any] = {}
        self.price_names = {
            name: f"price_{index}" if index > 1 else "price"
            for index, name in enumerate(job.document.prices, 1)
        }

    def format(self, **properties: Any) -> Any:
        key = tuple(properties.items())
        if key not in self._formats:
            self._formats[key] = self.workbook.add_format(
                {"font_name": "Arial", "font_size": 10, **properties}
            )
        return self._formats[key]

    def fill(self) -> None:
        document = self.job.document
        front = _Sheet(
            self, "Report", next((block for block in document.blocks if isinstance(block, Table)), None)
        )
        front.prose(document.title, font_size=16, bold=True, font_color=_NAVY)
        front.prose(document.subtitle, font_size=9)
        if document.calculator:
            front.prose(
                "Set the price on the sheet Cost. Cost columns follow it; sentences do not.",
                link="Cost",
                font_color="#0563C1",
            )
            self._cost_sheet(document.calculator)
        for block, number in document.numbered():
            if isinstance(block, Heading):
                front.prose(block.text, gap=16, font_size=13 - block.level, bold=True, font_color=_NAVY)
            elif isinstance(block, Paragraph):
                front.prose(
                    f"• {block.text}" if block.role == "bullet" else block.text, **_ROLES.get(block.role, {})
                )
            elif isinstance(block, Table) and number == 1:
                front.prose(f"Table 1. {block.caption}", italic=True)
                front.table()
            elif isinstance(block, Table):
                name = re.sub(r"\W+", " ", f"{number} {block.name}")[:31].strip()
                front.prose(
                    f"Table {number}. {block.caption} See the sheet “{name}”.",
                    link=name,
                    font_color="#0563C1",
                )
                self._table_sheet(name, f"Table {number}. {block.caption}", block)

    def _table_sheet(self, name: str, caption: str, table: Table) -> None:
        sheet = _Sheet(self, name, table)
        sheet.prose(caption, bold=True, font_color=_NAVY)
        sheet.prose(self.job.document.footer, font_size=9)
        sheet.cells.freeze_panes(sheet.row + 1, 0)
        sheet.cells.repeat_rows(sheet.row)
        sheet.table()

    def _cost_sheet(self, calculator: Table) -> None:
        sheet = _Sheet(self, "Cost", calculator)
        sheet.prose("Price per GPU-hour: type it in the yellow cell.", bold=True, font_color=_NAVY)
        sheet.prose(self.job.document.footer, font_size=9)
        entry = self.format(num_format="#,##0.00##", bg_color="#FFF2CC", border=1)
        for name, price in self.job.document.prices.items():
            sheet.cells.write_string(sheet.row, 0, printable(f"Price: {name}"), self.format(text_wrap=True))
            sheet.cells.write(sheet.row, 1, price, entry)
            sheet.row += 1
            self.workbook.define_name(self.price_names[name], f"=Cost!$B${sheet.row}")
        sheet.prose(calculator.caption, gap=16, italic=True)
        sheet.table()


def _aligned(column: Column) -> dict[str, Any]:
    return {"align": "right"} if column.kind == "number" else {"align": "left", "indent": 1}


def _spread(table: Table) -> tuple[list[Column], list[Sequence[Cell]]]:
    """The table with each interval in two columns of numbers."""
    columns, contents = [], []
    for column, cells in zip(table.columns, zip(*table.rows, strict=True), strict=True):
        if not any(isinstance(cell.value, tuple) for cell in cells):
            columns.append(column)
            contents.append(list(cells))
            continue
        for end, word in enumerate(("from", "to")):
            columns.append(column._replace(title=f"{column.title}: {word}"))
            contents.append([cell._replace(value=cell.value[end]) if cell.value else cell for cell in cells])
    return columns, list(zip(*contents, strict=True))
