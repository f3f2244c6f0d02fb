"""Finding a report's logs again. It names no path, so the cache remembers where local ones were."""

import hashlib
import os
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from rcpscan.errors import InputError
from rcpscan.files import Named
from rcpscan.records.base import FileRecord, validate
from rcpscan.sources import cache
from rcpscan.sources.locked import fill_cache
from rcpscan.sources.resolver import Resolver, Source, cached_source
from rcpscan.store.inputs import RecordedSource
from rcpscan.store.locks import Lock
from rcpscan.text import listed

Place = tuple[Sequence[FileRecord], Sequence[Path]]


def remember_places(places: Iterable[Place]) -> None:
    for files, paths in places:
        cache.remember("sources", _key(files), "\0".join(map(str, paths)))


def named_logs(
    parts: Sequence[RecordedSource],
    named: Sequence[Named],
    folder: Path,
    resolver: Resolver,
    saved: Container[int] = (),
) -> list[Source | None]:
    """`named` stands for all of the report's sources or for its local ones, in their order.

    Those at the indices `saved` came as saved results, and may be left out.
    """
    if not named:
        return [None] * len(parts)
    if sum(part.origin.catalogued for part in parts) > 1:
        return _with_clones(parts, named, folder, resolver)
    # Resolved together, single logs would become one source and a repeated name would count once.
    given = list(map(resolver.resolve, named)) if len(named) == len(parts) else resolver.resolve_all(named)
    if not saved and any(source.saved for source in given):
        raise InputError("--source names saved results, which prove nothing. Name the logs themselves.")
    given = [source for source in given if not source.saved]
    every = range(len(parts))
    local = [index for index in every if not (parts[index].origin.study or parts[index].origin.repository)]
    unsaved = ([index for index in indices if index not in saved] for indices in (every, local))
    for indices in (every, *unsaved, local):
        if len(indices) == len(given):
            return list(map(dict(zip(indices, given, strict=True)).get, every))
    ids = listed([parts[index].origin.id for index in local or every], 20)
    raise InputError(f"{folder}: give one --source for each of {ids}, in that order.")


def _with_clones(
    parts: Sequence[RecordedSource], named: Sequence[Named], folder: Path, resolver: Resolver
) -> list[Source | None]:
    """Among many rounds, a clone is told by its name. A folder of clones stands for them all."""
    clones: dict[int, Source] = {}
    rest = list(named)
    for index, part in enumerate(parts):
        name = (part.origin.repository or "").partition("/")[2]
        for each in named if part.origin.catalogued else []:
            if name in os.fspath(each) or Path(each, name).is_dir():
                clones[index] = resolver.resolve(each if name in os.fspath(each) else Path(each, name))
                rest = [other for other in rest if other is not each]
    others = [index for index, part in enumerate(parts) if not part.origin.catalogued]
    if rest and not others:
        raise InputError(f"--source {rest[0]}: of which round? Give a clone its repository's name.")
    found = dict(
        zip(others, named_logs([parts[index] for index in others], rest, folder, resolver), strict=True)
    )
    return [clones.get(index) or found.get(index) for index in range(len(parts))]


def find_logs(part: RecordedSource, folder: Path, resolver: Resolver) -> Source:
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
    lock = validate(Lock, fields, folder, "Give the logs with --source.")
    fill_cache(lock, "LOCK", offline=resolver.offline, progress=resolver.progress)
    return cached_source(lock)


def _key(files: Sequence[FileRecord]) -> str:
    return hashlib.sha256("".join(file.sha256 for file in files).encode()).hexdigest()
