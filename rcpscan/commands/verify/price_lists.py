"""The offers that a report took from a pinned price list, against those that the list gives now."""

from copy import replace

from rcpscan.commands.pricing import read_lists
from rcpscan.commands.verify.case import Case, Verification, not_checked
from rcpscan.errors import FetchError
from rcpscan.grouping import grouped
from rcpscan.records.dataset import Dataset
from rcpscan.records.offers import Offer
from rcpscan.records.settings import Settings
from rcpscan.sources.price_files import pinned_file
from rcpscan.store.results import GENERATOR
from rcpscan.text import counted


def against_price_lists(settings: Settings, dataset: Dataset, case: Case) -> Verification:
    """A list from the author's machine is their word, and cannot be had again."""
    pinned = {each.name: each.pin for each in settings.price_lists if each.pin}
    if not pinned:
        return not_checked(None)
    if case.generator != GENERATOR:
        return not_checked("the offers against their price lists, which another version read")
    try:
        files = [pinned_file(pin, case.resolver)._replace(name=name) for name, pin in pinned.items()]
    except FetchError as error:
        return not_checked(f"the offers against their price lists: {error}")
    again = read_lists(replace(settings, offers=[], prices={}), files, dataset, dataset)
    was, now = (_by_row(each.offers, set(pinned)) for each in (settings, again))
    # What is implausible depends on the other lists too, so without them the rows may differ.
    is_whole = len(pinned) == len(settings.price_lists)
    has_doubts = any("implausible" in each.set_aside for each in (*settings.price_lists, *again.price_lists))
    rows = was.keys() & now.keys() if has_doubts and not is_whole else was.keys() | now.keys()
    lines = [
        f"{row}: the report's offer is not the list's" for row in sorted(rows) if was.get(row) != now.get(row)
    ]
    if is_whole and again.price_lists != settings.price_lists:
        lines.append("price_lists: the report's account of the rows is not the lists'")
    return Verification(lines, [counted(len(pinned), "pinned price list")], [])


def _by_row(offers: list[Offer], lists: set[str]) -> dict[str, list[Offer]]:
    own = (replace(offer, by_submitter=False) for offer in offers if offer.list_name in lists)
    return grouped(own, lambda offer: offer.read_from or "")
