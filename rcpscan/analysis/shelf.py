"""Which offers can serve a chip, found once however long the price list is."""

from collections.abc import Iterable, Sequence
from functools import cache

from rcpscan.grouping import grouped
from rcpscan.records.offers import Offer, vendor_key
from rcpscan.rules.chips import fits, is_narrower


class Shelf:
    def __init__(self, offers: Iterable[Offer], most: int) -> None:
        """Of offers that differ only in vendor and price, the `most` cheapest are kept."""
        self._by_name, self._most = grouped(offers, lambda offer: offer.accelerator), most
        self._found: dict[tuple[object, ...], list[Offer]] = {}
        self.is_cut = False

    def serving(self, names: Sequence[str], node: int) -> list[Offer]:
        """Each vendor's most specific rows for the chip of these names, in nodes of that many GPUs."""
        fitting = tuple(typed for typed in self._by_name if is_for(typed, tuple(names)))
        if (key := (fitting, node)) not in self._found:
            offers = [offer for typed in fitting for offer in self._by_name[typed] if offer.serves(node)]
            self._found[key] = self._cheapest(_most_specific(offers) if fitting[1:] else offers)
        return self._found[key]

    def _cheapest(self, offers: list[Offer]) -> list[Offer]:
        if len(offers) <= self._most:
            return offers
        kept = []
        for alike in grouped(
            offers, lambda each: (each.gpus, each.term, each.period, each.is_bid and id(each))
        ).values():
            alike.sort(key=lambda each: (each.gpu_price, each.vendor or ""))
            kept += alike[: self._most]
        self.is_cut = self.is_cut or len(kept) < len(offers)
        return kept


@cache
def is_for(typed: str, names: tuple[str, ...]) -> bool:
    return any(fits(typed, name) for name in names)


def _most_specific(offers: Sequence[Offer]) -> list[Offer]:
    best = []
    # Two lists that name no vendor need not be from the same one.
    for own in grouped(offers, lambda offer: vendor_key(offer.vendor) or (offer.list_name,)).values():
        names = {offer.accelerator for offer in own}
        if len(names) > 1:
            names = {name for name in names if not any(is_narrower(other, name) for other in names)}
        best += [offer for offer in own if offer.accelerator in names]
    return best
