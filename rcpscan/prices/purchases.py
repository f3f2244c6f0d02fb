"""A row that offers to sell: its price, support and power, each for the whole system."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from rcpscan.prices.believable import believable_purchase
from rcpscan.prices.descriptions import Description
from rcpscan.prices.hardware import SetAside
from rcpscan.prices.headings import Role
from rcpscan.prices.quotes import Goods, Reading
from rcpscan.prices.remarks import Remark, refuse_doubts
from rcpscan.prices.units import (
    DURATION,
    HOURS,
    NOTHING,
    PriceUnit,
    agreed,
    durations_in,
    number_in,
    plain,
    split_amount,
    unit_in,
)
from rcpscan.settings.quantities import one_currency, parse_number

_LONGEST_LIFE, _MOST_KW_A_GPU, _LARGEST_NODE = 15, 20, 8
_LEAST_SUPPORT = 0.001
_TIMES_THE_DEAREST = 20


class Cell(NamedTuple):
    text: str = ""
    heading: str = ""


class Purchase(NamedTuple):
    reading: Reading
    price: float
    support: float | None


def purchase_of(
    row: Description, cells: Mapping[Role, Cell], titles: Remark, currency: str | None, point_may_group: bool
) -> Purchase:
    """`currency` is that of a row that names none."""
    if row.problem:
        raise ValueError(row.problem)
    cell, life = cells["purchase"], cells.get("years", Cell())
    digits, words = split_amount(cell.text)
    stated = agreed(
        unit_in(words), unit_in(re.sub(r"(?i)acquisition", "", cell.heading)), row.stated, row.remark.unit
    )
    # A title that names a period is about the rents.
    unit = stated.over(titles.unit._replace(period=None, per=None if titles.unit.period else titles.unit.per))
    if stated.period or stated.term not in (None, "purchase"):
        raise ValueError("a purchase is paid once; give a rent a row of its own, under price")
    row.refuse_other_counts()
    if not (life.text or stated.years):
        raise ValueError("a purchase needs its years; add that column, or fill it in")
    number = number_in(digits, is_large=not unit.multiple, point_may_group=point_may_group)
    if number <= 0:
        raise SetAside("implausible", f"its price is {cell.text}")
    years = years_in(*life) if life.text else years_in(f"{stated.years:g}", "")
    gpus, price = _whole_bid(row, unit, number * (unit.multiple or 1), cell, unit.currency or currency)
    doubts = [each for each in (*row.remark.doubts, *titles.doubts) if each.unit and not each.unit.period]
    read = unit._replace(gpus=gpus, per=unit.per or "instance")
    refuse_doubts(
        (each for each in doubts if not (each.unit and each.unit.term)), read, stated._replace(gpus=gpus)
    )
    support, its_unit = None, NOTHING
    if (given := cells.get("support", Cell())).text:
        support, its_unit = _support(given, titles.unit, price, gpus, years)
    if support:
        _refuse_odd_support(
            given, support / price, its_unit, unit, titles.on_support or row.remark.on_support
        )
    kw = _kw(cells["kw"], gpus) if cells.get("kw", Cell()).text else None
    how = f"{price:,.10g} for the whole system" if price != number else ""
    goods = Goods(row.hardware.name, gpus, "purchase", years=years, kw=kw)
    return Purchase(
        Reading(goods, 1, one_currency(unit.currency, its_unit.currency), unit.tax, how), price, support
    )


def _whole_bid(
    row: Description, unit: PriceUnit, amount: float, cell: Cell, currency: str | None
) -> tuple[int, float]:
    """Its GPUs, and what they cost together."""
    believable, system = believable_purchase(row.hardware.name, currency), row.hardware.system
    gpus = _gpus(row, unit, amount, believable)
    if system and unit.per == "instance" and not unit.gpus and "total" not in plain(" ".join(cell)):
        unit = unit._replace(gpus=min(gpus, system))
    price = amount * _units_in(gpus, unit)
    is_too_much = believable and unit.multiple and price / gpus > _TIMES_THE_DEAREST * believable[1]
    if is_too_much or (believable and price / gpus < believable[0]):
        raise ValueError(
            f"{price:,.0f} cannot be the price of {gpus} GPUs; give it in full and check its unit, "
            "or say 'thousands' in the heading"
        )
    return gpus, price


def _gpus(row: Description, unit: PriceUnit, amount: float, believable: tuple[float, float] | None) -> int:
    hardware = row.hardware
    if gpus := hardware.gpus or hardware.named:
        is_whole = not hardware.named or gpus == hardware.named
        is_of_systems = hardware.system and gpus < hardware.system and unit.per != "GPU"
        if not is_whole or (is_of_systems and not (believable and amount / gpus <= believable[1])):
            raise ValueError(
                f"{hardware.name} names another count than {gpus}; give the GPUs of the whole bid"
            )
        return gpus
    if hardware.system and unit.per != "GPU" and (unit.per or (believable and amount > believable[1])):
        return hardware.system
    raise ValueError("a purchase needs its gpus; add that column, or fill it in")


def _units_in(gpus: int, unit: PriceUnit) -> float:
    """How many times the system holds what an amount is for."""
    if unit.gpus and gpus % unit.gpus:
        raise ValueError(f"the price is said to be for {unit.gpus} GPUs, and the bid is for {gpus}; keep one")
    if unit.is_of_node and not unit.gpus and gpus > _LARGEST_NODE:
        raise ValueError(f"nothing says how many nodes hold the {gpus} GPUs; write it like 'per 8-GPU node'")
    return gpus if unit.per == "GPU" else gpus / (unit.gpus or gpus)


def years_in(text: str, heading: str) -> float:
    in_months = "month" in plain(heading)
    lengths = durations_in(plain(text))
    if len(lengths) == 1 and not re.search(r"\d\D+\d", re.sub(r"\d[.]\d", "0", text)):
        years = lengths[0]
    else:
        years = parse_number(text) / (12 if in_months else 1)
    if not 0 < years <= _LONGEST_LIFE:
        raise ValueError(
            f"a life of {text} years must be above 0 and at most {_LONGEST_LIFE}; if those are months, say so"
        )
    return years


def _support(cell: Cell, titles: PriceUnit, price: float, gpus: int, years: float) -> tuple[float, PriceUnit]:
    """A year's, for the whole system."""
    if re.fullmatch(r"(?i)incl(\.|uded)?|none|free|-|n/?a", cell.text):
        return 0, NOTHING
    if re.fullmatch(rf"{DURATION}|.*\d ?[x×] ?\d.*", plain(cell.text)) or re.search(
        r"\((years|months)\)", plain(cell.heading)
    ):
        raise ValueError(f"{cell.text!r} under {cell.heading!r} is no amount; give what support costs, or 0")
    own_words = r"(?i)support|maintenance|service contract|%|\bper ?cent(age)?\b|\bpct\b"
    is_share = bool(re.search(r"(?i)%|per ?cent|pct", cell.text + cell.heading))
    digits, words = split_amount(re.sub(own_words, " ", cell.text))
    unit = agreed(unit_in(words), unit_in(re.sub(own_words, " ", plain(cell.heading))))
    if is_share:
        share = parse_number(digits)
        if 0 < share < 1 and "%" not in cell.text:
            raise ValueError(f"the support {cell.text!r} could be a percentage or a ratio; write it like 10%")
        amount = price * share / 100
    else:
        unit = unit._replace(multiple=unit.multiple or titles.multiple)
        amount = number_in(digits, is_large=not unit.multiple, point_may_group=True) * (unit.multiple or 1)
        amount *= _units_in(gpus, unit)
    is_total = (
        unit.period == "term"
        or unit.term == "purchase"
        or (not unit.period and "total" in plain(f"{cell.heading} {cell.text}"))
    )
    if unit.period in ("month", "quarter", "year"):
        return amount * HOURS["year"] / HOURS[unit.period], unit
    if unit.period not in (None, "term") or amount < 0:
        raise ValueError(f"{cell.text!r} is no amount of support; give it for a month, a year or the term")
    return amount / (unit.years or (years if is_total else 1)), unit


