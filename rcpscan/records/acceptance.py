"""A delivery held to its promise: accept.json."""

from typing import Literal

from rcpscan.records.base import Count, Figure, Finding, Positive, Record, Sha256
from rcpscan.records.convergence import Verdict
from rcpscan.records.dataset import Origin
from rcpscan.records.standings import Reason, Ruling


class Promise(Record):
    benchmark: str | None
    """None stands for the delivery's only benchmark."""
    minutes: Positive


class Terms(Record):
    """What the buyer asked."""

    promises: list[Promise]
    tolerance: Figure = 0
    filters: dict[str, list[str]] = {}
    title: str | None = None


class DeliveredRun(Record):
    benchmark: str
    path: str
    attempt: Count
    seed: int | str | None
    minutes: Positive | None
    """From run_start to run_stop."""
    use: str
    """What the score makes of it."""
    sha256: Sha256


class BenchmarkVerdict(Record):
    benchmark: str
    verdict: Ruling
    promised_minutes: Positive
    limit_minutes: Positive
    score_minutes: Positive | None = None
    score_raw_minutes: Positive | None = None
    scaling_factor: Positive | None = None
    runs: Count = 0
    """Distinct runs that have ended, and are neither the bid's nor published."""
    runs_required: Count | None = None
    rcp_verdict: Verdict | None = None
    round: str | None = None
    """Whose RCP table gave the factor."""
    round_origin: str | None = None
    target: str | None = None
    system: str | None = None
    chip: str | None = None
    gpus: Count | None = None
    batch_size: Count | None = None
    reasons: list[Reason] = []


class AcceptResults(Record):
    accept_version: Literal[1, 2] = 2
    generator: str
    verdict: Ruling
    terms: Terms
    benchmarks: list[BenchmarkVerdict]
    runs: list[DeliveredRun]
    delivery: list[Origin]
    delivery_files: Count
    delivery_sha256: Sha256
    """Of the files' own hashes, sorted, one to a line."""
    bid: list[Origin]
    bid_sha256: Sha256 | None
    compared_with: list[str] = []
    """The published rounds whose runs would have been recognised."""
    notices: list[str]
    findings: list[Finding]
