"""From what a command read to the record of it that its report keeps."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from rcpscan.analysis.contests import analyse
from rcpscan.commands.load import Loaded
from rcpscan.document.blocks import Document
from rcpscan.records.base import Record
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.records.settings import Settings
from rcpscan.sources.places import remember_places
from rcpscan.sources.resolver import Resolver
from rcpscan.store.inputs import INPUTS, Inputs, RecordedSource, Side, Stated
from rcpscan.store.json import dump
from rcpscan.store.projection import project, restore
from rcpscan.store.results import Results

if TYPE_CHECKING:
    from rcpscan.writers.folder import Destination, Written


def saved_behind(loaded: Loaded, resolver: Resolver) -> Results | None:
    """The first saved results among what was named."""
    files = (path for path in loaded.inputs if path.suffix.lower() in (".json", ".lock"))
    return next(filter(None, (resolver.resolve(path).saved for path in files)), None)


def side_of(loaded: Loaded, resolver: Resolver) -> Side:
    saved = saved_behind(loaded, resolver)
    if saved is None:
        return Side(sources=recorded(loaded.dataset))
    # The measurements alone: the saved prices and deadline are not this report's to publish.
    results = project(analyse(loaded.dataset, Settings(**vars(loaded.settings.scope))))
    return Side(saved=results.but(generator=saved.generator))


def recorded(dataset: Dataset) -> list[RecordedSource]:
    sources = []
    for part in dataset.sources:
        prefix = f"{part.origin.id}/" if len(dataset.sources) > 1 else ""
        groups = {group.id.removeprefix(prefix): _stated(group) for group in part.groups}
        sources.append(RecordedSource(origin=part.origin, files=list(part.files), groups=groups))
    return sources


def dataset_of(results: Results) -> Dataset:
    """The measurements just as they were saved: not filtered or judged again."""
    parts = []
    for part in restore(results):
        prefix = results.prefix_of(part.origin)
        groups = (replace(group, id=prefix + group.id, source=part.origin.id) for group in part.groups)
        parts.append(part._replace(groups=tuple(groups)))
    return Dataset(tuple(parts))


def _stated(group: Group) -> Stated:
    return Stated(
        round=group.rules.round,
        round_origin=group.setup.round_origin,
        accelerator=group.system.accelerator,
        gpus=group.system.gpus,
        gpus_origin=group.system.gpus_origin,
        kind=group.kind,
        scaling_origin=group.score.scaling_origin,
    )


def write_with_inputs(
    destination: Destination,
    kind: str,
    document: Document,
    results: Record,
    sides: Mapping[str, Loaded],
    resolver: Resolver,
) -> Written:
    """A report whose figures are in KIND.json, with what `verify` needs to read each side again."""
    inputs = Inputs(sides={name: side_of(side, resolver) for name, side in sides.items()})
    data = {f"{kind}.json": dump(results), INPUTS: dump(inputs)}
    written = destination.write(
        document, data, kind, [path for side in sides.values() for path in side.inputs]
    )
    remember_places(place for side in sides.values() for place in side.places)
    return written
