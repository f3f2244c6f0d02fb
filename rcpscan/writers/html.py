"""One self-contained HTML page, for screens, phones and print."""

import hashlib
from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rcpscan.writers.pages import Job

_LONG_TABLE_ROWS = 8


def write_html(job: Job) -> bytes:
    templates = FileSystemLoader(Path(__file__).with_name("templates"))
    environment = Environment(
        loader=templates, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    script = (Path(__file__).with_name("templates") / "tables.js").read_text(encoding="utf-8")
    page = environment.get_template("report.html.j2").render(
        document=job.document,
        blocks=[(type(block).__name__, block, number) for block, number in job.document.numbered(whole=True)],
        # As images, the charts can run no script and share no ids.
        images=job.images,
        encoded=lambda data: b64encode(data).decode(),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        long=_LONG_TABLE_ROWS,
        paper=job.paper,
    )
    return page.encode()
