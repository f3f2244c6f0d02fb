"""The per-user cache. Files are stored under their SHA-256, so none is trusted by its name."""

import hashlib
import os
import time
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

from rcpscan import limits
from rcpscan.files import explain_os_errors, replacing, sha256_of

_ABANDONED_AFTER_SECONDS = 24 * 3600


def cache_dir() -> Path:
    if chosen := os.environ.get("RCPSCAN_CACHE_DIR"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("rcpscan", appauthor=False)


def location(sha256: str) -> Path:
    return cache_dir() / "sha256" / sha256


def stored_hash(sha256: str) -> str | None:
    """The actual hash of what is stored under that hash; None if nothing is."""
    try:
        return sha256_of(location(sha256))
    except OSError:
        return None


def store(blocks: Iterable[bytes], accept: Callable[[str], bool]) -> str:
    """Write aside and hash; the file enters the cache only if `accept` passes its hash."""
    aside = cache_dir() / "partial" / os.urandom(8).hex()
    digest = hashlib.sha256()
    doing = f"cannot write the cache in {cache_dir()} (RCPSCAN_CACHE_DIR moves it)"
    try:
        with explain_os_errors(doing):
            aside.parent.mkdir(parents=True, exist_ok=True)
            stream = aside.open("xb", buffering=0)
        with stream:
            for block in blocks:
                digest.update(block)
                with explain_os_errors(doing):
                    while block:
                        block = block[stream.write(block) :]
        if accept(digest.hexdigest()):
            with explain_os_errors(doing):
                location(digest.hexdigest()).parent.mkdir(exist_ok=True)
                aside.replace(location(digest.hexdigest()))
    finally:
        with suppress(OSError):
            aside.unlink()
    return digest.hexdigest()


def store_stream(stream: IO[bytes], wanted: Container[str]) -> str:
    return store(iter(partial(stream.read, limits.MIB), b""), wanted.__contains__)


def sweep() -> None:
    """Remove what killed downloads left, once no live one can own it."""
    for path in (cache_dir() / "partial").glob("*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                path.unlink()


def note_path(kind: str, key: str) -> Path:
    return cache_dir() / kind / hashlib.sha256(key.encode()).hexdigest()[:32]


def remember(kind: str, key: str, text: str) -> None:
    """Keep a note that only saves work, so failing to keep it is no error."""
    with suppress(OSError), replacing(note_path(kind, key)) as stream:
        stream.write(os.fsencode(text))


def recall(kind: str, key: str) -> str | None:
    try:
        return os.fsdecode(note_path(kind, key).read_bytes())
    except OSError:
        return None
