"""The Python API of `rcpscan recs`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rcpscan.files import Named
from rcpscan.progress import Progress, silent
from rcpscan.recs.model import Comparison, RecsResults, Result, Segment
from rcpscan.recs.protocol import Protocol
from rcpscan.recs.report import recs_document
from rcpscan.recs.running import run
from rcpscan.store.json import dump
from rcpscan.writers.folder import Destination, Written
from rcpscan.writers.pages import Paper
from rcpscan.writers.views import DocumentView, Frame


@dataclass(repr=False)
class Evaluation(DocumentView):
    results: RecsResults
    inputs: list[Path]

    _composers = [recs_document, partial(recs_document, detailed=False)]
    methods = Frame(Result, lambda self: self.results.results)
    comparisons = Frame(Comparison, lambda self: self.results.comparisons)
    segments = Frame(Segment, lambda self: self.results.segments)

    def report(self, out: Named, paper: Paper = "a4") -> Written:
        data = {"recs.json": dump(self.results)}
        return Destination.of(out, None, paper).write(self.document, data, "recs", self.inputs)


def evaluate(
    events: Named, *, offline: bool = False, progress: Progress = silent, **protocol: Any
) -> Evaluation:
    """Evaluate on a file of events, `demo` or `yambda`. Keywords are the fields of `Protocol`."""
    return Evaluation(*run(events, Protocol(**protocol), offline=offline, progress=progress))
