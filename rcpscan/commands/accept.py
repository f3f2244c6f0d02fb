"""`accept`: whether a delivery keeps the promise."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from rcpscan.analysis.accept.evidence import marks_of
from rcpscan.analysis.accept.verdicts import worst
from rcpscan.analysis.accept.whole import acceptance_of
from rcpscan.catalogue.index import first_published
from rcpscan.commands.load import Sources, load
from rcpscan.commands.recording import saved_behind, write_with_inputs
from rcpscan.records.acceptance import AcceptResults, Terms
from rcpscan.records.dataset import Dataset
from rcpscan.records.settings import Settings
from rcpscan.settings.options import parse_options
from rcpscan.settings.promises import Promised, parse_terms
from rcpscan.sources.fingerprints import study_by_fingerprint
from rcpscan.sources.resolver import Resolver
from rcpscan.sources.study import study_by_hash
from rcpscan.store.notices import notices_of
from rcpscan.store.results import GENERATOR

if TYPE_CHECKING:
    from rcpscan.writers.folder import Destination, Written

DELIVERY = "delivery"
BID = "bid"


def accept(
    delivery: Sources,
    promised: Promised,
    options: Mapping[str, Any],
    resolver: Resolver,
    *,
    tolerance: float | str | None = None,
    bid: Sources | None = None,
    destination: Destination | None = None,
) -> tuple[AcceptResults, Written | None]:
    asked = parse_options(options)
    terms = parse_terms(promised, tolerance, asked)
    sides = {DELIVERY: load(delivery, asked, resolver)}
    if bid is not None:
        # Read as the delivery is, so that a run has one fingerprint on both sides, but never narrowed.
        names = {"benchmark": asked.filters["benchmark"]} if "benchmark" in asked.filters else {}
        sides[BID] = load(bid, Settings(filters=names), resolver, unapplied=["benchmark"])
    is_saved = saved_behind(sides[DELIVERY], resolver) is not None
    results = decided({name: side.dataset for name, side in sides.items()}, terms, is_saved=is_saved)
    if destination is None:
        return results, None
    from rcpscan.reports.accept import accept_document

    return results, write_with_inputs(
        destination, "accept", accept_document(results), results, sides, resolver
    )


def decided(sides: Mapping[str, Dataset], terms: Terms, *, is_saved: bool) -> AcceptResults:
    delivery, bid = sides[DELIVERY], sides.get(BID, Dataset(()))
    offered = {mark: "the bid" for group in bid.groups for run in group.runs for mark in marks_of(run)}
    known = dict(_published(delivery)) | offered
    outcome = acceptance_of(delivery, bid.groups, terms, known, is_saved=is_saved)
    return AcceptResults(
        generator=GENERATOR,
        verdict=worst([each.verdict for each in outcome.benchmarks]),
        terms=terms,
        delivery=[part.origin for part in delivery.sources],
        delivery_files=sum(len(part.files) for part in delivery.sources),
        delivery_sha256=_digest(delivery),
        bid=[part.origin for part in bid.sources],
        bid_sha256=_digest(bid) if bid.sources else None,
        notices=notices_of(delivery),
        **outcome._asdict(),
    )


def _published(delivery: Dataset) -> Iterator[tuple[str, str]]:
    for part in delivery.sources:
        repository = part.origin.repository or ""
        marks = (mark for group in part.groups for run in group.runs for mark in marks_of(run))
        for mark in marks:
            study = study_by_hash().get(mark)
            if publication := first_published(mark):
                yield mark, f"the published round {publication.name}"
            elif name := study.name if study else study_by_fingerprint().get(mark):
                yield mark, f"the study {name}"
            elif repository.casefold().startswith("mlcommons/"):
                yield mark, f"the published {repository}"


def _digest(dataset: Dataset) -> str:
    hashes = sorted(file.sha256 for part in dataset.sources for file in part.files)
    return hashlib.sha256("".join(f"{each}\n" for each in hashes).encode()).hexdigest()
