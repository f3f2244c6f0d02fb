"""Proving a report: its files, its logs and its figures."""

import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rcpscan.document.compose import report_document
from rcpscan.errors import InputError, RcpscanError
from rcpscan.files import Named, explain_os_errors, sha256_of
from rcpscan.model.base import validate
from rcpscan.model.results import Results, load_results, read_json_file
from rcpscan.progress import Progress, silent
from rcpscan.sources import cache
from rcpscan.sources.fetching import fill_cache
from rcpscan.sources.locks import Lock
from rcpscan.sources.resolving import Resolver, Source, cached_source
from rcpscan.text import counted
from rcpscan.workflows.analysing import results_from
from rcpscan.workflows.gathering import gather, is_benchmark
from rcpscan.workflows.reading import Reading
from rcpscan.workflows.reporting import data_files, inputs_key
from rcpscan.writers.folder import MANIFEST, Manifest, read_manifest, renderer
from rcpscan.writers.rendering import render_files

_FIGURES = {"groups", "series", "decisions", "runs"}


class Verification(NamedTuple):
    differences: list[str]
    checked: list[str]
    """What was compared, in words."""

    @property
    def ok(self) -> bool:
        return not self.differences


def verify_report(
    folder: Path, named: Named | None, *, offline: bool = False, progress: Progress = silent
) -> Verification:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder}: has no {MANIFEST}. Name a folder that `rcpscan report` wrote.")
    manifest = read_manifest(folder)
    with explain_os_errors(f"cannot read {folder}"):
        differences = list(_file_differences(folder, manifest))
    checked = [f"{counted(len(manifest.files), 'file')} against the manifest"]
    if manifest.kind != "report":
        return Verification(differences, [*checked, f"no figure: a {manifest.kind} report is not recomputed"])
    try:
        saved = load_results(read_json_file(folder / "results.json"), folder / "results.json")
    except InputError as error:
        if differences:
            return Verification([*differences, str(error)], checked)
        raise
    is_intact = not differences
    try:
        source = _logs_of(saved, folder, named, Resolver(is_benchmark, offline, progress))
    except RcpscanError:
        # A changed file is the answer, whether or not the logs can be had.
        if not (is_intact or named):
            return Verification(differences, checked)
        raise
    differences += _recomputed_differences(saved, source, progress)
    checked.append(f"the hashes of {counted(len(saved.files), 'input')}")
    checked.append(
        f"the figures of {counted(len(saved.groups), 'group')} and {counted(len(saved.runs), 'run')}"
    )
    if is_intact and manifest.renderer == renderer():
        differences += _rendering_differences(folder, manifest, saved)
        checked.append("each file against a new rendering of results.json")
    elif is_intact:
        checked.append("no new rendering, as other versions of rcpscan or its libraries wrote the report")
    return Verification(differences, checked)


def _recomputed_differences(saved: Results, source: Source, progress: Progress) -> Iterator[str]:
    # A log that differs from its lock is a difference to name here, not a failed download.
    source.files = [file._replace(sha256=None) for file in source.files]
    readings = gather(source, saved.settings, progress)
    yield from _log_differences(saved, readings)
    try:
        again = results_from(readings, source, saved.settings, stated=saved.groups)
    except InputError as error:
        yield f"The figures cannot be recomputed: {error}"
    else:
        yield from _figure_differences("", _claims(saved, saved), _claims(again, saved))


def _file_differences(folder: Path, manifest: Manifest) -> Iterator[str]:
    for name, recorded in manifest.files.items():
        if not (folder / name).is_file():
            yield f"{name}: missing"
        elif (found := sha256_of(folder / name)) != recorded:
            yield f"{name}: changed (recorded {recorded}, found {found})"


