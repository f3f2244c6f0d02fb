"""The options for one benchmark, and the choice among them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from rcpscan.analysis.choice import by_expense, decide, expense_of
from rcpscan.analysis.cost import offers_fitting
from rcpscan.analysis.plan.evidence import Benchmark, Estimate
from rcpscan.analysis.plan.offers import BidLogs, Candidate, bid_on, rented
from rcpscan.analysis.tolerance import suggested_tolerance
from rcpscan.records.choices import Basis
from rcpscan.records.plans import Claim, Pick, PlanOption, Typical, Unanswered
from rcpscan.records.settings import Settings
from rcpscan.rules.chips import fits

PAYING_SPEEDUP = 1.25
"""For twice the GPUs."""
_Z_95 = 1.96
_NOTABLE_CLAIM = 1.05


def options_and_pick(
    benchmark: Benchmark, logs: BidLogs, settings: Settings
) -> tuple[list[PlanOption], Pick, list[Unanswered]]:
    sizes = [int(size) for size in settings.filters.get("size", [])]
    measured = [each for each in benchmark.measured if is_wanted(each.typical.chip, benchmark, settings)]
    at_any_size = [candidate for estimate in measured for candidate in rented(estimate, settings)]
    candidates, unanswered = (
        _at_sizes(benchmark, measured, sizes, settings) if sizes else ([*at_any_size], [])
    )
    bids, lacking = _bids(benchmark, logs, settings)
    unanswered += lacking
    at_any_size += [each for each in bids if each.estimate.evidence != "predicted"]
    for each in bids:
        if not sizes or each.option.gpus in sizes:
            candidates += [each, *_rented_alike(each, benchmark, settings)]
        else:
            typical, vendor = each.estimate.typical, each.offer.vendor if each.offer else None
            unanswered.append(
                Unanswered(
                    benchmark=benchmark.name,
                    chip=typical.chip,
                    gpus=typical.gpus,
                    vendor=vendor,
                    reason="--size asks for another count",
                )
            )
    candidates = list({each.option.key: each for each in candidates}.values())
    basis, ranked = eligible(candidates, settings)
    # Without a price or a deadline, nothing was asked that a choice could answer.
    ranked = ranked if basis == "cost" or settings.deadline_minutes else []
    choice, runner_up = next(iter(ranked), None), _runner_up(ranked)
    beside = None
    if choice and choice.estimate.evidence == "predicted":
        beside = next(iter(eligible(at_any_size, settings)[1]), None)
    if beside and beside.option.key not in {each.option.key for each in candidates}:
        candidates.append(beside)
    usable = [each for each in candidates if not each.option.barred_because]
    pick = Pick(
        benchmark=benchmark.name,
        model=benchmark.groups[0].rules.model,
        divisions=sorted({group.setup.division or "" for group in benchmark.usable} - {""}),
        basis=basis,
        choice=choice.option.key if choice else None,
        fastest=min(usable, key=lambda each: each.estimate.typical.minutes).option.key if usable else None,
        runner_up=runner_up.option.key if runner_up else None,
        runner_up_wins_at=_winning_price(runner_up, choice) if runner_up and choice else None,
        best_measured=beside.option.key if beside else None,
        stops_paying=_stops_paying(measured),
        tolerance=suggested_tolerance(choice.estimate.groups if choice else (), benchmark.usable),
    )
    speedups = _doubling_speedups(benchmark.measured)
    equals = _equals(candidates, ranked, basis)
    rows = [_row(each, pick, settings, speedups, equals.get(each.option.key)) for each in candidates]
    return sorted(rows, key=lambda row: (row.chip, row.gpus, row.id)), pick, unanswered


def _bids(
    benchmark: Benchmark, logs: BidLogs, settings: Settings
) -> tuple[list[Candidate], list[Unanswered]]:
    answers = [
        each for bid in settings.offers if bid.is_bid for each in bid_on(benchmark, bid, logs, settings)
    ]
    judged = (each for each in answers if isinstance(each, Candidate))
    return (
        [each for each in judged if is_wanted(each.option.hardware, benchmark, settings)],
        [each for each in answers if isinstance(each, Unanswered)],
    )


def _rented_alike(bid: Candidate, benchmark: Benchmark, settings: Settings) -> list[Candidate]:
    """A count that only a bid names can be rented too."""
    found = benchmark.at(bid.option.hardware, bid.estimate.typical.gpus)
    estimates = [] if isinstance(found, str) else found
    return [each for estimate in estimates for each in rented(estimate, settings) if each.option.price]


def is_wanted(chip: str, benchmark: Benchmark, settings: Settings) -> bool:
    """The other chips stay as evidence of how a benchmark scales."""
    wanted = settings.filters.get("accelerator", [])
    names = {
        chip,
        *(each.system.accelerator or chip for each in benchmark.groups if wanted and each.hardware == chip),
    }
    return not wanted or any(fits(text, name) for text in wanted for name in names)


def _at_sizes(
    benchmark: Benchmark, measured: Sequence[Estimate], sizes: Sequence[int], settings: Settings
) -> tuple[list[Candidate], list[Unanswered]]:
    candidates, unanswered = [], []
    for chip in dict.fromkeys(each.typical.chip for each in measured):
        for gpus in dict.fromkeys(sizes):
            if isinstance(found := benchmark.at(chip, gpus), str):
                unanswered.append(Unanswered(benchmark=benchmark.name, chip=chip, gpus=gpus, reason=found))
            else:
                candidates += [candidate for estimate in found for candidate in rented(estimate, settings)]
    return candidates, unanswered


def eligible(candidates: Sequence[Candidate], settings: Settings) -> tuple[Basis, list[Candidate]]:
    """Those that may be chosen, cheapest first."""
    deadline, by_key = settings.deadline_minutes, {each.option.key: each for each in candidates}
    basis = decide([each.option for each in candidates], deadline).basis
    allowed = [each.option for each in candidates if not _passed_over_because(each, deadline)]
    return basis, [by_key[option.key] for option in by_expense(allowed, basis)]


def _passed_over_because(candidate: Candidate, deadline: float | None) -> str | None:
    option = candidate.option
    if option.barred_because:
        return option.barred_because
    if deadline:
        return "too slow" if (option.timing.bound or math.inf) > deadline else None
    # With no deadline, nothing bounds the risk of a prediction.
    return "a prediction needs a deadline" if candidate.estimate.evidence == "predicted" else None


def _runner_up(ranked: Sequence[Candidate]) -> Candidate | None:
    """The best of another offer or, where there is none, the next size."""
    others = [each for each in ranked[1:] if not _is_one_offer(each, ranked[0])]
    return next(iter(others or ranked[1:]), None)


def _is_one_offer(one: Candidate, other: Candidate) -> bool:
    """Two sizes at one price keep their order whatever the price."""
    return (one.offer, one.option.hardware) == (other.offer, other.option.hardware)


def _winning_price(runner_up: Candidate, choice: Candidate) -> float | None:
    cost, hours = choice.option.cost, runner_up.option.billed_gpu_hours
    return cost / hours if cost and hours and not _is_one_offer(runner_up, choice) else None


def _equals(candidates: Sequence[Candidate], ranked: Sequence[Candidate], basis: Basis) -> dict[str, str]:
    """Each is held against one leader, so that ties do not chain."""
    if ranked:
        contests = [[(expense_of(each.option, basis) or 0, each) for each in ranked]]
    else:
        by_count = defaultdict(list)
        for each in sorted(candidates, key=lambda each: each.estimate.typical.minutes):
            by_count[each.option.gpus].append((each.estimate.typical.minutes, each))
        contests = list(by_count.values())
    equals = {}
    for (least, leader), *others in contests:
        for figure, other in others:
            # Two offers of one timing differ by their prices alone, which are exact.
            is_one_timing = leader.estimate.typical == other.estimate.typical
            error = (
                0 if is_one_timing else math.hypot(leader.estimate.uncertainty, other.estimate.uncertainty)
            )
            if math.log(figure / least) <= _Z_95 * error + 1e-9 and (ranked or not is_one_timing):
                equals[other.option.key] = leader.option.key
    return equals


def _curves(estimates: Sequence[Estimate]) -> dict[str, list[Typical]]:
    """Each chip's times by count: the published ones, where there are any."""
    curves: dict[str, dict[int, Typical]] = defaultdict(dict)
    published = {each.typical.chip for each in estimates if each.evidence == "published"}
    for each in sorted(estimates, key=lambda each: (each.typical.gpus, each.typical.minutes)):
        if each.evidence == "published" or each.typical.chip not in published:
            curves[each.typical.chip].setdefault(each.typical.gpus, each.typical)
    return {chip: list(curves[chip].values()) for chip in sorted(curves)}


