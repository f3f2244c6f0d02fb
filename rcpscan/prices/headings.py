"""What a column is for, by its heading."""

import re
from collections.abc import Sequence
from typing import Literal

from rcpscan.prices.units import CURRENCY, INSTANCE, MONEY, TERMS, PriceUnit, plain, understood

type Role = Literal[
    "accelerator", "vendor", "gpus", "instance", "region", "date", "availability", "currency", "unit", "term",
    "spot", "price", "purchase", "support", "years", "kw", "logs", "name", "memory", "host", "host price",
    "hardware", "adjustment", "note", "harmless", "unknown", "unread",
]  # fmt: skip

_CHIP = "(?:accelerator|gpu|chip)"
_OF_A_NODE = r"(?: (?:per |/ ?)?(?:node|instance|server|unit|vm|machine|system))"
_HOST = r"v? ?cpus?|cores?|ram|mem|memory"
# A heading has the first role whose pattern matches the whole of it, less what it has in brackets.
# Where a list can have one such column only, the pattern that comes first has it.
_HEADINGS: tuple[tuple[Role, str], ...] = (
    ("accelerator", rf"{_CHIP} ?(?:model name|model|type|name|sku|kind)"),
    ("accelerator", _CHIP),
    ("vendor", r"(?:vendor|submitter|bidder|tenderer|supplier|seller|reseller)(?: name)?"),
    ("vendor", r"(?:cloud |service )?provider(?: name)?|cloud(?: name| vendor)?|company|csp"),
    ("gpus", rf"(?:(?:number of|no of|num|n|#|# of) ?)?{_CHIP} ?s{_OF_A_NODE}?"),
    ("gpus", rf"{_CHIP}s? ?(?:count|qty|quantity|num|number|#){_OF_A_NODE}?|(?:num|n|#) ?{_CHIP}|count"),
    ("gpus", r"(?:(?:number of|gpu) )?(?:cards|devices)"),
    ("instance", rf"api name|arm sku name|(?:{INSTANCE}|shape|flavou?r) ?(?:type|name|size)"),
    ("instance", r"instance|shape|flavou?r|vm|machine|server|node|system"),
    ("region", r"(?:arm )?region(?: name| code)?"),
    ("region", r"location|data ?cent(?:er|re)|site|country|(?:availability )?zone"),
    ("currency", r"(?:price )?(?:currency|ccy|curr)(?: code)?"),
    ("unit", r"units?|per|basis|(?:price|pricing) (?:unit|per|basis)|unit of measure|uom"),
    ("unit", r"(?:billing )?period"),
    ("term", r"(?:(?:reservation|contract|lease|commitment|billing|pricing) )?term"),
    ("term", r"(?:term|commitment|(?:lease )?contract) (?:type|length|period|years|months)"),
    ("term", r"(?:billing|payment|price|pricing|purchase|offer|rate|contract) (?:type|model|mode|option)"),
    ("term", r"billing|payment|commitment|reservation|duration|months|days"),
    ("term", r"min(?:imum)? (?:contract|term|commitment)"),
    ("adjustment", rf"min(?:imum)? (?:{_CHIP}s|nodes|order|quantity|spend)|(?:contract|commitment) required"),
    ("adjustment", r"(?:delivery|shipping|freight|installation)(?: fees?| costs?| charges?)?(?<!delivery)"),
    ("adjustment", r"(?:software )?licen[cs]es?\b(?! model).*|colocation\b.*"),
    ("purchase", r"(?!.*\b(?:date|order)\b)(?:purchase|capex|acquisition|buy)\b.*"),
    ("unknown", r"support (?:level|hours|type|contact|plan)"),
    ("support", r"(?:(?:annual|yearly|monthly|total|\d+ ?(?:years?|yr|y)) )?(?:support|maintenance)\b.*"),
    ("support", r"service contract\b.*"),
    ("years", r"years|(?:service |useful )?life(?:time)?(?: years| months)?"),
    ("kw", r"(?:power(?: draw)? )?kw\b.*|power(?: draw)?(?: w| watts| per gpu)?"),
    ("logs", r"logs|log folder|logs path"),
    ("unread", r"savings plan"),
    ("unknown", rf"(?:{_CHIP} |node )?(?:seconds|minutes|hours)"),
    ("availability", rf"availability|(?:{_CHIP}s )?available|status|in stock|stock"),
    ("harmless", r".*\b(?:until|expir\w+|end date|valid to|release\w*|launch\w*|deliver\w+|lead time)\b.*"),
    ("date", r".*\b(?:date|timestamp|updated|(?:observed|fetched|scraped|collected|retrieved) at)\b.*"),
    ("date", r"as of|day|(?:valid|effective) (?:from|since)|(?:fiscal|financial) year"),
    ("host price", rf"(?=.*\b(?:{MONEY})\b)(?!.*\bper host\b).*\b(?:host|{_HOST})\b.*"),
    ("memory", rf".*\b(?:vram|hbm|{_CHIP} (?:ram|mem|memory))\b.*"),
    ("harmless", rf"{_CHIP} (?:arch\w*|vendor|maker|info)|cpu arch\w*|.*\b(?:id|url|link|source|tdp)"),
    ("host", rf"(?!.*\bper {_CHIP}\b).*\b(?:{_HOST})\b.*"),
    ("hardware", rf".*\b(?:{_HOST}|storage|disk|ssd|nvme|network\w*|bandwidth|processor|t?flops)\b.*"),
    ("name", r"(?:(?:sku|meter|product|model|raw|item|resource|service|plan) )?(?:name|label)"),
    ("name", r"model|sku|product|item|resource|service|hardware|offering|partition|category"),
    ("name", r"type|tier|market|plan|pricing|variant|form(?: factor)?|interface|interconnect|socket"),
    ("note", r".*\b(?:notes?|comments?|remarks?|description|details|configuration|specs?)\b.*"),
    ("note", r"billing (?:cycle|frequency|unit|interval)|billed|frequency"),
    ("harmless", r"|#|no|row|index|arch\w*|generation|os|operating system|maker|manufacturer"),
    ("harmless", r"flags|provider data|(?:top )?regions|.*\bvalid\b.*"),
)
_ADJUSTING = re.compile(
    r"\b(discount|rebate|surcharge|mark-?up|fees?|minimum|min|up-?front|set-?up|multiplier)\b"
)
NOT_ON_DEMAND = rf"\b(?:{TERMS['spot']}|{TERMS['reserved']})\b"
_OF_A_PRICE = re.compile(rf"\b({MONEY}|hourly|monthly|{TERMS['on-demand']})\b|{CURRENCY}|{NOT_ON_DEMAND}")
_WHEN = r"\b(?:as of\b[^)]*|(?<!per )(?<!/)(?:fy ?)?20[23]\d\b)"
# A plain price outranks a typical one, and that an extreme one.
_STATISTICS = (
    r"\b(?:median|mean|avg|average|typical)\b",
    r"\b(?:(?<!/)(?<!per )min|max|minimum|maximum|lowest|highest)\b",
)