def _rendering_differences(folder: Path, manifest: Manifest, saved: Results) -> Iterator[str]:
    """Catches an edit whose author also updated the manifest."""
    files = render_files(
        report_document(saved),
        data_files(saved),
        manifest.formats,
        manifest.paper,
        manifest.source_date_epoch,
    )
    for name, data in files.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != data:
            yield f"{name}: not what results.json renders to"


def _logs_of(saved: Results, folder: Path, named: Named | None, resolver: Resolver) -> Source:
    origin = saved.source
    places: list[str | Path | None] = [cache.recall("sources", inputs_key(saved))]
    if not (origin.study or origin.repository):
        places += [origin.name, folder.parent / origin.name]
    local = next((Path(place) for place in places if place and os.path.exists(place)), None)
    if given := named or local:
        source = resolver.resolve(given)
    elif origin.study:
        source = resolver.resolve(origin.study)
        recorded = {file.sha256 for file in saved.files}
        source.files = [file for file in source.files if file.sha256 in recorded]
    elif origin.repository and origin.commit:
        where = {
            "name": origin.name,
            "repository": origin.repository,
            "commit": origin.commit,
            "path": origin.path or "",
        }
        lock = validate(
            Lock, {**where, "files": saved.files}, folder / "results.json", "Give the logs with --source."
        )
        fill_cache(lock, "LOCK", offline=resolver.offline, progress=resolver.progress)
        source = cached_source(lock)
    else:
        raise InputError(
            f"{folder}: its logs were local files, and a report records no path. Name them with --source."
        )
    if source.saved:
        raise InputError("--source names saved results, which prove nothing. Name the logs themselves.")
    return source


def _log_differences(saved: Results, readings: list[Reading]) -> list[str]:
    """Also gives the same bytes under another name the name that the report knows."""
    recorded = {file.path: file.sha256 for file in saved.files}
    present = {reading.path for reading in readings}
    absent: dict[str, list[str]] = {}
    for path in sorted(recorded.keys() - present):
        absent.setdefault(recorded[path], []).append(path)
    for reading in readings:
        if reading.path not in recorded and absent.get(reading.sha256):
            reading.rename(absent[reading.sha256].pop(0))
    readings.sort(key=lambda reading: reading.path)
    return [f"log {path}: missing" for paths in absent.values() for path in paths] + [
        f"log {reading.path}: changed (recorded {recorded[reading.path]}, found {reading.sha256})"
        if reading.path in recorded
        else f"log {reading.path}: not in the report"
        for reading in readings
        if recorded.get(reading.path) != reading.sha256 and (reading.runs or reading.path in recorded)
    ]


def _claims(results: Results, reported: Results) -> dict[str, object]:
    """What the logs can confirm. Of the origin, that is only the claim to be a built-in study."""
    warnings = [each.model_dump() for each in results.findings if each.group and each.severity != "info"]
    origin = results.source.model_dump(exclude={"synthetic"}) if reported.source.study else None
    return results.model_dump(include=_FIGURES) | {"findings": warnings, "source": origin}


def _figure_differences(where: str, saved: object, again: object) -> Iterator[str]:
    if isinstance(saved, dict) and isinstance(again, dict):
        for key in saved | again:
            yield from _figure_differences(f"{where}.{key}".lstrip("."), saved.get(key), again.get(key))
    elif isinstance(saved, list | tuple) and isinstance(again, list | tuple):
        if len(saved) != len(again):
            yield f"{where}: the report has {len(saved)} entries, the logs give {len(again)}"
            return
        for index, (old, new) in enumerate(zip(saved, again, strict=True)):
            name = old.get("id") or old.get("path") if isinstance(old, dict) else None
            yield from _figure_differences(f"{where}[{name or index}]", old, new)
    elif saved != again and not _is_rounding(saved, again):
        yield f"{where}: the report has {saved}, the logs give {again}"


def _is_rounding(saved: object, again: object) -> bool:
    """The last digit of a logarithm differs between machines."""
    return isinstance(saved, float) and isinstance(again, float) and math.isclose(saved, again, abs_tol=1e-12)
