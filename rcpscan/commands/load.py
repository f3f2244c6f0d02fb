"""From named sources and settings to one dataset: the first step of every command."""

import os
from collections.abc import Collection, Mapping, Sequence
from copy import replace
from pathlib import Path
from typing import NamedTuple

from rcpscan.analysis.counts import (
    gap_keys,
    refuse_contradictions,
    refuse_other_count,
    refuse_regrouping,
    with_counts,
)
from rcpscan.commands.judging import combined, judged, measured, with_verdicts
from rcpscan.commands.pricing import with_prices
from rcpscan.errors import InputError
from rcpscan.files import Named
from rcpscan.logs.rounds import stated_round
from rcpscan.logs.sources import measurements_of, no_logs_in, read_source
from rcpscan.records.dataset import Dataset, Measurements
from rcpscan.records.settings import Scope, Settings
from rcpscan.rules.book import Publication, Rulebook
from rcpscan.settings.options import parse_options
from rcpscan.settings.precedence import layered, shared
from rcpscan.sources.places import Whereabouts
from rcpscan.sources.resolver import Resolver, Source, several
from rcpscan.store.projection import restore
from rcpscan.store.results import Results

Sources = Named | Sequence[Named]


class Loaded(NamedTuple):
    dataset: Dataset
    settings: Settings
    inputs: list[Path]
    """The local files and folders behind it, which must never be written to."""
    places: list[Whereabouts]
    saved: Results | None
    """The first saved results among the sources."""
    counts: dict[str, int]
    """The GPU counts that were asked for."""

    def judged(self, *, beside_results: bool = False) -> Loaded:
        dataset = judged(self.dataset, beside_results=beside_results)
        refuse_contradictions(dataset, self.counts)
        return self._replace(dataset=dataset)


def load(named: Sources, asked: Settings, resolver: Resolver, unapplied: Collection[str] = ()) -> Loaded:
    """The `unapplied` filters are left to the caller, in the settings."""
    everything = read(named, asked, resolver, unapplied=unapplied)
    loaded = everything.judged()
    return loaded._replace(
        settings=with_prices(loaded.settings, everything.dataset, loaded.dataset, resolver)
    )


def read(
    named: Sources,
    asked: Settings,
    resolver: Resolver,
    *,
    unapplied: Collection[str] = (),
    is_one_side: bool = False,
    baseline: Scope | None = None,
) -> Loaded:
    """Not yet narrowed or judged.

    The new side of a check takes its `baseline`'s scope where nothing else applies, and may hold no run.
    """
    sources = resolver.resolve_all(several(named))
    recorded, inherited = [], Settings(**vars(baseline or Scope()))
    parts: list[Measurements] = []
    places: list[Whereabouts] = []
    given: dict[str, int] = {}
    counts = dict(asked.gpus)
    # Among several sources, a bare count is meant for those that state none.
    filler = counts.pop("*", None) if len(sources) > 1 or is_one_side else None
    for source in sources:
        studies = [parse_options(study.options, study.file) for study in source.studies]
        own = replace(asked, gpus=_counts_for(source, counts, {each.origin.name for each in sources}))
        recorded.append(layered(source.saved.settings if source.saved else inherited, *studies))
        typed = layered(Settings(), *studies, own).scope
        scope, given = _overridden(recorded[-1].scope, own.scope), given | typed.gpus
        if source.saved:
            parts += _revised(restore(source.saved, resolver.book), typed)
        elif source.catalogued:
            present = {
                part.origin.name for part in parts if part.origin.catalogued and part.origin.scope == scope
            }
            wanted = [each for each in source.catalogued if each.name not in present]
            parts += _revised(from_catalogue(wanted, scope, resolver.book), scope)
        else:
            part = measurements_of(*read_source(source, scope, resolver), scope, resolver.book)
            if not (part.groups or (baseline and part.files)):
                raise no_logs_in(source, part)
            parts.append(measured(part, scope))
            places += [(part.files, source.logs)] if source.logs else []
    if filler and not is_one_side and not any(gap_keys(part.groups) for part in parts):
        refuse_other_count([group for part in parts for group in part.groups], "*", filler)
    parts = [_filled(part, filler) if filler else part for part in parts]
    dataset, settings = combined([_without(unapplied, part) for part in parts]), shared(recorded, asked)
    settings = replace(
        settings,
        filters=(layered(*recorded).filters if unapplied else {}) | settings.filters,
        # A folder's count is recorded as its source knows it, and never by a path of this machine.
        gpus=parts[0].origin.scope.gpus if len(parts) == 1 else {},
    )
    inputs = [path for source in sources for path in source.inputs]
    saved = next((each.saved for each in sources if each.saved), None)
    return Loaded(dataset, settings, inputs, places, saved, given)


