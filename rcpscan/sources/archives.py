"""Zip and tar archives, read as streams: nothing is ever extracted."""

import stat
import tarfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from rcpscan import limits
from rcpscan.errors import InputError
from rcpscan.sources.folders import SourceFile
from rcpscan.text import printable

_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".tar.zst", ".tzst")
# zipfile raises RuntimeError for a password, and its subclass for an unknown compression.
_BROKEN = (OSError, EOFError, RuntimeError, UnicodeError, tarfile.TarError, zipfile.BadZipFile)


class Member(NamedTuple):
    path: str
    size: int
    stream: IO[bytes] | None
    """None for a link, a device, or a name that climbs out of the archive."""


def is_archive_name(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def is_archive(path: Path) -> bool:
    return is_archive_name(path.name) and not path.is_dir()


def damage_of(error: Exception) -> str:
    """What is wrong with a file. Any other error is raised again."""
    # Each decompressor has an error of its own, and which ones xopen uses depends on the machine.
    is_decompressors = type(error).__name__ in ("error", "LZMAError", "ZstdError", "IsalError")
    if not (is_decompressors or isinstance(error, _BROKEN)):
        raise error
    return str(getattr(error, "strerror", None) or error).partition("\n")[0].rstrip(":.")


@contextmanager
def explain_unreadable(where: object) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise InputError(
            f"{where}: cannot be read ({damage_of(error)}). Restore the file, or check its permissions."
        ) from None


def members(archive: Path) -> Iterator[Member]:
    """Each stream is valid until the next member is taken. Call inside `explain_unreadable`."""
    count = total = 0
    read = _zip_members if archive.suffix.lower() == ".zip" else _tar_members
    for name, size, stream in read(archive):
        parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
        count, total = count + 1, total + size
        limits.check_source(str(archive), count, total)
        if not parts or "__MACOSX" in parts or ".git" in parts or parts[-1].startswith("._"):
            continue
        limits.check_size(f"{archive}: {name}", size, limits.FILE_BYTES, "Take it out of the archive.")
        if ".." in parts:
            yield Member(printable(parts[-1]), size, None)
        else:
            yield Member(printable("/".join(parts)), size, stream)


def opened(files: Sequence[SourceFile], archive: Path | None) -> Iterator[tuple[str, int, IO[bytes]]]:
    """The archive's files or, with none, these; each is open until the next is taken."""
    if archive:
        with explain_unreadable(archive):
            yield from ((path, size, stream) for path, size, stream in members(archive) if stream)
    for file in [] if archive else files:
        with explain_unreadable(file.path), file.location.open("rb", buffering=0) as stream:
            yield file.path, file.size, stream


def _zip_members(archive: Path) -> Iterator[Member]:
    with zipfile.ZipFile(archive) as packed:
        entries = packed.infolist()
        limits.check_source(str(archive), len(entries), sum(entry.file_size for entry in entries))
        for entry in entries:
            if stat.S_ISLNK(entry.external_attr >> 16):
                yield Member(entry.filename, 0, None)
            elif not entry.is_dir():
                with packed.open(entry) as stream:
                    yield Member(entry.filename, entry.file_size, stream)


def _tar_members(archive: Path) -> Iterator[Member]:
    from xopen import xopen

    with xopen(archive, "rb", threads=0) as stream, tarfile.open(fileobj=stream, mode="r:") as packed:
        for entry in packed:
            if not entry.isdir():
                yield Member(entry.name, entry.size, packed.extractfile(entry) if entry.isfile() else None)
        # tarfile takes a cut or a bad header for the end, which would lose runs in silence.
        # Reading on also makes the decompressor check its checksum.
        tail = packed.fileobj.read(limits.MIB)
        if len(tail) < tarfile.BLOCKSIZE or any(tail):
            raise tarfile.ReadError("the archive is cut short or damaged")
