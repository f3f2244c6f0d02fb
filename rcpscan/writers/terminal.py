"""Plain text for a terminal. A table is as wide as its numbers need, never cut to fit."""

import textwrap
import unicodedata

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
            text += f"\n{block.text}\n{'=' * _width(block.text)}\n"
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
        room = max(*map(_width, texts), len(column.title) // 2 + 1, 8)
        title = textwrap.wrap(column.title, room, break_long_words=False)
        width = max(map(_width, [*title, *texts]))
        columns.append((title, ["-" * width, *texts], width, column.kind == "number"))
    depth = max(len(title) for title, *_ in columns)
    padded = [
        [_pad(text, width, right) for text in [*[""] * (depth - len(title)), *title, *body]]
        for title, body, width, right in columns
    ]
    return "\n".join(_GAP.join(line).rstrip() for line in zip(*padded, strict=True))


def _pad(text: str, width: int, right: bool) -> str:
    space = " " * (width - _width(text))
    return space + text if right else text + space


def _width(text: str) -> int:
    """In a terminal's cells: two for a wide character, and none for an accent."""
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(each) in ("W", "F"))
        for each in text
        if not unicodedata.combining(each)
    )
