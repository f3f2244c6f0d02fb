"""The columns of a price list. None that could change what a price means is passed over."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from rcpscan.errors import InputError
from rcpscan.rules.chips import chips_named
from rcpscan.settings.terms import counts_in, names_instance, plain, speaks_of_price
from rcpscan.tabular import match_headings, read_small_table
from rcpscan.text import listed, words

BID_COLUMNS = ("purchase", "support", "years", "kw", "logs")
_KINDS = ("accelerator", "gpu", "chip")
COLUMNS = {
    "accelerator": (
        "accelerator model name",
        *(f"{kind} {what}" for kind in _KINDS for what in ("model", "type", "name")),
        *(*_KINDS, "model", "name"),
    ),
    "vendor": ("vendor", "vendor name", "submitter", "provider", "supplier", "cloud", "cloud provider"),
    "gpus": (
        *("gpus", "accelerators", "chips", "gpu count", "accelerator count", "chip count", "gpu qty"),
        *(f"{number} gpus" for number in ("number of", "no of", "num", "n")),
        *(f"{kind}s per {what}" for kind in _KINDS for what in ("node", "instance", "server")),
        *("gpus/node", "gpus/instance", "gpus/server", "gpu quantity", "count"),
    ),
    "currency": ("currency",),
    "unit": ("unit", "units", "per", "price unit", "price per", "basis", "price basis", "unit of measure"),
    "period": ("period", "billing period"),
    "purchase": ("purchase", "purchase price", "purchase cost", "capex"),
    "support": (
        "support",
        "support a year",
        "support per year",
        "support/year",
        "annual support",
        "yearly support",
    ),
    "years": ("years", "life", "lifetime", "life years"),
    "kw": ("kw", "power kw", "power (kw)"),
    "logs": ("logs", "log folder", "logs path"),
}
_FORM = re.compile(r"\b(form|interface|variant|interconnect|socket|vram|memory)\b")
# Columns that hold numbers, or speak of prices, and yet only describe.
_HARDWARE = re.compile(r"\b(v?cpus?|cores|v?ram|memory|storage|disk|ssd|nvme|network|bandwidth|tflops|tdp)\b")
_OF_GPUS = re.compile(r"\b(gpus?|accelerators?|vram|hbm)\b")
_NOTE = re.compile(
    r"\b(id|sku|row|index|type|date|updated|valid|source|url|notes?|comments?|remarks?|description|region"
    r"|zone)\b|^(#|no\.?|)$"
)
_ADJUSTING = re.compile(r"\b(discount|rebate|surcharge|fees?|minimum|min|upfront|setup)\b")


class Row(NamedTuple):
    where: str
    cells: dict[str, str]
    """By the names of COLUMNS, and `price`."""
    heading: str = ""
    """Of the price."""
    remarks: tuple[str, ...] = ()
    """The titles and the other cells."""
    names_instance: bool = False
    point_may_group: bool = False
    bid_headings: Mapping[str, str] = {}
    folder: Path = Path()


def read_rows(path: Path) -> Iterator[Row]:
    table = read_small_table(path, lambda headings: _is_header(headings, path))
    if not table:
        raise InputError(f"{path}: no header row with an accelerator and a price. Write: accelerator,price")
    headings = table.header.headings
    positions = _positions(headings, path)
    others = [index for index in range(len(headings)) if index not in positions.values()]
    notes = [index for index in others if not _HARDWARE.search(plain(headings[index]))]
    titles = (*table.titles, headings[positions["accelerator"]])
    for line, row in table.rows(path):
        where, cells = f"{path}:{line}", {name: row[index] for name, index in positions.items()}
        for index in others:
            _refuse_unclear(headings[index], row[index], where)
            cells["accelerator"] = _with_form(cells["accelerator"], headings[index], row[index])
        counts = [
            f"{count} GPUs"
            for index in others
            if index not in notes
            for count in counts_in(row[index], is_of_gpus=bool(_OF_GPUS.search(plain(headings[index]))))
        ]
        yield Row(
            where,
            cells,
            headings[positions["price"]] if "price" in positions else "",
            (*titles, *(row[index] for index in notes), *counts),
            any(row[index] and names_instance(headings[index]) for index in others),
            # Semicolons mark a spreadsheet in whose language 1.250 is over a thousand.
            point_may_group=table.header.separator == ";",
            bid_headings={name: headings[positions[name]] for name in BID_COLUMNS if name in positions},
            folder=path.parent,
        )


def _price_columns(headings: list[str], known: dict[str, int]) -> list[int]:
    return [
        index
        for index, heading in enumerate(headings)
        if index not in known.values() and speaks_of_price(heading) and not _describes(heading)
    ]


def _describes(heading: str) -> bool:
    return bool(_HARDWARE.search(plain(heading)) or _NOTE.search(plain(heading)))


def _is_header(headings: list[str], path: Path) -> bool:
    known = match_headings(headings, COLUMNS, path)
    return "accelerator" in known and bool("purchase" in known or _price_columns(headings, known))


def _positions(headings: list[str], path: Path) -> dict[str, int]:
    known = match_headings(headings, COLUMNS, path)
    if "gpus" in known and re.search(r"[(\[:](?!\s*per (node|instance|server))", headings[known["gpus"]]):
        raise InputError(
            f"{path}: it is unclear what {headings[known['gpus']]!r} counts. Head the column gpus if it is "
            "the GPUs of an instance, or remove it."
        )
    prices = _price_columns(headings, known)
    if len(prices) > 1:
        named = listed(repr(headings[index]) for index in prices)
        raise InputError(f"{path}: the columns {named} each look like the price. Keep the one that applies.")
    return known | ({"price": prices[0]} if prices else {})


def _refuse_unclear(heading: str, cell: str, where: str) -> None:
    is_number = re.fullmatch(r"[-+$€£x×]? ?\d[\d.,]* ?[%$€£x×]?", cell) and not _describes(heading)
    if is_number or (words(cell) - {"0", "no", "none"} and _ADJUSTING.search(plain(heading))):
        raise InputError(
            f"{where}: it is unclear what {cell!r} under {heading!r} means for the price. Head the column "
            "gpus if it counts the GPUs of an instance; otherwise work it into the price, and remove it."
        )


def _with_form(accelerator: str, heading: str, cell: str) -> str:
    """A column for the form or the memory may say which chip of a family is meant."""
    fuller = f"{accelerator} {cell}{'GB' if cell.isdecimal() else ''}"
    is_narrower = _FORM.search(plain(heading)) and chips_named(fuller) < chips_named(accelerator)
    return fuller if is_narrower else accelerator
