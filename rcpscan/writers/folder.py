"""Putting a report's files in place: all of them or none, and never at the cost of a user's file."""

import hashlib
import os
import platform
import shutil
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from rcpscan import __version__
from rcpscan.document.blocks import Document
from rcpscan.errors import InputError
from rcpscan.files import explain_os_errors, refuse_inside_inputs, sha256_of
from rcpscan.records.base import Record, Sha256
from rcpscan.store.json import load_record
from rcpscan.writers.formats import FORMATS, parse_formats, render_files, source_date_epoch
from rcpscan.writers.lock import sole_writer
from rcpscan.writers.pages import Paper

MANIFEST = "manifest.json"
_STAGING = ".rcpscan-staging-"
_LIBRARIES = ("matplotlib", "numpy", "pillow", "typst", "python-docx", "lxml", "xlsxwriter", "jinja2")
_RENDERING_CODE = ("document", "reports", "writers")

_PAGES = {f"report.{name}" for name in FORMATS}
_OwnName = Annotated[str, Field(pattern=r"^((figures|tables)/)?\w[\w.-]*$")]


class Manifest(Record):
    """What rcpscan wrote into a folder, and what it takes to write the same bytes again."""

    manifest_version: Literal[1] = 1
    kind: Annotated[str, Field(pattern=r"^[a-z]+$")]
    """The command that wrote it."""
    formats: list[Literal["md", "html", "pdf", "docx", "xlsx"]]
    paper: Paper
    source_date_epoch: Annotated[int, Field(ge=0, lt=2**32)] | None
    renderer: dict[str, str]
    files: dict[_OwnName, Sha256]


class Written(NamedTuple):
    folder: Path
    files: list[Path]
    set_aside: list[Path]
    """Edited or stale files of the previous report, under their new names."""


class Destination(NamedTuple):
    folder: Path
    formats: list[str]
    paper: Paper

    @classmethod
    def of(
        cls, out: str | os.PathLike[str], formats: str | Sequence[str] | None, paper: Paper
    ) -> Destination:
        return cls(Path(os.path.expanduser(out)), parse_formats(formats), paper)

    @classmethod
    def optional(cls, out: str | os.PathLike[str] | None, paper: Paper) -> Destination | None:
        return cls.of(out, None, paper) if out else None

    def write(
        self, document: Document, data: Mapping[str, str], kind: str, inputs: Sequence[Path]
    ) -> Written:
        folder, formats, paper = self
        refuse_inside_inputs(folder, inputs, "--out")
        epoch = source_date_epoch()
        with explain_os_errors(f"cannot write the report in {folder}"):
            files = render_files(document, data, formats, paper, epoch)
            hashes = {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
            manifest = Manifest.model_validate(
                {"kind": kind, "formats": formats, "paper": paper, "source_date_epoch": epoch}
                | {"renderer": renderer(), "files": hashes}
            )
            # The manifest goes in first, so that even after a kill every file in place is known as ours.
            files = {MANIFEST: manifest.model_dump_json(indent=2).encode() + b"\n", **files}
            folder.mkdir(parents=True, exist_ok=True)
            with sole_writer(folder):
                previous = _previous_files(folder, kind)
                outgoing, edited = _plan(folder, hashes, previous, inputs)
                set_aside = _swap(folder, files, [*outgoing, *([MANIFEST] if previous else [])], edited)
        return Written(folder, [folder / name for name in files], set_aside)


def renderer() -> dict[str, str]:
    """Everything beside the results that a report's bytes depend on."""
    from importlib.metadata import version

    package, code = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(package.glob("*/**/*")):
        if (
            path.suffix in (".py", ".j2", ".js", ".typ")
            and path.relative_to(package).parts[0] in _RENDERING_CODE
        ):
            code.update(path.read_bytes())
    return {name: version(name) for name in _LIBRARIES} | {
        "rcpscan": f"{__version__}+{code.hexdigest()[:12]}",
        "zlib": zlib.ZLIB_RUNTIME_VERSION,
        "platform": f"{sys.platform} {platform.machine()}",
    }


def read_manifest(folder: Path) -> Manifest:
    advice = "It is not a manifest that rcpscan wrote; restore it or use another folder."
    return load_record(Manifest, folder / MANIFEST, advice)


def _previous_files(folder: Path, kind: str) -> Mapping[str, str]:
    if not (folder / MANIFEST).exists():
        return {}
    manifest = read_manifest(folder)
    if manifest.kind != kind:
        raise InputError(
            f"{folder} has a report of `rcpscan {manifest.kind}`, which one of `rcpscan {kind}` does not "
            "replace. Choose another --out, or remove that folder."
        )
    return manifest.files


def _plan(
    folder: Path, hashes: Mapping[str, str], previous: Mapping[str, str], inputs: Sequence[Path]
) -> tuple[list[str], list[str]]:
    """The present files that may go, and those to set aside: edited, or a page that would be stale."""
    outgoing, edited = [], []
    protected = {source.resolve() for source in inputs}
    for name in sorted({*hashes, *previous, *_PAGES}):
        path = folder / name
        if not os.path.lexists(path):
            continue
        found = sha256_of(path) if path.is_file() and not path.is_symlink() else None
        if path.resolve() in protected and found != hashes.get(name):
            raise InputError(f"{path} is the input, which is never overwritten. Choose another --out.")
        if found and found in (previous.get(name), hashes.get(name)):
            outgoing.append(name)
        elif (found and name in previous) or (previous and name not in hashes):
            edited.append(name)
        else:
            raise InputError(
                f"{path} is in the way, and rcpscan did not write it. Move it, or choose another --out."
            )
    return outgoing, edited


def _swap(folder: Path, files: Mapping[str, bytes], outgoing: list[str], edited: list[str]) -> list[Path]:
    """Everything is written aside first; what remains is renames, which are undone on any failure."""
    done: list[tuple[Path, Path]] = []
    with _staging(folder) as staging:
        for index, data in enumerate(files.values()):
            (staging / f"new{index}").write_bytes(data)
        set_aside = [_free_name(folder / each) for each in edited]
        moves = [
            *zip((folder / each for each in edited), set_aside, strict=True),
            *((folder / each, staging / f"old{index}") for index, each in enumerate(outgoing)),
            *((staging / f"new{index}", folder / each) for index, each in enumerate(files)),
        ]
        try:
            for source, target in moves:
                target.parent.mkdir(exist_ok=True)
                done.append((source, target))
                source.replace(target)
        except BaseException:
            for source, target in reversed(done):
                if not source.exists():
                    with suppress(OSError):
                        target.replace(source)
            raise
    return set_aside


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """Only for the holder of the folder's lock, to whom any other staging folder is a dead writer's."""
    for abandoned in folder.glob(f"{_STAGING}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # Not tempfile's: on Windows its mode 0o700 becomes an owner-only ACL, which moved files keep.
    staging = folder / f"{_STAGING}{os.urandom(4).hex()}"
    staging.mkdir()
    try:
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _free_name(path: Path) -> Path:
    candidates = (path.with_stem(f"{path.stem}.edited{number or ''}") for number in range(10**6))
    return next(candidate for candidate in candidates if not os.path.lexists(candidate))
