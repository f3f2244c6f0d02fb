"""From files and a protocol to results."""

import os
import tempfile
from contextlib import suppress
from copy import replace
from pathlib import Path

import numpy as np
import polars as pl

from rcpscan.errors import InputError
from rcpscan.files import Named, sha256_of
from rcpscan.progress import Progress
from rcpscan.records.base import FileRecord, Finding
from rcpscan.recs.datasets import locate
from rcpscan.recs.evaluator import Evaluator
from rcpscan.recs.inputs import read_catalogue, read_events, read_scores
from rcpscan.recs.items import Items
from rcpscan.recs.model import RecsResults
from rcpscan.recs.protocol import BUILT_IN_METHODS, Protocol, methods_of, splitters
from rcpscan.recs.splits import NoTargets
from rcpscan.sources.folders import public_name
from rcpscan.store.results import GENERATOR
from rcpscan.text import counted, printable

_MOST_FLAG_VALUES = 20


def run(
    named: Named, protocol: Protocol, *, offline: bool, progress: Progress
) -> tuple[RecsResults, list[Path]]:
    """The results, and the user's files behind them."""
    columns = {
        name: heading
        for name in ("user", "item", "time", "flag")
        if (heading := getattr(protocol, f"{name}_column"))
    }
    with tempfile.TemporaryDirectory() as scratch:
        path = locate(
            named if isinstance(named, str) else Path(named),
            Path(scratch),
            offline=offline,
            progress=progress,
        )
        events, clock = read_events(path, columns, protocol.date_format)
        files = [_record(path, public_name(Path(named)))]
    if "flag" in events.columns and events["flag"].n_unique() > _MOST_FLAG_VALUES:
        raise InputError(
            f"{named}: the flag column has over {_MOST_FLAG_VALUES} values. Name another with --flag-column."
        )
    score_files = _score_files(protocol)
    scores = [
        read_scores(name, file, columns, clock, protocol.trained_until) for name, file in score_files.items()
    ]
    catalogue = read_catalogue(Path(protocol.catalogue), columns, clock) if protocol.catalogue else None
    others = [*score_files.values(), *([Path(protocol.catalogue)] if protocol.catalogue else [])]
    findings = [] if catalogue is None else _catalogue_gaps(events, catalogue, Path(str(protocol.catalogue)))
    items = Items(events, *([] if catalogue is None else [catalogue]))
    events, catalogue = items.encode(events), None if catalogue is None else items.encode(catalogue)
    scores = [each._replace(rows=items.encode(_with_users_of(events, each.rows))) for each in scores]

    distinct = _first_of_each_row(events)
    events = events.select(
        name for name in ("user", "item", "time", "flag", "line") if name in events.columns
    )
    without_duplicates = None if distinct.all() else events.filter(distinct)
    evaluator = Evaluator(methods_of(protocol, scores, clock), items, protocol.k, protocol.excludes_seen)
    outcomes = []
    for splitter in splitters(protocol, events, clock, catalogue):
        split = splitter(events, len(items))
        outcomes.append(evaluator.run(split, events, None if split.cut is None else clock.show(split.cut)))
        if without_duplicates is not None:
            with suppress(NoTargets):
                hits = evaluator.hits(splitter(without_duplicates, len(items)), without_duplicates)
                counted_again = zip(outcomes[-1].results, hits, strict=True)
                outcomes[-1] = outcomes[-1]._replace(
                    results=[
                        replace(result, hits_without_duplicates=count) for result, count in counted_again
                    ]
                )
    results = RecsResults(
        generator=GENERATOR,
        source=files[0].path,
        synthetic=named == "demo",
        protocol=protocol.split,
        k=protocol.k,
        targets=protocol.target_rule,
        excludes_seen=protocol.excludes_seen,
        has_catalogue=catalogue is not None,
        events=events.height,
        users=events["user"].n_unique(),
        items=events["item"].n_unique(),
        duplicate_rows=events.height - int(distinct.sum()),
        splits=[outcome.facts for outcome in outcomes],
        results=[result for outcome in outcomes for result in outcome.results],
        comparisons=[comparison for outcome in outcomes for comparison in outcome.comparisons],
        segments=[segment for outcome in outcomes for segment in outcome.segments],
        findings=findings
        + [
            Finding(
                code="no-list",
                group=f"{method} at {outcome.facts.split}",
                message=(
                    f"No recommendation for {counted(count, 'user')}, who count as misses. Check that the "
                    "ids agree."
                ),
            )
            for outcome in outcomes
            for method, count in outcome.unlisted.items()
            if count
        ],
        files=files + [_record(file, printable(file.name)) for file in others],
    )
    return results, [Path(named), *others] if os.path.exists(named) else others


def _catalogue_gaps(events: pl.DataFrame, catalogue: pl.DataFrame, path: Path) -> list[Finding]:
    used, listed = (frame["item"].unique().cast(pl.String) for frame in (events, catalogue))
    absent = used.filter(~used.is_in(listed.implode())).sort()
    if len(absent) == len(used):
        raise InputError(
            f"{path}: has none of the events' items, such as {absent[0]!r}. Check that the ids agree."
        )
    if absent.is_empty():
        return []
    message = (
        f"Lacks {counted(len(absent), 'item')} of the events, such as {absent[0]}; they count as unavailable."
    )
    return [Finding(code="not-in-catalogue", path=printable(path.name), message=message)]


def _record(path: Path, name: str) -> FileRecord:
    return FileRecord(path=name, size=path.stat().st_size, sha256=sha256_of(path))


def _score_files(protocol: Protocol) -> dict[str, Path]:
    """Each is FILE or NAME=FILE."""
    files: dict[str, Path] = {}
    for given in map(str, protocol.scores):
        name, _, file = ("", "", given) if os.path.exists(given) else given.rpartition("=")
        name = printable(name or Path(file).stem)
        if name in files or name in BUILT_IN_METHODS:
            raise InputError(f"--scores: the name {name} is taken. Write --scores NAME={file}.")
        files[name] = Path(file)
    return files


def _with_users_of(events: pl.DataFrame, scores: pl.DataFrame) -> pl.DataFrame:
    """An id that cannot be of the events' kind belongs to no user."""
    if "user" not in scores.columns:
        return scores
    return scores.with_columns(pl.col("user").cast(events["user"].dtype, strict=False)).drop_nulls("user")


def _first_of_each_row(events: pl.DataFrame) -> pl.Series:
    """Only rows whose hashes meet are compared in full, which is several times faster than comparing all."""
    hashes = events.drop("line").hash_rows().to_numpy()
    ordered = np.sort(hashes)
    suspects = events.filter(
        pl.Series(hashes).is_in(pl.Series(ordered[1:][ordered[1:] == ordered[:-1]]).implode())
    )
    repeats = suspects.filter(~pl.struct(pl.exclude("line")).is_first_distinct())
    return ~events["line"].is_in(repeats["line"].implode())
