"""Price lists: what an hour of each accelerator costs, from CSV or TOML."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rcpscan.errors import InputError
from rcpscan.files import read_toml
from rcpscan.settings.quantities import one_currency, parse_price
from rcpscan.text import words

_CODES = ("usd", "eur", "gbp", "chf", "jpy", "cad", "aud", "cny", "inr", "sek", "nok", "dkk", "pln")
_PER_HOUR = ("", " per gpu hour", " per accelerator hour", " per hour", " gpu hour", " hour", " hr")
_COLUMNS = {
    "accelerator": (
        "accelerator",
        "accelerator model",
        "accelerator model name",
        "gpu",
        "gpu model",
        "model",
        "name",
    ),
    "price": [
        what + per
        for what in ("price", "hourly price", "cost", "rate", *_CODES, *(f"price {code}" for code in _CODES))
        for per in _PER_HOUR
    ],
    "currency": ("currency",),
}


class PriceList(NamedTuple):
    prices: dict[str, float]
    currency: str | None


class _Row(NamedTuple):
    where: str
    accelerator: str | None
    price: object
    currency: str | None
    point_may_group: bool = False


def read_price_list(path: Path) -> PriceList:
    is_toml = path.suffix.lower() == ".toml"
    return _collect(_table_rows(read_toml(path), str(path)) if is_toml else _csv_rows(path), str(path))


def price_table(table: dict[str, Any], where: str) -> PriceList:
    return _collect(_table_rows(table, where), where)


def _table_rows(table: dict[str, Any], where: str, currency: str | None = None) -> Iterator[_Row]:
    currency = next((str(value) for key, value in table.items() if key.casefold() == "currency"), currency)
    for name, value in table.items():
        if name.casefold() == "prices" and isinstance(value, dict):
            yield from _table_rows(value, where, currency)
        elif name.casefold() != "currency":
            yield _Row(f"{where}: {name}", name, value, currency)


def _csv_rows(path: Path) -> Iterator[_Row]:
    from rcpscan.tabular import read_sheet

    sheet = read_sheet(path, _COLUMNS, ("accelerator", "price"), "Head the columns: accelerator,price")
    heading = sheet.headings["price"]
    if other := words(heading) & {"day", "month", "year", "minute", "second", "node", "server", "cents"}:
        raise InputError(f"{path}: the column {heading!r} speaks of {min(other)}. Give prices per GPU-hour.")
    in_heading = next(iter(words(heading) & set(_CODES) or re.findall("[$€£¥₹]", heading)), None)
    for row in sheet.rows.iter_rows(named=True):
        currency = row.get("currency") or in_heading
        # Semicolons mark a spreadsheet in whose language 1.250 is over a thousand.
        yield _Row(
            f"{path}:{row['line']}", row["accelerator"], row["price"], currency, sheet.separator == ";"
        )


def _collect(rows: Iterable[_Row], where: str) -> PriceList:
    prices: dict[str, float] = {}
    by_words: dict[frozenset[str], float] = {}
    currency = None
    for row in rows:
        if not row.accelerator or not words(row.accelerator) or row.price is None:
            raise InputError(f"{row.where}: needs an accelerator and a price. Fill the row in, or remove it.")
        try:
            price, named = parse_price(str(row.price), point_may_group=row.point_may_group)
            currency = one_currency(currency, row.currency, named)
        except ValueError as error:
            raise InputError(f"{row.where}: {error}.") from None
        if by_words.setdefault(words(row.accelerator), price) != price:
            raise InputError(f"{row.where}: a second price for {row.accelerator}. Keep one.")
        prices[row.accelerator] = price
    if not prices:
        raise InputError(f"{where}: holds no prices. Add an accelerator with its price per hour.")
    return PriceList(prices, currency)
