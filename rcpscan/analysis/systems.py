"""Systems as options: each group's timing with the offer that applies to it."""

from collections.abc import Iterator, Sequence

from rcpscan.analysis.market import at_best_price, is_for, offers_for
from rcpscan.records.base import Finding
from rcpscan.records.choices import Option
from rcpscan.records.groups import Group
from rcpscan.records.offers import Offer
from rcpscan.records.settings import Settings
from rcpscan.rules.chips import chip_of
from rcpscan.text import listed, nearest


def option_of(group: Group, settings: Settings) -> Option:
    """The submitter's own rows outrank those that price the chip."""
    gpus = group.system.gpus
    offers = (
        each
        for each in settings.all_offers
        if _serves(each, group) and (not each.is_bid or each.gpus == gpus)
    )
    fitting = offers_for([group.full_name], offers)
    option = Option(group.id, group.hardware, gpus, group.timing, group.barred_because)
    return at_best_price(option, [offer for offer in fitting if offer.by_submitter] or fitting, settings)


def _serves(offer: Offer, group: Group) -> bool:
    """A bid with logs stands or falls by them, and only `plan` judges those."""
    return offer.is_from(group.system.org) if offer.by_submitter else not offer.logs


def price_findings(
    groups: Sequence[Group], options: Sequence[Option], settings: Settings
) -> Iterator[Finding]:
    taken, outranked = {option.offer for option in options}, []
    for offer in (offer for offer in settings.all_offers if offer not in taken):
        own = [group for group in groups if _serves(offer, group)]
        if offer.logs and not offer.by_submitter:
            message = f"The bid {offer.name} has logs, so it prices no other system. `plan` judges it."
            yield Finding(code="price-unused", message=message)
        elif is_for(offer, {group.full_name for group in own}):
            outranked.append(offer.name)
        else:
            yield unused_price(offer, {group.hardware for group in own}, of_submitter=offer.by_submitter)
    if outranked:
        message = f"A more specific or cheaper row takes the place of {listed(outranked)}."
        yield Finding(code="price-unused", severity="info", message=message)
    if settings.has_price_list and (unpriced := [option.hardware for option in options if not option.price]):
        message = f"No price, so no cost or recommendation, for {len(unpriced)} of {len(groups)} groups, "
        yield Finding(code="price-missing", message=f"{message}on {listed(sorted(set(unpriced)))}.")


def unused_price(offer: Offer, chips: set[str], *, of_submitter: bool = False) -> Finding:
    hint = nearest(chip_of(offer.accelerator) or offer.accelerator, chips)
    whose = "of that submitter " if of_submitter else ""
    return Finding(
        code="price-unused", message=f"The price of {offer.name} matches no accelerator {whose}here{hint}."
    )
