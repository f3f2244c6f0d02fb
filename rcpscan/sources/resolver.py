"""From what the user named to files on this machine, or to saved results."""

import os
from collections.abc import Container, Iterator, Sequence
from copy import replace
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from rcpscan import limits
from rcpscan.errors import FetchError, InputError
from rcpscan.files import Named, explain_os_errors
from rcpscan.progress import Progress, silent
from rcpscan.records.base import Finding
from rcpscan.records.dataset import Origin, warned_of
from rcpscan.rules.book import EVERY_ROUND, Publication, Rulebook, shipped_rulebook
from rcpscan.sources import cache, layout
from rcpscan.sources.archives import is_archive, opened
from rcpscan.sources.folders import SourceFile, enclosing_submitter, list_folder, public_name
from rcpscan.sources.github.urls import TreeUrl, is_url, parse_tree_url
from rcpscan.sources.locked import fill_cache, import_files, lock_github
from rcpscan.sources.selection import select
from rcpscan.sources.study import BUILT_IN, Study, built_in_studies, read_study
from rcpscan.store.json import read_json_file
from rcpscan.store.locks import Lock, read_lock
from rcpscan.store.results import Results, load_results
from rcpscan.text import listed, printable

_DEEPEST_STUDY = 8


@dataclass(frozen=True)
class Source:
    origin: Origin
    files: tuple[SourceFile, ...] = ()
    archive: Path | None = None
    saved: Results | None = None
    catalogued: tuple[Publication, ...] = ()
    lock: Lock | None = None
    findings: tuple[Finding, ...] = ()
    unread: tuple[str, ...] = ()
    """What lies in it and is not opened."""
    studies: tuple[Study, ...] = ()
    """The study files that led here, innermost first."""
    inputs: tuple[Path, ...] = ()
    """The local files and folders behind it, which must never be written to."""
    address: str = ""
    """Its full address, which may name the round. Never published."""

    @property
    def logs(self) -> tuple[Path, ...]:
        """What to name to read the same local logs again."""
        return self.inputs[-1:] if self.studies else self.inputs

    def streams(self, sizes: Container[int]) -> Iterator[tuple[str, IO[bytes]]]:
        """Its files of these sizes, each open until the next is taken."""
        files = [file for file in self.files if file.size in sizes]
        return ((path, stream) for path, size, stream in opened(files, self.archive) if size in sizes)


def several(named: Named | Sequence[Named]) -> Sequence[Named]:
    return [named] if isinstance(named, str | os.PathLike) else named


