"""In a list that records prices over time, the rows that a later one replaces."""

import re
from collections.abc import Callable, Set
from contextlib import suppress
from datetime import datetime
from functools import cache
from operator import itemgetter

from rcpscan.grouping import gathered
from rcpscan.prices.columns import Layout, Role
from rcpscan.prices.tables import Table

_WHAT_IS_PRICED: tuple[Role, ...] = (
    *(
        "vendor",
        "accelerator",
        "gpus",
        "instance",
        "region",
        "term",
        "spot",
        "unit",
        "name",
        "memory",
        "years",
    ),
    "logs",
)
_NUMERIC = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%Y%m%d", "%Y %m", "%m %Y", "%Y")
_SPELLINGS = [each.replace("%m", month) for each in _NUMERIC for month in ("%m", "%b", "%B")]


def replaced_rows(table: Table, layout: Layout) -> tuple[set[int], set[int]]:
    """The lines that are older than another for the same thing, and those whose dates have no clear order."""
    older: set[int] = set()
    unclear: set[int] = set()
    for at in layout.at("date"):
        what = itemgetter(*(index for role in _WHAT_IS_PRICED for index in layout.at(role)))
        day_of = cache(_day_of)
        dated = (
            (what(row), (day_of(row[at]), line)) for row, line in zip(table.rows, table.lines, strict=True)
        )
        histories = gathered(
            (key, entry) for key, entry in dated if entry[0] and entry[1] not in table.hidden
        )
        newest_of = _newest_among(set(map(day_of, table.column(at))) - {""})
        for history in histories.values():
            if len(days := {day for day, _ in history}) > 1:
                newest = newest_of(days)
                (older if newest else unclear).update(line for day, line in history if day != newest)
    return older, unclear


def _day_of(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"[T ]\d\d?:\d\d.*", "", cell)))


def _newest_among(all_days: Set[str]) -> Callable[[Set[str]], str | None]:
    """01/02 is ambiguous, so every spelling that fits the whole list must give the same answer."""
    orders = []
    for spelling in _SPELLINGS if len(all_days) > 1 else ():
        with suppress(ValueError):
            orders.append({day: datetime.strptime(day, spelling) for day in all_days})

    def newest(days: Set[str]) -> str | None:
        answers = {max(sorted(days), key=order.__getitem__) for order in orders}
        return answers.pop() if len(answers) == 1 else None

    return newest
