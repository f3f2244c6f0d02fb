"""Wide bounds on what a GPU can cost. They only ever choose between two readings, or stop a row."""

import re

from rcpscan.rules.chips import chips_named

# These are within a factor of two of each other. A list that names no currency is taken to be in one of them.
_LIKE_THE_DOLLAR = {None, "$", "€", "£", "USD", "EUR", "GBP", "CHF", "CAD", "AUD", "NZD", "SGD"}
_RECENT = re.compile(r"G?[HB]\d00|MI3")
_CHEAPEST_RECENT_HOUR, _CHEAPEST_HOUR, _DEAREST_HOUR = 1.0, 0.3, 25.0
_SPOT_SHARE = 0.3
_CHEAPEST_TO_BUY, _DEAREST_TO_BUY = 100, 150_000


def believable_hour(accelerator: str, currency: str | None, term: str | None) -> tuple[float, float] | None:
    """The least and the most for a GPU-hour. None in a currency or for a chip of which nothing is known."""
    if currency not in _LIKE_THE_DOLLAR or not (chips := chips_named(accelerator)):
        return None
    least = _CHEAPEST_RECENT_HOUR if _RECENT.match(min(chips)) else _CHEAPEST_HOUR
    return least * (_SPOT_SHARE if term == "spot" else 1), _DEAREST_HOUR


def believable_purchase(accelerator: str, currency: str | None) -> tuple[float, float] | None:
    """For one GPU with its share of the system."""
    is_known = currency in _LIKE_THE_DOLLAR and chips_named(accelerator)
    return (_CHEAPEST_TO_BUY, _DEAREST_TO_BUY) if is_known else None
