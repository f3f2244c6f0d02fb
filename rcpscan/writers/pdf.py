"""PDF through typst. Text travels in a JSON file, where none of it is markup."""

import json
import shutil
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

import typst

from rcpscan.document.blocks import Block, Heading, Paragraph, Table
from rcpscan.document.charts import Chart
from rcpscan.writers.pages import CELL_PADDING_POINTS, MARGIN_POINTS, Job, fit_table


def write_pdf(job: Job) -> bytes:
    document = job.document
    content = {
        "title": document.title,
        "subtitle": document.subtitle,
        "footer": document.footer,
        "paper": "us-letter" if job.paper == "letter" else "a4",
        "margin": MARGIN_POINTS,
        "padding": CELL_PADDING_POINTS,
        "dated": job.epoch is not None,
        "blocks": [_block(block, job) for block in document.blocks],
    }
    # Only matplotlib's DejaVu, so that the bytes do not depend on the machine's fonts.
    dejavu = Path(str(files("matplotlib"))) / "mpl-data" / "fonts" / "ttf"
    fonts = typst.Fonts(include_system_fonts=False, font_paths=[dejavu])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        main = Path(shutil.copy(Path(__file__).parent / "templates" / "report.typ", folder))
        (folder / "content.json").write_text(json.dumps(content), encoding="ascii")
        for chart, images in job.images.items():
            (folder / f"{chart}.svg").write_bytes(images.svg)
        return typst.compile(main, font_paths=fonts, timestamp=job.epoch or 0)


def _block(block: Block, job: Job) -> dict[str, Any]:
    if isinstance(block, Heading):
        return {"kind": "heading", "level": block.level, "text": block.text}
    if isinstance(block, Paragraph):
        return {"kind": block.role, "text": block.text}
    if isinstance(block, Chart):
        return {"kind": "chart", "file": f"{block.name}.svg", "caption": block.caption, "alt": block.alt}
    if not isinstance(block, Table):
        return {"kind": "break"}
    size, widths = fit_table(block, job.text_width)
    return {
        "kind": "table",
        "caption": block.caption,
        "size": size,
        "widths": widths,
        "titles": [column.title for column in block.columns],
        "kinds": [column.kind for column in block.columns],
        "marked": block.marked,
        "rows": [[cell.text for cell in row] for row in block.rows],
    }
