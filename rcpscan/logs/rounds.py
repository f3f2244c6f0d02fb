"""Which round a set of logs belongs to, and so which rules judge a log."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rcpscan.logs.attempts import Attempt
from rcpscan.records.settings import Scope
from rcpscan.rules.benchmarks import Rules, possible_rounds
from rcpscan.rules.book import Rulebook

BY_PATH = "named in the source's path"
_OFFICIAL_NAME = re.compile(r"_results_v(?:(?<=training_results_v)|(?<=hpc_results_v))(\d\.\d)(?!\d)", re.I)
_VERSION = re.compile(r"(?<![a-z0-9])v(\d\.\d)(?!\d)", re.I)
_ROUND_ALONE = re.compile(
    r"((mlperf|training|results?|round)[-_ ]*)*v\d\.\d([-_ ]*(logs|results)|\.zip|\.t[\w.]+)?", re.I
)


class Context(NamedTuple):
    """What a source's logs are read in the light of."""

    book: Rulebook
    scope: Scope
    address: str
    """Of the source, which may name the round."""


class Round(NamedTuple):
    name: str | None = None
    origin: str | None = None


def stated_round(asked: str | None, address: str) -> Round:
    if asked:
        return Round(asked, "set by --round")
    named = _OFFICIAL_NAME.findall(address)
    return Round(named[-1], BY_PATH) if named else Round()


def without_systems(address: str, systems: Iterable[str | None], *, is_root: bool = False) -> str:
    """The parts of an address that may name a round. A system's name may hold a version of its own."""
    named = [name.casefold() for name in systems if name and _VERSION.search(name)]
    return "/".join(
        part
        for part in address.split("/")
        if (is_root or _OFFICIAL_NAME.search(part) or _ROUND_ALONE.fullmatch(part))
        and not any(name in part.casefold() for name in named)
    )


def names_round(address: str) -> bool:
    return bool(_VERSION.search(address))


def choose_round(asked: str | None, address: str, rules: Iterable[Rules]) -> Round:
    """Unknown where the source leaves it open."""
    if (stated := stated_round(asked, address)).name:
        return stated
    possible = possible_rounds(rules)
    if hinted := [name for name in _VERSION.findall(address) if name in possible]:
        return Round(hinted[-1], BY_PATH)
    return Round(possible[0], "the only round with these benchmarks") if len(possible) == 1 else Round()


def rules_of_log(name: str, attempt: Attempt, path: str, context: Context) -> Rules:
    """With no round stated, a name that has meant two models is told by what the log sets."""
    book, address = context.book, f"{context.address}/{path}"
    if stated := stated_round(context.scope.round, address).name:
        return book.rules_for(name, stated)
    settings = attempt.header.hyperparameters
    rows = [row for row in book.rows_of(name) if row.telltale in settings] or book.rows_of(name)
    hinted = _VERSION.findall(without_systems(address.split("/results/")[0], []))[-1:]
    row = next((row for row in rows if [row.round] == hinted), rows[0] if rows else None)
    return book.rules_for(name, row and row.round)._replace(round=None)
