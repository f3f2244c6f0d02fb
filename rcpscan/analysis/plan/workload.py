"""Offers ranked by what a year of the user's runs would cost."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from rcpscan.records.offers import HOURS_A_YEAR, Offer
from rcpscan.records.plans import PlanOption, Unanswered, Year
from rcpscan.records.settings import Settings


def years_of(
    options: Sequence[PlanOption],
    unanswered: Sequence[Unanswered],
    runs: Mapping[str, float],
    settings: Settings,
) -> list[Year]:
    """`runs` are a year's, by benchmark. A rented chip may be taken at another count for each."""
    offered: dict[tuple[str, str | None, Offer | None], list[PlanOption]] = defaultdict(list)
    for option in options:
        if option.price:
            offered[
                option.chip, option.vendor, option.offer if option.offer and option.offer.is_bid else None
            ].append(option)
    years = [_year(own, bid, runs, unanswered, settings) for (_, _, bid), own in offered.items()]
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


def _year(
    options: list[PlanOption],
    bid: Offer | None,
    runs: Mapping[str, float],
    unanswered: Sequence[Unanswered],
    settings: Settings,
) -> Year:
    first = options[0]
    label = first.label if bid else f"{first.chip}{f' from {first.vendor}' if first.vendor else ''}"
    year = Year(label=label, vendor=first.vendor, chip=first.chip, options=[])
    taken = []
    for benchmark in runs:
        own = [option for option in options if option.benchmark == benchmark]
        allowed = [
            each
            for each in own
            if not each.barred_because and (each.fits_deadline or not settings.deadline_minutes)
        ]
        if not allowed:
            why = (
                each.reason
                for each in unanswered
                if (each.benchmark, each.chip, each.vendor) == (benchmark, first.chip, first.vendor)
            )
            reason = (
                (own[0].barred_because or "no size fits the deadline")
                if own
                else next(why, "no result on this chip")
            )
            return year.but(unranked_because=f"{benchmark}: {reason}")
        taken.append(min(allowed, key=lambda each: each.cost or math.inf))
    share = (
        math.fsum(runs[each.benchmark] * each.minutes / 60 for each in taken) / HOURS_A_YEAR if bid else None
    )
    available = (settings.utilisation or 1) if bid and bid.purchase else 1
    return year.but(
        options=[option.id for option in taken],
        gpu_hours=math.fsum(runs[each.benchmark] * (each.gpu_hours or 0) for each in taken),
        cost=math.fsum(runs[each.benchmark] * (each.cost or 0) for each in taken),
        measured=all(option.measured for option in taken),
        share_of_year=share,
        unranked_because=(
            f"it lacks the capacity: the runs take {share:.0%} of a year, and it works {available:.0%}"
        )
        if share and share > available
        else None,
    )
