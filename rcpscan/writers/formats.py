"""A document as the files of a report folder, in memory."""

import os
from collections.abc import Iterable, Mapping, Sequence
from copy import replace
from datetime import UTC, datetime
from functools import partial
from importlib import import_module

from rcpscan.document.blocks import Document
from rcpscan.errors import InputError
from rcpscan.parallel import map_in_order
from rcpscan.text import printable
from rcpscan.writers.datasets import write_csv
from rcpscan.writers.markdown import write_markdown
from rcpscan.writers.pages import PAPER_POINTS, Job, Paper

FORMATS = ("md", "html", "pdf", "docx", "xlsx")
# Written whatever is asked for, so asking for them is no mistake.
_ALWAYS = ("json", "csv", "svg", "png")
_LAST_EPOCH = 4_102_444_800


def parse_formats(asked: str | Iterable[str] | None) -> list[str]:
    if asked is None:
        return list(FORMATS)
    typed = asked.split(",") if isinstance(asked, str) else asked
    names = {name.strip().lower().lstrip(".").replace("markdown", "md") for name in typed}
    if unknown := sorted(names - {*FORMATS, *_ALWAYS, "all"}):
        raise InputError(f"--format: no format {unknown[0]!r}. Choose from {','.join(FORMATS)}.")
    return [name for name in FORMATS if names & {name, "all"}]


def source_date_epoch() -> int | None:
    text = os.environ.get("SOURCE_DATE_EPOCH", "").strip()
    if text and not (text.isdecimal() and len(text) < 11 and int(text) < _LAST_EPOCH):
        raise InputError(f"SOURCE_DATE_EPOCH is {text!r}. Set it to whole seconds since 1970, or unset it.")
    return int(text) if text else None


def render_files(
    document: Document, data: Mapping[str, str], formats: Sequence[str], paper: Paper, epoch: int | None
) -> dict[str, bytes]:
    """`data` holds the files beside the document's own, such as results.json."""
    from rcpscan.writers.plots.figures import render

    if paper not in PAPER_POINTS:
        raise InputError(f"--paper: no size {paper!r}. Choose a4 or letter.")
    if epoch is not None:
        document = replace(
            document, subtitle=f"{document.subtitle} Dated {datetime.fromtimestamp(epoch, UTC):%Y-%m-%d}."
        )
    charts = document.charts
    drawn = map_in_order(
        partial(render, mark=document.chart_mark, narrow="html" in formats), charts, worth_it=len(charts) > 1
    )
    job = Job(
        document, {chart.name: images for chart, images in zip(charts, drawn, strict=True)}, paper, epoch
    )
    files = {f"report.{name}": _write(name, job) for name in formats}
    for name, images in job.images.items():
        files |= {f"figures/{name}.svg": images.svg, f"figures/{name}.png": images.png}
    tables = {
        f"tables/{name}.csv": write_csv(records) for name, records in document.datasets.items() if records
    }
    if document.notices and tables:
        tables["tables/NOTICE.txt"] = "\n\n".join(map(printable, document.notices)) + "\n"
    return files | {name: text.encode() for name, text in {**tables, **data}.items()}


def _write(name: str, job: Job) -> bytes:
    if name == "md":
        return write_markdown(job.document).encode()
    # Each library is loaded only if its format is asked for.
    data: bytes = getattr(import_module(f"rcpscan.writers.{name}"), f"write_{name}")(job)
    return data
