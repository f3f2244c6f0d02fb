"""The columns of a price list. Each is used, known to be harmless, or named to the user."""

import re
from typing import NamedTuple

from rcpscan.grouping import grouped
from rcpscan.prices.headings import NOT_ON_DEMAND, Role, role_of, unit_of
from rcpscan.prices.tables import Table
from rcpscan.prices.units import (
    NOTHING,
    TERMS,
    PriceUnit,
    plain,
    unit_in,
)
from rcpscan.rules.chips import chips_named
from rcpscan.text import listed

_SEVERAL: set[Role] = {"unit", "term", "name", "host", "host price", "hardware", "note", "harmless"}
# Of several columns for one role, what the others are.
_LESSER: dict[Role, Role] = {
    **dict.fromkeys(("accelerator", "instance"), "name"),
    **dict.fromkeys(("region", "date", "memory", "availability"), "harmless"),
    **dict.fromkeys(("purchase", "support", "gpus"), "adjustment"),
}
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


def layout_of(table: Table) -> Layout:
    """Raises ValueError where the headings can be read two ways."""
    found = [role_of(heading) for heading in table.headings]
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
            "instance, or remove it"
        )
    prices = _price_columns(layout)
    read = {column.at for column in prices}
    roles = ["unread" if role == "price" and at not in read else role for at, role in enumerate(roles)]
    return Layout(table.headings, roles, prices)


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
    ranked = {at: unit_of(layout.headings[at]) for at in layout.at("price")}
    units = {at: unit for at, (unit, _) in ranked.items() if unit}
    usual = [unit for unit in units.values() if unit.term in (None, "on-demand") and not unit.years]
    if not usual:
        for at in sorted(ranked.keys() - units.keys()):
            if not re.search(NOT_ON_DEMAND, plain(layout.headings[at])) or not units:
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