def is_header(headings: Sequence[str]) -> bool:
    roles = {role_of(heading)[0] for heading in headings}
    names_hardware = roles & {"accelerator", "instance", "gpus", "name", "note"}
    return bool(names_hardware and roles & {"price", "purchase"})


def role_of(heading: str) -> tuple[Role, int]:
    """With the place of its pattern."""
    whole = plain(heading)
    bare = " ".join(re.sub(r"\(.*\)|\[.*\]|:.*|[^\w#/]", " ", whole).split())
    unit = unit_of(heading)[0]
    is_per_gpu = unit and unit.per == "GPU" and re.search(r"\bper\b|/", whole)
    is_price = bool(unit and unit.term != "purchase" and (unit.period or unit.years or is_per_gpu))
    for place, (role, pattern) in enumerate(_HEADINGS):
        if re.fullmatch(pattern, bare) and not (
            role in ("name", "harmless") and _OF_A_PRICE.search(whole) and is_price
        ):
            return role, place
    if _ADJUSTING.search(whole) and not (unit or re.search(rf"{NOT_ON_DEMAND}|\bmin\w* (?:{MONEY})", whole)):
        return "adjustment", 0
    return "price" if is_price or _OF_A_PRICE.search(whole) else "unknown", 0


def unit_of(heading: str) -> tuple[PriceUnit | None, int]:
    """With its rank among columns that price the same thing."""
    text = re.sub(_WHEN, " ", plain(heading))
    rank = max((place for place, words in enumerate(_STATISTICS, 1) if re.search(words, text)), default=0)
    text = re.sub("|".join(_STATISTICS), " ", text)
    unit = understood(text)
    return unit, 2 * rank + bool(unit and unit.tax == "with tax")
