"""Reading every file of a source."""

import posixpath
from functools import partial
from pathlib import Path

from rcpscan import limits
from rcpscan.errors import InputError
from rcpscan.model.base import Finding
from rcpscan.model.settings import Settings
from rcpscan.parallel import map_in_order
from rcpscan.parsing.benchmarks import find_benchmark
from rcpscan.progress import Progress
from rcpscan.sources import layout
from rcpscan.sources.archives import explain_unreadable, members
from rcpscan.sources.resolving import Source
from rcpscan.sources.selection import select
from rcpscan.workflows.reading import Reading, read_file, read_stream

_PARALLEL_FROM_BYTES = 40 * limits.MIB


def is_benchmark(name: str) -> bool:
    return bool(find_benchmark(name).targets)


def gather(source: Source, settings: Settings, progress: Progress) -> list[Reading]:
    if source.archive:
        return _gather_archive(source, source.archive, settings, progress)
    readings = []
    is_large = sum(file.size for file in source.files) > _PARALLEL_FROM_BYTES
    for reading in map_in_order(partial(read_file, settings=settings), source.files, worth_it=is_large):
        readings.append(reading)
        progress("Reading", len(readings), len(source.files))
    return readings


def _gather_archive(source: Source, archive: Path, settings: Settings, progress: Progress) -> list[Reading]:
    """A compressed tar can only be read through, so the choice of files comes afterwards."""
    readings: dict[str, Reading] = {}
    with explain_unreadable(archive):
        for path, _, stream in members(archive):
            if stream is None:
                message = "Skipped: a link, a device, or a name that leads out of the archive."
                source.findings.append(
                    Finding(code="not-a-file", message=message, path=layout.file_name(path))
                )
                continue
            reading = read_stream(stream, path, settings)
            if readings.setdefault(path, reading).sha256 != reading.sha256:
                raise InputError(f"{archive}: holds two different files named {path}. Pack it again.")
            progress("Reading", len(readings), None)

    # The folders that all share may spell out a path on the packer's machine.
    cells = layout.find_cells(readings, is_benchmark)
    logs = [path for path, reading in readings.items() if reading.runs]
    anchors = [cell.org_folder for cell in cells] or logs
    shared = posixpath.commonpath([posixpath.dirname(path) for path in anchors] or [""])
    source.address += f"/{shared}"
    for path, reading in readings.items():
        if shared:
            inside = path.startswith(f"{shared}/")
            reading.rename(path[len(shared) + 1 :] if inside else f"../{layout.file_name(path)}")
    chosen, unread = select([reading.path for reading in readings.values()], is_benchmark)
    source.findings += unread
    return sorted(
        (reading for reading in readings.values() if reading.path in chosen), key=lambda each: each.path
    )
