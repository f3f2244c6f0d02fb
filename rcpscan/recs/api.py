"""The Python API of `rcpscan recs`."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from rcpscan.document.blocks import Document
from rcpscan.files import Named
from rcpscan.progress import Progress, silent
from rcpscan.recs.model import Comparison, RecsResults, Result, Segment
from rcpscan.recs.protocol import Protocol
from rcpscan.recs.report import recs_document
from rcpscan.recs.running import run
from rcpscan.store.json import dump
from rcpscan.writers.datasets import frame
from rcpscan.writers.folder import Destination, Written
from rcpscan.writers.pages import Paper
from rcpscan.writers.views import DocumentView


@dataclass(repr=False)
class Evaluation(DocumentView):
    results: RecsResults
    inputs: list[Path]

    @cached_property
    def document(self) -> Document:
        return recs_document(self.results, detailed=True)

    @property
    def short_document(self) -> Document:
        return recs_document(self.results, detailed=False)

    @property
    def methods(self) -> pl.DataFrame:
        return frame(self.results.results, Result)

    @property
    def comparisons(self) -> pl.DataFrame:
        return frame(self.results.comparisons, Comparison)

    @property
    def segments(self) -> pl.DataFrame:
        return frame(self.results.segments, Segment)

    def report(self, out: Named, paper: Paper = "a4") -> Written:
        data = {"recs.json": dump(self.results)}
        return Destination.of(out, None, paper).write(self.document, data, "recs", self.inputs)


def evaluate(
    events: Named, *, offline: bool = False, progress: Progress = silent, **protocol: Any
) -> Evaluation:
    """Evaluate on a file of events, `demo` or `yambda`. Keywords are the fields of `Protocol`."""
    return Evaluation(*run(events, Protocol(**protocol), offline=offline, progress=progress))
