"""The evaluations, blocks and settings behind results, whose logs are found and read again."""

from collections.abc import Sequence
from pathlib import Path

from rcpscan.commands.recording import dataset_of
from rcpscan.errors import FetchError, InputError
from rcpscan.logs.timelines import attempts_in, files_of, timelines_of
from rcpscan.records.base import FileRecord
from rcpscan.records.dataset import Measurements
from rcpscan.records.timelines import Timelines
from rcpscan.sources.places import Whereabouts, find_logs
from rcpscan.sources.resolver import Resolver, Source
from rcpscan.store.inputs import RecordedSource
from rcpscan.store.results import Results


def timelines(results: Results, places: Sequence[Whereabouts], resolver: Resolver) -> Timelines:
    rows = Timelines([], [], [])
    for part in dataset_of(results, resolver.book).sources:
        if not (files := files_of(part.groups, part.files)):
            continue
        attempts = attempts_in(_source(part, files, places, resolver), files, resolver)
        if changed := [file.path for file in files if file.sha256 not in attempts]:
            raise InputError(
                f"{part.origin.id}: {changed[0]} has changed or gone since it was measured. Summarise the "
                "logs again."
            )
        more = timelines_of(
            part.groups, files, attempts, part.origin.scope, part.origin.prefix_among(results.sources)
        )
        rows.evaluations.extend(more.evaluations)
        rows.blocks.extend(more.blocks)
        rows.settings.extend(more.settings)
    return rows


def _source(
    part: Measurements, files: list[FileRecord], places: Sequence[Whereabouts], resolver: Resolver
) -> Source:
    origin, hashes = part.origin, {file.sha256 for file in files}
    for held, paths in places:
        if hashes <= {file.sha256 for file in held}:
            return resolver.resolve_all(paths)[0]
    # Local logs are remembered by all their hashes; of a repository, only the runs' are fetched.
    recorded = RecordedSource(
        origin=origin, files=files if origin.repository else list(part.files), groups={}
    )
    try:
        return find_logs(recorded, Path(origin.id), resolver)
    except InputError:
        raise InputError(
            f"{origin.id}: these frames need the logs, which saved results do not hold. Name the logs as "
            "the source."
        ) from None
    except FetchError as error:
        if not resolver.offline:
            raise
        raise FetchError(
            f"{origin.id}: these frames need its logs, which the cache lacks. Leave out offline=True to "
            f"download them, or name a clone of {origin.repository} as the source."
        ) from error
