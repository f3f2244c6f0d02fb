"""The catalogue's Parquet tables: groups, runs, files and findings. A row's `source` is its round."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from rcpscan.records.base import FileRecord, Finding
from rcpscan.records.dataset import Measurements, Origin
from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.rules.book import Publication, Rulebook
from rcpscan.store.projection import group_from, measured_columns
from rcpscan.store.results import MeasuredRow

FOLDER = Path(__file__).parent
_NOT_KEPT = {"sha256", "curve", "minutes_at_targets", "minutes_without_early_evaluations"}


def frames_of(rounds: Sequence[Measurements]) -> dict[str, pl.DataFrame]:
    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for part in rounds:
        source = {"source": part.origin.name}
        rows["files"] += [source | vars(file) | {"sha256": bytes.fromhex(file.sha256)} for file in part.files]
        rows["findings"] += [source | vars(finding) for finding in part.findings]
        for group in part.groups:
            owner = source | {"group": group.id}
            row = MeasuredRow(**measured_columns(group)).model_dump() | source
            rows["groups"].append(row | {"hyperparameters": json.dumps(row["hyperparameters"])})
            # A seed may be text, or too large for any column of numbers.
            rows["runs"] += [
                run.model_dump(mode="json", exclude=_NOT_KEPT) | owner | {"seed": json.dumps(run.seed)}
                for run in group.runs
            ]
            rows["findings"] += [
                vars(each) | owner for each in (*group.findings, *group.convergence_findings)
            ]
    return {name: pl.DataFrame(own, infer_schema_length=None, strict=False) for name, own in rows.items()}


def _table(name: str, sources: Collection[str] = ()) -> pl.LazyFrame:
    rows = pl.scan_parquet(FOLDER / f"{name}.parquet", glob=False)
    return rows.filter(pl.col("source").is_in(list(sources))) if sources else rows


def _files(sources: Collection[str] = ()) -> pl.LazyFrame:
    return _table("files", sources).with_columns(pl.col("sha256").bin.encode("hex"))


def origin_of(publication: Publication, book: Rulebook) -> Origin:
    return Origin(
        name=publication.name,
        repository=publication.repository,
        commit=publication.commit,
        retrieved=book.retrieved,
        catalogued=True,
    )


def load_rounds(
    publications: Sequence[Publication], book: Rulebook, models: Collection[str] = ()
) -> list[Measurements]:
    """With `models`, those alone; or all, if there are none, so that a filter can list what there is."""
    names = [each.name for each in publications]
    rows = _table("groups", names).collect()
    if (chosen := rows.filter(pl.col("model").is_in(list(models)))).height:
        rows = chosen
    groups = _groups(rows, book)
    files: dict[str, list[FileRecord]] = defaultdict(list)
    listing = _files(names).collect()
    if chosen.height:
        folders = pl.concat(
            [chosen["id"], chosen["org"] + "/systems/" + chosen["system"] + ".json"]
        ).implode()
        listing = listing.filter(
            pl.col("path").str.replace(r"(/power/[^/]+)?/([^/]+\.txt|scaling\.json)$", "").is_in(folders)
        )
    for source, path, size, sha256 in listing.iter_rows():
        files[source].append(FileRecord(path=path, size=size, sha256=sha256))
    findings = defaultdict(list)
    for row in _table("findings", names).filter(pl.col("group").is_null()).collect().iter_rows(named=True):
        findings[row.pop("source")].append(Finding(**row))
    return [
        Measurements(
            origin_of(each, book),
            tuple(files[each.name]),
            tuple(groups[each.name]),
            tuple(findings[each.name]),
        )
        for each in publications
    ]


def results_with(marks: Collection[str], book: Rulebook) -> list[Group]:
    """The results that hold any of these logs or runs, oldest first, each with its round as its source."""
    paths = _files().filter(pl.col("sha256").is_in(list(marks)))
    by_hash = paths.select("source", id=pl.col("path").str.replace("/[^/]+$", ""))
    by_run = _table("runs").filter(pl.col("fingerprint").is_in(list(marks))).select("source", id="group")
    groups = _table("groups", [each.name for each in book.catalogued])
    rows = groups.join(pl.concat([by_hash, by_run]), on=["source", "id"], how="semi", maintain_order="left")
    return [group for own in _groups(rows.collect(), book).values() for group in own]


def submitters() -> list[str]:
    return _table("groups").select("org").unique().collect()["org"].to_list()


def _groups(rows: pl.DataFrame, book: Rulebook) -> dict[str, list[Group]]:
    names, wanted = rows["source"].unique().to_list(), rows.lazy().select("source", group="id")

    def of_these(name: str) -> pl.LazyFrame:
        return _table(name, names).join(wanted, on=["source", "group"], how="semi", maintain_order="left")

    hashed = of_these("runs").join(_files(names).drop("size"), on=["source", "path"], maintain_order="left")
    runs, findings, groups = defaultdict(list), defaultdict(list), defaultdict(list)
    for row in hashed.collect().iter_rows(named=True):
        row["seed"] = json.loads(row["seed"])
        key = row.pop("source"), row["group"]
        runs[key].append(Run(**{name: value for name, value in row.items() if value is not None}))
    for row in of_these("findings").collect().iter_rows(named=True):
        findings[row.pop("source"), row["group"]].append(Finding(**row))
    for row in rows.iter_rows(named=True):
        key = row["source"], row["id"]
        measured = MeasuredRow(**row | {"hyperparameters": json.loads(row["hyperparameters"])})
        groups[row["source"]].append(group_from(measured, tuple(runs[key]), findings[key], book))
    return groups
