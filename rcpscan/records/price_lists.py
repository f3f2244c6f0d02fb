"""A price list: where it came from, and what became of its rows."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from rcpscan.records.base import Commit, Count, Finding, Record, Repository, Sha256
from rcpscan.text import counted, listed

Aside = Literal[
    "hidden", "total-or-footer", "no-accelerator", "slice", "no-results", "older", "unavailable", "no-price",
    "other-term", "no-utilisation", "other-region", "host-apart", "implausible",
]  # fmt: skip
"""Why a row is no offer."""
_IN_WORDS: dict[Aside, str] = {
    "hidden": "as hidden",
    "total-or-footer": "as a total or text",
    "no-accelerator": "for no accelerator",
    "slice": "for a slice of a GPU",
    "no-results": "for a chip without results",
    "older": "for a later price",
    "unavailable": "as unavailable",
    "no-price": "for no price",
    "other-term": "for another term",
    "no-utilisation": "as reserved, with no utilisation given",
    "other-region": "for another region",
    "host-apart": "for a host that is priced apart",
    "implausible": "as implausible",
}


class NamedLists(Record):
    """Price lists as the user named them, until they are read."""

    names: list[Path | str | dict[str, Any]]
    study: Path | None = None
    older_currency: str | None = None
    """That of the prices which these replace. It holds if they name none."""


class Pin(Record):
    """A file on GitHub."""

    repository: Repository
    commit: Commit
    path: str
    size: Count
    sha256: Sha256
    committed: str | None = None
    retrieved: str


class PriceList(Record):
    name: str
    sha256: Sha256 | None = None
    pin: Pin | None = None
    rows: Count
    offers: Count
    """The rows that count. With those set aside, they add up to `rows`."""
    set_aside: dict[Aside, Count] = {}
    findings: list[Finding] = []


def accounted_for(lists: Sequence[PriceList]) -> str:
    """One sentence on all their rows."""
    rows, offers = sum(each.rows for each in lists), sum(each.offers for each in lists)
    aside = sum((Counter(each.set_aside) for each in lists), Counter[Aside]())
    reasons = [f"{count:,} {_IN_WORDS[reason]}" for reason, count in aside.most_common()]
    names = listed(each.name for each in lists) if len(lists) <= 3 else f"{len(lists)} price lists"
    rest = f" and {rows - offers:,} set aside: {listed(reasons, len(reasons))}" if reasons else ""
    return f"Of {counted(rows, 'row')} in {names}, {offers:,} {'was' if offers == 1 else 'were'} used{rest}."
