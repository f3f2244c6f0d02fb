"""In a list that records prices over time, the rows that a later one replaces."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from contextlib import suppress
from datetime import datetime
from functools import cache

from rcpscan.prices.columns import Layout
from rcpscan.prices.tables import Table
from rcpscan.records.offers import vendor_key

_NUMERIC = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%Y%m%d", "%Y %m", "%m %Y", "%Y")
_SPELLINGS = [each.replace("%m", month) for each in _NUMERIC for month in ("%m", "%b", "%B")]


def replaced_rows(table: Table, layout: Layout, priced: Sequence[object]) -> tuple[set[int], set[int]]:
    """The lines that are older than another for the same thing, and those whose dates have no clear order.

    `priced` says for each row what it prices, and is None for one that prices nothing.
    """
    older: set[int] = set()
    unclear: set[int] = set()
    vendor, where = layout.at("vendor"), [*layout.at("instance"), *layout.at("region"), *layout.at("logs")]
    for at in layout.at("date"):
        moment_of, histories = cache(_moment_of), defaultdict(list)
        for row, line, what in zip(table.rows, table.lines, priced, strict=True):
            if what and row[at] and line not in table.hidden:
                whose = (*(vendor_key(row[each]) for each in vendor), *(row[each] for each in where))
                histories[what, whose].append((moment_of(row[at]), line))
        newest_of = _newest_among({moment_of(cell)[0] for cell in table.column(at) if cell})
        for history in histories.values():
            moments = {moment for moment, _ in history}
            if day := newest_of({day for day, *_ in moments}):
                latest = max(moment for moment in moments if moment[0] == day)
                older.update(line for moment, line in history if moment != latest)
            else:
                unclear.update(line for _, line in history)
    return older, unclear


def _moment_of(cell: str) -> tuple[str, int, int]:
    """The day, with spaces for its punctuation, and the hour and minute."""
    time = re.search(r"(?i)[T ](\d\d?):(\d\d)(?::[\d.]+)? ?([ap]m)?.*", cell)
    day = " ".join(re.findall(r"[^\W_]+", cell[: time.start()] if time else cell))
    if not time:
        return day, 0, 0
    hour = int(time[1]) % 12 + 12 * (time[3].lower() == "pm") if time[3] else int(time[1])
    return day, hour, int(time[2])


def _newest_among(all_days: Set[str]) -> Callable[[Set[str]], str | None]:
    """01/02 is ambiguous, so every spelling that fits the whole list must give the same answer."""
    orders = []
    # A spreadsheet may have saved its days as their numbers.
    if all(re.fullmatch(r"\d{5}", day) for day in all_days):
        orders.append({day: datetime.fromordinal(int(day) + 1) for day in all_days})
    for spelling in _SPELLINGS if len(all_days) > 1 else ():
        with suppress(ValueError):
            orders.append({day: datetime.strptime(day, spelling) for day in all_days})

    def newest(days: Set[str]) -> str | None:
        if len(days) == 1:
            return min(days)
        answers = {max(sorted(days), key=order.__getitem__) for order in orders}
        return answers.pop() if len(answers) == 1 else None

    return newest
