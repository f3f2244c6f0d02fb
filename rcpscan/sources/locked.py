"""Filling the cache with the files of a lock or of a GitHub folder."""

import re
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from rcpscan import limits
from rcpscan.errors import FetchError, InputError, hash_mismatch
from rcpscan.progress import Progress
from rcpscan.records.base import FileRecord, Finding
from rcpscan.sources import cache
from rcpscan.sources.archives import explain_unreadable, is_archive, opened
from rcpscan.sources.folders import SourceFile, list_folder
from rcpscan.sources.github.urls import TreeUrl, api_url, contents_url, raw_url, token
from rcpscan.sources.layout import file_name
from rcpscan.sources.selection import select
from rcpscan.store.json import dump
from rcpscan.store.locks import Lock, read_lock
from rcpscan.text import counted, printable

if TYPE_CHECKING:
    from rcpscan.sources.github.api import Entry

_ARCHIVE_FROM_FILES = 100


def ways_on(name: str) -> str:
    return (
        f"Ways on: connect and run `rcpscan fetch {name}`; copy the files here and run "
        f"`rcpscan fetch {name} --from DIR_OR_ARCHIVE`; name a folder of logs as the source; set "
        "RCPSCAN_GITHUB_RAW and RCPSCAN_GITHUB_API to a mirror; or try `rcpscan report demo`."
    )


def fill_cache(lock: Lock, name: str, *, offline: bool, progress: Progress, advice: str = "") -> None:
    """Make the cache hold every file of the lock, intact. `name` is how the user named the source."""
    stored = {file.sha256: cache.stored_hash(file.sha256) for file in lock.files}
    missing = list({file.sha256: file for file in lock.files if stored[file.sha256] != file.sha256}.values())
    if not missing:
        return
    reason = "--offline forbids a download" if offline else "the lock names no repository"
    if lock.repository and lock.commit and not offline:
        from rcpscan.sources.github.downloads import Wanted, download
        from rcpscan.sources.github.http import Unreachable

        wanted = []
        for file in missing:
            limits.check_size(file.path, file.size, limits.FILE_BYTES, "Take it out of the lock.")
            at = lock.repository, lock.commit, lock.path, file.path
            wanted.append(Wanted(file.path, raw_url(*at), file.size, file.sha256, api_url=contents_url(*at)))
        try:
            if len(missing) >= _ARCHIVE_FROM_FILES and _is_round(lock.repository, lock.path):
                held = _lock_round(lock.repository, lock.commit, progress)
                arrived = {file.sha256 for file in held.files} if held else set()
                wanted = [file for file in wanted if file.sha256 not in arrived]
            download(wanted, progress, token())
            return
        except Unreachable as error:
            reason = str(error)
    for file in missing:
        if found := stored[file.sha256]:
            damaged = f"The cached copy is damaged, and {reason}. {advice or ways_on(name)}"
            raise hash_mismatch(file.path, file.sha256, found, damaged)
    raise FetchError(
        f"{name}: the cache lacks {counted(len(missing), 'file')}, and {reason}. {advice or ways_on(name)}"
    )


def import_files(lock: Lock, origin: Path, progress: Progress) -> None:
    """Fill the cache from a folder, an archive or a file, by hash: names do not matter."""
    hashes, sizes = {file.sha256 for file in lock.files}, {file.size for file in lock.files}
    names = {file_name(file.path) for file in lock.files}
    offered: dict[str, str] = {}
    with explain_unreadable(origin):
        files = (
            list_folder(origin)[0]
            if origin.is_dir()
            else [SourceFile(origin.name, origin, origin.stat().st_size)]
        )
    for path, size, stream in opened(files, origin if is_archive(origin) else None):
        if size in sizes or file_name(path) in names:
            offered[f"/{path}"] = cache.store_stream(stream, hashes)
            progress("Importing", len(offered), None)

    missing = [file for file in lock.files if cache.stored_hash(file.sha256) != file.sha256]
    for record in missing:
        for path, found in offered.items():
            if path.endswith(f"/{record.path}") or f"/{record.path}".endswith(path):
                advice = f"The copy in {origin} is not the pinned file; take it from the pinned commit."
                raise hash_mismatch(record.path, record.sha256, found, advice)
    if missing:
        raise FetchError(
            f"{origin} lacks {counted(len(missing), 'file')} of the lock, first {missing[0].path}. "
            "Name a complete copy; the other files are now cached."
        )


