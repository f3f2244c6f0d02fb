"""Numbers, prices and durations as people type them. What is ambiguous raises ValueError."""

import re
from datetime import timedelta
from unicodedata import normalize

_SYMBOLS = {"$": "USD", "€": "EUR", "£": "GBP", "₹": "INR", "¥": "JPY", "₩": "KRW"}
_DOLLARS = {"US": "USD", "C": "CAD", "CA": "CAD", "A": "AUD", "AU": "AUD", "NZ": "NZD", "HK": "HKD"}
_DOLLARS |= {"S": "SGD", "SG": "SGD", "NT": "TWD", "R": "BRL"}
_UNIT_MINUTES = {
    **dict.fromkeys(("d", "day", "days"), 1440.0),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 60.0),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 1.0),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1 / 60),
}
_CURRENCY = r"[A-Za-z]{3}|[A-Z]{0,2}[$€£¥₹]"
_PRICE = re.compile(
    rf"(?P<before>{_CURRENCY})?\s*(?P<amount>[\d.,][\d.,'\s]*(?:[eE][-+]?\d+)?)\s*(?P<after>{_CURRENCY})?"
    r"\s*(?:(?:/|per )\s*(?i:gpu[-/ ]?)?(?:h|hr|hour))?"
)


def parse_number(text: str, *, point_may_group: bool = False) -> float:
    """`2.50`, `2,50`, `1,234.50` or `1.234,50`. `point_may_group` also makes `1.234` ambiguous."""
    number = text.strip()
    if re.fullmatch(rf"[1-9]\d{{0,2}}{'[.,]' if point_may_group else ','}\d{{3}}", number):
        whole, part = re.split("[.,]", number)
        raise ValueError(
            f"{text!r} could be {whole}{part} or {whole}.{part}; write {whole}{part}, or for a decimal "
            f"{whole}.{part}0"
        )
    if grouped := re.fullmatch(r"[1-9]\d{0,2}([.,'\s])\d{3}(?:\1\d{3})*((?!\1)[.,]\d+)?", number):
        is_plain_decimal = grouped[1] == "." and number.count(".") == 1 and not grouped[2]
        number = number if is_plain_decimal else number.replace(grouped[1], "")
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?", number):
        raise ValueError(f"{text!r} is not a number; write it like 2.50")
    return float(number.replace(",", "."))


def parse_price(text: str, *, point_may_group: bool = False) -> tuple[float, str | None]:
    """The amount per GPU-hour, and the currency if the text names one."""
    found = _PRICE.fullmatch(normalize("NFKC", text).strip())
    if not found:
        raise ValueError(f"{text!r} is not a price per GPU-hour; write it like 2.50")
    amount = parse_number(found["amount"], point_may_group=point_may_group)
    if amount <= 0:
        raise ValueError(f"the price {text!r} must be above zero")
    return amount, one_currency(found["before"], found["after"])


def one_currency(*names: str | None) -> str | None:
    """The currency that all the names agree on. A code is preferred to a sign: `$` may be any dollar."""
    typed = (normalize("NFKC", name).strip(". ") for name in names if name)
    given = {_DOLLARS.get(name.upper()[:-1], name) if name.endswith("$") else name for name in typed}
    given = {name.upper().replace("RMB", "CNY") if len(name) == 3 else name for name in given}
    codes = sorted(name for name in given if name.isalpha())
    for name in given - set(codes):
        if _SYMBOLS.get(name) in codes or any(shares_sign(code, name) for code in codes):
            given.remove(name)
    if len(given) > 1:
        raise ValueError(f"mixes the currencies {' and '.join(sorted(given))}; use one")
    return given.pop() if given else None


def code_of(currency: str) -> str:
    """For a sign, the usual one."""
    return _SYMBOLS.get(currency, currency)


def shares_sign(code: str, sign: str | None) -> bool:
    """Many dollars share `$`, and the yuan shares `¥` with the yen."""
    return (sign == "$" and is_dollar(code)) or (sign == "¥" and code in ("CNY", "JPY"))


def is_dollar(code: str) -> bool:
    return len(code) == 3 and code.endswith("D")


def parse_minutes(typed: object) -> float:
    """`2h`, `90m`, `1h30`, `1,5 hours`, `1:30:00`, or a lone unit such as `hour`."""
    if isinstance(typed, timedelta):
        return typed.total_seconds() / 60
    text = str(typed)
    duration = text.strip().casefold()
    if duration in _UNIT_MINUTES:
        return _UNIT_MINUTES[duration]
    if clock := re.fullmatch(r"(\d+):([0-5]\d):([0-5]\d)", duration):
        duration = "{}h{}m{}s".format(*clock.groups())
    if re.fullmatch(r"\d+\s*h\s*[0-5]\d", duration):
        duration += "m"
    if re.fullmatch(r"[\d.,]+|\d+:\d\d", duration):
        raise ValueError(f"{text!r} has no unit, so it could be hours or minutes; write 2h, 90m or 1h30")
    part = r"(\d[\d.,]*|\.\d+)\s*([a-z]+)\s*"
    parts = re.findall(part, duration) if re.fullmatch(f"(?:{part})+", duration) else []
    sizes = [_UNIT_MINUTES.get(unit, 0) for _, unit in parts]
    if not parts or 0 in sizes or sizes != sorted(set(sizes), reverse=True):
        raise ValueError(f"{text!r} is not a duration; write 2h, 90m or 1h30")
    minutes = sum(parse_number(amount) * size for (amount, _), size in zip(parts, sizes, strict=True))
    if minutes <= 0:
        raise ValueError(f"the duration {text!r} must be above zero")
    return minutes


def parse_fraction(text: str) -> float:
    """`3%` or `0.03`."""
    value = parse_number(text.strip().removesuffix("%"))
    if text.strip().endswith("%"):
        return value / 100
    if value >= 1:
        raise ValueError(f"{text!r} could be a percentage or a ratio; write it like 3% or 0.03")
    return value
