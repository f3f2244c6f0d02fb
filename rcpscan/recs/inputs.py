"""Events, catalogues and a model's scores, from Parquet or delimited text."""

import re
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import polars as pl

from rcpscan import limits
from rcpscan.errors import InputError
from rcpscan.files import explain_os_errors
from rcpscan.recs.clock import Clock, UnreadableTime, read_times
from rcpscan.recs.sheets import open_text, read_rows, read_sheet
from rcpscan.tabular import Names, match_headings

_USER = ("user", "user_id", "uid", "customer_id", "customer", "visitor_id")
_ITEM = ("item", "item_id", "iid", "movie_id", "product_id", "track_id", "article_id", "product", "sku")
_EVENTS = {
    "user": _USER,
    "item": _ITEM,
    "time": ("time", "timestamp", "datetime", "ts", "event_time", "created_at", "date"),
    "flag": ("flag", "is_organic"),
}
_CATALOGUE = {
    "item": _ITEM,
    "published": ("published", "published_at", "available_from", "release_date", "released"),
    "withdrawn": ("withdrawn", "withdrawn_at", "available_until"),
    "region": ("region", "regions"),
}
_SCORES = {
    "user": _USER,
    "item": _ITEM,
    "score": ("score", "prediction"),
    "rank": ("rank", "position"),
    "trained_until": ("trained_until",),
}
_MOVIELENS_ROW = re.compile(r"\d+(\t|::)\d+\1[\d.]+\1\d+\s")


class Events(NamedTuple):
    rows: pl.DataFrame
    """user, item, time, line, perhaps flag, and whatever else tells two rows apart."""
    clock: Clock


class Scores(NamedTuple):
    name: str
    rows: pl.DataFrame
    """item, score (higher is better) and, unless all users share one list, user."""
    trained_until: Fraction


def read_events(path: Path, columns: Mapping[str, str], date_format: str | None) -> Events:
    names = _EVENTS | {column: (heading,) for column, heading in columns.items()}
    advice = "Name them with --user-column, --item-column and --time-column."
    rows = _table(path, names, {"user", "item", "time", *columns}, advice)
    times, clock = _located(path, rows, lambda: read_times(rows["time"], date_format))
    return Events(rows.with_columns(as_ids(rows["user"]), as_ids(rows["item"]), time=times), clock)


def read_catalogue(path: Path, columns: Mapping[str, str], clock: Clock) -> pl.DataFrame:
    rows = _table(path, _also(_CATALOGUE, columns), ("item", "published"), "Head the columns: item,published")
    absent = [
        pl.lit(None, pl.String).alias(name) for name in ("withdrawn", "region") if name not in rows.columns
    ]
    rows = rows.with_columns(absent)
    published = _located(path, rows, lambda: clock.convert(rows["published"]))
    withdrawn = _located(path, rows, lambda: clock.convert(rows["withdrawn"]))
    return rows.select(as_ids(rows["item"]), published, withdrawn, pl.col("region").cast(pl.String))


def read_scores(
    name: str, path: Path, columns: Mapping[str, str], clock: Clock, trained_until: str | None
) -> Scores:
    rows = _table(path, _also(_SCORES, columns), ("item",), "Head the columns: user,item,score (or rank)")
    column = next((each for each in ("score", "rank") if each in rows.columns), None)
    if column is None:
        raise InputError(f"{path}: has no score or rank column. Head the columns: user,item,score (or rank)")
    values = rows[column].cast(pl.String).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    keys = [key for key in ("user", "item") if key in rows.columns]
    _require(path, rows, keys)
    if "user" not in keys:
        _refuse_hidden_users(path, rows)
    rows = rows.with_columns(
        *(as_ids(rows[key]) for key in keys), score=values if column == "score" else -values
    )
    _refuse(
        path,
        rows,
        ~pl.col("score").is_finite().fill_null(False),
        f"the {column} is no finite number. Correct it",
    )
    rows = rows.unique([*keys, "score"], keep="first", maintain_order=True)
    _refuse(
        path,
        rows,
        ~pl.struct(keys).is_first_distinct(),
        f"a second {column} for the same {' and '.join(keys)}. Keep one",
    )
    ends = [clock.moment(trained_until, "--trained-until")] if trained_until else []
    if "trained_until" in rows.columns:
        ends += map(
            Fraction, _located(path, rows, lambda: clock.convert(rows["trained_until"])).drop_nulls().top_k(1)
        )
    if not ends:
        raise InputError(
            f"{path}: say when the model's training data ends, with --trained-until or a column of that name."
        )
    return Scores(name, rows.select(*keys, "score"), max(ends))


