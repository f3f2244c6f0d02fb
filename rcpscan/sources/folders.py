"""Listing the files of a local folder."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rcpscan import limits
from rcpscan.files import explain_os_errors
from rcpscan.records.base import Finding
from rcpscan.text import printable


class SourceFile(NamedTuple):
    path: str
    location: Path
    size: int
    sha256: str | None = None
    """The hash that a lock demands."""


def public_name(path: Path) -> str:
    """A folder's name for a report, unless it is the user's own."""
    name = Path(os.path.abspath(path)).name
    private = {Path(os.path.expanduser("~")).name, os.environ.get("USER"), os.environ.get("USERNAME"), ""}
    return "local folder" if name in private else printable(name)


def list_folder(root: Path, prefix: str = "") -> tuple[list[SourceFile], list[Finding]]:
    files: list[SourceFile] = []
    findings = []
    for path, entry in _walk(root, prefix):
        with explain_os_errors(f"cannot read {entry.path}"):
            if os.path.isfile(entry) if entry.is_symlink() else entry.is_file():
                files.append(SourceFile(path, Path(entry.path), entry.stat().st_size))
                limits.check_source(str(root), len(files), 0)
            else:
                message = "Skipped: a broken or repeated link, or not a regular file."
                findings.append(Finding(code="not-a-file", message=message, path=path))
    return sorted(files), findings


def _walk(root: Path, prefix: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Everything but folders. Linked folders are followed last, and each folder only once."""
    real_root = root.resolve()
    above = set(map(str, real_root.parents))
    visited: set[str] = set()
    waiting: list[tuple[str, str | os.DirEntry[str], str]] = [(prefix, str(root), str(real_root))]
    while waiting:
        path, folder, real = waiting.pop()
        if real in visited or real in above:
            if not isinstance(folder, str):
                yield path.rstrip("/"), folder
            continue
        visited.add(real)
        with explain_os_errors(f"cannot read {os.fspath(folder)}"), os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            name, is_link = path + printable(entry.name), entry.is_symlink()
            if not (os.path.isdir(entry) if is_link else entry.is_dir()):
                yield name, entry
            elif entry.name != ".git":
                target = os.path.realpath(entry) if is_link else os.path.join(real, entry.name)
                waiting.insert(0 if is_link else len(waiting), (f"{name}/", entry, target))


def enclosing_submitter(folder: Path) -> Path | None:
    """The ORG folder that this one is, or lies under as part of its results."""
    folder = Path(os.path.abspath(folder))
    for depth, ancestor in enumerate([folder, *folder.parents][:4]):
        is_submitter = (ancestor / "results").is_dir() and (ancestor / "systems").is_dir()
        if is_submitter and (depth == 0 or folder.is_relative_to(ancestor / "results")):
            return ancestor
    return None
