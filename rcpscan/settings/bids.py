"""The rows of a price list that are bids: a purchase, or any row with logs."""

import os
import re
from pathlib import Path
from typing import Any

from rcpscan.settings.price_columns import Row
from rcpscan.settings.quantities import one_currency, parse_number, parse_price
from rcpscan.text import printable

_OTHER_BASIS = re.compile(r"(?i)\b(months?|mo|monthly|total|gpu|each|thousands?|k|000s?|w|watts?)\b|%")
_LONGEST_LIFE, _MOST_KW_A_GPU = 15, 20
_CURRENCY = re.compile(r"[$€£¥₹]|\b[A-Z]{3}\b")


def purchase_fields(row: Row) -> tuple[dict[str, Any], str | None]:
    """Of an Offer, with the currency."""
    cells = row.cells
    if cells.get("price"):
        raise ValueError("has both a price and a purchase; give each a row of its own")
    for name in ("gpus", "years"):
        if not cells.get(name):
            raise ValueError(f"a purchase needs its {name}; add that column, or fill it in")
    for name, heading in row.bid_headings.items():
        if name != "logs" and _OTHER_BASIS.search(heading):
            raise ValueError(
                f"{heading!r} must be for the whole system: a purchase in full, support a year, and kW"
            )
    price, currency = _amount(cells["purchase"], "purchase")
    support, own = _amount(cells["support"], "support a year") if cells.get("support") else (None, None)
    headed = (_CURRENCY.search(row.bid_headings.get(name, "")) for name in ("purchase", "support"))
    fields: dict[str, Any] = {
        "purchase": True,
        "price": price,
        "support": support,
        "years": parse_number(re.sub(r"(?i)\s*(years?|yrs?|y)$", "", cells["years"])),
        "kw": parse_number(re.sub(r"(?i)\s*kw$", "", cells["kw"])) if cells.get("kw") else None,
    }
    if fields["years"] > _LONGEST_LIFE:
        raise ValueError(
            f"a life of {cells['years']} years is over {_LONGEST_LIFE}; if those are months, divide by 12"
        )
    if (fields["kw"] or 0) > _MOST_KW_A_GPU * parse_number(re.sub(r"\D", "", cells["gpus"]) or "1"):
        raise ValueError(
            f"{cells['kw']} kW is over {_MOST_KW_A_GPU} a GPU; if those are watts, divide by 1000"
        )
    return fields, one_currency(
        currency, own, cells.get("currency"), *(found[0] for found in headed if found)
    )


def _amount(text: str, what: str) -> tuple[float, str | None]:
    """No system or contract is priced to a thousandth, so 400,000 and 400.000 are whole amounts."""
    whole = re.sub(r"(?<![\d.,])([1-9]\d{0,2})[.,](\d{3})(?![\d.,])", r"\1\2", text)
    try:
        return (0, None) if re.fullmatch(r"\D*0([.,]0*)?\D*", whole) else parse_price(whole)
    except ValueError:
        raise ValueError(f"{text!r} is no amount for the {what}; write it in full, like 400000") from None


def logs_fields(row: Row) -> dict[str, Any]:
    if not (typed := row.cells.get("logs", "").replace("\\", "/")):
        return {}
    if not row.cells.get("gpus"):
        raise ValueError("a bid with logs needs its gpus; add that column, or fill it in")
    location = row.folder / os.path.expanduser(typed)
    if not os.path.exists(location):
        raise ValueError(f"its logs are not at {location}; give their path from the price list's folder")
    is_private = os.path.isabs(typed) or typed.startswith(("~", ".."))
    name = f"{Path(typed).name} (row {row.where.rpartition(':')[2]})" if is_private else typed.strip("/")
    return {"logs": printable(name), "location": location}
