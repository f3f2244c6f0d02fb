"""Price lists as offers, from delimited text, a workbook or TOML."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rcpscan.errors import InputError, typed_at
from rcpscan.files import read_toml
from rcpscan.records.base import validate
from rcpscan.records.offers import Offer, vendor_key
from rcpscan.rules.chips import meaning_of
from rcpscan.settings.bids import logs_fields, purchase_fields
from rcpscan.settings.price_columns import COLUMNS, Row, read_rows
from rcpscan.settings.quantities import one_currency, parse_number, parse_price
from rcpscan.settings.terms import PriceUnit, agreed, count_in, hints_at_instance, plain, remarks_in, terms_in
from rcpscan.text import words

_WITH_UNIT = re.compile(r"(?i)(\D*\d.*?)((?:/|\b(?:per|an?|hourly|monthly)\b).*)")
_NO_ACCELERATORS = {"price", "utilisation", *COLUMNS, *COLUMNS["gpus"], *COLUMNS["unit"]}


class PriceList(NamedTuple):
    offers: list[Offer]
    currency: str | None
    is_table: bool = False

    @property
    def fields(self) -> dict[str, Any]:
        """Of Settings. A table of names and prices of a GPU-hour is stored as that."""
        prices = {offer.accelerator: offer.price for offer in self.offers}
        is_plain = self.offers == [Offer(accelerator=name, price=price) for name, price in prices.items()]
        return {"prices": prices} if self.is_table and is_plain else {"offers": self.offers}


def read_price_list(path: Path) -> PriceList:
    if path.suffix.lower() == ".toml":
        return price_table(read_toml(path), str(path))
    return _collect(read_rows(path), str(path))


def price_table(table: dict[str, Any], where: str) -> PriceList:
    return _collect(_table_rows(table, where), where)._replace(is_table=True)


def _table_rows(table: dict[str, Any], where: str, currency: str = "") -> Iterator[Row]:
    currency = next((str(value) for key, value in table.items() if key.casefold() == "currency"), currency)
    for name, value in table.items():
        if name.casefold() == "prices" and isinstance(value, dict):
            yield from _table_rows(value, where, currency)
        elif name.casefold() == "currency":
            continue
        elif plain(name) in _NO_ACCELERATORS or isinstance(value, dict | list):
            raise InputError(
                f"{where}: {name}: a table holds names and prices, like B200 = 5.5. For more, use a CSV "
                "file with the columns vendor,accelerator,gpus,price."
            )
        else:
            yield Row(f"{where}: {name}", {"accelerator": name, "price": str(value), "currency": currency})


def _collect(rows: Iterable[Row], where: str) -> PriceList:
    offers: dict[tuple[object, ...], Offer] = {}
    currency = None
    for row in rows:
        if not words(row.cells["accelerator"]) or not (row.cells.get("price") or row.cells.get("purchase")):
            raise InputError(f"{row.where}: needs an accelerator and a price. Fill the row in, or remove it.")
        with typed_at(row.where):
            offer, named = _purchase(row) if row.cells.get("purchase") else _offer(row)
            currency = one_currency(currency, named)
        first = offers.setdefault(
            (
                meaning_of(offer.accelerator),
                vendor_key(offer.vendor),
                *offer.size,
                offer.purchase and offer,
                offer.logs,
            ),
            offer,
        )
        if not math.isclose(first.gpu_price, offer.gpu_price):
            raise InputError(f"{row.where}: a second price for {first.name}. Keep one.")
    if not offers:
        raise InputError(f"{where}: holds no prices. Add an accelerator with its price per hour.")
    return PriceList(list(offers.values()), currency)


def _purchase(row: Row) -> tuple[Offer, str | None]:
    fields, currency = purchase_fields(row)
    accelerator, named = count_in(row.cells["accelerator"])
    gpus = agreed(PriceUnit(gpus=_count(row.cells["gpus"])), PriceUnit(gpus=named)).gpus
    fields |= {"accelerator": accelerator, "vendor": row.cells.get("vendor") or None, "gpus": gpus}
    return validate(Offer, fields | logs_fields(row), row.where, "Correct the value."), currency


def _offer(row: Row) -> tuple[Offer, str | None]:
    cells = row.cells
    found = _WITH_UNIT.fullmatch(cells["price"])
    amount, unit = found.groups() if found else (cells["price"], "")
    price, currency = parse_price(amount, point_may_group=row.point_may_group)
    terms = agreed(
        *map(terms_in, [row.heading, unit, cells.get("unit", ""), cells.get("period", "")]),
        PriceUnit(gpus=_count(cells["gpus"]) if cells.get("gpus") else None, currency=currency),
        PriceUnit(currency=cells.get("currency")),
    )
    accelerator, gpus = _sized(row, terms)
    fields = {
        "accelerator": accelerator,
        "vendor": cells.get("vendor") or None,
        "gpus": gpus,
        "price": price,
        "per_gpu": terms.per == "GPU" and gpus > 1,
        "period": terms.period or "hour",
    }
    if stray := [name for name in ("support", "kw") if cells.get(name)]:
        raise ValueError(f"{stray[0]} belongs to a purchase; work it into the rent, and leave the cell empty")
    offer = validate(Offer, fields | logs_fields(row), row.where, "Correct the value.")
    for phrase in (phrase for remark in row.remarks for phrase in remarks_in(remark)):
        if not _holds(terms_in(phrase), offer, terms):
            raise ValueError(
                f"a title or another cell says {phrase!r}, and the price's heading does not; say it there "
                "or in a column named unit or gpus, or remove it"
            )
    return offer, terms.currency


def _count(cell: str) -> int:
    count = parse_number(re.sub(r"(?i)^[x×]|\s*[x×]?\s*(gpus?)?$", "", cell))
    if count < 1 or not count.is_integer():
        raise ValueError(f"{cell!r} is no count of GPUs; write it like 8")
    return int(count)


def _sized(row: Row, terms: PriceUnit) -> tuple[str, int]:
    """The accelerator without any count in its name, and the GPUs of an instance."""
    accelerator, named = count_in(row.cells["accelerator"])
    gpus = agreed(terms, PriceUnit(gpus=named)).gpus
    if (named or 1) > 1 and not (terms.per or terms.gpus):
        raise ValueError(
            f"the price of {row.cells['accelerator']!r} could be for one GPU or for {named}; say 'per GPU' "
            "or 'per instance' in its heading or after it"
        )
    is_hinted = not terms.per and (row.names_instance or hints_at_instance(accelerator))
    if gpus is None and (terms.per == "instance" or is_hinted):
        raise ValueError(
            "the price seems to be for a node or an instance, and nothing says how many GPUs that has; add a "
            "column named gpus, or give a 'price per GPU-hour'"
        )
    return accelerator, 1 if gpus is None else gpus


def _holds(remark: PriceUnit, offer: Offer, terms: PriceUnit) -> bool:
    if remark.gpus:
        return remark.gpus == offer.gpus or terms.per == "GPU"
    per = {"GPU": offer.per_gpu or offer.gpus == 1, "instance": bool(terms.gpus) and terms.per != "GPU"}
    return remark.period in (None, offer.period) and per.get(remark.per or "", True)
