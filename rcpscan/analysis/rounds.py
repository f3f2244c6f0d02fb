"""Which round of MLPerf Training a set of logs belongs to."""

import re
from collections.abc import Iterable

from rcpscan.parsing.benchmarks import ROUNDS, find_benchmark

_OFFICIAL_NAME = re.compile(r"training_results_v(\d\.\d)(?!\d)", re.I)
_VERSION = re.compile(r"(?<![a-z0-9])v(\d\.\d)(?!\d)", re.I)


def possible_rounds(benchmarks: Iterable[str]) -> list[str]:
    """The rounds that had all of these benchmarks, unknown ones aside."""
    known = [rounds for name in set(benchmarks) if (rounds := find_benchmark(name).rounds)]
    return [name for name in ROUNDS if known and all(name in rounds for rounds in known)]


def choose_round(asked: str | None, address: str, benchmarks: Iterable[str]) -> tuple[str | None, str | None]:
    """The round and how it is known; neither where the source leaves it open."""
    if asked:
        return asked, "set by --round"
    possible = possible_rounds(benchmarks)
    named = _OFFICIAL_NAME.findall(address) or [
        name for name in _VERSION.findall(address) if name in possible
    ]
    if named:
        return named[-1], "named in the source's path"
    return (possible[0], "the only round with these benchmarks") if len(possible) == 1 else (None, None)