def _refuse_hidden_users(path: Path, rows: pl.DataFrame) -> None:
    """One list for all has each item and each rank once. Rows that repeat one are told apart by something."""
    distinct = rows.unique(pl.exclude("line"), keep="first", maintain_order=True)
    if any(name.startswith("column_") for name in rows.columns):
        for name in ("item", "rank") if "rank" in rows.columns else ("item",):
            problem = f"the {name} comes again, and no column names a user. Head that column user"
            _refuse(
                path, distinct, ~pl.col(name).is_first_distinct(), f"{problem}, or remove the other columns"
            )


def as_ids(column: pl.Series) -> pl.Series:
    """Whole numbers where all are, so that the smaller id is the smaller number; else text. 007 is not 7."""
    if column.dtype.is_integer() and (whole := column.cast(pl.Int64, strict=False)).null_count() == 0:
        return whole
    text = column.cast(pl.String)
    whole = text.cast(pl.Int64, strict=False)
    if whole.has_nulls():
        # A spreadsheet may have saved 12 as 12.0 or 1.2E+01. Long numbers lose digits that way.
        text = text.str.normalize("NFKC")
        numbers = text.cast(pl.Float64, strict=False)
        whole = numbers.set((numbers != numbers.round()) | (numbers.abs() >= 1e11), None).cast(
            pl.Int64, strict=False
        )
    return text if whole.has_nulls() or text.str.contains(r"^(\+|-?0\d|-0)").any() else whole


def _table(path: Path, names: Names, required: Collection[str], advice: str) -> pl.DataFrame:
    with explain_os_errors(f"cannot read {path}"), path.open("rb") as stream:
        limits.check_size(
            str(path), path.stat().st_size, limits.FILE_BYTES, "Evaluate a sample of the users."
        )
        head = stream.read(4)
    required = [name for name in names if name in required]
    rows = (_parquet if head == b"PAR1" else _delimited)(path, names, required, advice)
    if rows.is_empty() or not set(required) <= set(rows.columns):
        raise InputError(f"{path}: has no rows with {', '.join(required)}. {advice}")
    _require(path, rows, required)
    return rows


def _delimited(path: Path, names: Names, required: list[str], advice: str) -> pl.DataFrame:
    text = open_text(path)
    if "time" in names and (row := _MOVIELENS_ROW.match("".join(text.top[:1]))):
        # MovieLens has no header: user, item, rating, time. Its `::` reads as `:` with empty cells between.
        step = len(row[1])
        rows = read_rows(text, row[1][0], 3 * step + 1, 0)
        return rows.rename({"column_0": "user", f"column_{step}": "item", f"column_{3 * step}": "time"})
    return read_sheet(text, names, required, advice)


def _also(names: Names, columns: Mapping[str, str]) -> Names:
    """The headings that the user named for the events come first, and the usual ones still do."""
    return {name: (columns[name], *usual) if name in columns else usual for name, usual in names.items()}


def _parquet(path: Path, names: Names, required: list[str], advice: str) -> pl.DataFrame:
    try:
        rows = pl.read_parquet(path, glob=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{path}: not readable Parquet ({str(error)[:120]}). Export it again.") from None
    found = {index: name for name, index in match_headings(rows.columns, names, path).items()}
    rows.columns = [found.get(index, f"column_{index}") for index in range(rows.width)]
    for name in found.values():
        if rows[name].dtype.is_nested() or rows[name].dtype == pl.Binary:
            raise InputError(
                f"{path}: the {name} column holds lists or bytes. Export one row for each event or item."
            )
    if not set(required) <= set(rows.columns):
        raise InputError(
            f"{path}: lacks a column for "
            f"{', '.join(name for name in required if name not in rows.columns)}. {advice}"
        )
    return rows.with_columns(line=pl.int_range(pl.len()) + 1)


def _require(path: Path, rows: pl.DataFrame, columns: Collection[str]) -> None:
    for name in columns:
        if rows[name].has_nulls():
            _refuse(path, rows, pl.col(name).is_null(), f"the {name} is empty. Fill it in, or remove the row")


def _refuse(path: Path, rows: pl.DataFrame, is_bad: pl.Expr, problem: str) -> None:
    if (bad := rows.filter(is_bad)).height:
        raise InputError(f"{path}:{bad['line'][0]}: {problem}.")


def _located[T](path: Path, rows: pl.DataFrame, read: Callable[[], T]) -> T:
    try:
        return read()
    except UnreadableTime as error:
        raise InputError(f"{path}:{rows['line'][error.index]}: {error}.") from None
