"""Offers ranked by what a year of the user's runs would cost."""

import itertools
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import replace

from rcpscan.analysis.plan.evidence import Benchmark
from rcpscan.analysis.plan.picks import Answer
from rcpscan.records.base import Finding
from rcpscan.records.offers import HOURS_A_YEAR, Offer
from rcpscan.records.plans import PlanOption, Year
from rcpscan.records.settings import Settings


def runs_a_year(
    workload: Mapping[str, float], benchmarks: Sequence[Benchmark]
) -> tuple[dict[str, float], list[Finding]]:
    """By the benchmarks' own names, so that the runs under two spellings of one add up."""
    runs: dict[str, float] = defaultdict(float)
    findings = []
    for name, count in sorted(workload.items()):
        # `ssd` has been two models, and the later one is meant.
        if named := [each for each in benchmarks if each.groups[0].rules.is_named(name)]:
            runs[max(named, key=lambda each: each.groups[0].rules.span).name] += count
        else:
            message = f"The workload's {name} is left out of the year, as --benchmark does not name it."
            findings.append(Finding(code="left-out", message=message))
    return dict(runs), findings


def years_of(answers: Sequence[Answer], settings: Settings) -> list[Year]:
    """A rented chip may be taken at another count for each benchmark."""
    offered: dict[tuple[object, ...], dict[str, PlanOption]] = defaultdict(dict)
    for option in (each for answer in answers for each in answer.options if each.price):
        offered[option.chip, option.offer.key if option.offer else "", _bid_size(option)][option.id] = option
    ranks = [{key: place for place, key in enumerate(answer.ranked)} for answer in answers]
    years = [_year(own, answers, ranks, settings) for own in offered.values()]
    listed = {(year.vendor, year.chip) for year in years}
    lost = {(each.vendor, each.chip): each for answer in answers for each in answer.unanswered if each.vendor}
    years += [
        Year(
            label=each.label,
            vendor=each.vendor,
            chip=each.chip,
            options=[],
            unranked_because=f"{each.benchmark}: {each.reason}",
        )
        for key, each in lost.items()
        if key not in listed
    ]
    return sorted(years, key=lambda year: (year.unranked_because is not None, year.cost or 0, year.label))


def _bid_size(option: PlanOption) -> int | None:
    return option.gpus if option.offer and option.offer.is_bid else None


def _year(
    options: dict[str, PlanOption],
    answers: Sequence[Answer],
    ranks: Sequence[Mapping[str, int]],
    settings: Settings,
) -> Year:
    first = next(iter(options.values()))
    label = first.label if _bid_size(first) else first.label.partition(" × ")[2]
    year = Year(label=label, vendor=first.vendor, chip=first.chip, options=[])
    allowed = []
    for (pick, _, unanswered, _), rank in zip(answers, ranks, strict=True):
        allowed.append(
            [options[key] for key in sorted(filter(rank.__contains__, options), key=rank.__getitem__)]
        )
        if not allowed[-1]:
            own = (each for each in reversed(options.values()) if each.benchmark == pick.benchmark)
            why = [each.passed_over_because for each in own]
            why += [
                each.reason for each in unanswered if (each.chip, each.vendor) == (year.chip, year.vendor)
            ]
            reason = next(iter(why), "no result on this chip")
            return replace(year, unranked_because=f"{pick.benchmark}: {reason}")
    # Where GPUs are held all year, a smaller size may cost less though its runs take more GPU-hours.
    smallest = max(min(each.gpus for each in own) for own in allowed)
    sizes = sorted({each.gpus for own in allowed for each in own if each.gpus >= smallest}, reverse=True)
    ways = ([next(each for each in own if each.gpus <= most) for own in allowed] for most in sizes)
    return min((_costed(year, taken, settings) for taken in ways), key=lambda each: each.cost or math.inf)


def _costed(year: Year, taken: list[PlanOption], settings: Settings) -> Year:
    """What is bought, reserved or rented by the month is paid for while it is idle too."""
    offer, runs = taken[0].offer, settings.workload
    year = replace(
        year,
        options=[option.id for option in taken],
        gpu_hours=math.fsum(runs[each.benchmark] * (each.gpu_hours or 0) for each in taken),
        cost=math.fsum(runs[each.benchmark] * (each.cost or 0) for each in taken),
        measured=all(option.measured for option in taken),
    )
    if offer is None or not (offer.is_bid or offer.is_held):
        return year
    # By the clock, as a bill that is rounded up keeps no GPU busy.
    work = [(offer.rented_for(each.gpus), runs[each.benchmark] * each.minutes / 60) for each in taken]
    gpu_hours = math.fsum(size * hours for size, hours in work)
    gpus = offer.gpus if offer.is_bid else _gpus_to_hold(offer, work, gpu_hours)
    year = replace(year, share_of_year=(share := gpu_hours / (gpus * HOURS_A_YEAR)))
    if share > 1:
        reason = f"it lacks the capacity: the runs take {share:.0%} of a year"
        return replace(year, cost=None, unranked_because=reason)
    if not offer.is_held:
        return year
    shared_cost = year.cost if share < (settings.utilisation or 0) else None
    outlay = offer.outlay(gpus, gpu_hours, settings)
    return replace(year, held_gpus=gpus, cost=outlay, shared_cost=shared_cost)


def _gpus_to_hold(offer: Offer, work: Sequence[tuple[int, float]], gpu_hours: float) -> int:
    """`work` has the GPUs of a run, with the hours of such runs. GPUs too few for one more run are idle."""
    least = max(math.ceil(gpu_hours / HOURS_A_YEAR), *(size for size, _ in work))
    counts = itertools.count(offer.rented_for(least), offer.gpus)
    return next(n for n in counts if sum(hours / (n // size) for size, hours in work) <= HOURS_A_YEAR)
