"""Reads the price lists once the logs are known, since a row counts only if its chip has results."""

from copy import replace
from typing import TYPE_CHECKING

from rcpscan.errors import InputError
from rcpscan.records.dataset import Dataset
from rcpscan.records.offers import vendor_key
from rcpscan.records.settings import Settings
from rcpscan.rules.chips import fits
from rcpscan.sources.resolver import Resolver

if TYPE_CHECKING:
    from rcpscan.sources.price_files import PriceFile


def with_prices(settings: Settings, everything: Dataset, narrowed: Dataset, resolver: Resolver) -> Settings:
    if settings.named_lists:
        from rcpscan.sources.price_files import price_files

        settings = read_lists(settings, price_files(settings.named_lists, resolver), narrowed, everything)
    elif not settings.has_price_list and (settings.terms or settings.regions or settings.exchange):
        raise InputError("--term, --region and --exchange apply to a price list. Name one with --prices.")
    return _with_submitters(settings, everything)


def read_lists(settings: Settings, files: list[PriceFile], dataset: Dataset, everything: Dataset) -> Settings:
    # The reader's patterns take a while to compile, and most commands have no list.
    from rcpscan.prices.lists import with_offers

    names = {name for group in dataset.groups for name in (group.hardware, group.full_name)}
    # A plan takes own logs that name no chip to be of the one that is asked for.
    names |= set(
        settings.filters.get("accelerator", []) if not all(group.chip for group in dataset.groups) else ()
    )
    return with_offers(
        settings, files, lambda chip: any(fits(chip, name) for name in names), _submitters(everything)
    )


def _with_submitters(settings: Settings, dataset: Dataset) -> Settings:
    """No filter, and no choice of a round's folders, lets a submitter's price fall on others' systems."""
    if not any(offer.vendor for offer in settings.offers):
        return settings
    keys = _submitters(dataset)
    offers = [
        replace(each, by_submitter=True) if vendor_key(each.vendor) in keys else each
        for each in settings.offers
    ]
    return replace(settings, offers=offers)


def _submitters(dataset: Dataset) -> set[str]:
    names = [group.system.org for group in dataset.groups]
    if any(group.published for group in dataset.groups):
        from rcpscan.catalogue.tables import submitters

        names += submitters()
    return set(map(vendor_key, names)) - {""}
