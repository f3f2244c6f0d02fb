"""What an amount is for, from the words around it. What is unknown or at odds raises ValueError."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

from rcpscan.records.offers import HOURS_A_MONTH, HOURS_A_YEAR
from rcpscan.settings.quantities import one_currency, parse_number, shares_sign

_CODES = (
    "usd|eur|gbp|chf|jpy|cad|aud|cny|rmb|inr|sek|nok|dkk|isk|pln|czk|huf|ron|bgn|krw|sgd|hkd|twd|nzd|brl|mxn"
    "|clp|ars|aed|sar|qar|ils|zar|thb|myr|idr|vnd|php|uah|rub"
)
_DOLLARS = {"us": "USD", "canadian": "CAD", "australian": "AUD", "singapore": "SGD", "new zealand": "NZD"}
_DOLLARS |= {"hong kong": "HKD", "taiwan": "TWD"}
CURRENCY = rf"\b(?:{_CODES})\b|(?:\b(?:us|ca?|au?|nz|hk|sg?|nt|r))?\$|[€£¥₹₩]"
CURRENCY += rf"|\b(?:euros?|(?:(?:{'|'.join(_DOLLARS)}) )?dollars?|pounds?(?: sterling)?)\b"
UNSAVED = "=no saved value"
"""Stands in the cell of a formula whose result the workbook does not hold."""
_CURRENCY_WORDS = {
    "euro": "EUR",
    "dollar": "$",
    "pound": "GBP",
    "pounds sterling": "GBP",
    "pound sterling": "GBP",
}
_CURRENCY_WORDS |= {f"{country} dollar": code for country, code in _DOLLARS.items()}
GPU = "gpus?|accelerators?|chips?|cards?|devices?"
_NODE = "nodes?|servers?|machines?|hosts?"
INSTANCE = f"{_NODE}|instances?|vms?|systems?|racks?"
MONEY = "prices?|pricing|costs?|rates?|rent|rental|charges?"
HOURS = {
    "second": 1 / 3600,
    "minute": 1 / 60,
    "hour": 1,
    "day": 24,
    "month": HOURS_A_MONTH,
    "quarter": 3 * HOURS_A_MONTH,
    "year": HOURS_A_YEAR,
}
TERMS = {
    "on-demand": r"on[- ]?demand|pay[- ]as[- ]you[- ]go|payg|(?:no|without) (?:commitment|contract)",
    "spot": r"spot|pre-?emptible|pre-?emptable|interruptible|evictable|low[- ]priority",
    "reserved": r"reserved?|reservations?|committed(?: use)?|commit(?:ment)?|savings plans?|prepaid|cud",
    "purchase": r"purchased?|buy|bought|capex|one[- ](?:time|off)",
    "other": r"serverless|dev ?test(?: consumption)?",
}
_NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_A_YEAR = {"y": 1, "m": 12, "w": 365 / 7, "d": 365}
DURATION = (
    rf"(?<![\w.])(\d{{1,3}}(?:\.\d+)?|{'|'.join(_NUMBERS)})[- ]?(years?|yrs?|y|months?|mos?|weeks?|days?)\b"
)
_TAX = r"(?: \d+ ?%)? ?(?:vat|tax(?:es)?|gst|mwst)\b"
_COUNT = re.compile(rf"\b(\d+) ?[-x×]? ?(?:{GPU})\b|\b(\d+) ?[x×](?![a-z])|(?<![a-z0-9])[x×] ?(\d+)\b")


class PriceUnit(NamedTuple):
    """None where nothing is said."""

    gpus: int | None = None
    per: str | None = None
    """`GPU` or `instance`."""
    is_of_node: bool | None = None
    """A purchase may hold several of those."""
    period: str | None = None
    """A key of HOURS, or `term`."""
    multiple: float | None = None
    term: str | None = None
    """A key of TERMS."""
    years: float | None = None
    tax: str | None = None
    currency: str | None = None

    def over(self, weaker: PriceUnit) -> PriceUnit:
        """What this leaves open is taken from the other. The length of another term is not."""
        if self.term not in (None, weaker.term):
            weaker = weaker._replace(years=None)
        said = {name: value for name, value in self._asdict().items() if value}
        # A bare sign leaves open which currency it is.
        if shares_sign(weaker.currency or "", self.currency):
            del said["currency"]
        return weaker._replace(**said)


NOTHING = PriceUnit()
_AS_SAID = {"gpus": "for {} GPUs", "per": "per {}", "period": "per {}", "multiple": "times {:g}"}
_NEUTRAL = (
    f"{MONEY}|per|p(?=/)|effective|an?|in|for|of|the|and|all|are|is|list|quoted?|shown|amounts?|figures|retail"
    "|unit|term|contract|standard|public|current|offered|discounted|your|sale|negotiated|our|linux|internal"
    "|external|academic|commercial|no upfront"
)
# Each is taken out of the text in turn, so the longer phrases come first.
_WORDS = {
    r"\bbilled (?:annually|yearly)\b": PriceUnit(years=1),
    r"\bbilled (?:monthly|(?:per|by the) (?:second|minute))\b": NOTHING,
    rf"(?:\b(?:excl?|excluding|excludes?|ex|plus|without|before|net of)\.?|\+){_TAX}|\bnet\b": PriceUnit(
        tax="without tax"
    ),
    rf"\b(?:incl?|including|includes?|with)\.?{_TAX}|\bgross\b": PriceUnit(tax="with tax"),
    r"\b(?:for|over|per) (?:the )?(?:whole |full |entire )?(?:term|contract|life|lifetime)\b": PriceUnit(
        period="term"
    ),
    **{rf"\b(?:{pattern})\b": PriceUnit(term=term) for term, pattern in TERMS.items()},
    r"\b(?:s|secs?|seconds?)\b": PriceUnit(period="second"),
    r"(?:(?<=/)|(?<=per ))min\b|\bminutes?\b": PriceUnit(period="minute"),
    r"\b(?:h|hrs?|hours?|hourly)\b": PriceUnit(period="hour"),
    r"\b(?:days?|daily)\b": PriceUnit(period="day"),
    r"\b(?:mo|mon|mth|months?|monthly|pcm)\b": PriceUnit(period="month"),
    r"\b(?:quarter|quarterly)\b": PriceUnit(period="quarter"),
    r"\b(?:yr|years?|yearly|annual|annually|annum|p\.? ?a)\b": PriceUnit(period="year"),
    r"\b(?:k|tsd|thousands?)\b": PriceUnit(multiple=1e3),
    r"(?<!/)(?<!/ )(?<!per )\bm\b|\b(?:mn|mio|millions?)\b": PriceUnit(multiple=1e6),
    r"\bcents?\b|¢": PriceUnit(multiple=0.01),
    r"\bpence\b": PriceUnit(multiple=0.01, currency="GBP"),
    rf"\b(?:{GPU})\b": PriceUnit(per="GPU"),
    rf"\b(?:{_NODE})\b": PriceUnit(per="instance", is_of_node=True),
    rf"\b(?:{INSTANCE}|total)\b": PriceUnit(per="instance"),
    rf"\b(?:{_NEUTRAL})\b": NOTHING,
}
_WORD_BREAK = r"(?<=[a-z]{2})(?=[A-Z])|(?:(?<=[A-Z]{3})|(?<=[A-Z][a-z]))(?=[A-Z][a-z]{2})|_"
_THOUSANDS = r"(?<![\d,./])(?<!per )(?:[x×] ?)?(?:1[,.]?|['’])?000(?:'?s)?\b"
_SIMPLE_AMOUNT = re.compile(r"([$€£]?)(\d+(?:\.\d+)?)")
_RANGE = re.compile(r"\s*([-–—]|to\b)\D{0,4}\d")
_AMOUNT = re.compile(r"(\D*?)([-−]?(?:\d|[.,](?=\d))(?:[\d.,']|\s(?=\d{3}\b))*(?:[eE][-+]?\d+)?)(.*)", re.S)


def agreed(*said: PriceUnit) -> PriceUnit:
    if len(said := tuple(each for each in said if each != NOTHING)) < 2:
        return said[0] if said else NOTHING
    fields: dict[str, Any] = {"currency": one_currency(*(each.currency for each in said))}
    for name in PriceUnit._fields[:-1]:
        given = [value for value in dict.fromkeys(getattr(each, name) for each in said) if value is not None]
        if len(given) > 1:
            phrases = map(_AS_SAID.get(name, "for {:g} years" if name == "years" else "{}").format, given)
            raise ValueError(f"the price is said to be {' and '.join(phrases)}; keep one")
        fields[name] = given[0] if given else None
    return PriceUnit(**fields)


@lru_cache(4096)
def unit_in(text: str) -> PriceUnit:
    """From a heading or a unit, such as `USD per 8-GPU node and month`. Every word must be understood."""
    rest = re.sub(
        rf"\b([kmt])(?=(?:{_CODES})\b)", lambda found: "m " if found[1] == "m" else "k ", plain(text)
    )
    rest = re.sub(r"(\bper |/ ?)1 (?=hour|month|year|day)", r"\1", rest)
    said = [PriceUnit(currency=name) for name in currencies_in(rest)]
    rest = re.sub(_THOUSANDS, " k ", re.sub(CURRENCY, " ", rest))
    said += [PriceUnit(years=years) for years in durations_in(rest)]
    rest = re.sub(DURATION, " ", rest)
    for found in _COUNT.finditer(rest):
        gpus = int(found[found.lastindex or 1])
        said.append(PriceUnit(per="GPU") if gpus == 1 else PriceUnit(gpus=gpus, per="instance"))
    rest = _COUNT.sub(" ", rest)
    for pattern, unit in _WORDS.items():
        rest, count = re.subn(pattern, " ", rest)
        said += [unit] if count else []
    if unknown := re.search(r"[^\W_]+|[%*~<>≈]", rest):
        raise ValueError(
            f"it is unclear what {unknown[0]!r} in {text.strip()!r} means for the price; say what an "
            "amount is for like 'per GPU-hour (EUR)', and put other words in a column of notes"
        )
    return agreed(*said)


def understood(text: str) -> PriceUnit | None:
    try:
        return unit_in(text)
    except ValueError:
        return None


def currencies_in(prose: str) -> Iterator[str]:
    for name in re.findall(CURRENCY, prose):
        yield str(one_currency(_CURRENCY_WORDS.get(name.removesuffix("s"), name.upper())))


def durations_in(prose: str) -> list[float]:
    """In years."""
    lengths = re.findall(DURATION, prose)
    return [float(_NUMBERS.get(count, count)) / _A_YEAR[unit[0]] for count, unit in lengths]


def split_amount(cell: str) -> tuple[str, str]:
    """`$2.50/hr` is the digits 2.50, and the words `$ /hr`."""
    if simple := _SIMPLE_AMOUNT.fullmatch(cell):
        return simple[2], simple[1]
    if cell.startswith(("#", "Err")):
        raise ValueError(f"{cell!r} is the error of a formula, and no amount; mend it in the spreadsheet")
    found = _AMOUNT.fullmatch(unmarked(cell))
    if not found:
        raise ValueError(UNSAVED if cell == UNSAVED else f"{cell!r} is no amount; write it like 2.50")
    before, digits, after = found.groups()
    if _RANGE.match(after):
        raise ValueError(f"{cell!r} is a range; give the one price that you would pay")
    after = re.sub(r"^([pc])\b", lambda small: "pence" if small[1] == "p" else "cents", after)
    is_negative = "-" in before or "−" in before or (before.startswith("(") and after.endswith(")"))
    return "-" * is_negative + digits.replace("−", "-").rstrip(",."), f"{before} {after}"


def number_in(digits: str, *, is_large: bool, point_may_group: bool) -> float:
    """No system and no month is priced to a thousandth, so there 400,000 and 400.000 are whole amounts."""
    may_group = (is_large or point_may_group) and digits[-4:-3] == "."
    if not may_group and digits.replace(".", "", 1).isdecimal():
        return float(digits)
    if is_large and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        return float(re.sub("[.,]", "", digits))
    return parse_number(digits, point_may_group=point_may_group)


def unmarked(text: str) -> str:
    """Without the marks of footnotes, of which a raised 2 would otherwise become a digit."""
    return normalize("NFKC", re.sub(r"[⁰¹²³⁴-⁹†‡]|\^\d|\*+(?=[\s/)]|$)(?! ?\d)", "", text)).strip()


@lru_cache(4096)
def plain(text: str) -> str:
    spaced = re.sub(_WORD_BREAK, " ", unmarked(text))
    return " ".join(spaced.casefold().split())
