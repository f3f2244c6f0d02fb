"""From the accounts of all lists to the offers that count, in one currency."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from copy import replace
from functools import cache
from statistics import median
from typing import NamedTuple

from rcpscan.errors import InputError
from rcpscan.grouping import gathered
from rcpscan.prices.currencies import Exchange
from rcpscan.prices.hardware import family_of
from rcpscan.prices.quotes import Account, Place, Quote, where, with_sheet
from rcpscan.records.base import Finding, validate
from rcpscan.records.offers import MOST_RIVALS, Offer, vendor_key
from rcpscan.records.price_lists import PriceList
from rcpscan.rules.chips import chips_named
from rcpscan.settings.quantities import code_of
from rcpscan.text import counted, joined, listed

_IMPLAUSIBLE_SHARE, _FEWEST_OTHERS = 0.1, 3
_MOST_NAMED = 20
_Rank = tuple[float, str, str]


class Entry(NamedTuple):
    """A list with the account of its rows."""

    record: PriceList
    account: Account


def exchange_for(
    entries: Sequence[Entry], asked: str | None, older: str | None, rates: Mapping[str, float]
) -> Exchange:
    named: dict[str, str] = {}
    for record, account in entries:
        own = {quote.reading.currency: quote.place for quote in reversed(account.quotes)}
        if None in own and len({code_of(name) for name in own if name}) > 1:
            raise InputError(
                f"{where(record.name, own[None])}: names no currency, and the list has several. Add it."
            )
        named |= {name: where(record.name, place) for name, place in own.items() if name}
    if not named and not rates:
        kept = (quote.reading.currency for entry in entries for quote in entry.account.without_results)
        older = next(filter(None, kept), older) if not any(each.account.quotes for each in entries) else older
    return Exchange(named, asked, older, rates)


def set_aside_implausible(entries: Sequence[Entry], exchange: Exchange) -> None:
    """Rows far under the others for their chip and term."""
    rate = cache(exchange.rate)

    def compared(quotes: Sequence[Quote]) -> list[tuple[tuple[str, str], float]]:
        return [
            (
                (family_of(each.reading.goods.accelerator), each.reading.goods.term),
                each.gpu_price * (rate(each.reading.currency) or 0),
            )
            for each in quotes
        ]

    own = [compared(entry.account.quotes) for entry in entries]
    elsewhere = [pair for entry in entries for pair in compared(entry.account.elsewhere) if pair[1]]
    prices = gathered(pair for pairs in (*own, elsewhere) for pair in pairs)
    # For any row below the middle, the median of the others is that of all but the cheapest.
    usual = {key: median(sorted(each)[1:]) for key, each in prices.items() if len(each) > _FEWEST_OTHERS}
    for (_, account), pairs in zip(entries, own, strict=True):
        kept, lost = [], {}
        for quote, (key, price) in zip(account.quotes, pairs, strict=True):
            if price >= _IMPLAUSIBLE_SHARE * usual.get(key, 0):
                kept.append(quote)
            else:
                lost[quote.place] = (
                    f"{quote.cell} is under a tenth of the usual price of {quote.reading.goods.accelerator}"
                )
        account.quotes = kept
        account.implausible += lost.items()
        account.aside["implausible"] += len(lost.keys() - {quote.place for quote in kept}) if lost else 0


def offers_of(entry: Entry, exchange: Exchange, submitters: Set[str]) -> Iterator[Offer]:
    """Of the rows that offer the same thing from the same vendor, only the cheapest can ever be taken."""
    (record, account), rate = entry, cache(exchange.rate)
    cheapest: dict[tuple[object, ...], tuple[_Rank, Quote]] = {}
    by_sheet: dict[tuple[object, ...], Quote] = {}
    for quote in (*account.quotes, *account.without_results):
        if not (factor := rate(quote.reading.currency)):
            continue
        key = (
            vendor_key(quote.vendor),
            quote.reading.goods,
            quote.is_bid and (quote.price * factor, quote.support, quote.logs),
        )
        rank = quote.price * factor, quote.region, quote.instance
        if key not in cheapest or rank < cheapest[key][0]:
            cheapest[key] = rank, quote
        if quote.place[0]:
            what = key[0], quote.reading.goods._replace(per_gpu=False, kw=None), quote.logs, *rank[1:]
            _refuse_rival_sheets(record.name, by_sheet.setdefault(what, quote), quote)
    kept = _worth_keeping(list(cheapest.values()), submitters)
    return (_offer(quote, record.name, rate(quote.reading.currency) or 1) for quote in kept)


def _worth_keeping(ranked: Sequence[tuple[_Rank, Quote]], submitters: Set[str]) -> list[Quote]:
    """Without the rents that more vendors undercut than a plan lists.

    A submitter's row prices its own systems, and a vendor's rows for one chip may outrank each other.
    """
    whose = [(vendor_key(each.vendor), family_of(each.reading.goods.accelerator)) for _, each in ranked]
    # A name such as "NVIDIA" may stand for any of the vendor's chips.
    vague = {vendor for vendor, chip in whose if not chips_named(chip)}
    rows_for, rivals = Counter(whose), defaultdict(list)
    for at, (rank, quote) in enumerate(ranked):
        vendor, chip = whose[at]
        if rows_for[vendor, chip] == 1 and not (quote.is_bid or vendor in submitters or vendor in vague):
            rivals[quote.reading.goods].append((rank[0], quote.vendor, at))
    # One more than is listed stays, by which the plan can tell that there were more.
    dropped = {at for own in rivals.values() for _, _, at in sorted(own)[MOST_RIVALS + 1 :]}
    return [quote for at, (_, quote) in enumerate(ranked) if at not in dropped]


def _refuse_rival_sheets(name: str, one: Quote, other: Quote) -> None:
    """One sheet may be last year's, or another vendor's."""
    if one.place[0] != other.place[0] and not math.isclose(one.gpu_price, other.gpu_price):
        raise InputError(
            f"{where(name, one.place)} and {where(name, other.place)}: two sheets price the same "
            f"{one.reading.goods.accelerator}. Tell them apart in a column named vendor or region, "
            "or hide one."
        )


def _offer(quote: Quote, name: str, rate: float) -> Offer:
    reading, place = quote.reading, where(name, quote.place)
    converted = f"at {rate:g} for one {code_of(reading.currency or '')}" if rate != 1 else None
    fields = reading.goods._asdict() | {
        "vendor": quote.vendor or None,
        "region": quote.region or None,
        "instance": quote.instance or None,
        "price": quote.price * rate,
        "support": quote.support and quote.support * rate,
        "read_from": place,
        "read_as": ", ".join(
            filter(None, [f"{quote.cell} under “{quote.heading}”", reading.how, reading.tax, converted])
        ),
    }
    if reading.goods.term == "purchase":
        fields |= {"purchase": True, "term": None}
    if quote.logs:
        fields["logs"], fields["location"] = quote.logs
    return validate(Offer, fields, place, "Correct the value.")


def closed(entry: Entry, entries: Sequence[Entry], currency: str | None) -> PriceList:
    record, account = entry
    findings = [Finding(code="price-unread", message=note, path=record.name) for note in account.notes]
    findings += _implausible(record.name, account.implausible)
    if account.hostless:
        chips = listed(sorted(account.hostless))
        message = f"Some rows of {chips} leave out the host, and no price of it could be added."
        findings.append(Finding(code="price-host", message=message, path=record.name))
    if cheap := [str(each.place[1]) for each in account.quotes if each.price < each.reading.per_gpu_under]:
        message = (
            f"The price in line {listed(cheap)} is taken to be for all the row's GPUs, and is "
            "unusually low for that. If it is for one, say 'per GPU' in its heading."
        )
        findings.append(Finding(code="price-low", message=message, path=record.name))
    if (
        currency
        and _names_no_currency(account)
        and any(not _names_no_currency(each.account) for each in entries if each.account.quotes)
    ):
        message = f"It names no currency, and is taken to be in {currency}."
        findings.append(Finding(code="price-currency", message=message, path=record.name))
    if (
        entry is entries[-1]
        and len({each.reading.tax for _, own in entries for each in own.quotes} - {None}) > 1
    ):
        findings.append(Finding(code="price-tax", message="Some prices include tax and others do not."))
    offers = len({quote.place for quote in account.quotes})
    aside = dict((+account.aside).most_common())
    return replace(record, rows=account.rows, offers=offers, set_aside=aside, findings=findings)


def _names_no_currency(account: Account) -> bool:
    return bool(account.quotes) and not any(quote.reading.currency for quote in account.quotes)


def _implausible(name: str, rows: Sequence[tuple[Place, str]]) -> Iterator[Finding]:
    for detail, places in list(gathered((detail, place) for place, detail in rows).items())[:_MOST_NAMED]:
        (sheet, line), more = places[0], places[1:]
        also = (
            f"So are {counted(len(more), 'more row')} ({listed((str(line) for _, line in more), 5)})."
            if more
            else None
        )
        message = joined(f"Set aside as implausible: {detail}.", also)
        yield Finding(code="price-implausible", message=message, path=with_sheet(name, sheet), line=line)
