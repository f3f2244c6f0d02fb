"""A whole round as one streamed archive, of which only the files that will be read enter the cache."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import IO, Any

from rcpscan import limits
from rcpscan.errors import FetchError
from rcpscan.progress import Progress
from rcpscan.records.base import FileRecord
from rcpscan.sources import cache, layout
from rcpscan.sources.github.http import Client
from rcpscan.sources.github.urls import api_url, token
from rcpscan.text import printable

Listing = tuple[list[str], list[FileRecord]]
"""Every path, and the files that were kept."""


class _Body(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._rest = blocks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count


def download_round(repository: str, commit: str, progress: Progress) -> Listing:
    """The API answers with a redirect to a gzipped tar that has one folder at its top."""
    cache.sweep()
    with closing(Client()) as client:
        return client.get(
            api_url(repository, f"tarball/{commit}"),
            repository,
            partial(_unpack, repository, progress),
            accept="application/vnd.github+json",
            token=token(),
        )


def _unpack(repository: str, progress: Progress, body: Iterator[bytes]) -> Listing:
    paths: list[str] = []
    files, size = [], 0
    try:
        with (
            gzip.open(io.BufferedReader(_Body(body))) as stream,
            tarfile.open(fileobj=stream, mode="r|") as archive,
        ):
            for entry in archive:
                size += entry.size
                limits.check_source(repository, len(paths), size)
                path = printable(entry.name.partition("/")[2])
                if entry.isfile() and ".." not in path.split("/"):
                    paths.append(path)
                    if _is_read(path) and (content := archive.extractfile(entry)):
                        files.append(
                            FileRecord(path=path, size=entry.size, sha256=_stored(path, entry.size, content))
                        )
                        progress("Downloading", len(files), None)
            # tarfile takes a cut for the end. gzip does not, and checks its checksum there.
            while block := stream.read(limits.MIB):
                if any(block):
                    raise tarfile.ReadError
    except EOFError, gzip.BadGzipFile, zlib.error, tarfile.TarError:
        raise FetchError(f"{repository}: its archive arrived damaged or cut short. Run it again.") from None
    return paths, files


def _is_read(path: str) -> bool:
    """A submitter's code may hold folders that look like results."""
    return path.split("/")[1:2] in (["results"], ["systems"]) and layout.role_of(path) is not None


def _stored(path: str, size: int, content: IO[bytes]) -> str:
    limits.check_size(path, size, limits.FILE_BYTES, "Read a clone instead.")
    return cache.store(iter(partial(content.read, limits.MIB), b""), lambda _: True)
