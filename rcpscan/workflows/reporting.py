"""Writing the report of an analysis."""

import hashlib

from rcpscan.document.compose import report_document
from rcpscan.model.results import Results, dump
from rcpscan.sources import cache
from rcpscan.workflows.analysing import Analysis
from rcpscan.writers.folder import Destination, Written, write_report


def data_files(results: Results) -> dict[str, str]:
    """The hashes are in the form that `sha256sum --check` reads."""
    hashes = "".join(f"{file.sha256}  {file.path}\n" for file in results.files)
    return {"results.json": dump(results), "logs.sha256": hashes}


def inputs_key(results: Results) -> str:
    return hashlib.sha256("".join(file.sha256 for file in results.files).encode()).hexdigest()


def write_analysis(analysis: Analysis, destination: Destination) -> Written:
    results, source = analysis
    written = write_report(
        report_document(results), data_files(results), "report", destination, source.inputs
    )
    if source.inputs and not source.saved:
        # The report must not name a local path, so this machine's cache remembers it for `verify`.
        cache.remember("sources", inputs_key(results), str(source.inputs[-1]))
    return written
