"""`verify`: a report's files, its logs and its figures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from rcpscan.analysis.contests import analyse
from rcpscan.analysis.differences import differences
from rcpscan.commands.load import Sources, combined, in_round, measured
from rcpscan.commands.report import data_files
from rcpscan.errors import InputError, RcpscanError
from rcpscan.files import explain_os_errors, sha256_of
from rcpscan.logs.files import Reading
from rcpscan.logs.sources import measurements_of, read_source
from rcpscan.records.base import FileRecord
from rcpscan.records.dataset import Measurements
from rcpscan.records.groups import Group
from rcpscan.reports.summary import report_document
from rcpscan.sources.places import logs_of
from rcpscan.sources.resolver import Resolver, Source, several
from rcpscan.store.corrections import correction_since
from rcpscan.store.json import read_json_file
from rcpscan.store.projection import project, restore
from rcpscan.store.results import GENERATOR, Results, load_results
from rcpscan.text import counted
from rcpscan.writers.folder import MANIFEST, Manifest, read_manifest, renderer
from rcpscan.writers.formats import render_files

_FIGURES = {"groups", "series", "decisions", "runs"}


class Verification(NamedTuple):
    differences: list[str]
    checked: list[str]
    """What was compared, in words."""

    @property
    def ok(self) -> bool:
        return not self.differences


def verify(folder: Path, named: Sources, resolver: Resolver) -> Verification:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder}: has no {MANIFEST}. Name a folder that `rcpscan report` wrote.")
    manifest = read_manifest(folder)
    with explain_os_errors(f"cannot read {folder}"):
        found = list(_file_differences(folder, manifest))
    checked = [f"{counted(len(manifest.files), 'file')} against the manifest"]
    if manifest.kind != "report":
        return Verification(found, [*checked, f"no figure: a {manifest.kind} report is not recomputed"])
    is_intact = not found
    try:
        stored = read_json_file(folder / "results.json")
        saved = load_results(stored, folder / "results.json")
        parts = restore(saved)
        sources = logs_of(parts, several(named), folder, resolver)
    except RcpscanError:
        # A changed file is the answer, whether or not the logs can be had.
        if is_intact or named:
            raise
        return Verification(found, checked)
    found += _recomputed_differences(stored, saved, list(zip(parts, sources, strict=True)), resolver)
    checked.append(f"the hashes of {counted(len(saved.files), 'input')}")
    checked.append(
        f"the figures of {counted(len(saved.groups), 'group')} and {counted(len(saved.runs), 'run')}"
    )
    if is_intact and manifest.renderer == renderer():
        found += _rendering_differences(folder, manifest, saved)
        checked.append("each file against a new rendering of results.json")
    elif is_intact:
        checked.append("no new rendering, as other versions of rcpscan or its libraries wrote the report")
    return Verification(found, checked)


def _recomputed_differences(
    stored: dict[str, Any], saved: Results, pairs: Sequence[tuple[Measurements, Source]], resolver: Resolver
) -> Iterator[str]:
    parts = []
    try:
        for reported, located in pairs:
            # A log that differs from its lock is a difference to name here, not a failed download.
            unbound = replace(located, files=tuple(file._replace(sha256=None) for file in located.files))
            source, readings = read_source(unbound, reported.origin.scope, resolver.progress)
            readings = _under_recorded_names(readings, reported.files)
            yield from _log_differences(readings, reported.files)
            parts.append(_as_stated(measurements_of(source, readings, reported.origin.scope), reported))
        again = project(analyse(combined(parts), saved.settings))
    except InputError as error:
        yield f"The figures cannot be recomputed: {error}"
        return
    is_current = saved.generator == GENERATOR
    recorded = _claims(saved, saved, is_current) | (
        {} if is_current else {key: stored[key] for key in _FIGURES}
    )
    for figure, before, now in differences(recorded, _claims(again, saved, is_current), exact=is_current):
        fix = correction_since(saved.generator, figure)
        cause = f"; rcpscan {fix.version} changed this figure: {fix.change}" if fix else ""
        yield f"{figure}: the report has {before}, the logs give {now}{cause}"


def _as_stated(part: Measurements, reported: Measurements) -> Measurements:
    """With the facts that came from a path or a study file, which no log can confirm."""
    stated = {group.id: group for group in reported.groups}

    def adopted(group: Group) -> Group:
        if not (claim := stated.get(group.id)):
            return group
        group, system = in_round(group, claim.rules.round, claim.setup.round_origin), claim.system
        if group.kind == "submission":
            return group
        counts = {"gpus": system.gpus, "gpus_origin": system.gpus_origin}
        changes = counts if group.system.gpus_origin != system.gpus_origin else {}
        return replace(group, system=group.system.but(accelerator=system.accelerator, **changes))

    origin = part.origin.but(id=reported.origin.id)
    return measured(
        part._replace(origin=origin, groups=tuple(map(adopted, part.groups))), reported.origin.scope
    )


def _claims(results: Results, reported: Results, with_warnings: bool) -> dict[str, Any]:
    """What the logs can confirm. Of an origin, that is only the claim to be a built-in study."""
    warnings = [each for each in results.findings if with_warnings and each.group and each.severity != "info"]
    studies = {origin.id for origin in reported.sources if origin.study}
    return results.model_dump(mode="json", include=_FIGURES) | {
        "findings": [each.model_dump() for each in warnings],
        "sources": [each.model_dump(exclude={"synthetic"}) for each in results.sources if each.id in studies],
    }


def _file_differences(folder: Path, manifest: Manifest) -> Iterator[str]:
    for name, recorded in manifest.files.items():
        if not (folder / name).is_file():
            yield f"{name}: missing"
        elif (found := sha256_of(folder / name)) != recorded:
            yield f"{name}: changed (recorded {recorded}, found {found})"


def _rendering_differences(folder: Path, manifest: Manifest, saved: Results) -> Iterator[str]:
    """Catches an edit whose author also updated the manifest."""
    look = manifest.formats, manifest.paper, manifest.source_date_epoch
    for name, data in render_files(report_document(saved), data_files(saved), *look).items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != data:
            yield f"{name}: not what results.json renders to"


def _under_recorded_names(readings: Sequence[Reading], files: Sequence[FileRecord]) -> list[Reading]:
    """The same bytes under another name get the name that the report knows."""
    recorded, present = {file.path for file in files}, {reading.path for reading in readings}
    absent: dict[str, list[str]] = {}
    for file in files:
        if file.path not in present:
            absent.setdefault(file.sha256, []).append(file.path)
    renamed = (
        each.renamed(absent[each.sha256].pop(0))
        if each.path not in recorded and absent.get(each.sha256)
        else each
        for each in readings
    )
    return sorted(renamed, key=lambda reading: reading.path)


def _log_differences(readings: Sequence[Reading], files: Sequence[FileRecord]) -> Iterator[str]:
    recorded = {file.path: file.sha256 for file in files}
    yield from (f"log {path}: missing" for path in sorted(recorded.keys() - {each.path for each in readings}))
    for reading in readings:
        if recorded.get(reading.path, reading.sha256) != reading.sha256:
            yield f"log {reading.path}: changed (recorded {recorded[reading.path]}, found {reading.sha256})"
        elif reading.path not in recorded and reading.runs:
            yield f"log {reading.path}: not in the report"
