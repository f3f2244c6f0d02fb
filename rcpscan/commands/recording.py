"""From what a command read to the record of it that its report keeps."""

from collections.abc import Callable, Mapping
from copy import replace

from rcpscan.analysis.contests import analyse
from rcpscan.commands.judging import combined, with_reasons
from rcpscan.commands.load import Loaded
from rcpscan.document.blocks import Document
from rcpscan.records.base import Record
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.records.settings import Settings
from rcpscan.rules.book import Rulebook
from rcpscan.sources.places import remember_places
from rcpscan.store.inputs import INPUTS, Inputs, RecordedSide, RecordedSource, Stated
from rcpscan.store.json import dump
from rcpscan.store.projection import restore
from rcpscan.store.results import Results
from rcpscan.writers.folder import Destination, Written


def _side_of(loaded: Loaded) -> RecordedSide:
    if loaded.saved is None:
        return RecordedSide(sources=recorded(loaded.dataset))
    # The measurements alone: the saved prices and deadline are not this report's to publish.
    results = analyse(loaded.dataset, Settings(**vars(loaded.settings.scope)))
    return RecordedSide(saved=replace(results, generator=loaded.saved.generator))


def recorded(dataset: Dataset) -> list[RecordedSource]:
    sources = []
    for part in dataset.sources:
        prefix = part.origin.prefix_among(dataset.sources)
        groups = {group.id.removeprefix(prefix): _stated(group) for group in part.groups}
        sources.append(RecordedSource(origin=part.origin, files=list(part.files), groups=groups))
    return sources


def dataset_of(results: Results, book: Rulebook) -> Dataset:
    """The measurements just as they were saved: not filtered or tested again."""
    return with_reasons(combined(restore(results, book)))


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


def written[R: Record](
    results: R,
    kind: str,
    compose: Callable[[R], Document],
    sides: Mapping[str, Loaded],
    to: Destination | None,
) -> Written | None:
    """A report whose figures are in KIND.json, with what `verify` needs to read each side again."""
    if to is None:
        return None
    inputs = Inputs(sides={name: _side_of(side) for name, side in sides.items()})
    data = {f"{kind}.json": dump(results), INPUTS: dump(inputs)}
    report = to.write(compose(results), data, kind, [path for side in sides.values() for path in side.inputs])
    remember_places((place for side in sides.values() for place in side.places), report.folder)
    return report
