"""Which files of a listing are worth reading."""

import posixpath
import re
from collections.abc import Collection

from rcpscan.grouping import grouped
from rcpscan.records.base import Finding
from rcpscan.sources import layout
from rcpscan.text import counted, listed

_THROUGHPUT = re.compile(r"(?:.*/)?results/[^/]+/weak/[^/]+(?=/)")


def select(paths: Collection[str], *, by_name: bool = False) -> tuple[set[str], list[Finding]]:
    """The files of a round's results, and all that lie beside it or, `by_name`, what could be a log."""
    cells = layout.find_cells(paths)
    chosen = {path for cell in cells for path in cell.files()} | {
        path
        for path in layout.beside(cells, paths)
        if not by_name or layout.could_be_log(path) or layout.role_of(path) == "scaling"
    }
    rule = "code, documents and data are not downloaded"
    if cells:
        rule = "a round's runs are its results/SYSTEM/BENCHMARK/result_*.txt"
    throughput = {path: found[0] for path in paths if (found := _THROUGHPUT.match(path))}
    chosen -= throughput.keys()
    left = sorted(
        path for path in set(paths) - chosen - throughput.keys() if layout.role_of(path) != "system"
    )
    # What could be a run is named, folder by folder; code and documents are only counted.
    logs = (path for path in left if layout.in_results(path) and layout.looks_like_log(path))
    suspects = grouped(logs, posixpath.dirname)
    scored = {cell.folder for cell in cells}
    findings = [
        Finding(
            code="not-read",
            severity="info" if folder in scored else "warning",
            path=folder,
            message=f"Not read: {listed(map(layout.file_name, names), 3)}; {rule}.",
        )
        for folder, names in suspects.items()
    ]
    message = "Left out: an HPC throughput (weak scaling) result. rcpscan reads time to train only."
    findings += [
        Finding(code="throughput", severity="info", message=message, path=folder)
        for folder in sorted({*throughput.values()})
    ]
    findings += [
        Finding(
            code="no-logs",
            path=path.rpartition("/")[0],
            message="This result has no logs, so it is left out.",
        )
        for path in left
        if cells and layout.role_of(path) == "scaling" and layout.in_results(path)
    ]
    if others := [
        path for path in left if path.rpartition("/")[0] not in suspects and not layout.role_of(path)
    ]:
        message = f"{counted(len(others), 'other file')} not read ({listed(others, 3)}): {rule}."
        findings.append(Finding(code="not-read", severity="info", message=message))
    return chosen, findings
