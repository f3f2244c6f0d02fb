"""What the user asked to evaluate, turned into splits and methods."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Literal

import polars as pl

from rcpscan.errors import InputError
from rcpscan.files import Named
from rcpscan.recs import rankers, splits
from rcpscan.recs.clock import Clock
from rcpscan.recs.evaluator import Method
from rcpscan.recs.inputs import Scores
from rcpscan.recs.splits import Split
from rcpscan.settings.quantities import parse_number

BUILT_IN_METHODS = ("popularity", "recent", "future", "bpr")
_DEFAULT_CUTS = ("60%", "70%", "80%")
_LARGEST_K, _MOST_SEEDS = 1000, 100


@dataclass(frozen=True)
class Protocol:
    """Each field has the meaning of the command-line option of the same name."""

    split: Literal["time", "last", "random"] = "time"
    cuts: Sequence[str | float] = ()
    k: int = 10
    methods: Sequence[str] = ()
    seeds: int = 5
    targets: Literal["next", "all"] | None = None
    exclude_seen: bool | None = None
    scores: Sequence[Named] = ()
    trained_until: str | None = None
    catalogue: Named | None = None
    region: str | None = None
    user_column: str | None = None
    item_column: str | None = None
    time_column: str | None = None
    flag_column: str | None = None
    date_format: str | None = None

    def __post_init__(self) -> None:
        for name in ("cuts", "methods", "scores"):
            if isinstance(value := getattr(self, name), str | float | int | os.PathLike):
                object.__setattr__(self, name, [value])
        unknown = sorted(set(self.method_names) - set(BUILT_IN_METHODS))
        for is_wrong, message in (
            (self.split not in ("time", "last", "random"), "--split is time, last or random"),
            (self.targets not in (None, "next", "all"), "--targets is next or all"),
            (not 1 <= self.k <= _LARGEST_K, f"-k lies between 1 and {_LARGEST_K}"),
            (not 1 <= self.seeds <= _MOST_SEEDS, f"--seeds lies between 1 and {_MOST_SEEDS}"),
            (unknown, f"--method: no method {', '.join(unknown)}. Choose from {', '.join(BUILT_IN_METHODS)}"),
            (
                self.split != "time"
                and (self.cuts or self.catalogue or self.targets or "recent" in self.method_names),
                "--cut, --catalogue, --targets and --method recent need a moment in time. Use --split time",
            ),
            (self.region and not self.catalogue, "--region needs a --catalogue"),
        ):
            if is_wrong:
                raise InputError(f"{message}.")

    @property
    def method_names(self) -> list[str]:
        asked = [name.strip().lower() for each in self.methods for name in each.split(",")]
        return list(
            dict.fromkeys(asked or (BUILT_IN_METHODS[:3] if self.split == "time" else BUILT_IN_METHODS[:1]))
        )

    @property
    def target_rule(self) -> Literal["next", "all"]:
        return self.targets or ("all" if self.catalogue else "next")

    @property
    def excludes_seen(self) -> bool:
        return self.split != "time" if self.exclude_seen is None else self.exclude_seen


def splitters(
    protocol: Protocol, events: pl.DataFrame, clock: Clock, catalogue: pl.DataFrame | None
) -> list[Callable[[pl.DataFrame, int], Split]]:
    """Functions, so that the same splits can be made again of the events without their duplicates."""
    if protocol.split != "time":
        return [
            splits.leave_last_out if protocol.split == "last" else partial(splits.random_hold_out, seed=0)
        ]
    if catalogue is not None and not protocol.region and catalogue["region"].drop_nulls().len():
        raise InputError(
            f"{protocol.catalogue}: has regions. Choose one with --region NAME, or ignore them with "
            "--region any."
        )
    region = None if (protocol.region or "any").lower() == "any" else protocol.region
    cuts = dict(_cut(str(text), events, clock) for text in protocol.cuts or _DEFAULT_CUTS)
    rules = {"catalogue": catalogue, "region": region, "next_only": protocol.target_rule == "next"}
    return [partial(splits.at_cut, name=name, cut=cut, **rules) for name, cut in cuts.items()]  # type: ignore[arg-type]


def _cut(text: str, events: pl.DataFrame, clock: Clock) -> tuple[str, Fraction]:
    try:
        share = Fraction(str(parse_number(text.removesuffix("%")))) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = Fraction(0)
    if not 0 < share < 1:
        if text.endswith("%"):
            raise InputError(f"--cut: {text} lies outside the time range. Give a share between 0% and 100%.")
        moment = clock.moment(text, "--cut")
        return clock.show(moment), moment
    first, last = splits.time_range(events)
    return f"{float(share) * 100:g}%", first + share * (last - first)


def methods_of(protocol: Protocol, scores: list[Scores], clock: Clock) -> list[Method]:
    def bpr(seed: int, split: Split, _: pl.DataFrame) -> pl.DataFrame:
        return rankers.bpr(split, seed, protocol.k, exclude_seen=protocol.excludes_seen)

    known = {
        "popularity": [Method("popularity", lambda split, _: rankers.popularity(split.history, split))],
        "recent": [Method("recent", lambda split, _: rankers.recent_popularity(split))],
        "future": [
            Method("future", lambda split, events: rankers.popularity(events, split), leaks=lambda _: True)
        ],
        "bpr": [Method("bpr", partial(bpr, seed), seed) for seed in range(protocol.seeds)],
    }
    return [method for name in protocol.method_names for method in known[name]] + [
        _from_file(each, clock) for each in scores
    ]


def _from_file(scores: Scores, clock: Clock) -> Method:
    def score(split: Split, _: pl.DataFrame) -> pl.DataFrame:
        if split.cut is not None and scores.trained_until > split.cut:
            raise InputError(
                f"The scores {scores.name} were trained on data until {clock.show(scores.trained_until)}, "
                f"after the cut at {clock.show(split.cut)}. Choose a later --cut, or retrain the model."
            )
        return scores.rows

    def leaks(split: Split) -> bool:
        """With no common cut, data from the first target's time on may hold the answers."""
        return split.cut is None and scores.trained_until >= splits.time_range(split.held_out)[0]

    return Method(scores.name, score, leaks=leaks)
