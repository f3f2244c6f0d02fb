"""What the paged formats share: paper, date and the widths of table columns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal

from rcpscan.document.blocks import Document, Table

if TYPE_CHECKING:
    from rcpscan.writers.plots.figures import Images

Paper = Literal["a4", "letter"]
PAPER_POINTS = {"a4": (595.3, 841.9), "letter": (612.0, 792.0)}
MARGIN_POINTS = 54.0
CELL_PADDING_POINTS = 3.0
_FONT_POINTS = (8.0, 7.5, 7.0, 6.5, 6.0, 5.5)
# Widths in em of DejaVu Sans, which is wider than the faces that word processors use.
_EM, _BOLD_EM = 0.61, 0.68
_LONGEST_UNBROKEN = 16  # As in the typst template.


@dataclass(frozen=True)
class Job:
    """A document with everything that a writer needs beside it."""

    document: Document
    images: Mapping[str, Images]
    paper: Paper
    epoch: int | None

    @property
    def moment(self) -> datetime:
        """For formats that must hold a date: SOURCE_DATE_EPOCH, or else a fixed one."""
        return datetime.fromtimestamp(max(self.epoch or 0, 315_619_200), UTC)

    @property
    def text_width(self) -> float:
        return PAPER_POINTS[self.paper][0] - 2 * MARGIN_POINTS


def fit_table(table: Table, room: float) -> tuple[float, list[float]]:
    """The largest font at which no number wraps and text has room, and the columns' widths in points."""
    least, most = [], []
    for column, cells in zip(table.columns, zip(*table.rows, strict=True), strict=True):
        longest = max(len(cell.text) for cell in cells)
        title_word = max(
            len(word) + sum(each.isupper() or each == "@" for each in word) / 4
            for word in re.split(r"(?<=-)|\s", column.title)
        )
        em = _BOLD_EM if any(table.marked) else _EM
        unbroken = min(longest, _LONGEST_UNBROKEN) if column.kind == "text" else longest
        indent = 0 if column.kind == "number" else 0.5
        least.append(max(unbroken * em, min(title_word, _LONGEST_UNBROKEN) * _BOLD_EM) + indent)
        title = len(column.title) if len(column.title) < 10 else len(column.title) / 2
        most.append(max(least[-1], min(longest, 90) * em + indent, title * _BOLD_EM))
    room -= 2 * CELL_PADDING_POINTS * len(least)
    text_room = 44 * _EM / max(sum(column.kind == "text" for column in table.columns), 1.3)
    comfortable = sum(
        min(high, max(text_room, 22 * _EM)) if column.kind == "text" else low
        for column, low, high in zip(table.columns, least, most, strict=True)
    )
    size = next((points for points in _FONT_POINTS[:-2] if comfortable * points <= room), None)
    size = size or next(
        (points for points in _FONT_POINTS[3:] if sum(least) * points <= room), _FONT_POINTS[-1]
    )
    spare, wanted = room / size - sum(least), sum(most) - sum(least)
    granted = min(max(spare, 0) / wanted, 1) if wanted else 0
    left_over = max(spare - wanted, 0) / len(least)
    widths = [low + (high - low) * granted + left_over for low, high in zip(least, most, strict=True)]
    return size, [width * room / sum(widths) + 2 * CELL_PADDING_POINTS for width in widths]
