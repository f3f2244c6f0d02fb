"""A stored file as the bytes that its program wrote, hashed as they are stored."""

import codecs
import hashlib
import io
from typing import IO, Any

from rcpscan import limits
from rcpscan.errors import InputError
from rcpscan.sources.archives import damage_of

_BLOCK_BYTES = 4 * limits.MIB
_PACKED_STARTS = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ\x00", b"\x28\xb5\x2f\xfd")


class _Stored(io.RawIOBase):
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.digest = hashlib.sha256()
        self.size = 0
        self.handed_on = 0
        self._ahead = io.BytesIO()

    def readable(self) -> bool:
        return True

    def peek(self) -> bytes:
        self._ahead = io.BytesIO(block := self._next(_BLOCK_BYTES))
        return block

    def read1(self, size: int) -> bytes:
        block = self._ahead.read(size) or self._next(size)
        self.handed_on += len(block)
        return block

    def _next(self, size: int) -> bytes:
        block = self._stream.read(min(size, _BLOCK_BYTES))
        self.digest.update(block)
        self.size += len(block)
        return block

    def readinto(self, buffer: Any) -> int:
        block = self.read1(len(buffer))
        buffer[: len(block)] = block
        return len(block)


class Content:
    """Damage ends the content early and is kept as `problem`, since a log's start still names its run."""

    def __init__(self, stream: IO[bytes], path: str) -> None:
        self._stored, self._path, self._expanded = _Stored(stream), path, 0
        self._plain: Any = self._stored
        self._text_digest = self._stored.digest
        if self._stored.peek().startswith(_PACKED_STARTS):
            from xopen import xopen

            self._buffered = io.BufferedReader(self._stored)
            self._plain, self._text_digest = xopen(self._buffered, "rb", threads=0), hashlib.sha256()
        self._decoder: codecs.IncrementalDecoder | None = None
        self.head = b""
        self.problem: str | None = None

    def read(self, size: int) -> bytes:
        blocks: list[bytes] = []
        try:
            while size > 0 and not self.problem and (block := self._plain.read1(size)):
                blocks.append(block)
                size -= len(block)
        except Exception as error:
            self.problem = damage_of(error)
        data = b"".join(blocks)
        if self._plain is not self._stored:
            self._watch_expansion(len(data))
            self._text_digest.update(data)
        if not self.head:
            self.head = data
            # Windows PowerShell redirects a program's output as UTF-16.
            if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                self._decoder = codecs.getincrementaldecoder("utf-16")("replace")
        return self._decoder.decode(data).encode() if self._decoder else data

    def finish(self) -> tuple[int, str, str]:
        """The stored size and SHA-256, and the SHA-256 of what was unpacked."""
        while self._stored.read1(_BLOCK_BYTES):
            pass
        return self._stored.size, self._stored.digest.hexdigest(), self._text_digest.hexdigest()

    def _watch_expansion(self, count: int) -> None:
        """A compressed file need not declare its size."""
        self._expanded += count
        if self._expanded > max(
            limits.EXPANSION * self._stored.handed_on, limits.EXPANSION_WATCHED_FROM_BYTES
        ):
            raise InputError(
                f"{self._path}: expands more than the limit of {limits.EXPANSION} times, which no log does. "
                "Move it out of the source, or unpack it."
            )