def _overridden(older: Scope, newer: Scope) -> Scope:
    return layered(Settings(**vars(older)), Settings(**vars(newer))).scope


def _filled(part: Measurements, count: int) -> Measurements:
    counts, scope = dict.fromkeys(gap_keys(part.groups), count), part.origin.scope
    pairs = zip(part.groups, with_counts(part.groups, counts), strict=True)
    groups = [new if old.system.gpus is None else old for old, new in pairs]
    return part.with_scope(replace(scope, gpus=scope.gpus | counts), groups)


def _without(filters: Collection[str], part: Measurements) -> Measurements:
    kept = {name: values for name, values in part.origin.scope.filters.items() if name not in filters}
    return part.with_scope(replace(part.origin.scope, filters=kept), part.groups)


def _counts_for(source: Source, counts: Mapping[str, int], names: Collection[str]) -> dict[str, int]:
    """A folder or pattern may be typed as its path, as a path within its source, or by its name.

    `names` are those of all sources.
    """
    root = Path(os.path.realpath(source.logs[0])) if len(source.logs) == 1 else None
    own = {}
    for key, count in counts.items():
        path = Path(os.path.realpath(os.path.expanduser(key)))
        # Of a pattern, only the folders before the first star can be looked up.
        fixed = os.path.dirname(key.partition("*")[0]) if "*" in key else key
        is_path = os.path.exists(os.path.expanduser(fixed))
        is_within = bool(root and (root / fixed).exists())
        if root and is_path and path.is_relative_to(root):
            own["*" if path == root else path.relative_to(root).as_posix()] = count
        elif key == source.origin.name:
            own["*"] = count
        elif key in names and not is_within:
            continue
        elif not (is_path and (os.path.isabs(key) or (root and not is_within and not key.isdecimal()))):
            relative = key.replace("\\", "/").strip("/").removeprefix("./")
            own[path.name if os.path.isabs(key) else relative] = count
    return own


def from_catalogue(publications: Sequence[Publication], scope: Scope, book: Rulebook) -> list[Measurements]:
    from rcpscan.catalogue.tables import load_rounds

    models = {model for name in scope.filters.get("benchmark", []) for model in book.models_named(name)}
    return load_rounds(publications, book, models) if publications else []


def _revised(saved: Sequence[Measurements], asked: Scope) -> list[Measurements]:
    parts = []
    for part in saved:
        before = part.origin.scope
        scope = _overridden(before, asked)
        refuse_regrouping(part.groups, {key: n for key, n in asked.gpus.items() if before.gpus.get(key) != n})
        renamed = set(asked.filters.get("benchmark", [])) - set(before.filters.get("benchmark", []))
        text = next((text for text in sorted(renamed) if "=" in text), None)
        if text and not part.origin.catalogued:
            raise InputError(
                f"--benchmark {text}: saved results cannot be regrouped. Name the logs as the source."
            )
        groups = with_counts(part.groups, asked.gpus)
        for group in groups if scope.target != before.target else ():
            if group.rules.judged_at(scope.target, scope.direction).target_text != group.setup.target:
                raise InputError(
                    f"The saved results were judged at {group.setup.target}, and another target needs the "
                    "logs. Name the logs as the source, or leave out --target."
                )
        if scope.round != before.round and not all(group.published for group in groups):
            stated = stated_round(scope.round, "")
            groups = with_verdicts([each if each.published else each.in_round(*stated) for each in groups])
        parts.append(part.with_scope(scope, groups))
    return parts
