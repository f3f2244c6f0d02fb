"""What a document is made of. All text in it is plain; each writer escapes it for its format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rcpscan.document.charts import Chart
from rcpscan.records.base import Record
from rcpscan.text import joined, printable

_SYNTHETIC = "All data here is synthetic."


class Input(NamedTuple):
    """A cell of the workbook that the reader may change."""

    name: str
    """A word of rcpscan's own, by which formulas know it."""
    label: str
    value: float | None
    pattern: str = "#,##0.00##"


class Whole(NamedTuple):
    column: str


class Formula(NamedTuple):
    """What a spreadsheet recomputes. Each `{n}` is an input, a cell of this row, or a whole column."""

    text: str
    parts: tuple[Input | Whole | str, ...]


class Cell(NamedTuple):
    text: str
    value: float | tuple[float, float] | None = None
    pattern: str | None = None
    """The spreadsheet number format that shows `value` as `text`; None for a cell of text."""
    formula: Formula | None = None


Row = dict[str, Cell | str | None]


@dataclass
class Heading:
    text: str
    level: int = 1

    def __post_init__(self) -> None:
        self.text = printable(self.text)


@dataclass
class Paragraph:
    text: str
    role: Literal["lead", "body", "bullet", "note"] = "body"

    def __post_init__(self) -> None:
        self.text = printable(self.text)


class PageBreak:
    pass


class Column(NamedTuple):
    title: str
    kind: Literal["text", "number"]


class Table:
    """Built from rows keyed by column title. A column in which nothing is known is left out."""

    def __init__(self, name: str, caption: str, rows: Sequence[Row], *, marked: Sequence[bool] = ()) -> None:
        self.name, self.caption = name, printable(caption)
        self.marked = list(marked) or [False] * len(rows)
        self.columns: list[Column] = []
        columns = []
        for title in dict.fromkeys(title for row in rows for title in row):
            cells = [_cell(row.get(title)) for row in rows]
            if any(cell.text or cell.formula for cell in cells):
                is_number = any(cell.pattern for cell in cells)
                self.columns.append(Column(printable(title), "number" if is_number else "text"))
                columns.append(
                    [cell if cell.text or not is_number else cell._replace(text="–") for cell in cells]
                )
        self.rows: list[tuple[Cell, ...]] = list(zip(*columns, strict=True))


def _cell(content: Cell | str | None) -> Cell:
    return content if isinstance(content, Cell) else Cell(printable(content or ""))


Block = Heading | Paragraph | Table | Chart | PageBreak


@dataclass
class Document:
    title: str
    subtitle: str
    footer: str
    """For every page and sheet."""
    blocks: list[Block]
    synthetic: bool = False
    datasets: dict[str, Sequence[Record]] = field(default_factory=dict)
    """The figures at full precision, for the CSV files."""
    appendix: list[Block] = field(default_factory=list)
    """The full lists and further charts, which the paged formats leave out."""
    calculators: list[Table] = field(default_factory=list)
    """For the workbook alone, under the cells that drive them."""
    notices: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.title, self.subtitle = printable(self.title), printable(self.subtitle)
        if self.synthetic and not self.footer.startswith(_SYNTHETIC):
            self.subtitle, self.footer = f"{_SYNTHETIC} {self.subtitle}", f"{_SYNTHETIC} {self.footer}"

    @property
    def chart_mark(self) -> str:
        """The footer's labels without its last sentence, which must not be part of an image."""
        return self.footer.rpartition(". ")[0]

    @property
    def leads(self) -> list[str]:
        return [block.text for block in self.blocks if isinstance(block, Paragraph) and block.role == "lead"]

    @property
    def charts(self) -> list[Chart]:
        return [block for block in [*self.blocks, *self.appendix] if isinstance(block, Chart)]

    def numbered(self, *, whole: bool = False) -> list[tuple[Block, int]]:
        """Each block with its number among the blocks of its kind."""
        counts: dict[type, int] = {}
        numbered = []
        for block in [
            *self.blocks,
            *([Heading("Appendix"), *self.appendix] if whole and self.appendix else []),
        ]:
            counts[type(block)] = counts.get(type(block), 0) + 1
            numbered.append((block, counts[type(block)]))
        return numbered


def paragraph(*sentences: str | None) -> list[Block]:
    """None at all where no sentence has anything to say."""
    text = joined(*sentences)
    return [Paragraph(text)] if text else []


def bullets(*texts: str | None) -> list[Block]:
    return [Paragraph(text, "bullet") for text in texts if text]


def notes(*texts: str | None) -> list[Block]:
    return [Paragraph(text, "note") for text in texts if text]
