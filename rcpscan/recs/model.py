"""The results of an evaluation. They are totals: no user, and no user's history, appears."""

from typing import Literal

from rcpscan.records.base import FileRecord, Finding, Record


class Metrics(Record):
    split: str
    method: str
    seed: int | None
    leaking: bool
    users: int
    hits: int
    hit_rate: float | None
    hit_low: float | None
    hit_high: float | None
    recall: float | None
    ndcg: float | None


class Segment(Metrics):
    segment: str


class Result(Metrics):
    coverage: float
    reachability: float
    hits_without_duplicates: int | None = None
    items: list[str] | None
    """The list itself, where every user gets the same one."""


class Comparison(Record):
    """A method's hits less the baseline's, on the same users."""

    split: str
    method: str
    seed: int | None
    baseline: str
    leaking: bool
    difference: float
    low: float | None
    high: float | None
    gained: int
    lost: int


class SplitFacts(Record):
    split: str
    cut: str | None
    history_events: int
    users: int
    target_pairs: int
    candidates: int
    reachability: float
    left_out: dict[str, int]
    """Users, by reason."""
    unavailable: dict[str, int]
    """Items, by reason."""
    unavailable_examples: dict[str, list[str]]
    tied_users: int | None
    leaked_users: int | None


class RecsResults(Record):
    recs_version: Literal[1, 2] = 2
    generator: str | None = None
    """Version 1 did not say."""
    source: str
    synthetic: bool
    protocol: Literal["time", "last", "random"]
    k: int
    targets: Literal["next", "all"]
    excludes_seen: bool
    has_catalogue: bool
    events: int
    users: int
    items: int
    duplicate_rows: int
    splits: list[SplitFacts]
    results: list[Result]
    comparisons: list[Comparison]
    segments: list[Segment]
    findings: list[Finding]
    files: list[FileRecord]
