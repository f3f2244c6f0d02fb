"""The one evaluator: a split, a candidate rule, rankers and metrics."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from rcpscan.recs import metrics
from rcpscan.recs.items import Items, among
from rcpscan.recs.model import Comparison, Result, Segment, SplitFacts
from rcpscan.recs.rankers import top_lists
from rcpscan.recs.splits import PAIR, Split
from rcpscan.stats.intervals import paired_interval

_EXAMPLES = 5


class Method(NamedTuple):
    name: str
    score: Callable[[Split, pl.DataFrame], pl.DataFrame]
    """Called with the split and, for the control alone to use, all events."""
    seed: int | None = None
    leaks: Callable[[Split], bool] = lambda _: False


class Outcome(NamedTuple):
    facts: SplitFacts
    results: list[Result]
    comparisons: list[Comparison]
    segments: list[Segment]
    unlisted: dict[str, int]
    """For each method, the users to whom it recommended nothing."""


@dataclass
class Evaluator:
    methods: Sequence[Method]
    items: Items
    k: int
    exclude_seen: bool

    def targets_of(self, split: Split) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
        """All target pairs, the reachable ones, and those that the metrics count."""
        wanted = split.held_out.select(PAIR).unique()
        reachable = among(wanted, split.candidates)
        if self.exclude_seen:
            reachable = reachable.join(split.history, on=PAIR, how="anti")
        # What a catalogue rules out is no miss; what a method merely never saw is.
        return wanted, reachable, wanted if split.unavailable is None else reachable

    def lists(
        self, method: Method, split: Split, events: pl.DataFrame, targets: pl.DataFrame
    ) -> pl.DataFrame:
        users = targets.select(pl.col("user").unique())
        return top_lists(method.score(split, events), split, users, self.k, exclude_seen=self.exclude_seen)

    def hits(self, split: Split, events: pl.DataFrame) -> list[int]:
        targets = self.targets_of(split)[2]
        found = (
            self.lists(method, split, events, targets).join(targets, on=PAIR, how="semi")
            for method in self.methods
        )
        return [pairs["user"].n_unique() for pairs in found]

    def run(self, split: Split, events: pl.DataFrame, cut: str | None) -> Outcome:
        wanted, reachable, targets = self.targets_of(split)
        outcome = Outcome(_facts(split, self.items, cut, wanted, reachable, targets), [], [], [], {})
        parts = list(metrics.segments(split, targets))
        hits = []
        for method in self.methods:
            lists = self.lists(method, split, events, targets)
            users = metrics.per_user(targets, lists, self.k)
            hits.append(users["hit"])
            leaking = split.leaked_users is not None or method.leaks(split)
            identity = {"split": split.name, "method": method.name, "seed": method.seed, "leaking": leaking}
            coverage = lists["item"].n_unique() / max(outcome.facts.candidates, 1)
            shared = None if self.exclude_seen else _shared_list(lists, users.height, self.items)
            extra = {"coverage": coverage, "reachability": outcome.facts.reachability, "items": shared}
            outcome.results.append(Result.model_validate(identity | metrics.averaged(users) | extra))
            for name, part in parts:
                figures = metrics.averaged(metrics.per_user(part, lists, self.k))
                outcome.segments.append(Segment.model_validate(identity | figures | {"segment": name}))
            outcome.unlisted[method.name] = users.height - lists["user"].n_unique()
        baseline = next((index for index, result in enumerate(outcome.results) if not result.leaking), 0)
        outcome.comparisons.extend(
            _paired(result, own, outcome.results[baseline].method, hits[baseline])
            for result, own in zip(outcome.results, hits, strict=True)
            if result.method != outcome.results[baseline].method and result.users
        )
        return outcome


def _shared_list(lists: pl.DataFrame, users: int, items: Items) -> list[str] | None:
    places = lists.select("rank", "item").unique().sort("rank")
    is_shared = places["rank"].is_unique().all() and lists.height == places.height * users
    return items.names(places["item"]) if is_shared else None


def _paired(result: Result, hits: pl.Series, baseline: str, baseline_hits: pl.Series) -> Comparison:
    gained, lost = int((hits & ~baseline_hits).sum()), int((~hits & baseline_hits).sum())
    # Two shares differ by 100 points at most, which the normal interval does not know.
    low, high = (end and min(max(end, -1.0), 1.0) for end in paired_interval(gained, lost, result.users))
    identity = result.model_dump(include={"split", "method", "seed", "leaking"})
    return Comparison(
        **identity,
        baseline=baseline,
        difference=(gained - lost) / result.users,
        low=low,
        high=high,
        gained=gained,
        lost=lost,
    )


def _facts(
    split: Split,
    items: Items,
    cut: str | None,
    wanted: pl.DataFrame,
    reachable: pl.DataFrame,
    targets: pl.DataFrame,
) -> SplitFacts:
    users = targets["user"].n_unique()
    left_out = split.left_out | {"no reachable target": wanted["user"].n_unique() - users}
    reasons = (
        {}
        if split.unavailable is None
        else split.unavailable.sort("reason", "item").partition_by("reason", as_dict=True)
    )
    return SplitFacts(
        split=split.name,
        cut=cut,
        history_events=split.history.height,
        users=users,
        target_pairs=wanted.height,
        candidates=int(split.candidates.sum()),
        reachability=reachable.height / wanted.height,
        left_out={reason: count for reason, count in left_out.items() if count},
        unavailable={reason: rows.height for (reason,), rows in reasons.items()},
        unavailable_examples={
            reason: items.names(rows["item"].head(_EXAMPLES)) for (reason,), rows in reasons.items()
        },
        tied_users=split.tied_users,
        leaked_users=split.leaked_users,
    )
