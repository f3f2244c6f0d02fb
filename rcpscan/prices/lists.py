"""Reads the price lists that settings name into their offers."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence, Set
from copy import replace
from functools import cache
from typing import Any

from rcpscan.errors import InputError, SeveralErrors, typed_at
from rcpscan.files import decoded, parse_toml
from rcpscan.grouping import gathered
from rcpscan.prices.catalogues import as_documented
from rcpscan.prices.columns import layout_of
from rcpscan.prices.ledger import Entry, closed, exchange_for, offers_of, set_aside_implausible
from rcpscan.prices.quotes import Account, Wanted, where, with_sheet
from rcpscan.prices.rows import TableReader
from rcpscan.prices.tables import Tables, table_of, tables_in
from rcpscan.prices.units import UNSAVED
from rcpscan.records.offers import Offer
from rcpscan.records.price_lists import PriceList, accounted_for
from rcpscan.records.settings import Settings
from rcpscan.sources.price_files import PriceFile
from rcpscan.text import listed

_MOST_PROBLEMS, _MOST_LINES = 100, 200
_NO_SAVED_VALUE = (
    "a formula there has no saved value; open the workbook in a spreadsheet program, calculate it and save it"
)


def with_offers(
    settings: Settings,
    files: Sequence[PriceFile],
    has_results: Callable[[str], bool],
    submitters: Set[str] = frozenset(),
) -> Settings:
    terms = {*settings.terms} or {"on-demand", "reserved"}
    if "reserved" in settings.terms and settings.utilisation is None:
        raise InputError(
            "--term reserved: reserved GPUs are paid for while idle. Give their use, such as "
            "--utilisation 70%."
        )
    is_in_region = cache(lambda region: any(_lies_in(region, name) for name in settings.regions))
    wanted = Wanted(
        terms,
        settings.utilisation is not None,
        settings.currency,
        cache(has_results),
        is_in_region if settings.regions else None,
    )
    entries = [_entry(file, wanted) for file in files]
    _refuse_unclear(files, entries)
    _refuse_unknown_regions(
        settings.regions, {region for entry in entries for region in entry.account.regions}
    )
    older = settings.named_lists.older_currency if settings.named_lists else None
    exchange = exchange_for(entries, settings.currency, older, settings.exchange)
    set_aside_implausible(entries, exchange)
    offers = [offer for entry in entries for offer in offers_of(entry, exchange, submitters)]
    lists = [closed(entry, entries, exchange.currency) for entry in entries]
    if not offers:
        reasons = [f"{each.where}: {each.message}" for own in lists for each in own.findings if each.line]
        raise SeveralErrors(f"--prices: no row is an offer. {accounted_for(lists)}", *reasons)
    read = replace(settings, named_lists=None, price_lists=lists, currency=exchange.currency)
    if not (files[1:] or files[0].pin) and _is_table(files[0]) and all(map(_is_plain, offers)):
        return replace(read, prices={offer.accelerator: offer.price for offer in offers})
    return replace(read, offers=offers)


def _lies_in(region: str, name: str) -> bool:
    """`eu` has eu-north1 and "Paris, FR, EU", and `eastus` does not have eastus2."""
    parts = re.split(r"\s*[,;]\s*", region.casefold())
    return any(
        re.match(rf"{re.escape(name.casefold())}(?![^\W_])", part) for part in (region.casefold(), *parts)
    )


def _is_table(file: PriceFile) -> bool:
    return isinstance(file.content, Mapping) or file.path.suffix.lower() == ".toml"


def _is_plain(offer: Offer) -> bool:
    """Whether a name and the price of a GPU-hour say all of it."""
    bare = Offer(accelerator=offer.accelerator, price=offer.price)
    return replace(offer, read_from=None, read_as=None) == bare


def _entry(file: PriceFile, wanted: Wanted) -> Entry:
    content: bytes | Mapping[str, Any] = file.content
    sha256 = hashlib.sha256(content).hexdigest() if isinstance(content, bytes) else None
    if isinstance(content, bytes) and not _is_table(file):
        found = tables_in(content, file.path)
    else:
        entries = (
            parse_toml(decoded(content, file.path)[0], file.path) if isinstance(content, bytes) else content
        )
        found = Tables([table_of(entries, str(file.path))], [])
    account = Account(notes=found.notes)
    for table in found.tables:
        catalogue = as_documented(table, file.path if file.pin else file.path.absolute())
        with typed_at(with_sheet(file.path, table.sheet)):
            layout = layout_of(catalogue.table)
        unread = (
            at for role in ("unknown", "unread") for at in layout.at(role) if any(catalogue.table.column(at))
        )
        if headings := [repr(layout.headings[at] or f"column {at + 1}") for at in sorted(unread)]:
            account.notes.append(f"No price was taken from {listed(headings, 40)}.")
        TableReader(catalogue, layout, wanted, None if file.pin else file.path.parent).enter_in(account)
    return Entry(PriceList(name=file.name, sha256=sha256, pin=file.pin, rows=0, offers=0), account)


def _refuse_unclear(files: Sequence[PriceFile], entries: Sequence[Entry]) -> None:
    """All at once, so that one round of edits is enough."""
    lines = []
    for file, (_, account) in zip(files, entries, strict=True):
        for (problem, _), places in gathered(
            ((problem, place[0]), place) for place, problem in account.unclear
        ).items():
            others = [str(line) for _, line in places[1:]]
            also = f" (and line{'s' if others[1:] else ''} {listed(others, _MOST_LINES)})" if others else ""
            lines.append(
                f"{where(file.path, places[0])}{also}: {_NO_SAVED_VALUE if problem == UNSAVED else problem}."
            )
    if len(lines) > _MOST_PROBLEMS:
        lines[_MOST_PROBLEMS:] = [f"{len(lines) - _MOST_PROBLEMS:,} more problems follow those."]
    if lines:
        raise SeveralErrors(*lines)


def _refuse_unknown_regions(asked: Sequence[str], regions: set[str]) -> None:
    for name in asked:
        if not any(_lies_in(region, name) for region in regions):
            known = listed(sorted(regions - {""}), 40) or "none"
            raise InputError(f"--region {name}: no row of the prices is there. Their regions are: {known}.")
