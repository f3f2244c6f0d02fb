"""`summary` and `report`: what was measured, and what follows at a price and a deadline."""

from collections.abc import Mapping
from typing import Any

from rcpscan.analysis.contests import analyse
from rcpscan.commands.load import Loaded, Sources, load
from rcpscan.reports.summary import hashes_of, report_document
from rcpscan.settings.options import parse_options
from rcpscan.sources.places import remember_places
from rcpscan.sources.resolver import Resolver
from rcpscan.store.json import dump
from rcpscan.store.results import Results
from rcpscan.writers.folder import Destination, Written


def summary(sources: Sources, options: Mapping[str, Any], resolver: Resolver) -> tuple[Results, Loaded]:
    loaded = load(sources, parse_options(options), resolver)
    return analyse(loaded.dataset, loaded.settings), loaded


def report(
    sources: Sources, options: Mapping[str, Any], resolver: Resolver, destination: Destination
) -> tuple[Results, Written]:
    results, loaded = summary(sources, options, resolver)
    written = destination.write(report_document(results), data_files(results), "report", loaded.inputs)
    remember_places(loaded.places, written.folder)
    return results, written


def data_files(results: Results) -> dict[str, str]:
    return {"results.json": dump(results), "logs.sha256": hashes_of(results)}
