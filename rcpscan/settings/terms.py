"""What a price is for, from the words around it. What is unknown or at odds raises ValueError."""

import re
from typing import NamedTuple
from unicodedata import normalize

from rcpscan.records.offers import Period
from rcpscan.rules.chips import chips_named
from rcpscan.settings.quantities import one_currency

_CURRENCY = (
    r"\b(?:usd|eur|gbp|chf|jpy|cad|aud|cny|inr|sek|nok|dkk|pln|czk|krw|sgd|hkd|twd|nzd|brl|aed)\b"
    r"|(?:\b(?:us|ca?|au?))?[$€£¥₹]"
)
_CURRENCY_WORDS = {"euro": "EUR", "euros": "EUR", "dollar": "$", "dollars": "$"}
_GPU = "gpus?|accelerators?|chips?|cards?|devices?"
_INSTANCE = "nodes?|instances?|servers?|machines?|vms?|hosts?|systems?|racks?"
_PERIODS: dict[Period, str] = {"hour": "h|hrs?|hours?|hourly", "month": "mo|mon|mth|months?|monthly|pcm"}
_OTHER_PERIODS = "sec|second|min|minute|day|week|wk|quarter|year|yr|annum"
_MONEY = "prices?|costs?|rates?|rent|rental"
_NEUTRAL = (
    f"{_MONEY}|per|a|an|in|for|of|the|on|demand|ondemand|spot|reserved|list|quoted?|amount|net|gross"
    "|excl?|incl?|vat|tax"
)
_COUNT = re.compile(rf"\b(\d+) ?[-x×]? ?(?:{_GPU})\b|\b(\d+) ?[x×](?![a-z])|(?<![a-z0-9])[x×] ?(\d+)\b")
# "8x H100" and "8-GPU"; and, after a known chip only, "x8": X1 may be a name, and PCIe x16 is a slot.
_COUNT_BEFORE = rf"(?<![a-z0-9])(\d{{1,3}})(?: ?[x×](?=[ _-]+[a-z]|[a-z]+\d)|[- ]?(?:{_GPU})\b)"
_COUNT_AFTER = r"(?<![a-rt-wyz])(?!(?<=pcie )x16)[x×] ?(\d{1,3})\b(?! ?g)|(?<![a-z0-9])(\d{1,3})[x×](?![a-z])"
_SIZE_IN_NAME = re.compile(
    r"^\d{1,2} |(?:[-.:(]|(?<=[0x]) )(2|4|8|16|32|64|72|128|256)\)?$|\d+xlarge|\b(node|instance|server$)"
)
_FORMS = r"sxm\d?|oam|pcie|nvl"
_COUNT_WORDS = {"dual|two": 2, "quad|four": 4, "octo|eight": 8, "sixteen": 16}
_LOOSE_COUNT = re.compile(
    rf"(?<![\w.])(\d{{1,3}})(?: ?[x×](?![a-z])|[x×]|[- ](?:way|pack|{_FORMS})\b)"
    r"|(?:(?<![a-z0-9])|(?<=sxm|oam))[x×] ?(\d{1,3})\b"
)
_OTHER_MULTIPLE = re.compile(
    r"\bx86\b|\b24 ?[x×] ?7\b|\b(?:pcie|gen) ?[\d.]* x16\b|\b\d+ ?[x×] ?(?:[\d.]+ ?(?:tb|gbe|gbps|gb/s|g)\b"
    r"|(?:intel|amd )? ?(?:xeon|epyc)|v?cpu|nvme|ssd|nic|connectx|infiniband|faster)"
)
_REMARK = re.compile(
    rf"(?:\bper[ -]|/ ?)(?:(?:{_GPU})[ -])?(?:{_GPU}|{_INSTANCE}|{_OTHER_PERIODS}|hour|hr|month|mo)\b"
    rf"|\b(?:hourly|monthly|daily|weekly|yearly|annual)(?= (?:{_MONEY})|$)|\b\d+ ?[-x×]? ?gpus?\b"
    rf"|\b(?:cents|thousands)\b|^(?:{_GPU}|{_INSTANCE})[ -](?:hour|month)$|^(?:month|node|instance)$"
)


class PriceUnit(NamedTuple):
    """None where nothing is said."""

    gpus: int | None = None
    per: str | None = None
    """`GPU` or `instance`."""
    period: Period | None = None
    currency: str | None = None


