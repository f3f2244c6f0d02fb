"""Plain text for a terminal. A table is as wide as its numbers need, never cut to fit."""

import textwrap

from rich.cells import cell_len

from rcpscan.document.blocks import Document, Heading, Paragraph, Table

_GAP = "  "


def write_terminal(document: Document, width: int = 100) -> str:
    def wrapped(text: str, first: str = "") -> str:
        return textwrap.fill(
            text,
            width,
            initial_indent=first,
            subsequent_indent=" " * len(first),
            break_long_words=False,
            break_on_hyphens=False,
        )

    text = f"{document.title}\n{wrapped(document.subtitle)}\n"
    after_bullet = False
    for block in document.blocks:
        is_bullet = isinstance(block, Paragraph) and block.role == "bullet"
        if isinstance(block, Heading):
            text += f"\n{block.text}\n{'=' * cell_len(block.text)}\n"
        elif isinstance(block, Paragraph):
            text += (
                f"{'' if is_bullet and after_bullet else chr(10)}"
                f"{wrapped(block.text, '- ' if is_bullet else '')}\n"
            )
        elif isinstance(block, Table):
            text += f"\n{wrapped(block.caption)}\n{_table(block)}\n"
        after_bullet = is_bullet
    return text


def _table(table: Table) -> str:
    columns = []
    for column, cells in zip(table.columns, zip(*table.rows, strict=True), strict=True):
        texts = [cell.text for cell in cells]
        room = max(*map(cell_len, texts), len(column.title) // 2 + 1, 8)
        title = textwrap.wrap(column.title, room, break_long_words=False)
        width = max(map(cell_len, [*title, *texts]))
        columns.append((title, ["-" * width, *texts], width, column.kind == "number"))
    depth = max(len(title) for title, *_ in columns)
    padded = [
        [_pad(text, width, right) for text in [*[""] * (depth - len(title)), *title, *body]]
        for title, body, width, right in columns
    ]
    return "\n".join(_GAP.join(line).rstrip() for line in zip(*padded, strict=True))


def _pad(text: str, width: int, right: bool) -> str:
    space = " " * (width - cell_len(text))
    return space + text if right else text + space
