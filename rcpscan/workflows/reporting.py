"""Writing the report folder of each command."""

import hashlib

from rcpscan.document.check import check_document
from rcpscan.document.compose import report_document
from rcpscan.document.rcp import rcp_document
from rcpscan.model.results import Results, dump
from rcpscan.sources import cache
from rcpscan.workflows.analysing import Analysis
from rcpscan.workflows.checking import Checked
from rcpscan.workflows.rcp_testing import RcpOutcome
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


def write_rcp(outcome: RcpOutcome, destination: Destination) -> Written:
    (results, source), audits = outcome
    return write_report(
        rcp_document(results, audits), {"results.json": dump(results)}, "rcp", destination, source.inputs
    )


def write_check(checked: Checked, destination: Destination) -> Written:
    results, inputs = checked
    return write_report(
        check_document(results, detailed=True), {"check.json": dump(results)}, "check", destination, inputs
    )
