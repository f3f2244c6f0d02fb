"""The columns of a price list. Each is used, known to be harmless, or named to the user."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rcpscan.grouping import grouped
from rcpscan.prices.tables import Table
from rcpscan.prices.units import (
    CURRENCY,
    INSTANCE,
    MONEY,
    NOTHING,
    TERMS,
    PriceUnit,
    plain,
    understood,
    unit_in,
)
from rcpscan.rules.chips import chips_named
from rcpscan.text import listed

type Role = Literal[
    "accelerator", "vendor", "gpus", "instance", "region", "date", "availability", "currency", "unit", "term",
    "spot", "price", "purchase", "support", "years", "kw", "logs", "name", "memory", "host", "host price",
    "hardware", "adjustment", "note", "harmless", "unknown", "unread",
]  # fmt: skip

_CHIP = "(?:accelerator|gpu|chip)"
_OF_A_NODE = r"(?: (?:per |/ ?)?(?:node|instance|server|unit|vm|machine|system))"
# A heading has the first role whose pattern matches the whole of it, with or without what it has in brackets.
# Where a list can have one such column only, the pattern that comes first has it.
_HEADINGS: tuple[tuple[Role, str], ...] = (
    ("accelerator", rf"{_CHIP} ?(?:model name|model|type|name|sku|kind)"),
    ("accelerator", _CHIP),
    ("vendor", r"(?:vendor|submitter|bidder|tenderer|supplier|seller|reseller)(?: name)?"),
    ("vendor", r"(?:cloud |service )?provider(?: name)?|cloud(?: name| vendor)?|company|csp"),
    ("gpus", rf"(?:(?:number of|no of|num|n|#|# of) ?)?{_CHIP} ?s{_OF_A_NODE}?"),
    ("gpus", rf"{_CHIP}s? ?(?:count|qty|quantity|num|number|#){_OF_A_NODE}?|(?:num|n|#) ?{_CHIP}|count"),
    ("instance", rf"api name|arm sku name|(?:{INSTANCE}|shape|flavou?r) ?(?:type|name|size)"),
    ("instance", r"instance|shape|flavou?r|vm|machine|server|node|system"),
    ("region", r"(?:arm )?region(?: name| code)?"),
    ("region", r"location|data ?cent(?:er|re)|site|country|(?:availability )?zone"),
    ("currency", r"(?:price )?(?:currency|ccy|curr)(?: code)?"),
    (
        "unit",
        r"units?|per|(?:price |pricing )(?:unit|per|basis)|basis|unit of measure|uom|(?:billing )?period",
    ),
    (
        "term",
        r"(?:(?:reservation|contract|lease|commitment|billing|pricing) )?term(?: type| length| years"
        r"| months)?"
        r"|billing(?: type| model| mode| option)?|(?:price|pricing|purchase|offer|rate"
        r"|contract) (?:type|model|option)"
        r"|commitment(?: length| period| years| months)?|(?:lease )?contract length|reservation"
        r"|months|days|duration|payment(?: option)?|min(?:imum)? (?:contract|term|commitment)",
    ),
    ("purchase", r"(?!.*\b(?:date|order)\b)(?:purchase|capex|acquisition|buy)\b.*"),
    (
        "support",
        r"(?!.*\b(?:level|hours|type|contact|plan)\b)(?:(?:annual|yearly|monthly|total|\d+ ?(?:years?"
        r"|yr|y)) )?(?:support"
        r"|maintenance)\b.*",
    ),
    ("years", r"years|(?:service |useful )?life(?:time)?(?: years| months)?"),
    ("kw", r"(?:power(?: draw)? )?kw\b.*|power(?: draw)?(?: w| watts| per gpu)?"),
    ("logs", r"logs|log folder|logs path"),
    ("unread", r"savings plan"),
    ("unknown", rf"(?:{_CHIP} |node )?(?:seconds|minutes|hours)"),
    ("availability", r"availability|available|status|in stock|stock"),
    ("harmless", r".*\b(?:until|expir\w+|end date|valid to|release\w*|launch\w*|deliver\w+|lead time)\b.*"),
    (
        "date",
        r".*\b(?:date|timestamp|updated|as of|(?:observed|fetched|scraped|collected|retrieved) at)\b.*|day",
    ),
    ("host price", rf"(?=.*\b(?:{MONEY})\b)(?!.*\bper host\b).*\b(?:host|v?cpus?|cores?|ram|memory)\b.*"),
    ("memory", rf".*\b(?:vram|hbm|{_CHIP} (?:ram|mem|memory))\b.*"),
    (
        "harmless",
        rf"{_CHIP} (?:arch\w*|vendor|maker|info)|cpu arch\w*|.*\b(?:id|url|link|source|tdp|t?flops)",
    ),
    ("host", rf"(?!.*\bper {_CHIP}\b).*\b(?:v? ?cpus?|cores|ram|mem|memory)\b.*"),
    ("hardware", r".*\b(?:v? ?cpus?|ram|storage|disk|ssd|nvme|network\w*|bandwidth|processor|tflops)\b.*"),
    (
        "name",
        r"(?:(?:sku|meter|product|model|raw|item|resource|service|plan) )?(?:name|label)|model|sku"
        r"|product|item"
        r"|resource|service|hardware|type|tier|market|plan|pricing|category|variant|form(?: factor)?"
        r"|interface"
        r"|interconnect|socket|offering|partition",
    ),
    ("note", r".*\b(?:notes?|comments?|remarks?|description|details|configuration|specs?)\b.*"),
    (
        "harmless",
        r"|#|no|row|index|arch\w*|generation|os|operating system|maker|manufacturer|flags|provider data"
        r"|(?:top )?regions|.*\bvalid\b.*",
    ),
)
_SEVERAL: set[Role] = {"unit", "term", "name", "host", "host price", "hardware", "note", "harmless"}
_ADJUSTING = re.compile(
    r"\b(discount|rebate|surcharge|mark-?up|fees?|minimum|min|up-?front|set-?up|multiplier)\b"
)
_NOT_ON_DEMAND = rf"\b(?:{TERMS['spot']}|{TERMS['reserved']})\b"
_OF_A_PRICE = re.compile(rf"\b({MONEY}|hourly|monthly|{TERMS['on-demand']})\b|{CURRENCY}|{_NOT_ON_DEMAND}")
# A plain price outranks a typical one, and that an extreme one.
_STATISTICS = (
    r"\b(?:median|mean|avg|average|typical)\b",
    r"\b(?:(?<!/)(?<!per )min|max|minimum|maximum|lowest|highest)\b",
)
YES, NO = {"true", "yes", "y", "1"}, {"false", "no", "n", "0", ""}


class PriceColumn(NamedTuple):
    at: int
    heading: str
    unit: PriceUnit


class Layout(NamedTuple):
    headings: list[str]
    roles: list[Role]
    prices: list[PriceColumn]

    def at(self, role: Role) -> list[int]:
        return [index for index, own in enumerate(self.roles) if own == role]

    def heading(self, role: Role) -> str:
        return next((self.headings[index] for index in self.at(role)), "")


def is_header(headings: Sequence[str]) -> bool:
    roles = {_role_of(heading)[0] for heading in headings}
    names_hardware = roles & {"accelerator", "instance", "gpus", "name", "note"}
    return bool(names_hardware and roles & {"price", "purchase"})


def _role_of(heading: str) -> tuple[Role, int]:
    """With the place of its pattern."""
    whole = plain(heading)
    bare = " ".join(re.sub(r"\(.*\)|\[.*\]|:.*|[^\w#/]", " ", whole).split())
    unit = _unit_of(heading)[0]
    is_price = bool(unit and unit.term != "purchase" and (unit.period or unit.per == "GPU" or unit.years))
    for place, (role, pattern) in enumerate(_HEADINGS):
        if re.fullmatch(pattern, bare) and not (
            role in ("name", "harmless") and _OF_A_PRICE.search(whole) and is_price
        ):
            return role, place
    if _ADJUSTING.search(whole) and not (unit or re.search(rf"{_NOT_ON_DEMAND}|\bmin\w* (?:{MONEY})", whole)):
        return "adjustment", 0
    return "price" if is_price or _OF_A_PRICE.search(whole) else "unknown", 0


def _unit_of(heading: str) -> tuple[PriceUnit | None, int]:
    """With its rank among columns that price the same thing."""
    text = plain(heading)
    rank = max((place for place, words in enumerate(_STATISTICS, 1) if re.search(words, text)), default=0)
    text = re.sub("|".join(_STATISTICS), " ", text)
    unit = understood(text)
    return unit, 2 * rank + bool(unit and unit.tax == "with tax")


def layout_of(table: Table) -> Layout:
    """Raises ValueError where the headings can be read two ways."""
    found = [_role_of(heading) for heading in table.headings]
    roles = [_by_content(role, at, table) for at, (role, _) in enumerate(found)]
    for role, rivals in grouped(range(len(roles)), roles.__getitem__).items():
        if role not in (*_SEVERAL, "price", "spot", "adjustment", "unknown", "unread"):
            _, *others = _best_first(rivals, [found[at][1] for at in rivals], role, table.headings)
            for at in others:
                roles[at] = _LESSER.get(role, "unknown")
    if "accelerator" not in roles and (naming := _names_chips(roles, table)) is not None:
        roles[naming] = "accelerator"
    layout = Layout(table.headings, roles, [])
    if re.search(r"[(\[:](?!\s*per (node|instance|server))(?!s\))", counts := layout.heading("gpus")):
        raise ValueError(
            f"it is unclear what {counts!r} counts. Head the column gpus if it is the GPUs of an "
            "instance, or "
            "remove it"
        )
    prices = _price_columns(layout)
    read = {column.at for column in prices}
    roles = ["unread" if role == "price" and at not in read else role for at, role in enumerate(roles)]
    return Layout(table.headings, roles, prices)


_LESSER: dict[Role, Role] = {
    **dict.fromkeys(("accelerator", "instance"), "name"),
    **dict.fromkeys(("region", "date", "memory", "availability"), "harmless"),
    **dict.fromkeys(("purchase", "support", "gpus"), "adjustment"),
}


def _best_first(rivals: list[int], places: list[int], role: Role, headings: list[str]) -> list[int]:
    best = [at for at, place in zip(rivals, places, strict=True) if place == min(places)]
    if best[1:] and _LESSER.get(role) not in ("name", "harmless"):
        named = listed(repr(headings[at]) for at in best)
        raise ValueError(f"the columns {named} could each be the {role}. Keep the one that applies")
    return [best[0], *(at for at in rivals if at != best[0])]


def _by_content(role: Role, at: int, table: Table) -> Role:
    """A few headings serve for two things, and their cells tell which."""
    if role == "price" and plain(table.headings[at]) in ("year", "month"):
        return role if any(re.search(r"[$€£]|\d[.,]\d", cell) for cell in table.column(at)) else "date"
    may_be_flag = role == "price" and re.fullmatch(rf"(is )?({TERMS['spot']})\??", plain(table.headings[at]))
    if not (may_be_flag or role in ("accelerator", "gpus")):
        return role
    cells = {cell.casefold() for cell in set(table.column(at))} - {""}
    if may_be_flag:
        if cells == {"1"}:
            raise ValueError(
                f"a 1 under {table.headings[at]!r} could be a price or a yes. Write 1.00, or yes"
            )
        return "spot" if cells and cells <= YES | NO else role
    if cells and all(re.fullmatch(r"[\d.]+|n/?a|-", cell) for cell in cells):
        return "gpus"
    return "accelerator" if any(map(chips_named, cells)) else role


def _names_chips(roles: list[Role], table: Table) -> int | None:
    """With no column of accelerators, the one whose cells name most of them."""
    candidates = [at for at, role in enumerate(roles) if role in ("name", "note")]
    named = {at: sum(bool(chips_named(cell)) for cell in set(table.column(at))) for at in candidates}
    best = max(named, key=named.__getitem__, default=None)
    return None if "instance" in roles and best is not None and not named[best] else best


def _price_columns(layout: Layout) -> list[PriceColumn]:
    """Those that are understood, without the lesser ones for the same thing."""
    ranked = {at: _unit_of(layout.headings[at]) for at in layout.at("price")}
    units = {at: unit for at, (unit, _) in ranked.items() if unit}
    usual = [unit for unit in units.values() if unit.term in (None, "on-demand") and not unit.years]
    if not usual:
        for at in sorted(ranked.keys() - units.keys()):
            if not re.search(_NOT_ON_DEMAND, plain(layout.headings[at])) or not units:
                unit_in(layout.headings[at])
    # A bare "Spot" beside "Price per GPU-hour (EUR)" is in that unit too.
    common = PriceUnit(*(each[0] if len(set(each)) == 1 else None for each in zip(*usual, strict=True)))
    common = common._replace(term=None) if usual else NOTHING
    columns = []
    for rivals in grouped(units, lambda at: _priced_by(units[at])).values():
        best = min(ranked[at][1] for at in rivals)
        columns += [
            PriceColumn(at, layout.headings[at], units[at].over(common))
            for at in rivals
            if ranked[at][1] == best
        ]
    return sorted(columns)


def _priced_by(unit: PriceUnit) -> tuple[object, ...]:
    return (
        unit.term or ("reserved" if unit.years else "on-demand"),
        unit.years,
        unit.period in ("month", "year"),
    )
