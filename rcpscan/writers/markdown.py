"""GitHub-flavoured Markdown."""

import html
import re

from rcpscan.document.blocks import Document, Heading, Paragraph, Table
from rcpscan.document.charts import Chart

# An underscore inside a word is no markup; a list marker is one only where the text starts.
_MARKUP = re.compile(r"[\\`*\[\]|#$~]|(?<![^\W_])_|_(?![^\W_])|^[-+](?=[-\s]|$)|(?<=:)/(?=/)")


def escape(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", html.escape(text.strip(), quote=False))
    return re.sub(r"^(\d+)([.)])(?=\s)", r"\1\\\2", text)


def write_markdown(document: Document, *, figures: bool = True) -> str:
    text = f"# {escape(document.title)}\n\n{escape(document.subtitle)}\n"
    after_bullet = False
    for block, number in document.numbered(whole=True):
        is_bullet = isinstance(block, Paragraph) and block.role == "bullet"
        if isinstance(block, Heading):
            text += f"\n{'#' * (block.level + 1)} {escape(block.text)}\n"
        elif isinstance(block, Paragraph):
            shape = {"lead": "**{}**", "bullet": "- {}"}.get(block.role, "{}")
            text += f"{'' if is_bullet and after_bullet else chr(10)}{shape.format(escape(block.text))}\n"
        elif isinstance(block, Table):
            text += f"\n*Table {number}. {escape(block.caption)}*\n\n{_table(block)}\n"
        elif isinstance(block, Chart) and figures:
            text += (
                f"\n![{escape(block.alt)}](figures/{block.name}.svg)\n\n*Figure {number}. "
                f"{escape(block.caption)}*\n"
            )
        after_bullet = is_bullet
    return text


def _table(table: Table) -> str:
    lines = [
        [escape(column.title) for column in table.columns],
        ["---:" if column.kind == "number" else "---" for column in table.columns],
        *([escape(cell.text) for cell in row] for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
