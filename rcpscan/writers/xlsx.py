"""XLSX: numbers as numbers, and costs as live formulas on the price cells."""

import io
import math
from collections.abc import Sequence
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from rcpscan.document.blocks import Cell, Heading, Paragraph, Table
from rcpscan.model.base import Record
from rcpscan.text import printable
from rcpscan.writers.datasets import flatten
from rcpscan.writers.pages import Job

_FIRST_WIDTH, _OTHER_WIDTH = 44, 14
_EXACT_INTEGERS = 10**15


def write_xlsx(job: Job) -> bytes:
    stream = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(stream, options) as workbook:
        workbook.set_properties({"title": job.document.title, "author": "rcpscan", "created": job.moment})
        _Book(workbook, job).fill()
    return stream.getvalue()


class _Book:
    def __init__(self, workbook: Any, job: Job) -> None:
        self.workbook, self.job, self.document = workbook, job, job.document
        self.formats: dict[str, Any] = {}
        self.price_names = {
            name: f"price_{index}" if index > 1 else "price"
            for index, name in enumerate(job.document.prices, 1)
        }

    def fill(self) -> None:
        self._report_sheet()
        if calculator := self.document.calculator:
            self._cost_sheet(calculator)
        for name, records in self.document.datasets.items():
            if records:
                self._data_sheet(name.capitalize(), records)

    def _format(self, **properties: Any) -> Any:
        key = repr(properties)
        if key not in self.formats:
            self.formats[key] = self.workbook.add_format(
                {"font_name": "Arial", "font_size": 10, "valign": "top", **properties}
            )
        return self.formats[key]

    def _sheet(self, name: str) -> Any:
        sheet = self.workbook.add_worksheet(name)
        sheet.set_paper(1 if self.job.paper == "letter" else 9)
        sheet.set_landscape()
        sheet.set_footer(f"&L&8{self.document.footer}&R&8&A, page &P of &N")
        return sheet

    def _prose(self, sheet: Any, row: int, text: str, last_column: int, width: float, **look: Any) -> int:
        """Merged cells do not grow with their text, so the height is set from its length."""
        size = look.get("font_size", 10)
        cell_format = self._format(text_wrap=True, **look)
        sheet.merge_range(row, 0, row, last_column, "", cell_format)
        sheet.write_string(row, 0, text, cell_format)
        sheet.set_row(row, math.ceil(len(text) * size / 10 / width) * size * 1.35 + 6)
        return row + 1

    def _report_sheet(self) -> None:
        sheet = self._sheet("Report")
        tables = [block for block in self.document.blocks if isinstance(block, Table)]
        last = max([7, *(len(_spread(table)[0]) - 1 for table in tables)])
        widths = [_FIRST_WIDTH, *[_OTHER_WIDTH] * last]
        sheet.set_column(0, 0, _FIRST_WIDTH)
        sheet.set_column(1, last, _OTHER_WIDTH)
        sheet.hide_gridlines(2)
        sheet.fit_to_pages(1, 0)
        sheet.set_portrait()

        def prose(row: int, text: str, **look: Any) -> int:
            return self._prose(sheet, row, text, last, sum(widths), **look)

        row = prose(0, self.document.title, font_size=16, bold=True, font_color="#0B3C5D")
        row = prose(row, self.document.subtitle, font_color="#444444")
        if self.document.prices:
            row = prose(
                row, "Set the price on the sheet Cost. Cost columns follow it; sentences do not.", italic=True
            )
        for block, number in self.document.numbered():
            if isinstance(block, Heading):
                row = prose(row + 1, block.text, font_size=14 - block.level, bold=True, font_color="#0B3C5D")
            elif isinstance(block, Paragraph):
                look: dict[str, Any] = {
                    "lead": {"bold": True, "font_size": 11},
                    "note": {"font_size": 9},
                }.get(block.role, {})
                row = prose(row, f"• {block.text}" if block.role == "bullet" else block.text, **look)
            elif isinstance(block, Table) and not any(column.kind == "hash" for column in block.columns):
                row = (
                    self._table(
                        sheet, prose(row, f"Table {number}. {block.caption}", italic=True), block, widths
                    )
                    + 1
                )

    def _cost_sheet(self, calculator: Table) -> None:
        sheet, widths = self._sheet("Cost"), [40, 40, 40, 16, 16]
        sheet.set_column(0, 2, widths[0])
        sheet.set_column(3, 4, widths[3])
        sheet.fit_to_pages(1, 0)
        row = self._prose(
            sheet, 0, f"{self.document.footer} Type a price in the yellow cell.", 4, sum(widths), italic=True
        )
        entry = self._format(num_format="#,##0.00##", bg_color="#FFF2CC", border=1)
        for name, price in self.document.prices.items():
            sheet.write_string(
                row, 0, printable(f"Price per GPU-hour: {name}"), self._format(bold=True, text_wrap=True)
            )
            sheet.write(row, 1, price, entry)
            self.workbook.define_name(self.price_names[name], f"=Cost!$B${row + 1}")
            row += 1
        row = self._prose(sheet, row + 1, calculator.caption, 4, sum(widths), italic=True)
        self._table(sheet, row, calculator, widths)

    def _table(self, sheet: Any, top: int, table: Table, widths: Sequence[float]) -> int:
        titles, rows = _spread(table)
        for column, (title, kind) in enumerate(titles):
            align = "right" if kind == "number" else "left"
            look = self._format(
                bold=True, text_wrap=True, bottom=1, bg_color="#EEF5FA", align=align, valign="bottom"
            )
            sheet.write_string(top, column, title, look)
        positions = {title: column for column, (title, _) in enumerate(titles)}
        for row, (cells, marked) in enumerate(zip(rows, table.marked, strict=True), top + 1):
            for column, cell in enumerate(cells):
                look = self._format(bold=marked, num_format=cell.pattern or "General", align="right")
                if cell.priced and cell.priced.quantity_column in positions:
                    price = self.price_names[cell.priced.price]
                    quantity = xl_rowcol_to_cell(row, positions[cell.priced.quantity_column])
                    formula = f'=IF(ISNUMBER({price}),{price}*{quantity},"")'
                    sheet.write_formula(row, column, formula, look, "" if cell.value is None else cell.value)
                elif cell.value is not None:
                    sheet.write_number(row, column, cell.value, look)
                elif titles[column][1] == "number":
                    sheet.write_string(row, column, cell.text, look)
                elif column == len(cells) - 1 < len(widths) - 1 and len(cell.text) > widths[column]:
                    self._long_text(sheet, row, column, cells, widths)
                else:
                    sheet.write_string(
                        row,
                        column,
                        cell.text,
                        self._format(bold=marked, text_wrap=True, indent=int(column > 0)),
                    )
        return top + len(rows) + 1

    def _long_text(
        self, sheet: Any, row: int, column: int, cells: Sequence[Cell], widths: Sequence[float]
    ) -> None:
        look = self._format(text_wrap=True, indent=1)
        sheet.merge_range(row, column, row, len(widths) - 1, "", look)
        sheet.write_string(row, column, cells[column].text, look)
        rooms = [*widths[:column], sum(widths[column:])]
        sheet.set_row(
            row,
            13.5
            * max(math.ceil(len(cell.text) / (room - 3)) for cell, room in zip(cells, rooms, strict=True)),
        )

    def _data_sheet(self, name: str, records: Sequence[Record]) -> None:
        sheet = self._sheet(name)
        columns = {
            title: values
            for title, values in flatten(records).items()
            if any(value is not None for value in values)
        }
        sheet.write_string(0, 0, self.document.footer, self._format(italic=True))
        sheet.write_row(1, 0, list(columns), self._format(bold=True, bottom=1, bg_color="#EEF5FA"))
        for column, (title, values) in enumerate(columns.items()):
            # A spreadsheet keeps 15 digits, fewer than a seed can have.
            as_text = any(
                isinstance(value, str) or (type(value) is int and abs(value) >= _EXACT_INTEGERS)
                for value in values
            )
            longest = max(len(str(value)) for value in values) if as_text else 14
            sheet.set_column(column, column, min(max(len(title) + 3, longest + 2), 90))
            for row, value in enumerate(values, 2):
                if value is not None and as_text:
                    sheet.write_string(row, column, printable(str(value)))
                elif value is not None:
                    sheet.write(row, column, value)
        sheet.freeze_panes(2, 1)
        sheet.repeat_rows(1)
        sheet.autofilter(1, 0, len(records) + 1, len(columns) - 1)


def _spread(table: Table) -> tuple[list[tuple[str, str]], list[list[Cell]]]:
    """The table with each interval in two columns of numbers."""
    titles: list[tuple[str, str]] = []
    columns = []
    for column, cells in zip(table.columns, zip(*table.rows, strict=True), strict=True):
        if not any(isinstance(cell.value, tuple) for cell in cells):
            titles.append((column.title, column.kind))
            columns.append(list(cells))
            continue
        for end, word in enumerate(("from", "to")):
            titles.append((f"{column.title}: {word}", column.kind))
            columns.append([cell._replace(value=cell.value[end]) if cell.value else cell for cell in cells])
    return titles, [list(row) for row in zip(*columns, strict=True)]
