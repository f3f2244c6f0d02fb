"""One self-contained HTML page, for screens, phones and print."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rcpscan.writers.pages import Job


def write_html(job: Job) -> bytes:
    templates = FileSystemLoader(Path(__file__).with_name("templates"))
    environment = Environment(
        loader=templates, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = environment.get_template("report.html.j2").render(
        document=job.document,
        blocks=[(type(block).__name__, block, number) for block, number in job.document.numbered()],
        # As images, the charts can run no script and share no ids.
        images={name: b64encode(images.svg).decode() for name, images in job.images.items()},
        paper=job.paper,
    )
    return page.encode()
