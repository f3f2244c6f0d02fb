"""`verify`: a report's files, its logs and its figures. The manifest is a claim to test, like the rest."""

from collections.abc import Set
from pathlib import Path
from typing import Any

from rcpscan import __version__
from rcpscan.commands.load import Sources
from rcpscan.commands.verify.case import Case, Verification, not_checked
from rcpscan.commands.verify.figures import recomputed
from rcpscan.commands.verify.files import against_rendering, changed_files, report_names
from rcpscan.commands.verify.kinds import KINDS, Kind
from rcpscan.errors import InputError, RcpscanError
from rcpscan.files import explain_os_errors
from rcpscan.sources.resolver import Resolver, several
from rcpscan.store.corrections import release_of
from rcpscan.store.json import read_json_file
from rcpscan.store.results import GENERATOR
from rcpscan.text import counted
from rcpscan.writers.folder import MANIFEST, Manifest, read_manifest

__all__ = ["Verification", "verify"]

_FIRST_GENERATOR = "rcpscan 0.1.0"


def verify(folder: Path, named: Sources, resolver: Resolver) -> Verification:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder}: has no {MANIFEST}. Name a folder that `rcpscan report` wrote.")
    manifest = read_manifest(folder)
    with explain_os_errors(f"cannot read {folder}"):
        names = report_names(folder)
        changed = changed_files(folder, manifest, names)
    listed = f"{counted(len(manifest.files), 'file')} against the manifest"
    found = Verification([f"{name}: {how}" for name, how in changed.items()], [listed], [])
    if (kind := _kind_of(names, manifest)) is None:
        lacking = [] if changed else [f"{folder.name}: has no data file, such as results.json"]
        return found.plus(Verification(lacking, [], ["the pages and the figures, for want of the data"]))
    data = kind.files[0]
    try:
        stored = read_json_file(folder / data)
        generator = _generator(stored, manifest, folder / data)
        found = found.plus(_false_claims(kind, stored, generator, manifest, names - changed.keys(), folder))
        case = Case(folder, stored, generator, several(named), resolver)
        opened = kind.open(case)
        with explain_os_errors(f"cannot read {folder}"):
            rendered = against_rendering(case, opened, manifest, names, data)
        # One line for a file is enough.
        said = {line.partition(": ")[0] for line in found.differences}
        fresh = [line for line in rendered.differences if line.partition(": ")[0] not in said]
        found = found.plus(rendered._replace(differences=fresh))
        return found.plus(recomputed(opened, case))
    except RcpscanError as error:
        # A changed file is the answer, whether or not the logs can be had.
        if found.ok:
            raise
        return found.plus(not_checked(f"the figures: {error}"))


def _kind_of(names: Set[str], manifest: Manifest) -> Kind | None:
    """The manifest only chooses among several, where the other kinds' files are differences anyway."""
    fitting = [kind for kind in KINDS if kind.files[0] in names and kind.fits(names)]
    return min(fitting, key=lambda kind: kind.name != manifest.kind, default=None)


def _generator(stored: dict[str, Any], manifest: Manifest, path: Path) -> str:
    """Where the data does not say, the manifest is believed only if that makes the test stricter."""
    is_claimed = manifest.renderer.get("rcpscan", "").partition("+")[0] == __version__
    generator = str(stored.get("generator") or (GENERATOR if is_claimed else _FIRST_GENERATOR))
    if release_of(generator) > release_of(GENERATOR):
        raise InputError(f"{path}: written by {generator}, and this is {GENERATOR}. Upgrade rcpscan.")
    return generator


def _false_claims(
    kind: Kind, stored: dict[str, Any], generator: str, manifest: Manifest, names: Set[str], folder: Path
) -> Verification:
    """What the manifest or the data says of the report, and its files belie."""
    lines, data = [], kind.files[0]
    if manifest.kind != kind.name:
        lines.append(f"{MANIFEST}: names the kind {manifest.kind}, and the files are of the kind {kind.name}")
    has_first_format = kind.format_of_0_1 in stored.items() if kind.format_of_0_1 else False
    release = release_of(generator)
    is_first = release < (0, 2)
    is_alias = generator != GENERATOR and release == release_of(GENERATOR)
    if not (release and generator.startswith("rcpscan ")) or is_alias or (is_first and not has_first_format):
        lines.append(f"{data}: names {generator} as its writer, which wrote no such file")
    if not is_first:
        absent = (name for name in kind.files if name not in manifest.files and not (folder / name).exists())
        lines += [f"{name}: missing" for name in absent]
    foreign = names & {name for other in KINDS for name in other.files} - set(kind.files)
    return Verification([*lines, *(f"{name}: not part of this report" for name in sorted(foreign))], [], [])
