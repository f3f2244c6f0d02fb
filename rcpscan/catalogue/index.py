"""Whether a log is a published one. Every log is asked this, so the answer needs no polars."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from rcpscan.rules.publications import CATALOGUED, Publication

FILE = Path(__file__).with_name("index.bin")
_KEY_BYTES = 8
_ENTRY_BYTES = _KEY_BYTES + 1


def index_of(keys: Iterable[tuple[str, Publication]]) -> bytes:
    """Sorted entries: the start of a log's hash or a run's fingerprint, and its round."""
    return b"".join(
        sorted({bytes.fromhex(key)[:_KEY_BYTES] + bytes([CATALOGUED.index(own)]) for key, own in keys})
    )


@cache
def _entries() -> bytes:
    return FILE.read_bytes()


@lru_cache(maxsize=8192)
def first_published(key: str) -> Publication | None:
    """The earliest round with a log of this SHA-256, or a run of this fingerprint."""
    entries, wanted = _entries(), bytes.fromhex(key)[:_KEY_BYTES]
    starts = range(0, len(entries), _ENTRY_BYTES)
    at = _ENTRY_BYTES * bisect_left(starts, wanted, key=lambda start: entries[start : start + _KEY_BYTES])
    return (
        CATALOGUED[entries[at + _KEY_BYTES]] if wanted and entries[at : at + _KEY_BYTES] == wanted else None
    )
