"""The options for one benchmark, and the choice among them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import replace
from typing import NamedTuple

from rcpscan.analysis.market import Ranking, choose, passed_over_because, within
from rcpscan.analysis.plan.curves import doubling_speedups, stops_paying
from rcpscan.analysis.plan.evidence import Benchmark, Estimate
from rcpscan.analysis.plan.offers import BidLogs, Candidate, bid_on, chips_of, rented, rents_for
from rcpscan.analysis.shelf import Shelf
from rcpscan.analysis.tolerance import suggested_tolerance
from rcpscan.records.choices import Option
from rcpscan.records.offers import Offer
from rcpscan.records.plans import Claim, Pick, PlanOption, Typical, Unanswered
from rcpscan.records.settings import Settings
from rcpscan.rules.chips import fits

_Z_95 = 1.96
_NOTABLE_CLAIM = 1.05


class Answer(NamedTuple):
    pick: Pick
    options: list[PlanOption]
    unanswered: list[Unanswered]
    ranked: list[str]
    """The ids of the options that may be chosen, the choice first."""


def answer_for(benchmark: Benchmark, logs: BidLogs, shelf: Shelf, settings: Settings) -> Answer:
    sizes = list(dict.fromkeys(int(size) for size in settings.filters.get("size", [])))
    measured = [each for each in benchmark.measured if is_wanted(each.typical.chip, benchmark, settings)]
    rents = [candidate for estimate in measured for candidate in rented(estimate, benchmark, shelf, settings)]
    answers = [*(_at_sizes(benchmark, measured, sizes, shelf, settings) if sizes else rents)]
    answers += _bids(benchmark, logs, sizes, settings)
    candidates = {each.option.key: each for each in answers if isinstance(each, Candidate)}
    ranking = choose([each.option for each in candidates.values()], settings)
    if not (ranking.basis == "cost" or settings.deadline_minutes):
        ranking = ranking._replace(options=[])  # Nothing was asked that a choice could answer.
    choice, runner_up, beside = next(iter(ranking.options), None), _runner_up(ranking.options), None
    if choice and choice.is_predicted:
        bids = (each for each in _bids(benchmark, logs, [], settings) if isinstance(each, Candidate))
        at_any_size = {each.option.key: each for each in (*rents, *bids) if not each.option.is_predicted}
        if beside := choose([each.option for each in at_any_size.values()], settings).choice:
            candidates[beside] = at_any_size[beside]
    usable = (each.option for each in candidates.values() if not each.option.barred_because)
    fastest = min(usable, key=lambda each: (each.timing.minutes, each.key), default=None)
    pick = Pick(
        benchmark=benchmark.name,
        model=benchmark.groups[0].rules.model,
        divisions=sorted({group.setup.division or "" for group in benchmark.usable} - {""}),
        basis=ranking.basis,
        choice=ranking.choice,
        fastest=fastest.key if fastest else None,
        runner_up=runner_up.key if runner_up else None,
        runner_up_wins_at=_winning_price(runner_up, choice) if runner_up and choice else None,
        best_measured=beside,
        stops_paying=stops_paying(measured),
        tolerance=suggested_tolerance(
            candidates[choice.key].estimate.groups if choice else (), benchmark.usable
        ),
    )
    speedups, equals = doubling_speedups(benchmark.measured), _equals(candidates, ranking)
    rows = [
        replace(
            _row(each, benchmark, shelf, settings),
            recommended=key == pick.choice,
            equal_to=equals.get(key),
            doubling_speedup=speedups.get(each.estimate.typical),
        )
        for key, each in candidates.items()
    ]
    return Answer(
        pick,
        sorted(rows, key=lambda row: (row.chip, row.gpus, row.id)),
        [each for each in answers if isinstance(each, Unanswered)],
        [option.key for option in ranking.options],
    )


def is_wanted(chip: str, benchmark: Benchmark, settings: Settings) -> bool:
    """The other chips stay as evidence of how a benchmark scales."""
    wanted = settings.filters.get("accelerator", [])
    return not wanted or any(fits(text, name) for text in wanted for name in benchmark.names_of(chip))


def _at_sizes(
    benchmark: Benchmark, measured: Sequence[Estimate], sizes: Sequence[int], shelf: Shelf, settings: Settings
) -> Iterator[Candidate | Unanswered]:
    for chip in dict.fromkeys(each.typical.chip for each in measured):
        for gpus in sizes:
            if isinstance(found := benchmark.at(chip, gpus), str):
                yield Unanswered(benchmark=benchmark.name, chip=chip, gpus=gpus, reason=found)
            else:
                yield from (
                    each for estimate in found for each in rented(estimate, benchmark, shelf, settings)
                )


def _bids(
    benchmark: Benchmark, logs: BidLogs, sizes: Sequence[int], settings: Settings
) -> Iterator[Candidate | Unanswered]:
    for bid in sorted((offer for offer in settings.offers if offer.is_bid), key=Offer.order):
        chips, answer = chips_of(bid, benchmark), bid_on(benchmark, bid, logs, settings)
        if not any(is_wanted(chip, benchmark, settings) for chip in chips):
            answer = "--accelerator asks for another chip"
        elif sizes and bid.gpus not in sizes:
            answer = "--size asks for another count"
        if isinstance(answer, str):
            chip = chips[0] if len(chips) == 1 else bid.accelerator
            yield Unanswered(
                benchmark=benchmark.name, chip=chip, gpus=bid.gpus, vendor=bid.vendor, reason=answer
            )
        else:
            yield answer


def _runner_up(ranked: Sequence[Option]) -> Option | None:
    """The best of another offer or, where there is none, the next size."""
    others = [each for each in ranked[1:] if not _is_one_offer(each, ranked[0])]
    return next(iter(others or ranked[1:]), None)


def _is_one_offer(one: Option, other: Option) -> bool:
    """Two sizes at one price keep their order whatever the price."""
    return (one.offer, one.hardware) == (other.offer, other.hardware)


def _winning_price(runner_up: Option, choice: Option) -> float | None:
    cost, hours = choice.cost, runner_up.billed_gpu_hours
    return cost / hours if cost and hours and not _is_one_offer(runner_up, choice) else None


def _equals(candidates: dict[str, Candidate], ranking: Ranking) -> dict[str, str]:
    """Each is held against one leader, so that ties do not chain."""
    contests: dict[int | None, list[tuple[float, Candidate]]] = defaultdict(list)
    if ranking.options:
        contests[None] = [(ranking.expense_of(each) or 0, candidates[each.key]) for each in ranking.options]
    elif ranking.basis != "cost":
        for each in sorted(
            candidates.values(), key=lambda each: (each.estimate.typical.minutes, each.option.key)
        ):
            contests[each.option.gpus].append((each.estimate.typical.minutes, each))
    equals = {}
    for (least, leader), *others in contests.values():
        for figure, other in others:
            # Two offers of one timing differ by their prices alone, which are exact.
            is_one_timing = leader.estimate.typical == other.estimate.typical
            error = (
                0 if is_one_timing else math.hypot(leader.estimate.uncertainty, other.estimate.uncertainty)
            )
            if math.log(figure / least) <= _Z_95 * error + 1e-9:
                equals[other.option.key] = leader.option.key
    return equals


def _row(candidate: Candidate, benchmark: Benchmark, shelf: Shelf, settings: Settings) -> PlanOption:
    estimate, option, expected, reasons = candidate
    typical, offer = estimate.typical, option.offer
    vendor = offer.vendor if offer else None
    own = f" ({estimate.name})" if estimate.evidence != "the bid's logs" and estimate.name else ""
    condition = f", {offer.condition}" if offer and offer.condition else ""
    rent = _rent(estimate, benchmark, shelf, settings) if offer and offer.purchase else None
    is_typical = estimate.evidence in ("published", "unreviewed results")
    return PlanOption(
        **vars(typical),
        id=option.key,
        label=f"{typical.gpus:,} × {typical.chip}{own}{f' from {vendor}' if vendor else ''}{condition}",
        evidence=estimate.evidence,
        measured=not option.is_predicted,
        minutes_bound=option.timing.bound,
        uncertainty=estimate.uncertainty,
        systems=[group.system_label for group in estimate.groups if is_typical],
        newer=estimate.newer,
        vendor=vendor,
        term=("purchase" if offer.purchase else offer.term) if offer else None,
        region=offer.region if offer else None,
        offer=offer,
        price=option.price,
        gpu_hours=option.billed_gpu_hours,
        cost=option.cost,
        fits_deadline=within(option.timing.bound, settings),
        reasons=list(reasons),
        barred_because=option.barred_because,
        passed_over_because=passed_over_because(option, settings),
        expected=expected,
        claim=_claim(typical.minutes, expected) if expected else None,
        rent=rent,
        break_even_utilisation=offer.break_even(rent, settings) if offer and rent else None,
    )


def _claim(minutes: float, expected: Typical) -> Claim:
    if minutes * _NOTABLE_CLAIM < expected.minutes_low:
        return "faster than any published"
    return "slower than any published" if minutes > _NOTABLE_CLAIM * expected.minutes_high else "in line"


def _rent(estimate: Estimate, benchmark: Benchmark, shelf: Shelf, settings: Settings) -> float | None:
    """Of a working GPU's hour, with the idle ones of its instance."""
    gpus = estimate.typical.gpus
    hourly = (offer for offer in rents_for(estimate, benchmark, shelf) if not offer.is_held)
    return min(
        (offer.gpu_price * (offer.rented_for(gpus) / gpus) for offer in hourly), default=settings.price
    )
