"""XLSX: the text and the first table on one sheet, every other table on its own, costs as live formulas."""

import io
import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import xlsxwriter
from xlsxwriter.utility import quote_sheetname, xl_range_abs, xl_rowcol_to_cell

from rcpscan.document.blocks import Cell, Column, Formula, Heading, Input, Paragraph, Table, Whole
from rcpscan.document.charts import Chart
from rcpscan.text import printable
from rcpscan.writers.pages import Job

_NAVY = "#0B3C5D"
_LINK = "#0563C1"
_PAGE_CHARACTERS = 110
_WIDEST_COLUMN = 60
_CHART_DPI, _ROW_POINTS = 160, 15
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

    def __init__(self, book: _Book, name: str, table: Table | None) -> None:
        self.book, self.row, self.first_row = book, 0, 0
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
        size = look.get("font_size", 10)
        cell_format = self.book.format(text_wrap=True, valign="vcenter", **look)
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
        self.cells.set_row(self.row, 42 if any(len(column.title) > 20 for column in self.columns) else 32)
        self.first_row = self.row + 1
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
        if formula := self._formula(cell.formula):
            self.cells.write_formula(
                self.row,
                index,
                formula,
                look,
                cell.text * (not cell.pattern) if cell.value is None else cell.value,
            )
        elif cell.value is not None:
            self.cells.write_number(self.row, index, cell.value, look)
        else:
            self.cells.write_string(self.row, index, cell.text, look)

    def _formula(self, formula: Formula | None) -> str | None:
        titles, names = [column.title for column in self.columns], []
        for part in formula.parts if formula else ():
            title = part.column if isinstance(part, Whole) else part
            if isinstance(part, Input):
                names.append(self.book.inputs[part])
            elif title not in titles:
                return None
            elif isinstance(part, Whole):
                index, last = titles.index(title), self.first_row + len(self.rows) - 1
                names.append(xl_range_abs(self.first_row, index, last, index))
            else:
                names.append(xl_rowcol_to_cell(self.row, titles.index(title)))
        return f"={formula.text.format(*names)}" if formula else None

    def picture(self, png: bytes, chart: Chart) -> None:
        options = {"image_data": io.BytesIO(png), "description": chart.alt, "object_position": 2}
        self.cells.insert_image(self.row, 0, f"{chart.name}.png", options)
        inches = int.from_bytes(png[20:24]) / _CHART_DPI
        self.row += math.ceil(inches * 72 / _ROW_POINTS) + 1
        self.prose(chart.caption, italic=True)


class _Book:
    def __init__(self, workbook: Any, job: Job) -> None:
        self.workbook, self.job = workbook, job
        self._formats: dict[object, Any] = {}
        document, uses = job.document, Counter[str]()
        tables = (
            each
            for each in (*document.calculators, *document.blocks, *document.appendix)
            if isinstance(each, Table)
        )
        formulas = (cell.formula for table in tables for row in table.rows for cell in row if cell.formula)
        self.inputs: dict[Input, str] = {}
        for part in (part for formula in formulas for part in formula.parts):
            if isinstance(part, Input) and part not in self.inputs:
                uses[part.name] += 1
                self.inputs[part] = f"{part.name}_{uses[part.name]}" if uses[part.name] > 1 else part.name

    def format(self, **properties: Any) -> Any:
        key = tuple(properties.items())
        if key not in self._formats:
            self._formats[key] = self.workbook.add_format(
                {"font_name": "Arial", "font_size": 10, **properties}
            )
        return self._formats[key]

    def fill(self) -> None:
        """The first sheet is the decision: the answer, the first table and chart, then the rest."""
        document = self.job.document
        front = _Sheet(
            self, "Decision", next((block for block in document.blocks if isinstance(block, Table)), None)
        )
        front.prose(document.title, font_size=16, bold=True, font_color=_NAVY)
        front.prose(document.subtitle, font_size=9)
        if self.inputs:
            self._cost_sheets(document.calculators)
        for block, number in document.numbered(whole=True):
            if isinstance(block, Heading):
                front.prose(block.text, gap=16, font_size=13 - block.level, bold=True, font_color=_NAVY)
            elif isinstance(block, Paragraph):
                front.prose(
                    f"• {block.text}" if block.role == "bullet" else block.text, **_ROLES.get(block.role, {})
                )
            elif isinstance(block, Chart) and block.name in list(self.job.images)[:1]:
                front.picture(self.job.images[block.name].png, block)
            elif isinstance(block, Table) and number == 1:
                front.prose(f"Table 1. {block.caption}", italic=True)
                front.table()
                if self.inputs:
                    text = (
                        "Change the yellow cells on the sheet Cost. Cost columns follow them; sentences "
                        "and the chart do not."
                    )
                    front.prose(text, link="Cost", font_color=_LINK)
            elif isinstance(block, Table):
                name = re.sub(r"\W+", " ", f"{number} {block.name}")[:31].strip()
                front.prose(
                    f"Table {number}. {block.caption} See the sheet “{name}”.", link=name, font_color=_LINK
                )
                self._table_sheet(name, f"Table {number}. {block.caption}", block)

    def _table_sheet(self, name: str, caption: str, table: Table) -> None:
        sheet = _Sheet(self, name, table)
        sheet.prose(caption, bold=True, font_color=_NAVY)
        sheet.prose(self.job.document.footer, font_size=9)
        sheet.cells.freeze_panes(sheet.row + 1, 0)
        sheet.cells.repeat_rows(sheet.row)
        sheet.table()
        if len(table.rows) > 12:
            sheet.cells.autofilter(
                sheet.first_row - 1, 0, sheet.first_row + len(table.rows) - 1, len(sheet.columns) - 1
            )

    def _cost_sheets(self, calculators: list[Table]) -> None:
        sheet = _Sheet(self, "Cost", next(iter(calculators), None))
        sheet.cells.set_column(0, 0, max(sheet.widths[0], 48))
        sheet.prose("Type your own figures in the yellow cells.", bold=True, font_color=_NAVY)
        sheet.prose(self.job.document.footer, font_size=9)
        for entry in sorted(self.inputs, key=lambda entry: entry.name not in ("deadline", "utilisation")):
            sheet.cells.write_string(sheet.row, 0, printable(entry.label), self.format(text_wrap=True))
            sheet.cells.write(
                sheet.row, 1, entry.value, self.format(num_format=entry.pattern, bg_color="#FFF2CC", border=1)
            )
            sheet.row += 1
            self.workbook.define_name(self.inputs[entry], f"=Cost!$B${sheet.row}")
        if calculators:
            sheet.prose(calculators[0].caption, gap=16, italic=True)
            sheet.table()
        for number, table in enumerate(calculators[1:], 2):
            self._table_sheet(f"Cost {number}", table.caption, table)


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
