"""How the Python API's results show themselves."""

from functools import cached_property
from typing import TYPE_CHECKING

from rcpscan.document.blocks import Document
from rcpscan.writers.terminal import write_terminal

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class DocumentView:
    @cached_property
    def document(self) -> Document:
        raise NotImplementedError

    @property
    def short_document(self) -> Document:
        return self.document

    @property
    def headline(self) -> str:
        """The finding, as the report opens with it."""
        return " ".join(self.short_document.leads)

    def figures(self) -> dict[str, Figure]:
        """The report's charts, by name."""
        from rcpscan.writers.plots.figures import draw

        return {chart.name: draw(chart, self.document.chart_mark) for chart in self.document.charts}

    def __repr__(self) -> str:
        return write_terminal(self.short_document)