@dataclass(frozen=True)
class Resolver:
    offline: bool = False
    progress: Progress = silent
    import_from: Path | None = None
    book: Rulebook = field(default_factory=shipped_rulebook)

    def resolve_all(self, named: Sequence[Named]) -> list[Source]:
        """Logs named one by one, as a shell expands `*.log`, are one source together."""
        if not named:
            raise InputError("No source is named. Name a folder of logs, or try `demo`.")
        distinct: dict[object, Source] = {}
        for name in dict.fromkeys(named):
            source = self.resolve(name)
            distinct.setdefault((*map(os.path.realpath, source.inputs), *source.catalogued) or name, source)
        sources = list(distinct.values())
        logs = [each for each in sources if each.files and (each.files[0].location,) == each.inputs]
        if len(logs) < 2:
            return sources
        paths = [each.inputs[0] for each in logs]
        folder = Path(os.path.commonpath([path.parent for path in paths]))
        files = (
            SourceFile(printable(path.relative_to(folder).as_posix()), path, path.stat().st_size)
            for path in paths
        )
        together = Source(
            Origin(name=public_name(folder)),
            tuple(sorted(files)),
            inputs=tuple(paths),
            address=folder.as_posix(),
        )
        return [
            together if each is logs[0] else each for each in sources if each is logs[0] or each not in logs
        ]

    def resolve(self, named: Named, base: Path | None = None, depth: int = 0) -> Source:
        """A built-in study's name wins over a folder's; `./NAME` or a Path means the folder."""
        if isinstance(named, str) and is_url(named):
            return self._github(parse_tree_url(named))
        if isinstance(named, str) and named in built_in_studies():
            return self._study(built_in_studies()[named], depth)
        path = (base or Path()) / os.path.expanduser(named)
        if isinstance(named, str) and not os.path.exists(path) and (source := self._round(named)):
            return source
        with explain_os_errors(f"cannot read {path}"):
            if not os.fspath(named) or not path.exists():
                raise InputError(
                    f"{path}: no such file or folder. A source is a folder, log, archive, study file, lock, "
                    "results.json, GitHub URL, round (v5.1, published), or study: "
                    f"{', '.join(built_in_studies())}."
                )
            if (path / "manifest.json").is_file() and (path / "results.json").is_file():
                path /= "results.json"
            source = self._local(path, depth)
        return replace(source, inputs=(*source.inputs, Path(os.path.abspath(path))))

    def _round(self, name: str) -> Source | None:
        if name.casefold() == EVERY_ROUND:
            return Source(Origin(name=EVERY_ROUND), catalogued=tuple(self.book.catalogued))
        if not (publication := self.book.publication_named(name)):
            return None
        if publication.commit:
            return Source(Origin(name=publication.name), catalogued=(publication,))
        rounds = self.book.rounds[publication.suite]
        if publication.round not in rounds and publication.round < rounds[-1]:
            raise InputError(
                f"{name}: rcpscan reads the {publication.suite} rounds {listed(rounds, 20)}, and not the "
                ":::MLL logs of v0.6 and before."
            )
        source = self._github(TreeUrl(publication.repository, ("HEAD",)))
        return replace(source, origin=replace(source.origin, name=publication.name))

    def _local(self, path: Path, depth: int) -> Source:
        origin, address = Origin(name=public_name(path)), Path(os.path.abspath(path)).as_posix()
        if path.is_dir():
            return self._folder(path, Source(origin, address=address))
        if is_archive(path):
            return Source(origin, archive=path, address=address)
        if path.suffix.lower() == ".toml":
            return self._study(read_study(path), depth)
        if path.suffix.lower() not in (".json", ".lock"):
            return Source(
                origin, (SourceFile(origin.name, Path(address), path.stat().st_size),), address=address
            )
        data = read_json_file(path)
        if "lock_version" in data:
            return self._locked(read_lock(path, data), str(path))
        saved = load_results(data, path)
        return Source(saved.source, saved=saved)

    def _folder(self, path: Path, source: Source) -> Source:
        if submitter := enclosing_submitter(path):
            org = public_name(submitter)
            within = "/".join((org, *Path(os.path.abspath(path)).relative_to(submitter).parts))
            files, findings = list_folder(path, f"{within}/")
            if within != org:
                files += list_folder(submitter / "systems", f"{org}/systems/")[0]
        if submitter and layout.find_cells([file.path for file in files]):
            source = replace(source, address=submitter.parent.as_posix())
        else:
            files, findings = list_folder(path)
        chosen, unread = select([file.path for file in files])
        left = (*warned_of(findings), *(file.path for file in files if file.path not in chosen))
        files = [file for file in files if file.path in chosen]
        limits.check_source(str(path), len(files), sum(file.size for file in files))
        return replace(source, files=tuple(files), findings=(*findings, *unread), unread=left)

    def _study(self, study: Study, depth: int) -> Source:
        declared = study.declared
        if depth > _DEEPEST_STUDY:
            raise InputError(f"{study.file}: its source leads back to itself. Name logs as the source.")
        if declared.source and not (study.lock and is_url(declared.source)):
            source = self.resolve(declared.source, study.file.parent, depth + 1)
            if study.lock:
                source = _held_to(source, study.lock, study.file)
        elif study.lock:
            source = self._locked(
                study.lock, study.name if study.file.parent == BUILT_IN else str(study.file)
            )
        else:
            parts = (*str(declared.commit).split("/"), *filter(None, declared.path.split("/")))
            source = self._github(TreeUrl(str(declared.repository), parts))
        if (source.saved or source.catalogued) and declared.groups:
            raise InputError(
                f"{study.file}: [[groups]] describes logs, not saved results. Use a [gpus] table."
            )
        origin = replace(source.origin, synthetic=source.origin.synthetic or declared.synthetic)
        return replace(source, origin=origin, studies=(*source.studies, study))

    def _locked(self, lock: Lock, name: str) -> Source:
        if self.import_from:
            import_files(lock, self.import_from, self.progress)
        fill_cache(lock, name, offline=self.offline, progress=self.progress)
        return cached_source(lock)

    def _github(self, url: TreeUrl) -> Source:
        if self.import_from:
            raise InputError(
                "--from needs hashes to check the files against. Name a study or a lock, not a URL."
            )
        lock = lock_github(url, offline=self.offline, progress=self.progress)
        source, retrieved = cached_source(lock), cache.recall("retrieved", f"{lock.repository}/{lock.commit}")
        return replace(source, origin=replace(source.origin, retrieved=retrieved))


def cached_source(lock: Lock) -> Source:
    origin = Origin(name=lock.name, repository=lock.repository, commit=lock.commit, path=lock.path or None)
    files = [
        SourceFile(file.path, cache.location(file.sha256), file.size, file.sha256) for file in lock.files
    ]
    address = f"{lock.repository}/{lock.path}/{lock.name}"
    findings = tuple(lock.findings)
    return Source(
        origin, tuple(files), lock=lock, findings=findings, unread=warned_of(findings), address=address
    )


def _held_to(source: Source, lock: Lock, study: Path) -> Source:
    """A local folder, narrowed to the lock's files and bound to their hashes."""
    if not source.files:
        raise InputError(
            f"{study}: a lock goes with a folder or a URL. Run `rcpscan fetch LOCK --from ARCHIVE`."
        )
    present = {file.path: file for file in source.files}
    for file in lock.files:
        if file.path not in present:
            raise FetchError(
                f"{study}: its source lacks {file.path}, which its lock names. Restore the file."
            )
    files = tuple(present.pop(file.path)._replace(sha256=file.sha256) for file in lock.files)
    unread = (Finding(code="not-read", message="Not read: not in the lock.", path=path) for path in present)
    findings = (*source.findings, *unread)
    return replace(source, files=files, findings=findings, unread=(*source.unread, *present), lock=lock)
