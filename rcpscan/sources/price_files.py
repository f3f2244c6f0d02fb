"""From the names of price lists to their bytes: files on this machine, or pinned files on GitHub."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from rcpscan import limits
from rcpscan.errors import FetchError, InputError
from rcpscan.files import read_bytes
from rcpscan.records.base import FileRecord
from rcpscan.records.price_lists import NamedLists, Pin
from rcpscan.sources import cache
from rcpscan.sources.folders import public_name
from rcpscan.sources.github.urls import TreeUrl, is_url, parse_tree_url
from rcpscan.sources.locked import download_entries, fill_cache
from rcpscan.sources.resolver import Resolver
from rcpscan.store.locks import Lock
from rcpscan.text import listed, printable

SKYPILOT = TreeUrl("skypilot-org/skypilot-catalog", ("HEAD", "catalogs", "v8"))
_CLOUDS_FILE = "vms.csv"
_EVERY_CLOUD = "all"
_RAW_URL = re.compile(r"raw\.githubusercontent\.com/([^/]+/[^/]+)/(refs/heads/)?")


class PriceFile(NamedTuple):
    name: str
    """Safe to publish."""
    path: Path
    content: bytes | Mapping[str, Any]
    pin: Pin | None = None


def price_files(named: NamedLists, resolver: Resolver) -> list[PriceFile]:
    """A list that is named twice counts once."""
    files: dict[object, PriceFile] = {}
    for name in named.names:
        if isinstance(name, Mapping):
            files[repr(name)] = PriceFile("the table of prices", named.study or Path("prices"), name)
        elif isinstance(name, str) and (is_url(name) or re.match(r"(?i)skypilot(:|$)", name)):
            files |= {
                (pin.repository, pin.path, pin.sha256): pinned_file(pin, resolver)
                for pin in _pins(name, resolver)
            }
        else:
            path = (named.study.parent if named.study else Path()) / os.path.expanduser(name)
            files[os.path.realpath(path)] = PriceFile(
                _name_of(path), path, read_bytes(path, limits.PRICE_LIST_BYTES)
            )
    uses = Counter(file.name for file in files.values())
    return [
        file._replace(name=_fuller_name(file)) if uses[file.name] > 1 else file for file in files.values()
    ]


def _fuller_name(file: PriceFile) -> str:
    if pin := file.pin:
        return printable(f"{pin.repository}@{pin.commit[:8]}/{pin.path}")
    return _name_of(file.path, with_folder=True)


def _name_of(path: Path, *, with_folder: bool = False) -> str:
    is_bare = not with_folder and path.name.casefold() != _CLOUDS_FILE
    return printable(path.name if is_bare else f"{public_name(path.parent)}/{path.name}")


def pinned_file(pin: Pin, resolver: Resolver) -> PriceFile:
    record = FileRecord(path=pin.path, size=pin.size, sha256=pin.sha256)
    limits.check_size(pin.path, pin.size, limits.PRICE_LIST_BYTES, "Keep the rows with GPUs.")
    lock = Lock(name=pin.path, repository=pin.repository, commit=pin.commit, files=[record])
    advice = "Connect and run the command without --offline, or name a copy of the file."
    fill_cache(lock, pin.path, offline=resolver.offline, progress=resolver.progress, advice=advice)
    name = printable("/".join(pin.path.split("/")[-2 if pin.path.endswith(_CLOUDS_FILE) else -1 :]))
    return PriceFile(
        name, Path(pin.path), read_bytes(cache.location(pin.sha256), limits.PRICE_LIST_BYTES), pin
    )


def _pins(name: str, resolver: Resolver) -> list[Pin]:
    """A branch is asked for its newest commit each time. Offline, the copy that was last fetched serves."""
    if is_url(name):
        url, parts = parse_tree_url(_RAW_URL.sub(r"github.com/\1/blob/", name)), [""]
        shown = f"github.com/{url.repository}/{'/'.join(url.parts)}"
    else:
        url, shown = SKYPILOT, name
        parts = list(filter(None, re.split(r"[,\s]+", name.partition(":")[2].casefold()))) or [_EVERY_CLOUD]
    key = "/".join((url.repository, *url.parts))
    if resolver.offline or re.fullmatch("[0-9a-f]{40}", url.parts[0]):
        with suppress(ValidationError):
            notes = (cache.recall("prices", f"{key}/{part}") or "" for part in parts)
            return [pin for note in notes for pin in TypeAdapter(list[Pin]).validate_json(note)]
    if resolver.offline:
        raise FetchError(
            f"{shown}: it has not been downloaded, and --offline forbids that. Run it once without."
        )
    found = dict(_download(url, parts, shown, resolver))
    for part, pins in found.items():
        note = TypeAdapter(list[Pin]).dump_json(pins).decode()
        cache.remember("prices", f"{key}/{part}", note)
    return [pin for part in parts for pin in found[part]]


def _download(
    url: TreeUrl, parts: Sequence[str], shown: str, resolver: Resolver
) -> Iterator[tuple[str, list[Pin]]]:
    from rcpscan.sources.github.api import Repository
    from rcpscan.sources.github.http import Client, Unreachable

    try:
        with closing(Client()) as client:
            repository = Repository(url.repository, client)
            commit, path = repository.resolve(url)
            folder, entries = repository.list_path(commit, path)
            files = {entry.path: entry for entry in entries if entry.is_file}
            wanted = _of_clouds(parts, files, shown) if url == SKYPILOT else {"": "".join(path[-1:])}
            if not (wanted.values() and set(wanted.values()) <= files.keys()):
                raise InputError(f"{shown}: that is no file. Name the price list itself.")
            committed = repository.date_of(commit)
        for name in wanted.values():
            limits.check_size(name, files[name].size, limits.PRICE_LIST_BYTES, "Keep the rows with GPUs.")
        records = download_entries(
            url.repository, commit, folder, [files[name] for name in wanted.values()], resolver.progress
        )
    except Unreachable as error:
        raise FetchError(
            f"{shown}: {error}. With --offline, the copy that was last downloaded serves."
        ) from None
    today = datetime.now(UTC).date().isoformat()
    pins = [
        Pin(
            repository=url.repository,
            commit=commit,
            path=f"{folder}/{each.path}".lstrip("/"),
            size=each.size,
            sha256=each.sha256,
            committed=committed,
            retrieved=today,
        )
        for each in records
    ]
    yield from ((part, [pin]) for part, pin in zip(wanted, pins, strict=True))
    if _EVERY_CLOUD in parts:
        yield _EVERY_CLOUD, pins


def _of_clouds(clouds: Sequence[str], paths: Mapping[str, object], shown: str) -> dict[str, str]:
    known = {path.partition("/")[0]: path for path in sorted(paths) if path.partition("/")[2] == _CLOUDS_FILE}
    if unknown := [cloud for cloud in clouds if cloud not in (*known, _EVERY_CLOUD)]:
        raise InputError(f"{shown}: the catalogue has no cloud {unknown[0]!r}. It has: {listed(known, 60)}.")
    return known if _EVERY_CLOUD in clouds else {cloud: known[cloud] for cloud in clouds}
