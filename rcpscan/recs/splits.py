"""Splits: what a method may learn from, what it must find, and what it may recommend."""

import math
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
import polars as pl

from rcpscan.errors import InputError
from rcpscan.recs.items import Mask, mask_of

PAIR = ("user", "item")


class NoTargets(InputError):
    """The events leave no user to evaluate."""


@dataclass
class Split:
    name: str
    history: pl.DataFrame
    held_out: pl.DataFrame
    """The target events."""
    candidates: Mask
    cut: Fraction | None = None
    left_out: dict[str, int] = field(default_factory=dict)
    unavailable: pl.DataFrame | None = None
    """item and reason, where a catalogue applies."""
    tied_users: int | None = None
    leaked_users: int | None = None


def before(column: str, moment: Fraction, frame: pl.DataFrame) -> pl.Expr:
    """Exact for integer times, which as nanoseconds are too long for a float."""
    return pl.col(column) < (math.ceil(moment) if frame[column].dtype.is_integer() else float(moment))


def time_range(events: pl.DataFrame) -> tuple[Fraction, Fraction]:
    first, last = events.select(first=pl.col("time").min(), last=pl.col("time").max()).row(0)
    return Fraction(first), Fraction(last)


def at_cut(
    events: pl.DataFrame,
    item_count: int,
    name: str,
    cut: Fraction,
    catalogue: pl.DataFrame | None,
    region: str | None,
    *,
    next_only: bool,
) -> Split:
    """An event exactly at the cut is in the future."""
    is_past = before("time", cut, events)
    history, future = events.filter(is_past), events.filter(~is_past)
    earlier, later = history["user"].unique(), future["user"].unique()
    both = int(later.is_in(earlier.implode()).sum())
    left_out = {"no event after the cut": len(earlier) - both}
    if catalogue is None:
        left_out["no event before the cut"] = len(later) - both
        future = future.filter(pl.col("user").is_in(earlier.implode())) if both < len(later) else future
    if future.is_empty():
        sides = "after it" if catalogue is not None else "on both sides of it"
        raise NoTargets(
            f"At the cut {name}, no user has events {sides}. Choose another --cut, or --split last."
        )
    if next_only:
        future = future.filter(pl.col("time") == pl.col("time").min().over("user"))
    split = Split(name, history, future, mask_of(history, item_count), cut, left_out)
    if catalogue is not None:
        status = _availability(catalogue, events, cut, region)
        split.candidates = mask_of(status.filter(pl.col("reason").is_null()), item_count)
        split.unavailable = status.drop_nulls("reason")
    return split


def _availability(
    catalogue: pl.DataFrame, events: pl.DataFrame, cut: Fraction, region: str | None
) -> pl.DataFrame:
    """An item with several rows, for regions or periods, is available if any row says so."""
    regions = pl.col("region").str.to_lowercase().str.extract_all(r"[^,;|\s]+")
    elsewhere = ~regions.list.contains(region.lower()) if region else pl.lit(False)
    reason = (
        pl.when(elsewhere)
        .then(pl.lit("not offered in the region"))
        .when(_after("published", cut, catalogue))
        .then(pl.lit("not yet published"))
        .when(~_after("withdrawn", cut, catalogue))
        .then(pl.lit("withdrawn"))
    )
    listed = (
        catalogue.select("item", reason=reason).sort("reason", nulls_last=False).unique("item", keep="first")
    )
    unlisted = events.select(pl.col("item").unique()).join(listed, on="item", how="anti")
    return pl.concat([listed, unlisted.with_columns(reason=pl.lit("not in the catalogue"))])


def _after(column: str, moment: Fraction, frame: pl.DataFrame) -> pl.Expr:
    return pl.col(column) > (math.floor(moment) if frame[column].dtype.is_integer() else float(moment))


def leave_last_out(events: pl.DataFrame, item_count: int) -> Split:
    """Of a user's events tied for last, the first in the file is held out."""
    last = events.filter(pl.col("time") == pl.col("time").max().over("user"))
    split = _hold_out(events, item_count, "last", last.unique("user", keep="first"))
    split.tied_users = last.filter(pl.col("user").is_duplicated())["user"].n_unique()
    return split


def random_hold_out(events: pl.DataFrame, item_count: int, seed: int) -> Split:
    """A control: it trains on what users did after the event that it asks for."""
    shuffled = events[np.random.default_rng(seed).permutation(events.height)]
    split = _hold_out(events, item_count, "random", shuffled.unique("user", keep="first"))
    latest = split.history.group_by("user").agg(latest=pl.col("time").max())
    split.leaked_users = (
        split.held_out.join(latest, on="user").filter(pl.col("latest") > pl.col("time")).height
    )
    return split


def _hold_out(events: pl.DataFrame, item_count: int, name: str, picks: pl.DataFrame) -> Split:
    active = events.group_by("user").len().filter(pl.col("len") > 1)
    held_out = picks.join(active, on="user", how="semi")
    if held_out.is_empty():
        raise NoTargets("No user has two events, so none can be held out. Check the user column.")
    history = events.filter(~pl.col("line").is_in(held_out["line"].implode()))
    left_out = {"a single event": picks.height - held_out.height}
    return Split(name, history, held_out, mask_of(events, item_count), left_out=left_out)
