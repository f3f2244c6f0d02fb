"""A group as an option: its timing with the price that applies to it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from rcpscan.errors import InputError
from rcpscan.records.base import Finding
from rcpscan.records.choices import Option
from rcpscan.records.groups import Group, Setup, System
from rcpscan.records.offers import Offer, vendor_key
from rcpscan.records.settings import Settings
from rcpscan.rules.chips import chip_of, fits, is_narrower
from rcpscan.text import listed, nearest


def option_of(group: Group, settings: Settings) -> Option:
    offer = offer_for(group.system, group.setup, settings)
    is_short = group.timed_by == "score" and group.score.too_few_runs
    return Option(
        key=group.id,
        hardware=group.hardware,
        gpus=group.system.gpus,
        timing=group.timing,
        price=offer.gpu_hour(settings) if offer else settings.price,
        billing_minutes=settings.billing_minutes,
        barred_because=group.timing.withheld_because or ("too few runs" if is_short else None),
        rented_gpus=offer.rented_for(group.system.gpus) if offer and group.system.gpus else None,
    )


def full_name(system: System, setup: Setup) -> str:
    """What a typed accelerator is matched with."""
    return system.accelerator or setup.platform or "unnamed hardware"


def offers_fitting(accelerator: str, offers: Iterable[Offer]) -> list[Offer]:
    """For a chip or a full name: each vendor's most specific rows, and those of no vendor."""
    fitting = [offer for offer in offers if fits(offer.accelerator, accelerator)]
    best = [
        offer
        for offer in fitting
        if not any(
            other.is_from(offer.vendor) and is_narrower(other.accelerator, offer.accelerator)
            for other in fitting
        )
    ]
    for one, other in combinations(best, 2):
        is_rival = not (one.is_bid or other.is_bid) and one.is_from(other.vendor) and one.size == other.size
        if is_rival and not math.isclose(one.gpu_price, other.gpu_price):
            raise InputError(
                f"--prices: {one.name} and {other.name} both fit {accelerator}. Give one row for "
                f"{chip_of(accelerator) or 'that full name'}."
            )
    return best


def offer_for(system: System, setup: Setup, settings: Settings) -> Offer | None:
    """The submitter's own rows outrank general ones. Of those, the cheapest in whole instances."""
    offers = [
        offer
        for offer in settings.all_offers
        if (not offer.vendor or offer.is_from(system.org)) and (not offer.is_bid or offer.gpus == system.gpus)
    ]
    fitting = offers_fitting(full_name(system, setup), offers)
    return min(
        [offer for offer in fitting if offer.vendor] or fitting,
        key=lambda offer: offer.gpu_hour(settings) * offer.rented_for(system.gpus or 1),
        default=None,
    )


def price_findings(groups: Sequence[Group], settings: Settings) -> Iterator[Finding]:
    if not settings.has_price_list:
        return
    taken = [offer_for(group.system, group.setup, settings) for group in groups]
    outranked = []
    for offer in (offer for offer in settings.all_offers if offer not in taken):
        if problem := _mismatch(offer, groups):
            yield Finding(code="price-unused", message=f"The price of {offer.name} matches {problem}.")
        else:
            outranked.append(offer.name)
    if outranked:
        message = f"A more specific or cheaper row takes the place of {listed(outranked)}."
        yield Finding(code="price-unused", severity="info", message=message)
    unpriced = sorted({group.hardware for group, offer in zip(groups, taken, strict=True) if not offer})
    if unpriced and not settings.price:
        message = f"No price, so no cost or recommendation, for {taken.count(None)} of {len(groups)} groups, "
        yield Finding(code="price-missing", message=f"{message}on {listed(unpriced)}.")


def _mismatch(offer: Offer, groups: Sequence[Group]) -> str | None:
    own = [group for group in groups if not offer.vendor or offer.is_from(group.system.org)]
    if not own:
        submitters = {group.system.org for group in groups if group.system.org}
        return f"no submitter here{nearest(vendor_key(offer.vendor), submitters)}"
    if any(fits(offer.accelerator, full_name(group.system, group.setup)) for group in own):
        return None
    hint = nearest(chip_of(offer.accelerator) or offer.accelerator, {group.hardware for group in own})
    return f"no accelerator {'of that submitter' if offer.vendor else 'here'}{hint}"
