"""Hit, Recall and NDCG at k: for each user, then averaged."""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import polars as pl

from rcpscan.recs.splits import PAIR, Split
from rcpscan.stats.intervals import wilson

_TRUE, _FALSE = ["1", "1.0", "true", "yes"], ["0", "0.0", "false", "no"]


def per_user(targets: pl.DataFrame, lists: pl.DataFrame, k: int) -> pl.DataFrame:
    """Gains are binary, discounted by log2(rank + 1), against an ideal list of at most k."""
    ideal = pl.Series(list(accumulate(1 / math.log2(rank + 1) for rank in range(1, k + 1))))
    found = targets.select(PAIR).join(lists, on=PAIR, how="left").sort("user", "rank")
    totals = found.group_by("user", maintain_order=True).agg(
        wanted=pl.len(), found=pl.col("rank").count(), gain=(1 / (pl.col("rank") + 1).log(2)).sum()
    )
    best = ideal.gather(totals["wanted"].clip(upper_bound=k) - 1)
    return totals.select(
        "user", hit=pl.col("found") > 0, recall=pl.col("found") / pl.col("wanted"), ndcg=pl.col("gain") / best
    )


def averaged(users: pl.DataFrame) -> dict[str, Any]:
    count, hits = users.height, int(users["hit"].sum())
    low, high = wilson(hits, count) if count else (None, None)
    # Summed exactly, so that the last digit does not depend on the number of threads.
    means = {name: math.fsum(users[name].to_list()) / count if count else None for name in ("recall", "ndcg")}
    return {
        "users": count,
        "hits": hits,
        "hit_rate": hits / count if count else None,
        "hit_low": low,
        "hit_high": high,
        **means,
    }


def segments(split: Split, targets: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each segment's name and its share of the targets."""
    if "flag" in split.held_out.columns:
        flag = pl.col("flag").cast(pl.String).str.to_lowercase().fill_null("empty")
        flag = (
            pl.when(flag.is_in(_TRUE))
            .then(pl.lit("all"))
            .when(flag.is_in(_FALSE))
            .then(pl.lit("none"))
            .otherwise(flag)
        )
        kind = pl.when(pl.col("flag").n_unique() > 1).then(pl.lit("mixed")).otherwise(pl.col("flag").first())
        kinds = split.held_out.select("user", flag=flag).group_by("user").agg(kind=kind)
        for (name,), part in sorted(
            targets.join(kinds, on="user").partition_by("kind", as_dict=True).items()
        ):
            yield f"flag: {name}", part
    if split.unavailable is not None:
        yield "items with history", targets.join(split.history, on="item", how="semi")
        yield "items without history", targets.join(split.history, on="item", how="anti")
