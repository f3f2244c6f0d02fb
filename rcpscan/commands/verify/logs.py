"""Reading a report's recorded sources again, and naming the logs that differ."""

from collections.abc import Iterator, Sequence
from copy import replace

from rcpscan.commands.judging import combined, measured
from rcpscan.commands.load import from_catalogue
from rcpscan.commands.verify.case import Case, Verification
from rcpscan.errors import InputError
from rcpscan.grouping import grouped
from rcpscan.logs.files import Reading
from rcpscan.logs.sources import measurements_of, read_source
from rcpscan.records.base import FileRecord
from rcpscan.records.dataset import Dataset, Measurements
from rcpscan.records.groups import Group
from rcpscan.rules.book import Rulebook
from rcpscan.sources.folders import SourceFile
from rcpscan.sources.layout import role_of
from rcpscan.sources.places import find_logs
from rcpscan.sources.resolver import Source
from rcpscan.store.inputs import RecordedSource, Stated
from rcpscan.store.results import GENERATOR
from rcpscan.text import counted, listed

Located = tuple[RecordedSource, Source | None]
"""With what the user named for it."""


def reread(sources: Sequence[Located], case: Case) -> tuple[Dataset, Verification]:
    """Those that the user did not name are looked for, and must be found."""
    differences: list[str] = []
    parts, unread, book = [], [], case.resolver.book
    for part, source in sources:
        origin = part.origin
        if origin.catalogued:
            built_in = _from_the_catalogue(part, book)
            differences += _unlike_the_catalogue(part, built_in) if case.generator == GENERATOR else []
            if source is None:
                unread.append(origin.id)
                parts.append(built_in)
                continue
            source = replace(source, files=tuple(_of_results(source.files, part)))
        source = source or find_logs(part, case.folder, case.resolver)
        # A log that differs from its lock is a difference to name here, not a failed download.
        files = tuple(file._replace(sha256=None) for file in source.files)
        # Of an origin, logs can confirm only the claim to be a built-in study.
        source = replace(source, files=files, origin=source.origin if origin.study else origin)
        source, readings = read_source(source, origin.scope, case.resolver)
        readings = _of_results(readings, part) if origin.catalogued else readings
        readings = _under_recorded_names(readings, part.files)
        differences += _log_differences(readings, part.files)
        parts.append(_as_stated(measurements_of(source, readings, origin.scope, book), part))
    hashes = f"the hashes of {counted(sum(len(part.files) for part, _ in sources), 'input')}"
    logs = f"the catalogue against the logs of {listed(unread, 12)}; name a clone with --source"
    return combined(parts), Verification(differences, [hashes], [logs] if unread else [])


def _from_the_catalogue(recorded: RecordedSource, book: Rulebook) -> Measurements:
    origin = recorded.origin
    for publication in book.catalogued:
        if (publication.repository, publication.commit) == (origin.repository, origin.commit):
            return from_catalogue([publication], origin.scope, book)[0]._replace(origin=origin)
    raise InputError(f"the catalogue has no {origin.name} at commit {origin.commit}. Upgrade rcpscan.")


def _unlike_the_catalogue(recorded: RecordedSource, built_in: Measurements) -> list[str]:
    """A clone shows what the report's results are, and not which results it left out."""
    reported = {file.path for file in recorded.files}
    needed = (run.path for each in built_in.groups for run in each.runs)
    absent = [path for path in needed if path not in reported] if recorded.groups else []
    return [f"log {path}: in the catalogue, and not in the report" for path in absent]


def _of_results[T: (SourceFile, Reading)](files: Sequence[T], recorded: RecordedSource) -> list[T]:
    """A clone may hold more: other benchmarks, and the results that the catalogue lacks."""
    paths = {file.path for file in recorded.files}
    folders = {path.rpartition("/")[0] for path in paths if role_of(path) == "result"}
    return [
        each
        for each in files
        if each.path in paths or (role_of(each.path) and each.path.rpartition("/")[0] in folders)
    ]


def _as_stated(part: Measurements, recorded: RecordedSource) -> Measurements:
    stated = recorded.origin
    origin = replace(part.origin, id=stated.id, synthetic=stated.synthetic, retrieved=stated.retrieved)
    groups = tuple(_adopted(group, recorded.groups.get(group.id)) for group in part.groups)
    return measured(part._replace(origin=origin if stated.study else stated, groups=groups), stated.scope)


def _adopted(group: Group, claim: Stated | None) -> Group:
    if claim is None:
        return group
    group = group.in_round(claim.round, claim.round_origin)
    if group.kind == "submission":
        return group
    system = replace(group.system, accelerator=claim.accelerator)
    if not system.gpus_fixed:
        system = replace(system, gpus=claim.gpus, gpus_origin=claim.gpus_origin)
    return replace(group, system=system, kind="reference" if claim.kind == "reference" else "logs")


def _under_recorded_names(readings: Sequence[Reading], files: Sequence[FileRecord]) -> list[Reading]:
    """The same bytes under another name get the name that the report knows."""
    recorded, present = {file.path for file in files}, {reading.path for reading in readings}
    absent = grouped((file for file in files if file.path not in present), lambda file: file.sha256)
    renamed = (
        each.renamed(absent[each.sha256].pop(0).path)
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