def _per_doubling(smaller: Typical, larger: Typical) -> float:
    return float((smaller.minutes / larger.minutes) ** (1 / math.log2(larger.gpus / smaller.gpus)))


def _doubling_speedups(estimates: Sequence[Estimate]) -> dict[tuple[str, int, float], float]:
    """Between close counts, the noise of two results would swamp the gain."""
    speedups = {}
    for curve in _curves(estimates).values():
        for larger in curve:
            if smaller := [each for each in curve if each.gpus * 1.5 <= larger.gpus]:
                speedups[larger.chip, larger.gpus, larger.minutes] = _per_doubling(smaller[-1], larger)
    return speedups


def _stops_paying(estimates: Sequence[Estimate]) -> dict[str, int]:
    stops = {}
    for chip, curve in _curves(estimates).items():
        for index, (typical, _) in enumerate(pairwise(curve)):
            larger = [each for each in curve[index + 1 :] if each.gpus >= 1.5 * typical.gpus]
            if larger and all(_per_doubling(typical, each) < PAYING_SPEEDUP for each in larger):
                stops[chip] = typical.gpus
                break
    return stops


def _row(
    candidate: Candidate,
    pick: Pick,
    settings: Settings,
    speedups: dict[tuple[str, int, float], float],
    equal_to: str | None,
) -> PlanOption:
    estimate, offer, option, expected = candidate
    typical, deadline, bound = estimate.typical, settings.deadline_minutes, option.timing.bound
    vendor = offer.vendor if offer else None
    own = f" ({estimate.name})" if estimate.evidence == "own logs" and estimate.name else ""
    monthly = ", by the month" if offer and offer.period == "month" else ""
    rent = _rent(typical.chip, settings) if offer and offer.purchase else None
    return PlanOption(
        **vars(typical),
        id=option.key,
        label=f"{typical.gpus:,} × {typical.chip}{own}{f' from {vendor}' if vendor else ''}{monthly}",
        evidence=estimate.evidence,
        measured=estimate.evidence != "predicted",
        minutes_bound=bound,
        uncertainty=estimate.uncertainty,
        systems=[group.system_label for group in estimate.groups if estimate.evidence == "published"],
        vendor=vendor,
        offer=offer,
        price=option.price,
        gpu_hours=option.billed_gpu_hours,
        cost=option.cost,
        fits_deadline=bound <= deadline if bound and deadline else None,
        barred_because=option.barred_because,
        passed_over_because=_passed_over_because(candidate, deadline),
        recommended=option.key == pick.choice,
        equal_to=equal_to,
        doubling_speedup=speedups.get((typical.chip, typical.gpus, typical.minutes)),
        expected=expected,
        claim=_claim(typical.minutes, expected) if expected else None,
        rent=rent,
        break_even_utilisation=offer.break_even(rent, settings) if offer and rent else None,
    )


def _claim(minutes: float, expected: Typical) -> Claim:
    if minutes * _NOTABLE_CLAIM < expected.minutes_low:
        return "faster than any published"
    return "slower than any published" if minutes > _NOTABLE_CLAIM * expected.minutes_high else "in line"


def _rent(chip: str, settings: Settings) -> float | None:
    hourly = (offer for offer in settings.all_offers if not offer.is_bid and offer.period == "hour")
    return min((offer.gpu_hour(settings) for offer in offers_fitting(chip, hourly)), default=settings.price)
