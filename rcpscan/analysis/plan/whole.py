"""A whole plan from a dataset."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rcpscan.analysis.contests import later_rounds_finding
from rcpscan.analysis.labels import labels_of
from rcpscan.analysis.plan.evidence import Benchmark, is_on_offer, unusable_because
from rcpscan.analysis.plan.offers import BidLogs
from rcpscan.analysis.plan.picks import is_wanted, options_and_pick
from rcpscan.analysis.plan.typical import trend_of
from rcpscan.analysis.plan.workload import years_of
from rcpscan.errors import InputError
from rcpscan.records.base import Finding
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.records.plans import Pick, PlanOption, TrendPoint, Unanswered, Year
from rcpscan.records.settings import Settings
from rcpscan.rules.benchmarks import UNCONFIRMED, models_named
from rcpscan.rules.chips import fits
from rcpscan.text import listed, nearest


class Plan(NamedTuple):
    evidence: list[Group]
    picks: list[Pick]
    options: list[PlanOption]
    unanswered: list[Unanswered]
    years: list[Year]
    trend: list[TrendPoint]
    findings: list[Finding]


def plan_of(dataset: Dataset, logs: BidLogs, settings: Settings) -> Plan:
    benchmarks, findings = _benchmarks(dataset, settings)
    _require_chips(benchmarks, settings)
    picks = []
    options: list[PlanOption] = []
    unanswered: list[Unanswered] = []
    trend: list[TrendPoint] = []
    for benchmark in benchmarks:
        own, pick, lacking = options_and_pick(benchmark, logs, settings)
        options, unanswered = options + own, unanswered + lacking
        picks.append(pick)
        trend += [
            each
            for each in trend_of(benchmark.cells, benchmark.name)
            if is_wanted(each.chip, benchmark, settings)
        ]
    runs = {
        benchmark.name: count
        for name, count in settings.workload.items()
        for benchmark in benchmarks
        if benchmark.groups[0].rules.model.casefold() in models_named(name)
    }
    findings += [
        *_unused_prices(benchmarks, settings),
        *_bid_findings(logs, options, settings),
        *later_rounds_finding(dataset),
    ]
    return Plan(
        evidence=[group for benchmark in benchmarks for group in benchmark.groups],
        picks=picks,
        options=options,
        unanswered=unanswered,
        years=years_of(options, unanswered, runs, settings) if runs else [],
        trend=trend,
        findings=[finding.but(stage="asked") for finding in findings],
    )


def _benchmarks(dataset: Dataset, settings: Settings) -> tuple[list[Benchmark], list[Finding]]:
    scopes = {source.origin.id: source.origin.scope for source in dataset.sources}
    by_model = defaultdict(list)
    for group in dataset.groups:
        by_model[group.rules.model].append(group)
    if len(by_model) > 1 and "benchmark" not in settings.filters:
        raise InputError(
            "Name a --benchmark. The sources have: "
            f"{listed(sorted({each.rules.name for each in dataset.groups}), 40)}."
        )
    # `ssd` has been two models, and the later one is meant.
    newest = {
        max(own, key=_age).rules.name: own
        for own in sorted(by_model.values(), key=lambda own: max(map(_age, own)))
    }
    benchmarks = []
    findings: list[Finding] = []
    for name, groups in sorted(newest.items()):
        span = max(group.rules.span for group in groups)
        offered = [
            group for group in groups if group.rules.span == span and is_on_offer(group, scopes[group.source])
        ]
        if not offered:
            raise InputError(
                f"{name} has only open, preview or research results here. Ask for them with --division or "
                "--availability."
            )
        if (
            len({group.setup.division == "open" for group in offered}) > 1
            or len({each.setup.target for each in offered}) > 1
        ):
            raise InputError(f"{name}: results of two divisions or targets do not compare. Ask for one.")
        benchmarks.append(Benchmark(name, offered, _names(offered)))
        findings += _left_out(name, groups, offered, span)
    return benchmarks, findings


def _age(group: Group) -> str:
    return group.rules.round or "9"


def _names(groups: Sequence[Group]) -> dict[str, str]:
    """Own logs go by their source, and by more only where one source has several at a count."""
    alike = defaultdict(list)
    for group in groups:
        if group.kind != "submission":
            alike[group.source, group.hardware, group.system.gpus].append(group)
    labels = {
        key: label for own in alike.values() if len(own) > 1 for key, label in labels_of(own, [own]).items()
    }
    is_alone = len({group.source for group in groups}) == 1
    return {
        group.id: ", ".join(filter(None, [None if is_alone else group.source, labels.get(group.id)]))
        for own in alike.values()
        for group in own
    }


def _left_out(name: str, groups: Sequence[Group], offered: Sequence[Group], span: str) -> Iterator[Finding]:
    if earlier := sorted({f"v{group.rules.round}" for group in groups if group.rules.span != span}):
        message = (
            f"{name}: {listed(earlier)} left out, as MLCommons does not let it be compared with later rounds."
        )
        yield Finding(code="other-span", severity="info", message=message)
    rounds = {(group.rules.suite, group.rules.round) for group in offered}
    if len(rounds) > 1 and (
        open_rounds := sorted(f"v{name}" for suite, name in rounds if name and name >= UNCONFIRMED[suite])
    ):
        message = (
            f"{name}: MLCommons has not confirmed that {listed(open_rounds)} compares with earlier rounds."
        )
        yield Finding(code="unconfirmed-round", message=message)
    kept = {group.id for group in offered}
    for group in groups:
        reason = (
            unusable_because(group) if group.id in kept else "it is of the open division or an older span"
        )
        if reason and not (group.published or (group.kind == "submission" and group.id not in kept)):
            yield Finding(code="left-out", message=f"Left out of the plan: {reason}.", group=group.id)


def _require_chips(benchmarks: Sequence[Benchmark], settings: Settings) -> None:
    chips = sorted({group.hardware for benchmark in benchmarks for group in benchmark.usable})
    for text in settings.filters.get("accelerator", []):
        one = settings.but(filters={"accelerator": [text]})
        if not any(
            is_wanted(group.hardware, each, one)
            for each in benchmarks
            for group in {g.hardware: g for g in each.usable}.values()
        ):
            raise InputError(
                f"--accelerator {text}: nothing matches. There are: {listed(chips, 60) or 'none'}."
            )


def _unused_prices(benchmarks: Sequence[Benchmark], settings: Settings) -> Iterator[Finding]:
    groups = [group for benchmark in benchmarks for group in benchmark.usable]
    chips = {group.hardware for group in groups}
    names = chips | {group.system.accelerator or group.setup.platform or "" for group in groups}
    for offer in settings.all_offers:
        if not (offer.is_bid or any(fits(offer.accelerator, name) for name in names)):
            message = (
                f"The price of {offer.name} matches no chip with a result "
                f"here{nearest(offer.accelerator, chips)}."
            )
            yield Finding(code="price-unused", message=message)


def _bid_findings(logs: BidLogs, options: Sequence[PlanOption], settings: Settings) -> Iterator[Finding]:
    for bid in settings.offers:
        if any(group.published for group in logs.get(bid.logs or "", ())):
            yield Finding(
                code="bid-published",
                message=f"The logs of the bid {bid.name} are those of a published result.",
            )
        if bid.purchase and (
            absent := [name for name, given in (("support", bid.support), ("power", bid.kw)) if given is None]
        ):
            yield Finding(
                code="bid-partial",
                message=f"The bid {bid.name} states no {' or '.join(absent)}, so its price has none.",
            )
    for option in options:
        if option.offer and option.offer.logs and option.evidence != "the bid's logs":
            message = f"The logs of {option.label} hold no {option.benchmark}, so others' results stand in."
            yield Finding(code="bid-lacks-logs", message=message)
        if option.claim not in (None, "in line"):
            yield Finding(
                code="bid-claim",
                message=f"{option.label} is {option.claim} result would suggest, on {option.benchmark}.",
            )
