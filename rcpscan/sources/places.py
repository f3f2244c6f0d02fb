"""Finding a report's logs again. It names no path, so the cache remembers where local ones were."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from rcpscan.errors import InputError
from rcpscan.files import Named
from rcpscan.records.base import FileRecord, validate
from rcpscan.records.dataset import Measurements
from rcpscan.sources import cache
from rcpscan.sources.locked import fill_cache
from rcpscan.sources.resolver import Resolver, Source, cached_source
from rcpscan.store.locks import Lock
from rcpscan.text import listed

Place = tuple[Sequence[FileRecord], Sequence[Path]]


def remember_places(places: Iterable[Place]) -> None:
    for files, paths in places:
        cache.remember("sources", _key(files), "\0".join(map(str, paths)))


def logs_of(
    parts: Sequence[Measurements], named: Sequence[Named], folder: Path, resolver: Resolver
) -> list[Source]:
    """`named` stands for all of the report's sources or for its local ones, in their order."""
    given = resolver.resolve_all(named) if named else []
    if any(source.saved for source in given):
        raise InputError("--source names saved results, which prove nothing. Name the logs themselves.")
    if len(given) == len(parts):
        return given
    local = [part.origin.id for part in parts if not (part.origin.study or part.origin.repository)]
    if given and len(given) != len(local):
        ids = listed(local or [part.origin.id for part in parts], 20)
        raise InputError(f"{folder}: give one --source for each of {ids}, in that order.")
    chosen = dict(zip(local, given, strict=False))
    return [chosen.get(part.origin.id) or _found(part, folder, resolver) for part in parts]


def _found(part: Measurements, folder: Path, resolver: Resolver) -> Source:
    origin = part.origin
    places = [(cache.recall("sources", _key(part.files)) or "").split("\0")]
    if not (origin.study or origin.repository):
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
    lock = validate(Lock, fields, folder / "results.json", "Give the logs with --source.")
    fill_cache(lock, "LOCK", offline=resolver.offline, progress=resolver.progress)
    return cached_source(lock)


def _key(files: Sequence[FileRecord]) -> str:
    return hashlib.sha256("".join(file.sha256 for file in files).encode()).hexdigest()
