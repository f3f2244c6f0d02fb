"""A whole plan from a dataset."""

from collections.abc import Iterator, Sequence
from copy import replace

from rcpscan.analysis.contests import later_rounds_finding
from rcpscan.analysis.filters import on_chip
from rcpscan.analysis.labels import labels_of
from rcpscan.analysis.plan.evidence import Benchmark, is_on_offer
from rcpscan.analysis.plan.offers import BidLogs
from rcpscan.analysis.plan.picks import answer_for, is_wanted
from rcpscan.analysis.plan.typical import trend_of
from rcpscan.analysis.plan.workload import runs_a_year, years_of
from rcpscan.analysis.shelf import Shelf, is_for
from rcpscan.analysis.systems import unused_prices
from rcpscan.errors import InputError
from rcpscan.grouping import gathered, grouped
from rcpscan.records.base import Finding
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.records.offers import MOST_RIVALS, Offer
from rcpscan.records.plans import PlanOption, PlanResults
from rcpscan.records.settings import Settings
from rcpscan.records.standings import Fault, acted_on
from rcpscan.rules.chips import fits
from rcpscan.store.notices import notices_of, suite_of
from rcpscan.store.results import GENERATOR
from rcpscan.text import clause, listed


def plan_of(dataset: Dataset, logs: BidLogs, settings: Settings, bids: Sequence[Dataset]) -> PlanResults:
    """`bids` are the sources of `logs`."""
    benchmarks, findings = _benchmarks(dataset, settings)
    rents = [offer for offer in settings.all_offers if not offer.is_bid]
    unused, shelf = _match_chips(benchmarks, rents, settings), Shelf(rents, MOST_RIVALS)
    runs, left_out = runs_a_year(settings.workload, benchmarks)
    settings = replace(settings, workload=runs)
    answers = [answer_for(benchmark, logs, shelf, settings) for benchmark in benchmarks]
    options = [option for answer in answers for option in answer.options]
    findings += [
        *left_out,
        *(finding for each in settings.price_lists for finding in each.findings),
        *unused,
        *_of_the_rents(shelf, rents, options),
        *_bid_findings(logs, options, settings),
        *later_rounds_finding(dataset),
    ]
    used = dataset.with_groups([group for benchmark in benchmarks for group in benchmark.groups])
    return PlanResults(
        generator=GENERATOR,
        suite=suite_of(used.groups),
        notices=notices_of(used, *bids),
        sources=[source.origin for source in used.sources if source.groups],
        settings=settings,
        price_lists=settings.price_lists,
        picks=[answer.pick for answer in answers],
        options=options,
        unanswered=[each for answer in answers for each in answer.unanswered],
        years=years_of([each for each in answers if each.pick.benchmark in runs], settings),
        trend=[
            point
            for benchmark in benchmarks
            for point in trend_of(benchmark.cells, benchmark.name)
            if is_wanted(point.chip, benchmark, settings)
        ],
        findings=[replace(finding, stage="asked") for finding in findings],
    )


def _benchmarks(dataset: Dataset, settings: Settings) -> tuple[list[Benchmark], list[Finding]]:
    scopes = {source.origin.id: source.origin.scope for source in dataset.sources}
    chips = settings.filters.get("accelerator", [])
    placed = (on_chip(group, chips) if group.kind == "logs" else group for group in dataset.groups)
    by_model = grouped(placed, lambda group: group.rules.model)
    if len(by_model) > 1 and "benchmark" not in settings.filters:
        names = listed(sorted({each.rules.name for each in dataset.groups}), 40)
        raise InputError(f"Name a --benchmark. The sources have: {names}.")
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
        if len({(group.setup.division == "open", group.setup.target) for group in offered}) > 1:
            raise InputError(f"{name}: results of two divisions or targets do not compare. Ask for one.")
        benchmarks.append(Benchmark(name, offered, _names(offered)))
        findings += _of_the_rounds(name, groups, offered, span)
        findings += _of_own_runs(groups, benchmarks[-1], settings)
    return benchmarks, findings


def _age(group: Group) -> str:
    return group.rules.round or "9"


def _names(groups: Sequence[Group]) -> dict[str, str]:
    """Own logs go by their source, and by more only where one source has several at a count."""
    alike = grouped(
        (group for group in groups if group.kind != "submission"),
        lambda group: (group.source, group.hardware, group.system.gpus),
    )
    labels = {
        key: label for own in alike.values() if len(own) > 1 for key, label in labels_of(own, [own]).items()
    }
    is_alone = len({group.source for group in groups}) == 1
    return {
        group.id: ", ".join(filter(None, [None if is_alone else group.source, labels.get(group.id)]))
        for own in alike.values()
        for group in own
    }


