"""Goes through the rows of one table, and enters each in the list's account."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path

from rcpscan.prices.catalogues import Catalogue
from rcpscan.prices.columns import Layout
from rcpscan.prices.descriptions import NUMBER, Description, described, gists
from rcpscan.prices.hardware import SetAside
from rcpscan.prices.headings import is_header
from rcpscan.prices.history import replaced_rows
from rcpscan.prices.purchases import Cell, purchase_of
from rcpscan.prices.quotes import Account, Origin, Place, Quote, Wanted
from rcpscan.prices.remarks import Remark, titles_of
from rcpscan.prices.rent_cells import RentCells
from rcpscan.prices.rents import Setting
from rcpscan.prices.units import MONEY, UNSAVED
from rcpscan.rules.chips import chips_named
from rcpscan.text import printable

# "From 1.55" is no price that one can have, and a spreadsheet's error may hide one.
_HAS_AMOUNT = re.compile(
    rf"(?!(?i:from|as low as|start(?:ing|s) (?:at|from))\b)(?:\D*\d|#(?!N/A)[A-Z]|Err|{UNSAVED})"
)
_MAY_HEAD_A_PRICE = re.compile(rf"(?i){MONEY}|spot|demand|reserved|purchase")
_BLANK_TERM = "its term is blank, which could mean on demand or that of the row above; fill it in"
_UNDATED = "it is unclear which of the dates for this offer is the latest; write them like 2026-05-31"


class _Kind:
    """The rows that differ in nothing but their amounts, vendors and regions."""

    def __init__(
        self, gist: Sequence[str], layout: Layout, section: str, setting: Setting, point_may_group: bool
    ) -> None:
        self.titles, self.is_counted = setting.titles, False
        self.outcome: tuple[Description, RentCells] | SetAside
        self.term: str | None = None
        self.priced: tuple[object, ...] | None = None
        try:
            row = described(gist, layout, section)
        except SetAside as aside:
            self.outcome, chip = aside, aside.chip
        else:
            self.outcome, chip = (row, RentCells(row, setting, point_may_group)), row.hardware.name
            self.term = row.stated.term or ("reserved" if row.stated.years else None)
            self.is_counted, self.priced = bool(row.hardware.gpus), (row.what_is_priced, setting.titles.unit)
        self.is_purchase = self.term == "purchase"
        self.has_results = not chip or setting.wanted.has_results(chip)
        extras = (at for role in ("support", "kw") for at in layout.at(role) if gist[at])
        self.of_a_purchase = next((layout.headings[at] for at in extras), None)


class TableReader:
    def __init__(self, catalogue: Catalogue, layout: Layout, wanted: Wanted, folder: Path | None) -> None:
        """`folder` is where the paths of logs start, and None for a list that was downloaded."""
        self.catalogue, self.table, self.layout, self.wanted = catalogue, catalogue.table, layout, wanted
        self.folder, self.at = folder, {role: at for at, role in enumerate(layout.roles)}
        # Semicolons mark a spreadsheet in whose language 1.250 is over a thousand.
        self.point_may_group = self.table.separator == ";"
        self.older: set[int] = set()
        self.unclear: dict[int, str] = {}
        """By line, what other rows make unclear."""

    def enter_in(self, account: Account) -> None:
        table, layout, width = self.table, self.layout, len(self.layout.headings)
        rows = zip(table.lines, table.rows, strict=True)
        texts = {
            line: text for line, row in rows if (text := _text_of(row, width)) and line not in table.hidden
        }
        has_term_columns = len({column.unit.term or column.unit.years for column in layout.prices}) > 1
        counts, sections = self._counts(), titles_of(table, layout.heading("accelerator"), texts)

        @cache
        def kind_of(gist: tuple[str, ...], section: int) -> _Kind:
            setting = Setting(sections[section], has_term_columns, counts, self.wanted)
            # A line that names a chip is a row without a price, and heads nothing.
            heading = "" if chips_named(text := texts.get(section, "")) else text
            return _Kind(gist, layout, heading, setting, self.point_may_group)

        starts = (line if line in sections else 0 for line in table.lines)
        kinds = list(map(kind_of, gists(table, layout), accumulate(starts, max), strict=True))
        self.older, undated = replaced_rows(table, layout, [kind.priced for kind in kinds])
        self.unclear = dict.fromkeys(undated, _UNDATED) | dict.fromkeys(self._blank_terms(kinds), _BLANK_TERM)
        account.rows += len(table.rows)
        for line, cells, kind in zip(table.lines, table.rows, kinds, strict=True):
            if line in table.hidden:
                account.aside["hidden"] += 1
            elif line in texts:
                account.aside["no-price" if chips_named(texts[line]) else "total-or-footer"] += 1
            elif len(cells) > width and any(cells[width:]):
                problem = f"more cells than the header has; quote a cell that holds {table.separator!r}"
                account.unclear.append(((table.sheet, line), problem))
            elif self.catalogue.aside.get(line) == "no-accelerator":
                account.aside["no-accelerator"] += 1
            else:
                self._enter(account, (table.sheet, line), cells, kind)

    def _blank_terms(self, kinds: Sequence[_Kind]) -> Iterator[int]:
        """Where a list writes on demand out, a blank under another term may be left of a merged cell."""
        columns, bought = self.layout.at("term"), self.at.get("purchase")
        if not any(kind.term == "on-demand" for kind in set(kinds)):
            return
        above = None
        for line, cells, kind in zip(self.table.lines, self.table.rows, kinds, strict=True):
            if any(cells[at] for at in columns):
                above = kind.term
            elif above not in (None, "on-demand", "purchase") and not (bought is not None and cells[bought]):
                yield line

    def _counts(self) -> set[int]:
        """Of GPUs, in the rented rows."""
        at, bought = self.at.get("gpus"), self.at.get("purchase")
        rented = (row for row in self.table.rows if bought is None or not row[bought])
        cells = {row[at] for row in rented} if at is not None else set()
        return {int(found[0]) for cell in cells if (found := re.search(r"(?<![\d.])[1-9]\d{0,8}", cell))}

    def _enter(self, account: Account, place: Place, cells: list[str], kind: _Kind) -> None:
        at, is_in_region = self.at, self.wanted.is_in_region
        region = cells[at["region"]] if "region" in at else ""
        is_bid = (
            kind.is_purchase
            or ("purchase" in at and cells[at["purchase"]])
            or ("logs" in at and cells[at["logs"]])
        )
        # A bid for a chip without results is answered in the plan, but a line for installation is no bid.
        has_results = kind.has_results or (is_bid and kind.is_counted)
        is_here = not is_in_region or is_bid or "region" not in at or is_in_region(region)
        account.regions.add(region)
        try:
            quotes, outcome = self._quotes(place, cells, kind, region), None
        except (SetAside, ValueError) as error:
            quotes, outcome = [], error
        if outcome and _is_second_header(cells):
            account.unclear.append(
                (place, "starts a second table, with other columns; give it a sheet or a file")
            )
        elif not has_results:
            account.aside["no-results"] += 1
            account.without_results += quotes if is_here else []
        elif isinstance(outcome, SetAside) and (is_here or outcome.reason != "implausible"):
            account.aside[outcome.reason] += 1
            account.hostless |= {outcome.chip} if outcome.reason == "host-apart" else set()
            account.implausible += [(place, outcome.detail)] if outcome.reason == "implausible" else []
        elif not is_here:
            account.aside["other-region"] += 1
            account.elsewhere += quotes
        elif outcome:
            account.unclear.append((place, str(outcome)))
        else:
            account.quotes += quotes

    def _quotes(self, place: Place, cells: list[str], kind: _Kind, region: str) -> list[Quote]:
        """Raises SetAside, or ValueError for a row that is unclear."""
        line, at = place[1], self.at
        if isinstance(kind.outcome, SetAside):
            raise SetAside(kind.outcome.reason, kind.outcome.detail)
        row, rents = kind.outcome
        if reason := "older" if line in self.older else row.aside or self.catalogue.aside.get(line):
            raise SetAside(reason, chip=row.hardware.name)
        vendor = cells[at["vendor"]] if "vendor" in at else self.catalogue.vendor or row.hardware.cloud or ""
        origin = place, vendor, region, cells[at["instance"]] if "instance" in at else ""
        priced = [column for column in self.layout.prices if _HAS_AMOUNT.match(cells[column.at])]
        if "purchase" in at and _HAS_AMOUNT.match(cells[at["purchase"]]):
            if priced:
                raise ValueError("has both a price and a purchase; give each a row of its own")
            quotes = [self._purchase(cells, at["purchase"], row, kind.titles, origin)]
        elif kind.is_purchase and priced:
            quotes = [self._purchase(cells, priced[0].at, row, kind.titles, origin)]
        else:
            quotes = rents.quotes(cells, priced, origin)
            if kind.of_a_purchase:
                raise ValueError(
                    f"{kind.of_a_purchase} belongs to a purchase; work it into the rent, and empty the cell"
                )
        if line in self.unclear:
            raise ValueError(self.unclear[line])
        if how := self.catalogue.joined.get(line):
            quotes = [quote._replace(reading=quote.reading._replace(how=how)) for quote in quotes]
        if "logs" in at and cells[at["logs"]]:
            quotes = [quote._replace(logs=self._logs(cells[at["logs"]], line, row)) for quote in quotes]
        return quotes

    def _purchase(self, cells: list[str], at: int, row: Description, titles: Remark, origin: Origin) -> Quote:
        places = self.at.copy()
        places["purchase"] = at
        own = {role: Cell(cells[index], self.layout.headings[index]) for role, index in places.items()}
        if UNSAVED in (own[role].text for role in ("purchase", "support", "kw", "years") if role in own):
            raise ValueError(UNSAVED)
        reading, price, support = purchase_of(row, own, titles, self.wanted.currency, self.point_may_group)
        text, heading = own["purchase"]
        return Quote(reading, price, text, heading, *origin, support)

    def _logs(self, cell: str, line: int, row: Description) -> tuple[str, Path]:
        """A name that is safe to publish, and the place."""
        typed = cell.replace("\\", "/")
        if not row.hardware.gpus:
            raise ValueError("a bid with logs needs its gpus; add that column, or fill it in")
        if self.folder is None:
            raise ValueError("names logs, and only a list on this machine can; save it beside them")
        location = self.folder / os.path.expanduser(typed)
        if not os.path.exists(location):
            raise ValueError(f"its logs are not at {location}; give their path from the price list's folder")
        is_private = os.path.isabs(typed) or typed.startswith(("~", ".."))
        return printable(f"{Path(typed).name} (row {line})" if is_private else typed.strip("/")), location


def _text_of(row: list[str], width: int) -> str | None:
    """Of a row that is a line of text, such as a footer or a heading. Its commas may have split it."""
    if row.count("") < len(row) - 1 and (
        len(row) == width or not any(row[width:]) or re.search(r"\d", "".join(row))
    ):
        return None
    text = ", ".join(filter(None, row))
    return None if NUMBER.fullmatch(text) or text == UNSAVED else text


def _is_second_header(cells: list[str]) -> bool:
    return (
        not any(map(NUMBER.fullmatch, cells))
        and any(map(_MAY_HEAD_A_PRICE.search, cells))
        and is_header(cells)
    )
