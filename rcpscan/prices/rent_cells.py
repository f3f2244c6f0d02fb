"""The amounts in the price columns of rented rows that describe the same thing."""

import math
from collections.abc import Iterator, Sequence

from rcpscan.grouping import grouped
from rcpscan.prices.columns import PriceColumn
from rcpscan.prices.descriptions import Description
from rcpscan.prices.hardware import SetAside
from rcpscan.prices.quotes import Origin, Quote
from rcpscan.prices.rents import Readings, Setting, readings_of
from rcpscan.prices.units import NOTHING, agreed, number_in, split_amount, understood, unit_in
from rcpscan.records.price_lists import Aside

_ROUNDING, _ROUNDING_SHARE = 0.011, 0.01
# Where the prices of a row are set aside for several reasons, the one that says most is counted.
_TELLING: tuple[Aside, ...] = ("implausible", "no-utilisation", "other-term", "no-price")


class RentCells:
    def __init__(self, row: Description, setting: Setting, point_may_group: bool) -> None:
        self._row, self._setting, self._point_may_group = row, setting, point_may_group
        self._known: dict[tuple[int, str], Readings | SetAside | ValueError] = {}
        self._unwanted: dict[int, SetAside] = {}
        """The columns whose heading names a term that does not count."""

    def quotes(self, cells: Sequence[str], columns: Sequence[PriceColumn], origin: Origin) -> list[Quote]:
        """One for each term that counts. Raises SetAside for none, and ValueError if one is unclear."""
        quotes, lost = [], []
        for column in columns:
            found = self._unwanted.get(column.at) or self._quote(cells[column.at], column, origin)
            if isinstance(found, SetAside):
                lost.append(found)
            else:
                quotes.append(found)
        if not quotes:
            aside = min(lost, key=lambda each: _TELLING.index(each.reason), default=SetAside("no-price"))
            raise SetAside(aside.reason, aside.detail)
        if len(quotes) == 1:
            return quotes
        return list(self._reconciled(quotes, {each.heading for each in columns if each.unit.per == "GPU"}))

    def _quote(self, cell: str, column: PriceColumn, origin: Origin) -> Quote | SetAside:
        try:
            (digits, words), problem = split_amount(cell), None
        except ValueError as error:
            digits, words, problem = "", "", error
        readings = self._known.get((column.at, words)) or self._readings(column, words)
        if isinstance(readings, SetAside):
            return readings
        if problem or isinstance(readings, ValueError):
            raise ValueError(str(problem or readings))
        amount = number_in(digits, is_large=readings.is_large, point_may_group=self._point_may_group)
        if amount <= 0:
            return SetAside("implausible", f"its price is {cell}")
        believable = [way for way in readings.ways if way.least <= amount <= way.most]
        if len(believable) != 1:
            raise ValueError(readings.question)
        return Quote(believable[0], amount * believable[0].factor, cell, column.heading, *origin)

    def _readings(self, column: PriceColumn, words: str) -> Readings | SetAside | ValueError:
        """`words` are those beside the amount in its cell."""
        found: Readings | SetAside | ValueError
        try:
            found = readings_of(self._row, agreed(understood(words) or NOTHING, column.unit), self._setting)
            # Words that are unclear matter only in a row that counts, so this comes second.
            unit_in(words)
        except (SetAside, ValueError) as outcome:
            found = outcome
        self._known[column.at, words] = found
        if isinstance(found, SetAside) and column.unit.term:
            self._unwanted[column.at] = found
        return found

    def _reconciled(self, quotes: list[Quote], per_gpu: set[str]) -> Iterator[Quote]:
        """Several columns may price one term. `per_gpu` has the headings of those that are for one GPU."""
        wanted = self._setting.wanted
        if not wanted.has_utilisation:
            quotes = [each for each in quotes if each.reading.goods.period == "hour"] or quotes
        quotes = [each for each in quotes if each.reading.currency == wanted.currency] or quotes
        for own in grouped(quotes, _what_is_priced).values():
            # The price of the instance has more digits than its share for one GPU.
            first, *others = sorted(own, key=lambda each: each.heading in per_gpu)
            for other in others:
                if math.isclose(first.gpu_price, other.gpu_price, rel_tol=_ROUNDING_SHARE, abs_tol=_ROUNDING):
                    continue
                if (first.heading in per_gpu) == (other.heading in per_gpu):
                    raise ValueError(
                        f"{first.heading!r} and {other.heading!r} each look like the price; keep one"
                    )
                both = f"{first.cell} under {first.heading!r} and {other.cell} under {other.heading!r}"
                raise SetAside("implausible", f"{both} do not agree for {first.reading.goods.gpus} GPUs")
            yield first._replace(reading=first.reading._replace(per_gpu_under=0)) if others else first


def _what_is_priced(quote: Quote) -> tuple[object, ...]:
    goods = quote.reading.goods
    return goods.term, goods.years, goods.period, quote.reading.currency
