"""Every promise against the delivery."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rcpscan.analysis.accept import evidence
from rcpscan.analysis.accept.evidence import Known, incomplete
from rcpscan.analysis.accept.verdicts import verdict_on
from rcpscan.errors import InputError
from rcpscan.records.acceptance import BenchmarkVerdict, DeliveredRun, Promise, Terms
from rcpscan.records.base import Finding
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.rules.benchmarks import models_named, rules_for
from rcpscan.text import listed

# The delivery is scored afresh, and its reasons say these better.
_SUPERSEDED = ("too-few-runs", "no-score", "published-logs", "repeated-seed", "unreadable-run")


class Acceptance(NamedTuple):
    benchmarks: list[BenchmarkVerdict]
    runs: list[DeliveredRun]
    findings: list[Finding]


def acceptance_of(
    delivery: Dataset, bid: Sequence[Group], terms: Terms, known: Known, *, is_saved: bool
) -> Acceptance:
    doubts = list(evidence.of_the_source(delivery, terms, is_saved=is_saved))
    outcome, promised = Acceptance([], [], []), set()
    for promise in terms.promises:
        name = promise.benchmark or _only_benchmark(delivery.groups)
        groups, offered = _of(name, delivery.groups), _of(name, bid)
        promised |= {group.id for group in groups}
        own = list(doubts)
        if bid and not offered and not promise.benchmark:
            message = f"The bid has no run of {name}. Say which benchmark is promised: --promised NAME=TIME."
            own.append(incomplete("other-benchmark", message))
        verdict, runs = verdict_on(_blank(name, promise, terms), groups, known, own)
        outcome.benchmarks.append(verdict)
        outcome.runs.extend(runs)
        outcome.findings.extend([*_unlike_the_bid(verdict, offered), *_seeds_of_the_bid(runs, offered)])
    for group in delivery.groups:
        if group.id in promised:
            found = (each for each in group.findings if each.code not in _SUPERSEDED)
            outcome.findings.extend(each.but(group=group.id) for each in found)
        else:
            message = f"Nothing is promised of {group.rules.name}, so its runs are not judged."
            outcome.findings.append(Finding(code="not-promised", message=message, group=group.id))
    outcome.findings.extend(finding for part in delivery.sources for finding in part.findings)
    return outcome


def _of(name: str, groups: Sequence[Group]) -> list[Group]:
    return [group for group in groups if group.rules.model.casefold() in models_named(name)]


def _only_benchmark(groups: Sequence[Group]) -> str:
    judged = [group for group in groups if group.rules.targets] or groups[:1]
    names = sorted({group.rules.model: group.rules.name for group in judged}.values())
    if len(names) > 1:
        raise InputError(
            f"--promised: the delivery has {listed(names)}. Name each promise, like --promised "
            f"{names[0]}=9.5m."
        )
    return names[0]


def _blank(name: str, promise: Promise, terms: Terms) -> BenchmarkVerdict:
    return BenchmarkVerdict(
        benchmark=rules_for(name).name,
        verdict="incomplete",
        promised_minutes=promise.minutes,
        limit_minutes=min(promise.minutes * (1 + terms.tolerance), 1e17),
    )


def _unlike_the_bid(verdict: BenchmarkVerdict, offered: Sequence[Group]) -> Iterator[Finding]:
    for what, delivered, bids in (
        ("GPU count", verdict.gpus, {group.system.gpus for group in offered}),
        ("chip", verdict.chip, {group.chip for group in offered}),
    ):
        if delivered and bids and not bids & {None, delivered}:
            message = (
                f"The {what} of {verdict.benchmark} is {delivered}, and in the bid "
                f"{listed(sorted(map(str, bids)), 3)}."
            )
            yield Finding(code="unlike-the-bid", message=message, stage="asked")


def _seeds_of_the_bid(runs: Sequence[DeliveredRun], offered: Sequence[Group]) -> Iterator[Finding]:
    seeds = {run.seed for group in offered for run in group.runs} - {None}
    if count := sum(run.seed in seeds and run.use in ("averaged", "dropped") for run in runs):
        message = (
            f"{count} of {len(runs)} runs have a seed of the bid's, as its logs with edited times would."
        )
        yield Finding(code="seeds-of-the-bid", message=message, stage="asked")