def agreed(*said: PriceUnit) -> PriceUnit:
    return PriceUnit(
        _one([each.gpus for each in said], "for {} GPUs"),
        _one([each.per for each in said], "per {}"),
        _one([each.period for each in said], "per {}"),
        one_currency(*(each.currency for each in said)),
    )


def _one[T](values: list[T | None], phrase: str) -> T | None:
    given = [value for value in dict.fromkeys(values) if value is not None]
    if len(given) > 1:
        raise ValueError(f"the price is said to be {' and '.join(map(phrase.format, given))}; keep one")
    return given[0] if given else None


def speaks_of_price(heading: str) -> bool:
    return bool(re.search(rf"\b({_MONEY}|hourly|monthly|per (hour|month))\b|{_CURRENCY}", plain(heading)))


def names_instance(heading: str) -> bool:
    return bool(re.fullmatch(rf"({_INSTANCE}|shape)( (type|name|size))?", plain(heading)))


def terms_in(text: str) -> PriceUnit:
    """From a heading or a unit, such as `USD per 8-GPU node and month`. Every word must be understood."""
    rest = plain(text)
    said = [PriceUnit(currency=sign.upper()) for sign in re.findall(_CURRENCY, rest)]
    for found in _COUNT.finditer(rest):
        said.append(PriceUnit(gpus=int(found[found.lastindex or 1]), per="instance"))
    for word in re.findall(r"[^\W_]+|%", _COUNT.sub(" ", re.sub(_CURRENCY, " ", rest))):
        said.append(_terms_of_word(word, text))
    return agreed(*said)


def _terms_of_word(word: str, text: str) -> PriceUnit:
    for period, pattern in _PERIODS.items():
        if re.fullmatch(pattern, word):
            return PriceUnit(period=period)
    if re.fullmatch(f"{_GPU}|{_INSTANCE}", word):
        return PriceUnit(per="GPU" if re.fullmatch(_GPU, word) else "instance")
    if word in _CURRENCY_WORDS or re.fullmatch(f"{_NEUTRAL}|and", word):
        return PriceUnit(currency=_CURRENCY_WORDS.get(word))
    raise ValueError(
        f"it is unclear what {word!r} in {text!r} means for the price; give prices per hour or month, and "
        "per GPU or instance, like 'price per GPU-hour (EUR)'"
    )


def count_in(name: str) -> tuple[str, int | None]:
    """`8x H100` is H100 and 8."""
    chips = chips_named(name)
    # The X of MI300X is the chip's own.
    masked = re.sub(r"(?<=\d{3})x(?!\d)", "_", name.lower())
    for found in re.finditer(f"{_COUNT_BEFORE}|{_COUNT_AFTER}" if chips else _COUNT_BEFORE, masked):
        rest = " ".join(f"{name[: found.start()]} {name[found.end() :]}".replace("( )", "").split())
        # The 2 of "Gaudi 2 card" is no count.
        if chips_named(rest) == chips:
            return rest.strip("-_, "), int(found[found.lastindex or 1])
    return name, None


def hints_at_instance(name: str) -> bool:
    """Such as `BM.GPU.MI300X.8` or `TPU v5p-8`, whose number need not be a count of chips."""
    rest, hints = _SIZE_IN_NAME.subn(" ", name.lower())
    return bool(hints and chips_named(name)) and chips_named(rest) == chips_named(name)


def remarks_in(text: str) -> list[str]:
    """The phrases of a title or a note that say what a price is for."""
    prose = re.sub(r"https?://\S+", "", plain(text))
    return [*_REMARK.findall(prose), *(f"{count} GPUs" for count in counts_in(prose))]


def counts_in(text: str, *, is_of_gpus: bool = True) -> list[int]:
    """What may be counts of GPUs. In a text on other hardware, only those that are called so."""
    prose = plain(text)
    for word, count in _COUNT_WORDS.items():
        prose = re.sub(rf"\b(?:{word})(?=[ -](?:{_GPU}|{_FORMS})\b|$)", f"{count}x", prose)
    named = count_in(prose)[1] if chips_named(prose) else None
    found = re.findall(rf"\b(\d+) ?[-x×]? ?(?:{_GPU})\b|\b(?:{_GPU}) ?[:=] ?(\d+)\b", prose)
    if is_of_gpus:
        found += _LOOSE_COUNT.findall(_OTHER_MULTIPLE.sub(" ", prose))
    return [*([named] if named else []), *(int("".join(digits)) for digits in found)]


def plain(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{3})(?=[A-Z][a-z]{2})|_", " ", normalize("NFKC", text))
    return " ".join(spaced.casefold().split())
