"""Bounded reading, hashing and atomic writing of single files."""

import hashlib
import os
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from rcpscan import limits
from rcpscan.errors import InputError

Named = str | os.PathLike[str]
"""A path, a URL or a built-in name, as the user gave it."""
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252")


def read_bytes(path: Path, limit: int = limits.SETTINGS_FILE_BYTES) -> bytes:
    if not os.path.exists(path):
        raise InputError(f"cannot read {path}: no such file. Check the path.")
    with explain_os_errors(f"cannot read {path}"), path.open("rb") as stream:
        limits.check_size(str(path), path.stat().st_size, limit, "Check that it is the file you meant.")
        return stream.read() if path.is_file() else stream.read(limit)


def read_text(path: Path, limit: int = limits.SETTINGS_FILE_BYTES) -> str:
    data = read_bytes(path, limit)
    # Every command reads the built-in studies, which nobody typed: they need not wait for the library.
    return data.decode() if path.is_relative_to(Path(__file__).parent) else decoded(data, path)[0]


def decoded(data: bytes, path: Path) -> tuple[str, str]:
    """The text and its encoding."""
    import chardet

    encoding = chardet.detect(
        data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1, no_match_encoding=None
    )["encoding"]
    if encoding is None:
        raise InputError(f"{path}: not UTF-8, UTF-16 or Western Windows text. Save the file as UTF-8.")
    return data.decode(encoding), encoding.lower()


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return sha256_of_stream(stream)


def sha256_of_stream(stream: Any) -> str:
    return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A stream whose content appears at `path` whole, or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{path.name}.{os.urandom(6).hex()}.part")
    try:
        with aside.open("xb") as stream:
            yield stream
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def refuse_inside_inputs(path: Path, inputs: Sequence[Path], option: str) -> None:
    for source in inputs:
        if Path(os.path.realpath(path)).is_relative_to(source.resolve()):
            raise InputError(
                f"{path} is inside the input {source}, which is never written to. Choose another {option}."
            )


def write_new(path: Path, data: bytes) -> None:
    """Write a file that the user named, unless that would destroy other content."""
    with explain_os_errors(f"cannot write {path}"):
        if path.exists() and path.read_bytes() != data:
            raise InputError(f"{path} exists with other content. Remove it, or choose another name.")
        with replacing(path) as stream:
            stream.write(data)


@contextmanager
def explain_os_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "Check the path, its permissions and the free space."
        raise InputError(f"{doing}: {error.strerror or error}. {advice}") from None


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), path)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        advice = "Put text in straight quotes, and Windows paths in single quotes."
        raise InputError(f"{path}: not valid TOML: {error}. {advice}") from None
