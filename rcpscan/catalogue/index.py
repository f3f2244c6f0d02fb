"""Whether a log or a result is a published one. Every log is asked this, so the answer needs no polars."""

import hashlib
from bisect import bisect_left
from functools import cache, lru_cache
from pathlib import Path

from rcpscan.records.groups import Group
from rcpscan.rules.book import Publication, Rulebook

FILE = Path(__file__).with_name("index.bin")
_KEY_BYTES = 8
_ENTRY_BYTES = _KEY_BYTES + 1


def result_key(group: Group) -> str:
    """Equal for two copies of a result, unless a run, the system or the factor was changed."""
    runs = sorted(repr((run.fingerprint, run.scored_minutes)) for run in group.runs)
    system, factor = group.system, group.score.scaling_factor
    facts = (system.org, system.system, system.system_fingerprint, group.rules.model, factor)
    return hashlib.sha256(repr((facts, runs)).encode()).hexdigest()


def entry_of(key: str, publication: Publication) -> bytes:
    """The start of a log's hash, a run's fingerprint or a result's key, and its round."""
    number = int(publication.round.replace(".", "")) + 100 * (publication.suite == "HPC")
    return bytes.fromhex(key)[:_KEY_BYTES] + bytes([number])


@cache
def _entries() -> bytes:
    """Sorted, as scripts/catalogue.py writes them."""
    return FILE.read_bytes()


@lru_cache(maxsize=8192)
def published_in(key: str, book: Rulebook) -> list[Publication]:
    """The book's rounds that have this log, run or result, oldest first."""
    entries, wanted = _entries(), bytes.fromhex(key)[:_KEY_BYTES]
    starts = range(0, len(entries), _ENTRY_BYTES)
    first = bisect_left(starts, wanted, key=lambda start: entries[start : start + _KEY_BYTES])
    near = {entries[start : start + _ENTRY_BYTES] for start in starts[first : first + len(book.catalogued)]}
    return [publication for publication in book.catalogued if entry_of(key, publication) in near]
