"""The ways in which the amount of a rented row can be read. What cannot be settled raises ValueError."""

from collections.abc import Set
from math import inf
from typing import NamedTuple

from rcpscan.prices.believable import believable_hour
from rcpscan.prices.descriptions import Description
from rcpscan.prices.hardware import SetAside, hints_at_instance
from rcpscan.prices.purchases import years_in
from rcpscan.prices.quotes import Goods, Reading, Wanted
from rcpscan.prices.remarks import Remark, refuse_doubts
from rcpscan.prices.units import HOURS, PriceUnit, agreed
from rcpscan.records.offers import HOURS_A_MONTH, HOURS_A_YEAR, Period

# Past this, an amount that names no period is no hour's. A reservation is often quoted for its whole length.
_TIMES_THE_DEAREST_HOUR = {"reserved": 4, "other": 60}


class Setting(NamedTuple):
    """What holds for more than one row."""

    titles: Remark
    has_term_columns: bool
    counts: Set[int]
    """Of GPUs, in the list's other rented rows."""
    wanted: Wanted


class Readings(NamedTuple):
    ways: list[Reading]
    question: str
    """What to ask unless just one of them is believable."""
    is_large: bool


def unit_of(row: Description, own: PriceUnit, setting: Setting) -> tuple[PriceUnit, PriceUnit]:
    """What the amount is for, and the part of that which the row spells out.

    `own` is from the amount's cell and heading.
    """
    said = [row.stated, row.remark.unit]
    if own.term not in (None, "on-demand") and setting.has_term_columns:
        said = [each._replace(term=None, years=None) for each in said]
    stated = agreed(own, *said)
    if row.years and stated.term in (None, "reserved") and not (stated.years or setting.has_term_columns):
        stated = stated._replace(years=years_in(*row.years))
    stated = stated._replace(term=stated.term or ("reserved" if stated.years else None))
    if setting.has_term_columns:
        stated = stated.over(PriceUnit(term="on-demand"))
    unit = stated.over(setting.titles.unit)
    if unit.period == "year" and not unit.term:
        unit = unit._replace(years=unit.years or 1)
    return unit._replace(term=unit.term or ("reserved" if unit.years else "on-demand")), stated


def readings_of(row: Description, own: PriceUnit, setting: Setting) -> Readings:
    unit, stated = unit_of(row, own, setting)
    if unit.term not in setting.wanted.terms:
        raise SetAside("other-term")
    if unit.term == "reserved" and not setting.wanted.has_utilisation:
        raise SetAside("no-utilisation")
    if row.problem:
        raise ValueError(row.problem)
    years = unit.years if unit.term == "reserved" else None
    period, factor = _period(unit, years)
    if (unit.multiple or 1) > 1 and not stated.multiple and period == "hour" and unit.period != "term":
        raise ValueError(
            "a title gives amounts in thousands or millions; say in the heading if rents are too"
        )
    believable = believable_hour(row.hardware.name, unit.currency or setting.wanted.currency, unit.term)
    # From here on, the bounds are of the amount as the cell has it.
    scale = (HOURS_A_MONTH if period == "month" else 1) / factor
    bounds = believable and (believable[0] * scale, believable[1] * scale)
    sizes, question = _sizes(row, unit, bounds, setting.counts)
    ways = []
    for gpus, per_gpu, how, least, most in sizes:
        goods = Goods(
            row.hardware.name,
            gpus,
            str(unit.term),
            per_gpu and gpus > 1,
            _is_machine(row, gpus, unit),
            period,
            years,
        )
        is_assumed = bounds and row.hardware.gpus and gpus > 1 and not unit.per
        little = min(bounds[0] * gpus, bounds[1]) * factor if bounds and is_assumed else 0
        ways.append(Reading(goods, factor, unit.currency, unit.tax, how, least, most, little))
    read = unit.over(PriceUnit(period="hour"))
    if not ways[1:]:
        gpus = ways[0].goods.gpus
        read = read._replace(
            gpus=gpus, per=unit.per or ("instance" if row.hardware.gpus or gpus > 1 else None)
        )
    settled = stated._replace(gpus=unit.gpus or row.hardware.gpus or row.hardware.named)
    refuse_doubts([*row.remark.doubts, *setting.titles.doubts], read, settled)
    if unit.per != "GPU":
        row.refuse_other_counts()
    readings = Readings(ways, question, (period == "month" and not unit.multiple) or unit.period == "term")
    return _held_to_its_period(readings, unit, own, believable)


