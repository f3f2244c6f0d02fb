"""What a set of logs fails or does not show, and which command acts on what."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Literal

from rcpscan.records.base import Count, Figure, Record

Ruling = Literal["accepted", "rejected", "incomplete"]


class Fault(StrEnum):
    # The logs are no evidence, whatever their times.
    SAVED_RESULTS = "saved-results"
    NOT_READ = "not-read"
    FILTERED = "filtered"
    UNKNOWN_BENCHMARK = "unknown-benchmark"
    OTHER_BENCHMARK = "other-benchmark"
    NO_RUNS = "no-runs"
    NOT_NEW = "not-new"
    RUNS_WITHHELD = "runs-withheld"
    OTHER_TARGET = "other-target"
    OPEN_DIVISION = "open-division"
    UNREADABLE = "unreadable"
    BENCHMARK_IN_DOUBT = "benchmark-in-doubt"
    MIXED = "mixed"
    REPEATED_SEED = "repeated-seed"
    OFF_THE_CLOCK = "off-the-clock"
    TOO_FEW_RUNS = "too-few-runs"
    UNFINISHED = "unfinished"
    # They are evidence, and leave no score.
    RUNS_FAILED = "runs-failed"
    # They have a score, which does not stand or is not enough.
    RCP = "rcp"
    RCP_UNTESTED = "rcp-untested"
    ROUND_IN_DOUBT = "round-in-doubt"
    NO_SCORE = "no-score"
    TOO_SLOW = "too-slow"


class Reason(Record):
    code: Fault
    verdict: Literal["rejected", "incomplete"] = "incomplete"
    """Whether the logs fail the requirement, or do not show it."""
    path: str | None = None
    line: Count | None = None
    names: list[str] = []
    """The files, seeds, settings or rounds concerned."""
    found: Figure | None = None
    allowed: Figure | None = None
    detail: str | None = None
    message: str = ""
    """For people, from reports/reasons.py. Nothing is decided by it."""


Use = Literal["note", "choice", "evidence", "rcp", "bid", "accept"]
_SHORT = {Fault.TOO_FEW_RUNS, Fault.UNFINISHED}
ACTS_ON: dict[Use, set[Fault]] = {
    # `summary` warns of these. The others have a finding of their own, or are what the user asked for.
    "note": _SHORT | {Fault.MIXED, Fault.REPEATED_SEED, Fault.OFF_THE_CLOCK, Fault.RUNS_FAILED},
    # A score with one of these is shown, and never chosen.
    "choice": _SHORT,
    # A plan sets no unreviewed runs with one of these against published results.
    "evidence": {Fault.RCP, Fault.MIXED, Fault.REPEATED_SEED, Fault.OFF_THE_CLOCK},
    "rcp": {Fault.RCP},
    # A vendor may bid with a published result, and must deliver new runs.
    "bid": set(Fault) - {Fault.NOT_NEW},
    "accept": set(Fault),
}
_OF_THE_SCORE = {Fault.RCP, Fault.RCP_UNTESTED, Fault.ROUND_IN_DOUBT, Fault.NO_SCORE, Fault.TOO_SLOW}


def acted_on(use: Use, reasons: Iterable[Reason]) -> list[Reason]:
    return [reason for reason in reasons if reason.code in ACTS_ON[use]]


def decisive(reasons: Sequence[Reason]) -> list[Reason]:
    """Logs that are no evidence neither keep a promise nor break it, and failed runs leave no score."""
    before_the_score = [reason for reason in reasons if reason.code not in _OF_THE_SCORE]
    doubts = [reason for reason in before_the_score if reason.code != Fault.RUNS_FAILED]
    return doubts or before_the_score or list(reasons)


def worst(rulings: Iterable[Ruling]) -> Ruling:
    return min(rulings, key=["rejected", "incomplete", "accepted"].index, default="accepted")


def ruling_on(reasons: Sequence[Reason]) -> Ruling:
    return worst(reason.verdict for reason in decisive(reasons))
