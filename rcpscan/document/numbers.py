"""How numbers are shown: no more digits than twenty runs can support."""

import math

from rcpscan.document.blocks import Cell, Formula

_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "INR": "₹"}


def fixed(value: float | None, digits: int = 0, suffix: str = "") -> Cell:
    pattern = f"#,##0{'.' + '0' * digits if digits else ''}" + (f'"{suffix}"' if suffix else "")
    return Cell("" if value is None else f"{value:,.{digits}f}{suffix}", value, pattern)


def whole(value: int | None) -> Cell:
    """Without separators, as batch sizes are written."""
    return Cell("" if value is None else str(value), value, "0")


def _digits(value: float | None, significant: int, least: int) -> int:
    return least if not value else min(max(significant - 1 - math.floor(math.log10(abs(value))), least), 8)


def minutes(value: float | None) -> Cell:
    return fixed(value, min(_digits(value, 3, 1), 3))


def amount(value: float | None) -> Cell:
    """GPU-minutes, samples or epochs."""
    return fixed(value, 0 if value is not None and value >= 100 else _digits(value, 3, 0))


def millions(value: float | None) -> Cell:
    return fixed(value and value / 1e6, 1)


def times(value: float | None, digits: int = 2) -> Cell:
    return fixed(value, digits, "×")


def percent(value: float | None, digits: int = 1) -> Cell:
    return Cell(
        "" if value is None else f"{value:.{digits}%}", value, f"0{'.' + '0' * digits if digits else ''}%"
    )


def money(value: float | None, formula: Formula | None = None) -> Cell:
    return fixed(value, 0 if abs(value or 0) >= 1000 else _digits(value, 2, 2))._replace(formula=formula)


def interval(low: Cell, high: Cell) -> Cell:
    if not (isinstance(low.value, int | float) and isinstance(high.value, int | float)):
        return Cell("", None, low.pattern)
    joint = " to " if low.value < 0 else "–"
    return Cell(
        f"{low.text.rstrip('×%')}{joint}{high.text.rstrip('×')}", (low.value, high.value), low.pattern
    )


def share(part: int | None, total: int) -> Cell:
    """`20 of 20`: a percentage would claim more than the runs show."""
    return Cell("" if part is None else f"{part:,} of {total:,}", None, "@")


def in_currency(value: float, currency: str | None, *, exact: bool = False) -> str:
    """`exact` is for a price that the user gave, which is never rounded."""
    is_rounded = round(value, 0 if value >= 1000 else 2) != value
    text = f"{value:,.10g}" if exact and is_rounded else money(value).text
    sign = _SIGNS.get(currency or "", currency or "")
    return f"{sign} {text}" if sign[-1:].isalpha() else f"{sign}{text}"


def titled(title: str, currency: str | None) -> str:
    """The title of a column or an axis of money."""
    return f"{title}, {currency}" if currency else title


def duration(value: float) -> str:
    if value >= 120 and value % 60 == 0:
        return f"{value / 60:,.0f} hours"
    return (
        f"{value:,.10g} minute{'' if value == 1 else 's'}"
        if round(value, 2) == value
        else f"{value * 60:,.6g} s"
    )
