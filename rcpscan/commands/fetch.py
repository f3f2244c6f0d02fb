"""`fetch`: a source into the cache, and its lock."""

from pathlib import Path
from typing import NamedTuple

from rcpscan.errors import InputError
from rcpscan.files import Named, explain_os_errors, refuse_inside_inputs, replacing, write_new
from rcpscan.logs.sources import read_source
from rcpscan.records.settings import Scope
from rcpscan.sources import cache
from rcpscan.sources.layout import could_be_log, role_of
from rcpscan.sources.resolver import Resolver, Source
from rcpscan.store.json import dump
from rcpscan.store.locks import Lock


class Fetched(NamedTuple):
    lock_file: Path
    files: int
    size: int
    commit: str | None


def fetch(named: Named, resolver: Resolver, lock_file: Path | None = None) -> Fetched:
    import_from = resolver.import_from
    if import_from and not import_from.exists():
        raise InputError(f"--from {import_from}: no such file or folder. Name a copy of the logs.")
    source = resolver.resolve(named)
    if source.catalogued and not import_from:
        if len(source.catalogued) > 1:
            raise InputError(
                f"{named}: is built in, and needs no download. For a round's logs, name the round."
            )
        own = source.catalogued[0]
        source = resolver.resolve(f"https://github.com/{own.repository}/tree/{own.commit}")
    if source.saved or (import_from and not source.lock):
        raise InputError(
            f"{named}: has no lock to fetch by. Name a study, a lock, a GitHub URL or, alone, a folder."
        )
    lock = source.lock or _lock_local(source, resolver)
    if not lock.files:
        raise InputError(f"{named}: no MLPerf training logs found. Name a folder that holds some.")
    text = dump(lock)
    if lock_file:
        refuse_inside_inputs(lock_file, source.inputs, "--lock")
        write_new(lock_file, text.encode())
    else:
        lock_file = cache.note_path("locks", text).with_suffix(".lock.json")
        with explain_os_errors(f"cannot write {lock_file}"), replacing(lock_file) as stream:
            stream.write(text.encode())
    return Fetched(lock_file, len(lock.files), sum(file.size for file in lock.files), lock.commit)


def _lock_local(source: Source, resolver: Resolver) -> Lock:
    readings = read_source(source, Scope(), resolver)[1]
    if not any(reading.runs for reading in readings):
        readings = []
    files = [
        reading.record
        for reading in readings
        if reading.runs or could_be_log(reading.path) or role_of(reading.path)
    ]
    hashes = {file.sha256 for file in files}
    for _, stream in source.streams({file.size for file in files}):
        cache.store_stream(stream, hashes)
    return Lock(name=source.origin.name, files=files)
