"""DOCX. All formatting lives in named styles, so pasted content takes the host document's look."""

import io
import zipfile
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from rcpscan.document.blocks import Heading, PageBreak, Paragraph, Table
from rcpscan.document.charts import Chart
from rcpscan.writers.pages import CELL_PADDING_POINTS, MARGIN_POINTS, PAPER_POINTS, Job, fit_table

_ROLE_STYLES = {"lead": "Lead", "body": "Normal", "bullet": "List Bullet", "note": "Note"}
_KEPT_TOGETHER_ROWS = 12


def write_docx(job: Job) -> bytes:
    word, document = docx.Document(), job.document
    _set_up(word, job)
    word.add_paragraph(document.title, "Title")
    word.add_paragraph(document.subtitle, "Note")
    previous: object = None
    for block, number in document.numbered():
        if isinstance(block, Heading):
            word.add_heading(block.text, block.level).paragraph_format.page_break_before = (
                isinstance(previous, PageBreak) or None
            )
        elif isinstance(block, Paragraph):
            paragraph = word.add_paragraph(block.text, _ROLE_STYLES[block.role])
            if isinstance(previous, Table):
                paragraph.paragraph_format.space_before = Pt(8)
        elif isinstance(block, Table):
            _caption(word, "Table", number, block.caption).paragraph_format.keep_with_next = True
            _table(word, block, job)
        elif isinstance(block, Chart):
            paragraph = word.add_paragraph(style="Figure")
            picture = paragraph.add_run().add_picture(
                io.BytesIO(job.images[block.name].png), Pt(job.text_width * 0.92)
            )
            picture._inline.docPr.set("descr", block.alt)
            _caption(word, "Figure", number, block.caption)
        previous = block
    stream = io.BytesIO()
    word.save(stream)
    return _with_fixed_dates(stream, job)


def _set_up(word: Any, job: Job) -> None:
    properties, section, styles = word.core_properties, word.sections[0], word.styles
    properties.title, properties.comments = job.document.title[:255], ""
    properties.author = properties.last_modified_by = "rcpscan"
    properties.created = properties.modified = job.moment
    section.page_width, section.page_height = (Pt(points) for points in PAPER_POINTS[job.paper])
    section.left_margin = section.right_margin = section.bottom_margin = Pt(MARGIN_POINTS)
    section.top_margin, section.footer_distance = Pt(44), Pt(26)
    for name in ("Lead", "Note", "Figure", "Table Text", "Table Text Small"):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    for name, points, before, after in (
        ("Normal", 9.5, 0, 5),
        ("Title", 18, 0, 5),
        ("Heading 1", 12.5, 11, 3),
        ("Heading 2", 10.5, 5, 2),
        ("Lead", 11, 3, 4),
        ("Note", 8, 0, 3),
        ("Caption", 8.5, 6, 3),
        ("Figure", 9.5, 6, 0),
        ("Footer", 7.5, 0, 0),
        ("Table Text", 8, 1.5, 1.5),
        ("Table Text Small", 7, 1.5, 1.5),
    ):
        styles[name].font.size, spacing = Pt(points), styles[name].paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    styles["Normal"].font.name = "Arial"
    styles["Lead"].font.bold, styles["Caption"].font.bold = True, False
    styles["Caption"].font.color.rgb = RGBColor(0x44, 0x44, 0x44)
    figure = styles["Figure"].paragraph_format
    figure.keep_with_next, figure.alignment = True, WD_ALIGN_PARAGRAPH.CENTER
    footer = section.footer.paragraphs[0]
    footer.text = f"{job.document.footer} Page "
    _field(footer, "PAGE", "1")


def _element(tag: str, **attributes: object) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def _field(paragraph: Any, instruction: str, shown: str) -> None:
    field = _element("fldSimple", instr=instruction)
    field.append(paragraph.add_run(shown)._r)
    paragraph._p.append(field)


def _caption(word: Any, kind: str, number: int, text: str) -> Any:
    paragraph = word.add_paragraph(f"{kind} ", "Caption")
    _field(paragraph, f"SEQ {kind} \\* ARABIC", str(number))
    paragraph.add_run(f". {text}")
    return paragraph


def _table(word: Any, table: Table, job: Job) -> None:
    size, widths = fit_table(table, job.text_width)
    grid = word.add_table(0, len(widths), "Light List Accent 1")
    grid.autofit = False
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Pt(width)
    look = grid._tbl.tblPr.find(qn("w:tblLook"))
    margins = _element("tblCellMar")
    margins.extend(
        _element(side, w=round(CELL_PADDING_POINTS * 20), type="dxa") for side in ("left", "right")
    )
    look.addprevious(margins)
    look.getparent().replace(look, _element("tblLook", val="0420", firstRow=1, firstColumn=0, noVBand=1))
    text_style = "TableText" if size >= 8 else "TableTextSmall"
    lines = [[column.title for column in table.columns], *([cell.text for cell in row] for row in table.rows)]
    for index, texts in enumerate(lines):
        row = grid.add_row()._tr
        row.get_or_add_trPr().extend(_element(tag) for tag in ("cantSplit", "tblHeader")[: 1 if index else 2])
        stays_with_next = index < len(table.rows) and (index < 2 or len(table.rows) <= _KEPT_TOGETHER_ROWS)
        for cell, column, text in zip(row.tc_lst, table.columns, texts, strict=True):
            # By style id: python-docx's look-up by name is slower than all the rest together.
            cell.p_lst[0].style = text_style
            paragraph = WordParagraph(cell.p_lst[0], grid)
            run = paragraph.add_run(text)
            if index and table.marked[index - 1]:
                run.style = "Strong"
            if stays_with_next:
                paragraph.paragraph_format.keep_with_next = True
            if column.kind == "number":
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT


def _with_fixed_dates(package: io.BytesIO, job: Job) -> bytes:
    """python-docx stamps each zip entry with the time of writing."""
    stream = io.BytesIO()
    with zipfile.ZipFile(package) as source, zipfile.ZipFile(stream, "w") as target:
        for name in source.namelist():
            entry = zipfile.ZipInfo(name, job.moment.timetuple()[:6])
            entry.create_system = 0
            target.writestr(entry, source.read(name), zipfile.ZIP_DEFLATED)
    return stream.getvalue()