def _of_the_rounds(
    name: str, groups: Sequence[Group], offered: Sequence[Group], span: str
) -> Iterator[Finding]:
    if earlier := sorted({f"v{group.rules.round}" for group in groups if group.rules.span != span}):
        message = (
            f"{name}: {listed(earlier)} left out, as MLCommons does not let it be compared with later rounds."
        )
        yield Finding(code="other-span", severity="info", message=message)
    rounds = {(group.rules.suite, group.rules.round) for group in offered}
    unconfirmed = groups[0].rules.book.unconfirmed
    if len(rounds) > 1 and (
        open_rounds := sorted(f"v{name}" for suite, name in rounds if name and name >= unconfirmed[suite])
    ):
        message = (
            f"{name}: MLCommons has not confirmed that {listed(open_rounds)} compares with earlier rounds."
        )
        yield Finding(code="unconfirmed-round", message=message)


def _of_own_runs(groups: Sequence[Group], benchmark: Benchmark, settings: Settings) -> Iterator[Finding]:
    kept = {group.id for group in benchmark.groups}
    for group in groups:
        if group.published or (group.kind == "submission" and group.id not in kept):
            continue
        reason = (
            benchmark.unusable_because(group)
            if group.id in kept
            else "it is of the open division or an older span"
        )
        if not (reason or group.chip or is_wanted(group.hardware, benchmark, settings)):
            reason = "its logs name no chip"
        if reason:
            yield Finding(code="left-out", message=f"Left out of the plan: {clause(reason)}.", group=group.id)
        elif doubts := acted_on("evidence", group.reasons) or acted_on("note", group.reasons):
            yield Finding(code="doubtful", message=doubts[0].message, group=group.id)
        yield from (replace(each, group=group.id) for each in group.findings if each.code == "chip-stated")


def _match_chips(
    benchmarks: Sequence[Benchmark], rents: Sequence[Offer], settings: Settings
) -> list[Finding]:
    """A chip that is asked for must be there. One that is only priced gets a finding."""
    chips = {chip for benchmark in benchmarks for chip in benchmark.names}
    names = {name for benchmark in benchmarks for own in benchmark.names.values() for name in own}
    for text in settings.filters.get("accelerator", []):
        if not any(fits(text, name) for name in names):
            known = listed(sorted(chips), 60) or "none"
            raise InputError(f"--accelerator {text}: nothing matches. There are: {known}.")
    unknown = {name for name in {offer.accelerator for offer in rents} if not is_for(name, tuple(names))}
    return list(unused_prices([offer for offer in rents if offer.accelerator in unknown], chips))


def _of_the_rents(shelf: Shelf, rents: Sequence[Offer], options: Sequence[PlanOption]) -> Iterator[Finding]:
    if shelf.is_cut:
        message = f"Of the rents that differ only in vendor and price, the {MOST_RIVALS} cheapest are listed."
        yield Finding(code="price-many", severity="info", message=message)
    machines = {offer.accelerator for offer in rents if offer.machine}
    unpriced = sorted(
        {option.chip for option in options} - {option.chip for option in options if option.price}
    )
    if chips := [chip for chip in unpriced if any(fits(name, chip) for name in machines)]:
        message = (
            f"The machines with {listed(chips)} have fewer GPUs than a node of any result, and serve none."
        )
        yield Finding(code="price-too-small", message=message)


def _bid_findings(logs: BidLogs, options: Sequence[PlanOption], settings: Settings) -> Iterator[Finding]:
    by_logs = gathered((name, reason) for (name, _), standing in logs.items() for reason in standing.reasons)
    for bid in (offer for offer in settings.offers if offer.is_bid):
        reasons = by_logs[bid.logs or ""]
        for origin in sorted({str(reason.detail) for reason in reasons if reason.code == Fault.NOT_NEW}):
            yield Finding(code="bid-published", message=f"The bid {bid.name} has logs from {origin}.")
        absent = [name for name, given in (("support", bid.support), ("power", bid.kw)) if given is None]
        if bid.purchase and absent:
            message = f"The bid {bid.name} states no {' or '.join(absent)}, so its price has none."
            yield Finding(code="bid-partial", message=message)
    for option in options:
        if option.offer and option.offer.logs and option.evidence != "the bid's logs":
            message = f"The logs of {option.label} hold no {option.benchmark}, so others' results stand in."
            yield Finding(code="bid-lacks-logs", message=message)
        if option.claim not in (None, "in line"):
            message = f"{option.label} is {option.claim} result would suggest, on {option.benchmark}."
            yield Finding(code="bid-claim", message=message)
