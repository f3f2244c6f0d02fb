"""A report's files against its manifest, and against a new rendering of its data."""

import re
from collections.abc import Set
from pathlib import Path

from rcpscan.commands.verify.case import Case, Opened, Verification
from rcpscan.commands.verify.kinds import KINDS
from rcpscan.files import sha256_of
from rcpscan.store.results import GENERATOR
from rcpscan.text import counted, listed
from rcpscan.writers.folder import MANIFEST, Manifest, renderer
from rcpscan.writers.formats import FORMATS, render_files

_PAGE = re.compile(r"report\.\w+|(figures|tables)/[^.~].*")
# What a rewrite set aside, and what a file manager leaves.
_NO_PAGE = re.compile(r"\.edited\d*(\.\w+)?$|/(Thumbs\.db|desktop\.ini)$")


def report_names(folder: Path) -> set[str]:
    """The present files that a reader would take for part of the report, whatever the manifest lists."""
    paths = (path for pattern in ("*", "figures/*", "tables/*") for path in folder.glob(pattern))
    names = {path.relative_to(folder).as_posix() for path in paths if path.is_file()}
    pages = {name for name in names if _PAGE.fullmatch(name) and not _NO_PAGE.search(name)}
    return pages | (names & {name for kind in KINDS for name in kind.files})


def changed_files(folder: Path, manifest: Manifest, names: Set[str]) -> dict[str, str]:
    found = {}
    for name, recorded in manifest.files.items():
        if not (folder / name).is_file():
            found[name] = "missing"
        elif (now := sha256_of(folder / name)) != recorded:
            found[name] = f"changed (recorded {recorded}, found {now})"
    found |= dict.fromkeys(sorted(names - manifest.files.keys()), "not in the manifest")
    for name in set(manifest.formats) ^ set(_formats(names)):
        found.setdefault(f"report.{name}", f"at odds with the formats that {MANIFEST} lists")
    return dict(sorted(found.items()))


def against_rendering(
    case: Case, opened: Opened, manifest: Manifest, names: Set[str], data: str
) -> Verification:
    """Catches an edit whose author also updated the manifest. `data` names the data file."""
    if case.generator != GENERATOR:
        # Lists of hashes are the same in every version.
        lists = {name: text.encode() for name, text in opened.data.items() if not name.endswith(".json")}
        pages = f"the pages, charts and tables against {data}, as {case.generator} laid them out"
        return Verification(_named(_unequal(case.folder, lists), names, data), [], [pages])
    document = opened.compose(opened.saved)
    files = render_files(document, opened.data, _formats(names), manifest.paper, manifest.source_date_epoch)
    unequal, in_part = _unequal(case.folder, files), []
    if unequal and any(
        manifest.renderer.get(key) != now for key, now in renderer().items() if key != "rcpscan"
    ):
        from rcpscan.writers.visible import reads_the_same

        present = (name for name in unequal if name in names)
        in_part = [
            name
            for name in present
            if reads_the_same(name, (case.folder / name).read_bytes(), files[name], document)
        ]
    differences = [
        *_named([name for name in unequal if name not in in_part], names, data),
        *(f"{name}: not part of this report" for name in sorted(names - files.keys())),
    ]
    pictures = [name for name in in_part if name.endswith(".png")]
    texts = [name for name in in_part if name not in pictures]
    checked = [f"{counted(len(files) - len(in_part), 'file')} against a new rendering of {data}"]
    checked += [f"the text of {len(texts):,} more"] if texts else []
    because = f"as {MANIFEST} names other libraries than those installed"
    unchecked = [f"{listed(pictures, 20)}, {because}"] if pictures else []
    unchecked += [f"the layout and drawings of {listed(texts, 20)}, {because}"] if texts else []
    return Verification(differences, checked, unchecked)


def _formats(names: Set[str]) -> list[str]:
    return [name for name in FORMATS if f"report.{name}" in names]


def _unequal(folder: Path, files: dict[str, bytes]) -> list[str]:
    return [
        name
        for name, data in files.items()
        if not (folder / name).is_file() or (folder / name).read_bytes() != data
    ]


def _named(unequal: list[str], names: Set[str], data: str) -> list[str]:
    return [
        f"{name}: not what {data} renders to" if name in names else f"{name}: missing" for name in unequal
    ]
