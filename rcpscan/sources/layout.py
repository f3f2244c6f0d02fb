"""The layout of a results round: ORG/results/SYSTEM/BENCHMARK beside ORG/systems."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from rcpscan.rules.book import shipped_rulebook

Role = Literal["result", "scaling", "power", "switch", "system"]

_PACKED = r"(?:\.(?:gz|xz|bz2|zst))?"
_IN_CELL = re.compile(
    r"(?:(?P<org>.*)/)?results/(?P<system>[^/]+)/(?:strong/)?(?P<benchmark>[^/]+)/(?P<rest>.+)", re.I
)
_SYSTEM = re.compile(r"(?:(?P<org>.*)/)?systems/(?P<system>[^/]+)\.json", re.I)
_SUBMITTERS_FOLDERS = ("results/", "systems/", "benchmarks/")
_SUBMITTERS_FILE = re.compile(r"(?P<org>.*?)/(?:systems|benchmarks)/")
_RESULT_NAME = re.compile(rf"result_[^/]*\.txt{_PACKED}", re.I)
_POWER = re.compile(rf"power/(?P<run>[^/]+)/(?P<kind>node|sw)_[^/]*\.txt{_PACKED}", re.I)
_ROTATED = re.compile(rf"(?P<log>.*?)(?:(?<=[a-z])[.-](?P<number>\d[\d_T-]*))?{_PACKED}", re.I | re.S)
_LOG_NAME = re.compile(r"(?!requirements|cmakelists|readme|license).*\.(log|txt|out|mllog)", re.I)
_DOCUMENT = "requirements|cmakelists|readme|license|notice|dockerfile|makefile"
_CODE_OR_DATA = (
    r".*\.(py|pyc|ipynb|sh|sub|c|cc|cpp|cu|cuh|h|hpp|go|rs|js|proto|patch|so|whl|md|rst|adoc|html|pdf|png|jpe?g"
    r"|gif|svg|json|ya?ml|toml|cfg|ini|gin|csv|tsv|xlsx|parquet|npy|npz|pt|pth|ckpt|bin|safetensors|pkl|h5)"
)
_NO_LOG = re.compile(rf"\..*|({_DOCUMENT}).*|{_CODE_OR_DATA}", re.I)
_NO_RUN = re.compile(
    rf"\.\w+|({_DOCUMENT}|sha\d+sums|md5sums)(\.txt)?|(compliance|package|rcp)_checker\.log|thumbs\.db"
    rf"|.*\.(docx|sha\d+|md5)|{_CODE_OR_DATA}",
    re.I,
)


@dataclass
class Cell:
    """One result: the files of a benchmark on a system."""

    folder: str
    org_folder: str
    system: str
    benchmark: str
    system_file: str | None = None
    scaling_file: str | None = None
    results: list[str] = field(default_factory=list)
    power: dict[str, list[str]] = field(default_factory=dict)

    def files(self) -> list[str]:
        power = [path for paths in self.power.values() for path in paths]
        return [*self.results, *power, *filter(None, [self.system_file, self.scaling_file])]


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def looks_like_log(path: str) -> bool:
    return bool(_LOG_NAME.fullmatch(file_name(rotation_of(path)[0])))


def could_be_log(path: str) -> bool:
    """Logs go by any name, so only what is plainly code, a document or data is ruled out."""
    return not _NO_LOG.fullmatch(file_name(path))


def holds_no_run(path: str) -> bool:
    """Whether it is of a kind known to hold none."""
    return bool(_NO_RUN.fullmatch(file_name(path)))


def name_pattern(path: str) -> str:
    """What the logs of a series of jobs have in common: all but their numbers and their compression."""
    return re.sub(r"\d+", "0", re.sub(f"{_PACKED}$", "", path.casefold()))


def rotation_of(path: str) -> tuple[str, str | None]:
    """`a.log.2.gz` is piece 2 of `a.log`."""
    found = None if path.endswith((".txt", ".log")) else _ROTATED.fullmatch(path)
    return (found["log"], found["number"]) if found else (path, None)


@lru_cache(maxsize=64)
def role_of(path: str) -> Role | None:
    inside = _IN_CELL.fullmatch(path)
    rest = inside["rest"] if inside else ""
    if _RESULT_NAME.fullmatch(rest):
        return "result"
    if power := _POWER.fullmatch(rest):
        return "switch" if power["kind"].lower() == "sw" else "power"
    if file_name(path).lower() == "scaling.json":
        return "scaling"
    return "system" if _SYSTEM.fullmatch(path) else None


def find_cells(paths: Iterable[str]) -> list[Cell]:
    """The results among these paths; none where the source is not laid out as a round."""
    cells: dict[str, Cell] = {}
    systems: dict[tuple[str, str], str] = {}
    for path in sorted(paths):
        if system := _SYSTEM.fullmatch(path):
            systems[system["org"] or "", system["system"]] = path
            systems.setdefault((system["org"] or "", system["system"].casefold()), path)
        elif inside := _IN_CELL.fullmatch(path):
            folder = path[: inside.start("rest") - 1]
            if folder not in cells:
                cells[folder] = Cell(folder, inside["org"] or "", inside["system"], inside["benchmark"])
            _place(cells[folder], path, inside["rest"])
    for cell in cells.values():
        exact = systems.get((cell.org_folder, cell.system))
        cell.system_file = exact or systems.get((cell.org_folder, cell.system.casefold()))
    found = [cell for cell in cells.values() if cell.results]
    # Without any system file, only a well-known benchmark's name marks the layout.
    return found if any(cell.system_file or shipped_rulebook().has(cell.benchmark) for cell in found) else []


def _place(cell: Cell, path: str, rest: str) -> None:
    if _RESULT_NAME.fullmatch(rest):
        cell.results.append(path)
    elif rest.lower() == "scaling.json":
        cell.scaling_file = path
    elif power := _POWER.fullmatch(rest):
        cell.power.setdefault(power["run"], []).append(path)


def in_results(path: str) -> bool:
    return path.lower().startswith("results/") or "/results/" in path.lower()


def beside(cells: Sequence[Cell], paths: Iterable[str]) -> list[str]:
    """The paths that lie outside every submitter's folder, where a user may keep logs of their own."""
    if not cells:
        return list(paths)
    paths = list(paths)
    marked = (found["org"] for path in paths if (found := _SUBMITTERS_FILE.match(path)))
    roots = {posixpath.dirname(cell.org_folder) for cell in cells if cell.org_folder}
    orgs = {cell.org_folder for cell in cells} | {
        org for org in marked if org and posixpath.dirname(org) in roots
    }
    taken = tuple(f"{org}/" for org in orgs if org) + (_SUBMITTERS_FOLDERS if "" in orgs else ())
    return [path for path in paths if not path.startswith(taken)]
