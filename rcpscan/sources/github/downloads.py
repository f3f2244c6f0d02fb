"""Downloading files into the cache, a few at a time, each verified before it counts."""

import hashlib
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from rcpscan import limits
from rcpscan.errors import FetchError, hash_mismatch
from rcpscan.progress import Progress
from rcpscan.sources import cache
from rcpscan.sources.github.http import Client, Refused

AT_ONCE = 4
# A wrong file is hashed whole, so that the message can name its hash; an endless one is not.
_OVERRUN_BYTES = 16 * limits.MIB
_ADVICE = "The server's copy is not the pinned one; check the mirror or proxy."


@dataclass(frozen=True)
class Wanted:
    """A file, known by its SHA-256 from a lock or by its git blob SHA from a listing."""

    path: str
    url: str
    size: int
    sha256: str | None = None
    blob_sha: str | None = None
    api_url: str | None = None
    """Where the token may be sent if the anonymous download is refused."""


def download(files: Sequence[Wanted], progress: Progress, token: str | None = None) -> list[str]:
    """The SHA-256 of each file, now in the cache."""
    cache.sweep()
    client, one_api_call = Client(), threading.Lock()

    def fetch(file: Wanted) -> str:
        api_url = token and file.api_url
        try:
            return client.get(file.url, file.path, lambda body: _store(file, body), patient=not api_url)
        except Refused as refusal:
            if not (api_url and refusal.status in (403, 404, 429)):
                raise
        with one_api_call:
            raw = "application/vnd.github.raw+json"
            return client.get(api_url, file.path, lambda body: _store(file, body), accept=raw, token=token)

    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        futures = [pool.submit(fetch, file) for file in files]
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            progress("Downloading", done, len(files))
    finally:
        client.close()
        # Ctrl-C does not wait for a stalled server.
        pool.shutdown(wait=not isinstance(sys.exception(), KeyboardInterrupt), cancel_futures=True)
    return [future.result() for future in futures]


def _store(file: Wanted, body: Iterator[bytes]) -> str:
    blob = hashlib.sha1(b"blob %d\0" % file.size, usedforsecurity=False)

    def bounded() -> Iterator[bytes]:
        size = 0
        for block in body:
            size += len(block)
            if size > file.size + _OVERRUN_BYTES:
                raise FetchError(f"{file.path}: far larger than its {file.size:,} bytes. {_ADVICE}")
            blob.update(block)
            yield block

    def accept(sha256: str) -> bool:
        for expected, found in ((file.sha256, sha256), (file.blob_sha, blob.hexdigest())):
            if expected and expected != found:
                raise hash_mismatch(file.path, expected, found, _ADVICE)
        return True

    sha256 = cache.store(bounded(), accept)
    if file.blob_sha:
        cache.remember("blobs", file.blob_sha, sha256)
    return sha256
