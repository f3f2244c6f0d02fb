"""A header that takes two rows, as one heading for each column."""

from collections.abc import Sequence

from rcpscan.prices.units import understood


def is_row_of_units(cells: Sequence[str], headings: Sequence[str]) -> bool:
    """A heading that is merged over both rows stands in each."""
    own = [cell for cell, heading in zip(cells, headings, strict=False) if cell not in ("", heading)]
    return bool(own) and not any(cells[len(headings) :]) and all(map(understood, own))


def merged(upper: Sequence[str], lower: Sequence[str], *, units_below: bool) -> list[str]:
    """A term that stands over several columns holds for each."""
    headings, term = [], ""
    for above, below in zip(upper, lower, strict=False):
        if above or not (below and understood(below)):
            unit = understood(above)
            term = above if unit and (unit.term or unit.years) else ""
        parts = [above or term, below] if units_below else [below, above or term]
        first, *rest = dict.fromkeys(filter(None, parts)) or [""]
        headings.append(f"{first} ({rest[0]})" if rest else first)
    return headings
