"""Offers ranked by what a year of the user's runs would cost."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from rcpscan.records.offers import HOURS_A_YEAR
from rcpscan.records.plans import PlanOption, Unanswered, Year
from rcpscan.records.settings import Settings


def years_of(
    options: Sequence[PlanOption],
    unanswered: Sequence[Unanswered],
    runs: Mapping[str, float],
    settings: Settings,
) -> list[Year]:
    """`runs` are a year's, by benchmark. A rented chip may be taken at another count for each."""
    offered: dict[tuple[object, ...], list[PlanOption]] = defaultdict(list)
    for option in (each for each in options if each.price):
        offered[option.chip, option.offer.key if option.offer else "", _bid_size(option)].append(option)
    years = [_year(own, runs, unanswered, settings) for own in offered.values()]
    listed = {(year.vendor, year.chip) for year in years}
    lost = {(each.vendor, each.chip): each for each in unanswered if each.vendor}
    years += [
        Year(
            label=f"{each.gpus} × {each.chip} from {each.vendor}",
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
    options: list[PlanOption], runs: Mapping[str, float], unanswered: Sequence[Unanswered], settings: Settings
) -> Year:
    first = options[0]
    label = first.label if _bid_size(first) else first.label.partition(" × ")[2]
    year = Year(label=label, vendor=first.vendor, chip=first.chip, options=[])
    taken = []
    for benchmark in runs:
        own = [option for option in options if option.benchmark == benchmark]
        allowed = [each for each in own if not each.passed_over_because]
        if not allowed:
            why = (
                each.reason
                for each in unanswered
                if (each.benchmark, each.chip, each.vendor) == (benchmark, first.chip, first.vendor)
            )
            reason = own[-1].passed_over_because if own else next(why, "no result on this chip")
            return year.but(unranked_because=f"{benchmark}: {reason}")
        taken.append(min(allowed, key=lambda each: each.cost or math.inf))
    year = year.but(
        options=[option.id for option in taken],
        gpu_hours=math.fsum(runs[each.benchmark] * (each.gpu_hours or 0) for each in taken),
        cost=math.fsum(runs[each.benchmark] * (each.cost or 0) for each in taken),
        measured=all(option.measured for option in taken),
    )
    return _held_all_year(year, taken, settings)


def _held_all_year(year: Year, taken: list[PlanOption], settings: Settings) -> Year:
    """What is bought or rented by the month is paid for while it is idle too."""
    offer, hours = taken[0].offer, year.gpu_hours or 0
    if offer is None or not (offer.is_bid or offer.period == "month"):
        return year
    needed = max(math.ceil(hours / HOURS_A_YEAR), *(each.gpus for each in taken))
    gpus = offer.gpus if offer.is_bid else offer.rented_for(needed)
    year = year.but(share_of_year=(share := hours / (gpus * HOURS_A_YEAR)))
    if share > 1:
        return year.but(
            cost=None, unranked_because=f"it lacks the capacity: the runs take {share:.0%} of a year"
        )
    if not offer.purchase and offer.period == "hour":
        return year
    has_room = share < (settings.utilisation or 0)
    return year.but(
        held_gpus=gpus, cost=offer.outlay(gpus, hours, settings), shared_cost=year.cost if has_room else None
    )