def _refuse_odd_support(cell: Cell, share: float, unit: PriceUnit, purchase: PriceUnit, remark: str) -> None:
    """`share` is a year's, of the purchase."""
    if remark and not (unit.period or unit.years):
        raise ValueError(
            f"the list says {remark!r}; say that in the heading of the support, like 'support per month'"
        )
    if purchase.multiple and not unit.multiple and share < _LEAST_SUPPORT:
        raise ValueError(
            f"the purchase is in thousands or millions; say under {cell.heading!r} if support is too"
        )
    if not _LEAST_SUPPORT / 100 < share < 1:
        raise ValueError(
            f"the support {cell.text!r} comes to {share:.4%} of the purchase a year; check its unit"
        )


def _kw(cell: Cell, gpus: int) -> float:
    power = r"\b(?:kw|kilowatts?|w|watts?)\b"
    text, heading = re.sub(r"(?<=\d)(?=k?w)", " ", plain(cell.text)), plain(cell.heading)
    named = re.findall(power, text) or re.findall(power, heading)
    digits, words = split_amount(re.sub(power, "", text))
    unit = agreed(unit_in(words), unit_in(re.sub(rf"{power}|\b(?:power|draw)\b", "", heading)))
    if not named or unit.period or unit.multiple:
        raise ValueError(f"it is unclear what unit the power {cell.text!r} is in; head the column kw")
    in_watts = not named[0].startswith("k")
    kw = number_in(digits, is_large=in_watts, point_may_group=False) / (1000 if in_watts else 1)
    if not 0 <= (kw := kw * _units_in(gpus, unit)) <= _MOST_KW_A_GPU * gpus:
        raise ValueError(
            f"{cell.text} kW is not between 0 and {_MOST_KW_A_GPU} a GPU; if those are watts, say so"
        )
    return kw
