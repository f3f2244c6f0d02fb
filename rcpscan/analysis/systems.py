"""Systems as options: each group's timing with the offer that applies to it."""

from collections.abc import Iterator, Sequence

from rcpscan.analysis.market import at_best_price
from rcpscan.analysis.shelf import Shelf, is_for
from rcpscan.grouping import grouped
from rcpscan.records.base import Finding
from rcpscan.records.choices import Option
from rcpscan.records.groups import Group
from rcpscan.records.offers import Offer, vendor_key
from rcpscan.records.settings import Settings
from rcpscan.rules.chips import chip_of
from rcpscan.text import listed, nearest

_MOST_UNUSED_NAMED = 3


def options_of(groups: Sequence[Group], settings: Settings) -> dict[str, Option]:
    """The submitter's own rows outrank those that price the chip."""
    sorted_out = grouped(filter(_prices_systems, settings.all_offers), _whose)
    shelves = {key: Shelf(offers, most=1) for key, offers in sorted_out.items()}
    options = {}
    for group in groups:
        gpus, offers = group.system.gpus, list[Offer]()
        for owner in (vendor_key(group.system.org), None):
            own = (shelves[key] for key in {(owner, None), (owner, gpus)} if key in shelves)
            offers = offers or [
                each for shelf in own for each in shelf.serving([group.full_name], group.node_gpus)
            ]
        option = Option(group.id, group.hardware, gpus, group.timing, group.barred_because)
        options[group.id] = at_best_price(option, offers, settings)
    return options


def _prices_systems(offer: Offer) -> bool:
    """A bid with logs stands or falls by them, and only `plan` judges those."""
    return offer.by_submitter or not offer.logs


def _whose(offer: Offer) -> tuple[str | None, int | None]:
    """The only submitter and the only count that it prices, if there are such."""
    return vendor_key(offer.vendor) if offer.by_submitter else None, offer.gpus if offer.is_bid else None


def price_findings(
    groups: Sequence[Group], options: Sequence[Option], settings: Settings
) -> Iterator[Finding]:
    yield from (finding for each in settings.price_lists for finding in each.findings)
    taken = {option.offer for option in options}
    by_submitter = grouped(groups, lambda group: vendor_key(group.system.org))
    outranked: list[Offer] = []
    by_owner = grouped(settings.all_offers, lambda offer: _whose(offer)[0])
    for owner, offers in sorted(by_owner.items(), key=lambda pair: pair[0] or "~"):
        own = groups if owner is None else by_submitter[owner]
        names = tuple({group.full_name for group in own})
        left = [offer for offer in offers if _prices_systems(offer) and offer not in taken]
        fitting = {name for name in {offer.accelerator for offer in left} if is_for(name, names)}
        outranked += [offer for offer in left if offer.accelerator in fitting]
        unused = [offer for offer in left if offer.accelerator not in fitting]
        yield from unused_prices(unused, {group.hardware for group in own}, of_submitter=owner is not None)
    if bids := [offer.name for offer in settings.offers if not _prices_systems(offer)]:
        message = f"A bid that has logs prices no other system, and `plan` judges it: {listed(bids)}."
        yield Finding(code="price-unused", message=message)
    if outranked:
        named = listed(sorted({offer.name for offer in outranked}))
        message = (
            f"No system takes {named}: another row is more specific or cheaper, or the size does not fit."
        )
        yield Finding(code="price-unused", severity="info", message=message)
    if settings.has_price_list and (unpriced := [option.hardware for option in options if not option.price]):
        message = f"No price, so no cost or recommendation, for {len(unpriced)} of {len(groups)} groups, "
        yield Finding(code="price-missing", message=f"{message}on {listed(sorted(set(unpriced)))}.")


def unused_prices(
    offers: Sequence[Offer], chips: set[str], *, of_submitter: bool = False
) -> Iterator[Finding]:
    """A few may be slips of the pen. Many are a catalogue's other chips."""
    by_chip = grouped(offers, lambda offer: offer.accelerator)
    whose = "of that submitter " if of_submitter else ""
    if len(by_chip) > _MOST_UNUSED_NAMED:
        vendor = f" from {offers[0].vendor}" if of_submitter else ""
        message = f"The prices of {listed(sorted(by_chip))}{vendor} match no accelerator {whose}here."
        yield Finding(code="price-unused", severity="info", message=message)
        return
    for name, own in sorted(by_chip.items()):
        hint = nearest(chip_of(name) or name, chips)
        message = f"The price of {min(own, key=Offer.order).name} matches no accelerator {whose}here{hint}."
        yield Finding(code="price-unused", message=message)
