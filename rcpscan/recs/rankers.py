"""Rankers. Each gives scores: of items for all users alike, or of items for each user."""

from fractions import Fraction
from importlib.util import find_spec

import numpy as np
import polars as pl

from rcpscan.errors import InputError
from rcpscan.recs.items import among
from rcpscan.recs.splits import PAIR, Split, before, time_range

RECENT_SHARE = Fraction(1, 5)
BPR_SETTINGS = {"factors": 12, "iterations": 6, "learning_rate": 0.04, "regularization": 0.01}
_SCORES_AT_ONCE = 10**7


def popularity(events: pl.DataFrame, split: Split) -> pl.DataFrame:
    counts = np.bincount(events["item"].to_numpy(), minlength=len(split.candidates))
    return pl.DataFrame({"score": counts}).with_row_index("item")


def recent_popularity(split: Split) -> pl.DataFrame:
    history = split.history.select("item", "time")
    if history.height:
        first, last = time_range(history)
        history = history.filter(~before("time", last - RECENT_SHARE * (last - first), history))
    return popularity(history, split)


def bpr(split: Split, seed: int, depth: int, *, exclude_seen: bool) -> pl.DataFrame:
    """Each user's best `depth` candidates. The history alone sizes the model, so no leak can move it."""
    if not find_spec("implicit"):
        raise InputError(
            "--method bpr needs the implicit library, which runs on Python 3.14 and has no build for 3.15 "
            'yet. In the clone, with Python 3.14, run: pip install ".[bpr]"'
        )
    from implicit.cpu.bpr import BayesianPersonalizedRanking
    from scipy.sparse import csr_matrix

    pairs = split.history.select(PAIR).unique().sort(PAIR)
    users, items = (pairs[name].unique().sort() for name in PAIR)
    rows = np.flatnonzero(users.is_in(split.held_out["user"].implode()).to_numpy())
    columns = np.flatnonzero(split.candidates[items.to_numpy()])
    if not (rows.size and columns.size):
        return pairs.clear().with_columns(score=pl.lit(0.0))
    cells = tuple(pairs[name].rank("dense").to_numpy() - 1 for name in PAIR)
    seen = csr_matrix((np.ones(pairs.height, np.float32), cells), (len(users), len(items)))
    # More threads would race, and give another model each time.
    model = BayesianPersonalizedRanking(**BPR_SETTINGS, random_state=seed, num_threads=1)
    model.fit(seen, show_progress=False)
    item_factors, depth, parts = model.item_factors[columns].T, min(depth, columns.size), []
    for batch in np.array_split(rows, min(rows.size * columns.size // _SCORES_AT_ONCE + 1, rows.size)):
        scores = model.user_factors[batch] @ item_factors
        if exclude_seen:
            scores[seen[batch][:, columns].nonzero()] = -np.inf
        best = np.argpartition(scores, -depth, axis=1)[:, -depth:]
        found = {"user": users[np.repeat(batch, depth)], "item": items[columns[best.ravel()]]}
        parts.append(pl.DataFrame(found | {"score": pl.Series(np.take_along_axis(scores, best, 1).ravel())}))
    return pl.concat(parts)


def top_lists(
    scores: pl.DataFrame, split: Split, users: pl.DataFrame, k: int, *, exclude_seen: bool
) -> pl.DataFrame:
    """user, item and rank from 1. Non-candidates go before the top k is taken; ties go to the smaller id."""
    scores = among(scores, split.candidates)
    if "user" in scores.columns:
        ranked = scores.join(users, on="user", how="semi").sort("score", "item", descending=[True, False])
    else:
        # A user needs no more of a shared ranking than k and one for each item already seen.
        seen = split.history if exclude_seen else split.history.clear()
        depths = users.join(seen.group_by("user").len(), on="user", how="left").select(
            "user", depth=pl.col("len").fill_null(0) + k
        )
        lowest = scores["score"].top_k(int(depths["depth"].top_k(1).sum())).min()
        order = scores.filter(pl.col("score") >= pl.lit(lowest)).sort(
            "score", "item", descending=[True, False]
        )
        places = depths.select(
            "user", place=pl.int_ranges(pl.col("depth").clip(upper_bound=order.height))
        ).explode("place")
        ranked = places.select("user").with_columns(order["item"].gather(places["place"]))
    if exclude_seen:
        ranked = ranked.join(split.history.select(PAIR), on=PAIR, how="anti", maintain_order="left")
    return ranked.select(*PAIR, rank=pl.int_range(1, pl.len() + 1).over("user")).filter(pl.col("rank") <= k)