def lock_github(url: TreeUrl, *, offline: bool, progress: Progress) -> Lock:
    """Pin, list and download a GitHub folder. A commit seen before needs no request."""
    shown = f"https://github.com/{url.repository}/tree/{'/'.join(url.parts)}"
    is_pinned = bool(re.fullmatch("[0-9a-f]{40}", url.parts[0]))
    if is_pinned and (known := _known_lock(url.repository, url.parts, shown, offline, progress)):
        return known
    # A round stands still once it is published, so the copy that was last fetched of it serves offline.
    if offline and _is_round(url.repository, "/".join(url.parts[1:])):
        commit = cache.recall("heads", f"{url.repository}/{url.parts[0]}") or ""
        if known := _known_lock(url.repository, (commit,), shown, offline, progress):
            return known
    if offline:
        raise FetchError(
            f"{shown}: --offline forbids asking GitHub. Name the lock that `rcpscan fetch` wrote."
        )

    from rcpscan.sources.github.api import Repository
    from rcpscan.sources.github.http import Client, Unreachable

    try:
        with closing(Client()) as client:
            repository = Repository(url.repository, client)
            commit, path = (url.parts[0], url.parts[1:]) if is_pinned else repository.resolve(url)
            if known := _known_lock(url.repository, (commit, *path), shown, offline, progress):
                return known
            lock = (
                _lock_round(url.repository, commit, progress)
                if _is_round(url.repository, "/".join(path))
                else None
            )
            lock = lock or _download_listing(
                url.repository, commit, *repository.list_path(commit, path), progress
            )
    except Unreachable as error:
        raise FetchError(f"{shown}: {error}. {ways_on('LOCK')}") from None
    cache.remember("listings", "/".join((url.repository, commit, *path)), dump(lock))
    cache.remember("retrieved", f"{url.repository}/{commit}", datetime.now(UTC).date().isoformat())
    cache.remember("heads", f"{url.repository}/{url.parts[0]}", commit)
    return lock


def _is_round(repository: str, path: str) -> bool:
    return not path and bool(re.search(r"_results_v\d", repository))


def _lock_round(repository: str, commit: str, progress: Progress) -> Lock | None:
    """None where a mirror serves no archives."""
    from rcpscan.sources.github.http import Refused
    from rcpscan.sources.github.tarball import download_round

    try:
        paths, files = download_round(repository, commit, progress)
    except Refused as refusal:
        if refusal.status == 404:
            return None
        raise
    chosen, findings = select(
        [path for path in paths if path.split("/")[1:2] in (["results"], ["systems"])], by_name=True
    )
    files = sorted((file for file in files if file.path in chosen), key=lambda file: file.path)
    return Lock(
        name=file_name(repository), repository=repository, commit=commit, findings=findings, files=files
    )


def _known_lock(
    repository: str, pinned: tuple[str, ...], name: str, offline: bool, progress: Progress
) -> Lock | None:
    """None for a damaged note, which listing again mends. That would only prolong a rate limit."""
    try:
        lock = read_lock(cache.note_path("listings", "/".join((repository, *pinned))))
        fill_cache(lock, name, offline=offline, progress=progress)
    except InputError:
        return None
    except FetchError as error:
        from rcpscan.sources.github.http import RateLimited

        if offline or isinstance(error, RateLimited):
            raise
        return None
    return lock


def _download_listing(
    repository: str,
    commit: str,
    folder: str,
    entries: list[Entry],
    progress: Progress,
) -> Lock:
    chosen, findings = select([entry.path for entry in entries], by_name=len(entries) > 1)
    files = sorted(
        (entry for entry in entries if entry.path in chosen and entry.is_file), key=lambda e: e.path
    )
    findings += [
        Finding(code="not-a-file", message="Skipped: a link or a submodule.", path=printable(entry.path))
        for entry in entries
        if entry.path in chosen and not entry.is_file
    ]
    records = download_entries(repository, commit, folder, files, progress)
    name = file_name(folder or repository)
    return Lock(
        name=name, repository=repository, commit=commit, path=folder, findings=findings, files=records
    )


def download_entries(
    repository: str, commit: str, folder: str, files: list[Entry], progress: Progress
) -> list[FileRecord]:
    """Into the cache, unless they are there."""
    from rcpscan.sources.github.downloads import Wanted, download

    limits.check_source(repository, len(files), sum(entry.size for entry in files))
    hashes, wanted = {}, {}
    for entry in files:
        limits.check_size(entry.path, entry.size, limits.FILE_BYTES, "Name a folder without it.")
        known = cache.recall("blobs", entry.sha) or ""
        if re.fullmatch("[0-9a-f]{64}", known) and cache.stored_hash(known) == known:
            hashes[entry.sha] = known
        else:
            url = raw_url(repository, commit, folder, entry.path)
            blob = api_url(repository, f"git/blobs/{entry.sha}")
            wanted[entry.sha] = Wanted(entry.path, url, entry.size, blob_sha=entry.sha, api_url=blob)
    hashes |= zip(wanted, download(list(wanted.values()), progress, token()), strict=True)
    return [FileRecord(path=entry.path, size=entry.size, sha256=hashes[entry.sha]) for entry in files]