def _period(unit: PriceUnit, years: float | None) -> tuple[Period, float]:
    """With the factor from the amount to the price for that period."""
    multiple = unit.multiple or 1
    if unit.period == "term":
        if not years:
            raise ValueError("the price is for the whole term; say how long that is, like '3-year reserved'")
        return "hour", multiple / (years * HOURS_A_YEAR)
    hours = HOURS[unit.period or "hour"]
    return (
        ("month", multiple * HOURS_A_MONTH / hours) if hours >= HOURS_A_MONTH else ("hour", multiple / hours)
    )


class _Size(NamedTuple):
    gpus: int
    per_gpu: bool = False
    how: str = ""
    least: float = 0
    most: float = inf


def _sizes(
    row: Description, unit: PriceUnit, bounds: tuple[float, float] | None, counts: Set[int]
) -> tuple[list[_Size], str]:
    """How many GPUs the amount may be for. `bounds` are the believable amounts for one."""
    hardware, (least, most) = row.hardware, bounds or (0, inf)
    implied, per_gpu = hardware.named or hardware.system, unit.per == "GPU"
    stated = agreed(PriceUnit(gpus=unit.gpus), PriceUnit(gpus=hardware.gpus)).gpus
    say_which = "say 'per GPU' or 'per instance' in its heading or after it"
    if stated:
        agreed(PriceUnit(gpus=stated), PriceUnit(gpus=hardware.named))
        if unit.per == "instance" and not unit.gpus and stated > (hardware.system or stated):
            raise ValueError(
                f"the price could be for one {hardware.name} or for {stated} GPUs; give it per GPU"
            )
        if hardware.system in (None, stated) or per_gpu:
            return [_Size(stated, per_gpu)], ""
        return [_Size(stated, most=most * stated)], (
            f"{hardware.name} has {hardware.system} GPUs, and the row counts {stated}; count GPUs, "
            "not systems"
        )
    if per_gpu:
        return [_Size(hardware.named or 1, per_gpu=True)], ""
    if implied and (implied == 1 or unit.per or hardware.is_instance):
        return [
            _Size(implied, how=f"for the {implied} GPUs that its name stands for" if implied > 1 else "")
        ], ""
    if implied:
        one = _Size(hardware.named or 1, True, f"for one GPU, as it is too little for {implied}", most=most)
        whole = _Size(implied, False, f"for all {implied} GPUs, as it is too much for one", least * implied)
        return [
            one,
            whole,
        ], f"the price of {hardware.name} could be for one GPU or for {implied}; {say_which}"
    question = (
        "the price seems to be for a node or an instance, and nothing says how many GPUs that has; "
        "give that in a column named gpus, or give a 'price per GPU-hour'"
    )
    if unit.per or hardware.is_instance or (row.counted and not bounds) or hints_at_instance(hardware.name):
        raise ValueError(question)
    if fewest := min(counts - {1}, default=None):
        how = f"for one GPU, as it is too little for {fewest}"
        return [_Size(1, how=how, most=min(least * fewest, most))], (
            f"its count of GPUs is blank, where other rows have one; fill it in, or {say_which}"
        )
    return ([_Size(1, most=most)], question) if row.gives_host or row.counted else ([_Size(1)], "")


def _is_machine(row: Description, gpus: int, unit: PriceUnit) -> bool:
    """A price for one GPU with no count is a rate, whatever else the row describes."""
    hardware = row.hardware
    is_described = row.gives_host or hardware.is_instance or hardware.cloud or (hardware.system and gpus > 1)
    return bool(
        is_described
        and (gpus > 1 or hardware.gpus or hardware.named or not (unit.per == "GPU" or hardware.system))
    )


def _held_to_its_period(
    readings: Readings, unit: PriceUnit, own: PriceUnit, believable: tuple[float, float] | None
) -> Readings:
    """The word monthly in a title or a column of terms may only say when the bill comes."""
    if readings.ways[1:] or own.period or not believable:
        return readings
    (way,) = readings.ways
    dearest = believable[1] * (1 if way.goods.per_gpu else way.goods.gpus) / (unit.multiple or 1)
    if unit.period in ("month", "year"):
        way = way._replace(least=dearest)
    elif not unit.period:
        times = _TIMES_THE_DEAREST_HOUR["reserved" if unit.term == "reserved" else "other"]
        way = way._replace(most=min(way.most, times * dearest))
    else:
        return readings
    question = (
        "it is unclear what period the price is for; say it in the heading or after the amount, like 44/hour"
    )
    return readings._replace(ways=[way], question=readings.question or question)
