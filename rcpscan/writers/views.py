"""How the Python API's results show themselves."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from rcpscan.document.blocks import Document
from rcpscan.records.base import Record
from rcpscan.store.json import dump
from rcpscan.writers.datasets import frame
from rcpscan.writers.terminal import write_terminal

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure


class Frame:
    """An attribute that gives some of a view's records as a polars frame."""

    def __init__(self, model: type[Record], rows_of: Callable[[Any], Sequence[Record]]) -> None:
        self._model, self._rows_of = model, rows_of

    def __get__(self, view: object, _: type) -> pl.DataFrame:
        if view is None:
            raise AttributeError("only a result has frames, and not its class")
        return frame(self._rows_of(view), self._model)


class DocumentView:
    results: Any
    _composers: ClassVar[list[Callable[[Any], Document]]]
    """Of the report, and then of its short form if it has one."""

    @cached_property
    def document(self) -> Document:
        return self._composers[0](self.results)

    @property
    def short_document(self) -> Document:
        return self._composers[1](self.results) if self._composers[1:] else self.document

    @property
    def headline(self) -> str:
        """The finding, as the report opens with it."""
        return " ".join(self.short_document.leads)

    def figures(self) -> dict[str, Figure]:
        """The report's charts, by name."""
        from rcpscan.writers.plots.figures import draw

        return {chart.name: draw(chart, self.document.chart_mark) for chart in self.document.charts}

    def to_json(self) -> str:
        return dump(self.results)

    def __repr__(self) -> str:
        return write_terminal(self.short_document)
