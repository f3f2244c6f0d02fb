"""Goes through the rows of one table, and enters each in the list's account."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from rcpscan.grouping import grouped
from rcpscan.prices.catalogues import Catalogue
from rcpscan.prices.columns import Layout, PriceColumn, is_header
from rcpscan.prices.descriptions import NUMBER, Description, described, gists
from rcpscan.prices.hardware import SetAside
from rcpscan.prices.history import replaced_rows
from rcpscan.prices.purchases import Cell, purchase_of
from rcpscan.prices.quotes import Account, Place, Quote, Reading, Wanted
from rcpscan.prices.remarks import Remark, titles_of
from rcpscan.prices.rents import Readings, Setting, readings_of
from rcpscan.prices.units import (
    NOTHING,
    UNSAVED,
    agreed,
    number_in,
    split_amount,
    understood,
    unit_in,
)
from rcpscan.records.price_lists import Aside
from rcpscan.rules.chips import chips_named
from rcpscan.text import printable

_HAS_AMOUNT = re.compile(rf"\d|^#(?!N/A)[A-Z]|^Err|{UNSAVED}")
_ROUNDING, _ROUNDING_SHARE = 0.011, 0.01
# Where the prices of a row are set aside for several reasons, the one that says most is counted.
_TELLING: tuple[Aside, ...] = ("implausible", "no-utilisation", "other-term", "no-price")


class _Kind:
    """The rows that differ in nothing but their amounts, vendors and regions."""

    def __init__(self, gist: Sequence[str], layout: Layout, setting: Setting) -> None:
        self.setting, self.row, self.aside = setting, None, None
        self._readings: dict[tuple[int, str], Readings | SetAside | ValueError] = {}
        try:
            self.row = described(gist, layout)
        except SetAside as aside:
            self.aside = aside
        chip = self.row.hardware.name if self.row else self.aside and self.aside.chip
        self.has_results = not chip or setting.wanted.has_results(chip)
        self.purchase_columns = [
            layout.headings[at] for role in ("support", "kw") for at in layout.at(role) if gist[at]
        ]

    def readings(self, row: Description, column: PriceColumn, words: str) -> Readings | SetAside | ValueError:
        """`words` are those beside the amount in its cell."""
        if not (found := self._readings.get(key := (column.at, words))):
            try:
                found = readings_of(row, agreed(understood(words) or NOTHING, column.unit), self.setting)
                # Words that are unclear matter only in a row that counts.
                unit_in(words)
            except (SetAside, ValueError) as outcome:
                found = outcome
            self._readings[key] = found
        return found


class TableReader:
    def __init__(self, catalogue: Catalogue, layout: Layout, wanted: Wanted, folder: Path | None) -> None:
        """`folder` is where the paths of logs start, and None for a list that was downloaded."""
        self.catalogue, self.table, self.layout, self.wanted = catalogue, catalogue.table, layout, wanted
        self.folder, self.at = folder, {role: at for at, role in enumerate(layout.roles)}
        # Semicolons mark a spreadsheet in whose language 1.250 is over a thousand.
        self.point_may_group = self.table.separator == ";"
        self.is_per_gpu = {column.heading: column.unit.per == "GPU" for column in layout.prices}
        self.older, self.undated = replaced_rows(self.table, layout)

    def enter_in(self, account: Account) -> None:
        table, layout = self.table, self.layout
        texts = {
            line: text
            for line, row in zip(table.lines, table.rows, strict=True)
            if (text := self._text(row, line))
        }
        has_term_columns = len({column.unit.term or column.unit.years for column in layout.prices}) > 1
        counts = self._counts()
        sections = titles_of(table, layout.heading("accelerator"), texts)

        @cache
        def kind_of(gist: tuple[str, ...], section: int) -> _Kind:
            return _Kind(gist, layout, Setting(sections[section], has_term_columns, counts, self.wanted))

        account.rows += len(table.rows)
        section = 0
        for line, cells, gist in zip(table.lines, table.rows, gists(table, layout), strict=True):
            if line in table.hidden:
                account.aside["hidden"] += 1
            elif line in texts:
                section = line if line in sections else section
                account.aside["no-price" if chips_named(texts[line]) else "total-or-footer"] += 1
            elif self.catalogue.aside.get(line) == "no-accelerator":
                account.aside["no-accelerator"] += 1
            else:
                self._enter(account, (table.sheet, line), cells, kind_of(gist, section))

    def _text(self, row: list[str], line: int) -> str | None:
        """Of a row that is a line of text, such as a footer or the heading of a section."""
        if row.count("") < len(row) - 1 or line in self.table.hidden:
            return None
        text = max(row)
        return None if NUMBER.fullmatch(text) or text == UNSAVED else text

    def _counts(self) -> set[int]:
        at, bought = self.at.get("gpus"), self.at.get("purchase")
        rented = (row for row in self.table.rows if bought is None or not row[bought])
        cells = {row[at] for row in rented} if at is not None else set()
        return {int(found[0]) for cell in cells if (found := re.search(r"(?<![\d.])[1-9]\d{0,8}", cell))}

    def _enter(self, account: Account, place: Place, cells: list[str], kind: _Kind) -> None:
        region = cells[self.at["region"]] if "region" in self.at else ""
        is_bid = ("purchase" in self.at and bool(cells[self.at["purchase"]])) or self._is_bid(cells, kind)
        has_results, is_in_region = kind.has_results or is_bid, self.wanted.is_in_region
        is_here = not is_in_region or is_bid or "region" not in self.at or is_in_region(region)
        account.regions.add(region)
        quotes: list[Quote] = []
        reason: Aside | None = None
        try:
            quotes = self._quotes(place, cells, kind, region)
        except SetAside as aside:
            reason = aside.reason
            if reason == "implausible" and has_results and is_here:
                account.implausible.append((place, aside.detail))
        except ValueError as error:
            if has_results and is_here:
                account.unclear.append((place, str(error)))
                return
        if not has_results:
            account.aside["no-results"] += 1
            account.without_results += quotes if is_here else []
        elif reason and (is_here or reason != "implausible"):
            account.aside[reason] += 1
        elif not is_here:
            account.aside["other-region"] += 1
            account.elsewhere += quotes
        else:
            account.quotes += quotes

    def _is_bid(self, cells: list[str], kind: _Kind) -> bool:
        return bool(
            ("logs" in self.at and cells[self.at["logs"]])
            or (kind.row and kind.row.stated.term == "purchase")
        )

    def _quotes(self, place: Place, cells: list[str], kind: _Kind, region: str) -> list[Quote]:
        line, row, at = place[1], kind.row, self.at
        if len(cells) > len(self.layout.headings) and any(cells[len(self.layout.headings) :]):
            self._refuse_extra_cells()
        if row is None or line in self.older or line in self.catalogue.aside:
            self._refuse_second_header(cells)
            aside = kind.aside or SetAside("older" if line in self.older else self.catalogue.aside[line])
            raise SetAside(aside.reason, aside.detail)
        vendor = cells[at["vendor"]] if "vendor" in at else self.catalogue.vendor or row.hardware.cloud or ""
        origin = vendor, region, cells[at["instance"]] if "instance" in at else ""
        priced = [column for column in self.layout.prices if _HAS_AMOUNT.search(cells[column.at])]
        if "purchase" in at and _HAS_AMOUNT.search(cells[at["purchase"]]):
            if priced:
                raise ValueError("has both a price and a purchase; give each a row of its own")
            quotes = [self._purchase(place, cells, row, kind.setting.titles, at["purchase"], origin)]
        elif row.stated.term == "purchase" and priced:
            quotes = [self._purchase(place, cells, row, kind.setting.titles, priced[0].at, origin)]
        else:
            quotes = self._rents(place, cells, kind, row, priced, origin)
        if line in self.undated:
            raise ValueError(
                "it is unclear which of the dates for this offer is the latest; write them like 2026-05-31"
            )
        if "logs" in at and cells[at["logs"]]:
            logs = self._logs(cells[at["logs"]], line, row)
            return [quote._replace(logs=logs) for quote in quotes]
        return quotes

    def _refuse_extra_cells(self) -> None:
        if self.table.separator:
            raise ValueError(
                f"more cells than the header has; quote a cell that holds {self.table.separator!r}"
            )

    def _refuse_second_header(self, cells: list[str]) -> None:
        if not any(map(NUMBER.fullmatch, cells)) and is_header(cells):
            raise ValueError(
                "starts a second table, with other columns; give it a sheet or a file of its own"
            )

    def _purchase(
        self,
        place: Place,
        cells: list[str],
        row: Description,
        titles: Remark,
        at: int,
        origin: tuple[str, str, str],
    ) -> Quote:
        places = self.at.copy()
        places["purchase"] = at
        own = {role: Cell(cells[index], self.layout.headings[index]) for role, index in places.items()}
        if UNSAVED in (own[role].text for role in ("purchase", "support", "kw", "years") if role in own):
            raise ValueError(UNSAVED)
        reading, price, support = purchase_of(row, own, titles, self.wanted.currency, self.point_may_group)
        return Quote(reading, price, place, *own["purchase"], *origin, support)

    def _rents(
        self,
        place: Place,
        cells: list[str],
        kind: _Kind,
        row: Description,
        columns: list[PriceColumn],
        origin: tuple[str, str, str],
    ) -> list[Quote]:
        quotes, lost = [], []
        for column in columns:
            found = self._rent(cells[column.at], column, kind, row)
            if isinstance(found, SetAside):
                lost.append(found)
                continue
            reading, price = found
            if joined := self.catalogue.joined.get(place[1]):
                reading = reading._replace(how=joined)
            quotes.append(Quote(reading, price, place, cells[column.at], column.heading, *origin))
        if not quotes:
            self._refuse_second_header(cells)
            # A blank under on demand, beside a spot price, is still a row of another term.
            aside = min(lost, key=lambda each: _TELLING.index(each.reason), default=SetAside("no-price"))
            raise SetAside(aside.reason, aside.detail)
        for heading in kind.purchase_columns:
            raise ValueError(
                f"{heading} belongs to a purchase; work it into the rent, and leave the cell empty"
            )
        return list(self._reconciled(quotes)) if quotes[1:] else quotes

    def _rent(
        self, cell: str, column: PriceColumn, kind: _Kind, row: Description
    ) -> tuple[Reading, float] | SetAside:
        try:
            (digits, words), problem = split_amount(cell), None
        except ValueError as error:
            digits, words, problem = "", "", error
        readings = kind.readings(row, column, words)
        if isinstance(readings, SetAside):
            return readings
        if problem or isinstance(readings, ValueError):
            raise ValueError(str(problem or readings))
        amount = number_in(digits, is_large=readings.is_large, point_may_group=self.point_may_group)
        if amount <= 0:
            return SetAside("implausible", f"its price is {cell}")
        believable = [way for way in readings.ways if way.least <= amount <= way.most]
        if len(believable) != 1:
            raise ValueError(readings.question)
        return believable[0], amount * believable[0].factor

    def _reconciled(self, quotes: list[Quote]) -> Iterator[Quote]:
        """One for each term, where several columns price it."""
        if not self.wanted.has_utilisation:
            quotes = [each for each in quotes if each.reading.goods.period == "hour"] or quotes
        alike = grouped(
            quotes, lambda each: (each.reading.goods._replace(per_gpu=False), each.reading.currency)
        )
        if any(currency == self.wanted.currency for _, currency in alike):
            alike = {key: own for key, own in alike.items() if key[1] == self.wanted.currency}
        units = self.is_per_gpu
        for own in alike.values():
            # The price of the instance has more digits than its share for one GPU.
            first, *others = sorted(own, key=lambda each: units[each.heading])
            for other in others:
                if math.isclose(first.gpu_price, other.gpu_price, rel_tol=_ROUNDING_SHARE, abs_tol=_ROUNDING):
                    continue
                both = f"{first.cell} under {first.heading!r} and {other.cell} under {other.heading!r}"
                if units[first.heading] == units[other.heading]:
                    raise ValueError(
                        f"{first.heading!r} and {other.heading!r} each look like the price; keep one"
                    )
                raise SetAside("implausible", f"{both} do not agree for {first.reading.goods.gpus} GPUs")
            yield first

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
