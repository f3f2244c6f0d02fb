"""The catalogue's Parquet tables: groups, runs, files and findings. A row's `source` is its round."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

import polars as pl

from rcpscan.grouping import gathered
from rcpscan.records.base import FileRecord, Finding
from rcpscan.records.dataset import Measurements, Origin
from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.rules.book import Publication, Rulebook
from rcpscan.store.projection import group_from
from rcpscan.store.results import MeasuredRow

FOLDER = Path(__file__).parent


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
    listing = _files(names).collect()
    if chosen.height:
        folders = pl.concat(
            [chosen["id"], chosen["org"] + "/systems/" + chosen["system"] + ".json"]
        ).implode()
        listing = listing.filter(
            pl.col("path").str.replace(r"(/power/[^/]+)?/([^/]+\.txt|scaling\.json)$", "").is_in(folders)
        )
    files = gathered((row.pop("source"), FileRecord(**row)) for row in listing.iter_rows(named=True))
    general = _table("findings", names).filter(pl.col("group").is_null()).collect()
    findings = gathered((row.pop("source"), Finding(**row)) for row in general.iter_rows(named=True))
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
