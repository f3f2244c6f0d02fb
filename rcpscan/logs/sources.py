"""From a source to its measurements."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from copy import replace
from functools import partial
from itertools import chain
from pathlib import Path

from rcpscan import limits
from rcpscan.analysis.repeats import shared_runs
from rcpscan.errors import InputError
from rcpscan.logs.files import Reading, read_file, read_stream
from rcpscan.logs.loose import loose_groups
from rcpscan.logs.ranks import RANK
from rcpscan.logs.rotation import rejoined
from rcpscan.logs.rounds import Context
from rcpscan.logs.submissions import submissions
from rcpscan.parallel import map_in_order
from rcpscan.progress import Progress
from rcpscan.records.base import Finding
from rcpscan.records.dataset import Measurements, Origin, warned_of
from rcpscan.records.settings import Scope
from rcpscan.rules.book import Rulebook
from rcpscan.sources import layout
from rcpscan.sources.archives import explain_unreadable, members
from rcpscan.sources.resolver import Resolver, Source
from rcpscan.sources.selection import select
from rcpscan.sources.study import study_by_hash

_PARALLEL_FROM_BYTES = 16 * limits.MIB
_ALLOCATOR_HINT_BYTES = 16 * limits.MIB


def read_source(source: Source, scope: Scope, resolver: Resolver) -> tuple[Source, list[Reading]]:
    """Every file, and the source as it turned out: an archive tells its address only once it is read."""
    context, progress = Context(resolver.book, scope, source.address), resolver.progress
    if source.archive:
        return _read_archive(source, source.archive, context, progress)
    readings = []
    is_large = sum(file.size for file in source.files) > _PARALLEL_FROM_BYTES
    if is_large:
        # Once glibc has freed a block this large, it reuses its memory instead of mapping new pages
        # for every file.
        bytes(_ALLOCATOR_HINT_BYTES)
    rotated = {log for log, number in (layout.rotation_of(file.path) for file in source.files) if number}
    read = partial(read_file, context=context, rotated=rotated)
    # The first file loads the rules and builds the validators, once for all workers.
    rest = map_in_order(read, source.files[1:], worth_it=is_large)
    for reading in chain(map(read, source.files[:1]), rest):
        readings.append(reading)
        progress("Reading", len(readings), len(source.files))
    return source, readings


def _read_archive(
    source: Source, archive: Path, context: Context, progress: Progress
) -> tuple[Source, list[Reading]]:
    """A compressed tar can only be read through, so the choice of files comes afterwards."""
    readings: dict[str, Reading] = {}
    links = []
    with explain_unreadable(archive):
        for path, _, stream in members(archive):
            if stream is None:
                message = "Skipped: a link, a device, or a name that leads out of the archive."
                links.append(Finding(code="not-a-file", message=message, path=layout.file_name(path)))
                continue
            reading = read_stream(stream, path, context)
            if readings.setdefault(path, reading).sha256 != reading.sha256:
                raise InputError(f"{archive}: holds two different files named {path}. Pack it again.")
            progress("Reading", len(readings), None)

    # The folders that all share may spell out a path on the packer's machine.
    cells = layout.find_cells(readings)
    anchors = [cell.org_folder for cell in cells]
    anchors += [path for path in layout.beside(cells, readings) if readings[path].runs]
    shared = posixpath.commonpath([posixpath.dirname(path) for path in anchors] or [""])
    renamed = [reading.renamed(_within(shared, path)) for path, reading in readings.items()]
    chosen, unread = select(paths := [reading.path for reading in renamed])
    left = (*warned_of(links), *(path for path in paths if path not in chosen))
    return (
        replace(source, address=f"{source.address}/{shared}", findings=(*links, *unread), unread=left),
        sorted((reading for reading in renamed if reading.path in chosen), key=lambda each: each.path),
    )


def _within(folder: str, path: str) -> str:
    if not folder:
        return path
    return path[len(folder) + 1 :] if path.startswith(f"{folder}/") else f"../{layout.file_name(path)}"


def measurements_of(
    source: Source, readings: Sequence[Reading], scope: Scope, book: Rulebook
) -> Measurements:
    """With no groups where no file holds a run."""
    context = Context(book, scope, source.address)
    readings = rejoined(readings, context)
    by_path = {reading.path: reading for reading in readings}
    cells = layout.find_cells(by_path)
    entered = {path for cell in cells for path in cell.files()}
    loose = {path: reading for path, reading in by_path.items() if path not in entered}
    groups = [
        *submissions(cells, by_path, context, is_downloaded=source.origin.is_round),
        *loose_groups(loose, source.studies, context),
    ]

    # What was found in a file goes with the group of its run, and leaves with it when filtered out.
    owners = {run.path: group.id for group in groups for run in group.runs}
    findings: dict[str | None, list[Finding]] = defaultdict(list)
    for reading in readings:
        # A file that counts as a run without a figure is not one that was skipped.
        findings[owners.get(reading.path)] += (
            reading.findings if reading.runs or reading.path not in owners else ()
        )
    for finding in shared_runs(groups, lambda group: group.id):
        findings[finding.group].append(finding)
    used = {
        each.path: each.record
        for each in readings
        if each.path in entered or each.path in owners or each.runs or each.is_piece or each.json is not None
    }
    strays = sorted(_strays([path for path in by_path if path not in used], source.unread, owners))
    # A job that died before its first event leaves only logs that hold no run.
    silent = (each.record for each in readings if layout.looks_like_log(each.path))
    files = list(used.values() if groups else silent)
    return Measurements(
        _recognised(source.origin, [file.sha256 for file in files]),
        tuple(files),
        tuple(replace(group, findings=(*group.findings, *findings[group.id])) for group in groups),
        (*source.findings, *findings[None]),
        tuple(strays),
    )


def no_logs_in(source: Source, part: Measurements) -> InputError:
    advice = "A log is text with :::MLLOG lines; name a log, or a folder or archive that holds some."
    telling = (
        f"{each.path}: {each.message}"
        for each in part.findings
        if each.code in ("throughput", "unusable-log")
    )
    where = source.inputs[0] if source.inputs else source.origin.name
    return InputError(f"{where}: no MLPerf training logs found. {next(telling, advice)}")


def _strays(silent: Sequence[str], unread: Sequence[str], logs: Collection[str]) -> Iterator[str]:
    """`silent` files were read and hold no run. Some are notes, or a job's other ranks and streams."""
    jobs = {RANK.sub("", posixpath.splitext(path)[0]) for path in logs}
    for path in silent:
        stem, ending = posixpath.splitext(path)
        is_part = RANK.sub("", stem) in jobs and ending.lower() in (".log", ".out", ".err")
        if not (is_part or ending.lower() == ".txt" or layout.holds_no_run(path)):
            yield path
    yield from (path for path in unread if not layout.holds_no_run(path))


def _recognised(origin: Origin, hashes: list[str]) -> Origin:
    """Logs that a built-in lock knows are that study's, wherever they were read from."""
    studies = [study_by_hash().get(sha256) for sha256 in hashes]
    origin = replace(
        origin, synthetic=origin.synthetic or any(each and each.declared.synthetic for each in studies)
    )
    study = next(iter(studies), None)
    if not study or not study.lock or any(other is not study for other in studies):
        return origin
    if origin.commit not in (None, study.lock.commit):
        return origin
    return replace(
        origin,
        name=study.name,
        study=study.name,
        repository=study.lock.repository,
        commit=study.lock.commit,
        path=study.lock.path or None,
        logs_absent=len(study.lock.files) - len(set(hashes)),
    )
