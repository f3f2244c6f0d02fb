"""Reading a report's recorded sources again, and naming the logs that differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rcpscan.analysis.score import scaled
from rcpscan.commands.load import combined, from_catalogue, in_round, measured
from rcpscan.commands.verify.case import Case, Verification, not_checked
from rcpscan.errors import InputError, RcpscanError
from rcpscan.logs.files import Reading
from rcpscan.logs.rounds import BY_PATH
from rcpscan.logs.sources import measurements_of, read_source
from rcpscan.records.base import FileRecord
from rcpscan.records.dataset import Dataset, Measurements
from rcpscan.records.groups import Group
from rcpscan.rules.publications import publication_named
from rcpscan.sources.folders import SourceFile
from rcpscan.sources.layout import role_of
from rcpscan.sources.places import find_logs
from rcpscan.sources.resolver import Source
from rcpscan.store.inputs import RecordedSource, Stated
from rcpscan.store.results import GENERATOR
from rcpscan.text import counted, listed


class Reread(NamedTuple):
    dataset: Dataset | None
    """None where `found` says why not."""
    found: Verification


def reread(sources: Sequence[RecordedSource], given: Sequence[Source | None], case: Case) -> Reread:
    """`given` is what the user named for each source. The others are looked for, and must be found."""
    located = [
        source or (None if part.origin.catalogued else find_logs(part, case.folder, case.resolver))
        for part, source in zip(sources, given, strict=True)
    ]
    differences: list[str] = []
    parts, unread = [], []
    try:
        for part, source in zip(sources, located, strict=True):
            scope = part.origin.scope
            if part.origin.catalogued or source is None:
                built_in = _from_the_catalogue(part)
                differences += _unlike_the_catalogue(part, built_in) if case.generator == GENERATOR else []
                if source is None or source.catalogued:
                    unread.append(part.origin.id)
                    parts.append(built_in)
                    continue
                source = replace(source, files=tuple(_of_results(source.files, part)))
            # A log that differs from its lock is a difference to name here, not a failed download.
            unbound = replace(source, files=tuple(file._replace(sha256=None) for file in source.files))
            source, readings = read_source(unbound, scope, case.resolver.progress)
            readings = _of_results(readings, part) if part.origin.catalogued else readings
            readings = _under_recorded_names(readings, part.files)
            differences += _log_differences(readings, part.files)
            parts.append(_as_stated(measurements_of(source, readings, scope), part))
        dataset = combined(parts)
    except InputError as error:
        return Reread(
            None, Verification([*differences, f"The figures cannot be recomputed: {error}"], [], [])
        )
    hashes = f"the hashes of {counted(sum(len(part.files) for part in sources), 'input')}"
    logs = f"the catalogue against the logs of {listed(unread, 12)}; name a clone with --source"
    return Reread(dataset, Verification(differences, [hashes], [logs] if unread else []))


def _from_the_catalogue(recorded: RecordedSource) -> Measurements:
    origin = recorded.origin
    publication = publication_named(origin.name)
    if publication is None or (publication.repository, publication.commit) != (
        origin.repository,
        origin.commit,
    ):
        raise InputError(f"the catalogue has no {origin.name} at commit {origin.commit}")
    (part,) = from_catalogue([publication], origin.scope)
    return part._replace(origin=origin)


def _unlike_the_catalogue(recorded: RecordedSource, built_in: Measurements) -> list[str]:
    """A clone shows what the report's results are, and not which results it left out."""
    reported, needed = (
        {file.path for file in recorded.files},
        (run.path for each in built_in.groups for run in each.runs),
    )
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


def reread_if_at_hand(
    sources: Sequence[RecordedSource], given: Sequence[Source | None], case: Case, what: str
) -> Reread:
    """For logs that the report never promised to keep: a folder of their name may have moved on."""
    if any(given):
        return reread(sources, given, case)
    try:
        again = reread(sources, given, case)
    except RcpscanError:
        again = None
    if again and again.found.ok:
        return again
    why = f"those found differ ({again.found.differences[0]})" if again else "they were not found"
    return Reread(None, not_checked(f"{what} against the logs, as {why}; name them with --source"))


def _as_stated(part: Measurements, recorded: RecordedSource) -> Measurements:
    # Of an origin, logs can confirm only the claim to be a built-in study.
    stated = recorded.origin
    origin = (
        part.origin.but(id=stated.id, synthetic=stated.synthetic, retrieved=stated.retrieved)
        if stated.study
        else stated
    )
    return measured(
        part._replace(
            origin=origin,
            groups=tuple(_adopted(group, recorded.groups.get(group.id)) for group in part.groups),
        ),
        stated.scope,
    )


def _adopted(group: Group, claim: Stated | None) -> Group:
    if claim is None:
        return group
    group = in_round(group, claim.round, claim.round_origin)
    if group.kind == "submission":
        # Whether a result without a scaling.json is a published one may have been told by its path.
        origin = claim.scaling_origin or ("published without one" if claim.round_origin == BY_PATH else None)
        if origin and "scaling.json" not in (origin, group.score.scaling_origin):
            return replace(group, score=scaled(group.score.but(scaling_origin=origin), 1.0))
        return group
    system = group.system.but(accelerator=claim.accelerator)
    if not system.gpus_fixed:
        system = system.but(gpus=claim.gpus, gpus_origin=claim.gpus_origin)
    return replace(group, system=system, kind="reference" if claim.kind == "reference" else "logs")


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
