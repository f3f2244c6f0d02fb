"""`accept`: whether a delivery keeps the promise."""

import hashlib
from collections.abc import Mapping
from copy import replace
from typing import Any, NamedTuple

from rcpscan.analysis.accept import acceptance_of
from rcpscan.commands.judging import package_of
from rcpscan.commands.load import Sources, load
from rcpscan.commands.recording import written
from rcpscan.records.acceptance import AcceptResults, Terms
from rcpscan.records.dataset import Dataset
from rcpscan.records.settings import Settings
from rcpscan.records.standings import worst
from rcpscan.reports.accept import accept_document
from rcpscan.reports.reasons import worded
from rcpscan.rules.book import Rulebook
from rcpscan.settings.options import parse_options
from rcpscan.settings.promises import Promised, parse_terms
from rcpscan.sources.resolver import Resolver
from rcpscan.store.notices import notices_of
from rcpscan.store.results import GENERATOR
from rcpscan.writers.folder import Destination, Written

DELIVERY = "delivery"
BID = "bid"


class Asked(NamedTuple):
    promised: Promised
    tolerance: float | str | None
    bid: Sources | None


def accept(
    delivery: Sources, options: Mapping[str, Any], asked: Asked, resolver: Resolver, to: Destination | None
) -> tuple[AcceptResults, Written | None]:
    settings = parse_options(options)
    terms = parse_terms(asked.promised, asked.tolerance, settings, resolver.book)
    sides = {DELIVERY: load(delivery, settings, resolver)}
    if asked.bid is not None:
        # Read as the delivery is, so that a run has one fingerprint on both sides, but never narrowed.
        names = {"benchmark": settings.filters["benchmark"]} if "benchmark" in settings.filters else {}
        sides[BID] = load(asked.bid, Settings(filters=names), resolver, unapplied=["benchmark"])
    results = decided({name: side.dataset for name, side in sides.items()}, terms, resolver.book)
    return results, written(results, "accept", accept_document, sides, to)


def decided(sides: Mapping[str, Dataset], terms: Terms, book: Rulebook) -> AcceptResults:
    delivery, bid = sides[DELIVERY], sides.get(BID, Dataset(()))
    package = package_of(delivery, book, terms.filters, bid.groups)
    benchmarks, runs, findings = acceptance_of(package, bid.groups, terms, book)
    return AcceptResults(
        generator=GENERATOR,
        verdict=worst(each.verdict for each in benchmarks),
        terms=terms,
        benchmarks=[replace(each, reasons=worded(each.reasons)) for each in benchmarks],
        runs=runs,
        delivery=[part.origin for part in delivery.sources],
        delivery_files=sum(len(part.files) for part in delivery.sources),
        delivery_sha256=_digest(delivery),
        bid=[part.origin for part in bid.sources],
        bid_sha256=_digest(bid) if bid.sources else None,
        compared_with=[each.name for each in book.catalogued],
        notices=notices_of(delivery),
        findings=findings,
    )


def _digest(dataset: Dataset) -> str:
    hashes = sorted(file.sha256 for part in dataset.sources for file in part.files)
    return hashlib.sha256("".join(f"{each}\n" for each in hashes).encode()).hexdigest()
