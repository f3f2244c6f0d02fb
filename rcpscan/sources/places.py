"""Finding a report's logs again. It names no path, so the cache remembers where local ones were."""

import hashlib
import os
from collections.abc import Container, Iterable, Sequence
from copy import replace
from pathlib import Path

from rcpscan.errors import InputError
from rcpscan.files import Named, sha256_of_stream
from rcpscan.records.base import FileRecord, validate
from rcpscan.sources import cache
from rcpscan.sources.locked import fill_cache
from rcpscan.sources.resolver import Resolver, Source, cached_source
from rcpscan.store.inputs import RecordedSource
from rcpscan.store.locks import Lock
from rcpscan.text import listed

Whereabouts = tuple[Sequence[FileRecord], Sequence[Path]]


def remember_places(places: Iterable[Whereabouts], report: Path) -> None:
    """For this report, and for any that is moved or was written from a copy of the same logs."""
    for files, paths in places:
        for key in _keys(files, report):
            cache.remember("sources", key, "\0".join(map(str, paths)))


def named_logs(
    recorded: Sequence[tuple[RecordedSource, bool]], named: Sequence[Named], resolver: Resolver
) -> list[Source | None]:
    """For each of a report's sources, the named one that has most of its files, in whatever order they come.

    With each goes whether it came as saved results, which may be named again.
    """
    parts = [part for part, _ in recorded]
    saved = [at for at, (_, is_saved) in enumerate(recorded) if is_saved]
    if not named:
        return [None] * len(parts)
    # A folder of clones stands for them all.
    rounds = [(part.origin.repository or "").partition("/")[2] for part in parts if part.origin.catalogued]
    clones = [Path(each, name) for each in named for name in rounds if Path(each, name).is_dir()]
    named = [*clones, *(each for each in named if Path(each) not in {clone.parent for clone in clones})]
    # Single logs may be a source each, or one together.
    readings = [list(map(resolver.resolve, named)), resolver.resolve_all(named)]
    if not saved and any(source.saved for source in readings[0]):
        raise InputError("--source names saved results, which prove nothing. Name the logs themselves.")
    readings = [[source for source in own if not (source.saved or source.catalogued)] for own in readings]
    _, taken, left = max((_matched(parts, own, saved) for own in readings), key=lambda match: match[0])
    # What shares no file with any must be a source whose logs have all changed.
    free = sorted(
        set(range(len(parts))) - taken.keys(), key=lambda at: (at in saved, _is_remote(parts[at]), at)
    )
    if len(left) > len(free):
        ids = listed((part.origin.id for part in parts), 20)
        raise InputError(
            f"--source {left[-1].origin.name}: one too many. Give at most one for each of {ids}."
        )
    return list(map((taken | dict(zip(free, left, strict=False))).get, range(len(parts))))


def _matched(
    parts: Sequence[RecordedSource], given: Sequence[Source], saved: Container[int]
) -> tuple[float, dict[int, Source], list[Source]]:
    """How alike the pairs are in all, the source for each part that has one, and the sources left over."""
    if len(parts) == len(given) == 1:
        return 1, {0: given[0]}, []
    sizes = {file.size for part in parts for file in part.files}
    pairs = []
    for place, source in enumerate(given):
        held = {sha256_of_stream(stream) for _, stream in source.streams(sizes)}
        for at, part in enumerate(parts):
            recorded = {file.sha256 for file in part.files}
            pairs += [(len(held & recorded) / len(held | recorded), at, place)] if held & recorded else []
    places: dict[int, int] = {}
    total = 0.0
    for likeness, at, place in sorted(pairs, key=lambda pair: (-pair[0], pair[1] in saved)):
        if at not in places and place not in places.values():
            places[at], total = place, total + likeness
    left = [source for place, source in enumerate(given) if place not in places.values()]
    return total, {at: given[place] for at, place in places.items()}, left


def _is_remote(part: RecordedSource) -> bool:
    return bool(part.origin.study or part.origin.repository)


def find_logs(part: RecordedSource, folder: Path, resolver: Resolver) -> Source:
    origin = part.origin
    places = [(cache.recall("sources", key) or "").split("\0") for key in _keys(part.files, folder)]
    if not _is_remote(part):
        places += [[origin.name], [str(folder.parent / origin.name)]]
    for paths in places:
        if (
            all(map(os.path.exists, paths))
            and not (source := resolver.resolve_all(list(map(Path, paths)))[0]).saved
        ):
            return source
    if origin.study:
        source, recorded = resolver.resolve(origin.study), {file.sha256 for file in part.files}
        return replace(source, files=tuple(file for file in source.files if file.sha256 in recorded))
    if not (origin.repository and origin.commit):
        raise InputError(
            f"{folder}: the logs of {origin.id} were local files, and a report records no path. "
            "Name them with --source."
        )
    where = {"name": origin.name, "repository": origin.repository, "commit": origin.commit}
    fields = where | {"path": origin.path or "", "files": part.files}
    lock = validate(Lock, fields, folder, "Give the logs with --source.")
    fill_cache(lock, "LOCK", offline=resolver.offline, progress=resolver.progress)
    return cached_source(lock)


def _keys(files: Sequence[FileRecord], report: Path) -> list[str]:
    logs = hashlib.sha256("".join(file.sha256 for file in files).encode()).hexdigest()
    return [f"{logs} {os.fsencode(os.path.realpath(report))!r}", logs]
