"""From named sources and settings to one dataset: the first step of every command."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rcpscan.analysis.company import among
from rcpscan.analysis.counts import (
    gap_keys,
    refuse_contradictions,
    refuse_other_count,
    refuse_regrouping,
    with_counts,
)
from rcpscan.analysis.filters import narrowed
from rcpscan.analysis.rcp import judged
from rcpscan.errors import InputError
from rcpscan.files import Named
from rcpscan.logs.published import is_reviewed
from rcpscan.logs.rounds import stated_round
from rcpscan.logs.runs import UNNAMED_BENCHMARK
from rcpscan.logs.sources import measurements_of, read_source
from rcpscan.records.convergence import OwnTable
from rcpscan.records.dataset import Dataset, Measurements
from rcpscan.records.groups import Group
from rcpscan.records.settings import Scope, Settings
from rcpscan.rules.benchmarks import models_named, possible_rounds
from rcpscan.rules.publications import Publication
from rcpscan.settings.options import parse_options
from rcpscan.settings.precedence import layered, shared
from rcpscan.sources.places import Place
from rcpscan.sources.resolver import Resolver, Source, several
from rcpscan.store.projection import restore
from rcpscan.text import listed

Sources = Named | Sequence[Named]


class Loaded(NamedTuple):
    dataset: Dataset
    settings: Settings
    inputs: list[Path]
    """The local files and folders behind it, which must never be written to."""
    places: list[Place]


def load(
    named: Sources,
    asked: Settings,
    resolver: Resolver,
    inherited: Settings | None = None,
    *,
    unapplied: Collection[str] = (),
    is_one_side: bool = False,
) -> Loaded:
    """`inherited` applies to logs where nothing else does; saved results keep what they recorded.

    The `unapplied` filters are left to the caller, in the settings.
    """
    sources = resolver.resolve_all(several(named))
    recorded, parts = [], []
    places: list[Place] = []
    given: dict[str, int] = {}
    counts = dict(asked.gpus)
    # Among several sources, a bare count is meant for those that state none.
    filler = counts.pop("*", None) if len(sources) > 1 or is_one_side else None
    for source in sources:
        studies = [parse_options(study.options, study.file) for study in source.studies]
        own = asked.but(gpus=_counts_for(source, counts, {each.origin.name for each in sources}))
        given |= layered(Settings(), *studies, own).gpus
        if source.saved:
            recorded.append(layered(source.saved.settings, *studies))
            parts += _revised(restore(source.saved), layered(Settings(), *studies, own).scope)
        elif source.catalogued:
            recorded.append(layered(inherited or Settings(), *studies))
            scope = layered(Settings(**vars(recorded[-1].scope)), own).scope
            wanted = [
                each
                for each in source.catalogued
                if each.name not in {part.origin.name for part in parts if part.origin.catalogued}
            ]
            parts += _revised(from_catalogue(wanted, scope), scope)
        else:
            recorded.append(layered(inherited or Settings(), *studies))
            scope = layered(Settings(**vars(recorded[-1].scope)), own).scope
            parts.append(
                measured(measurements_of(*read_source(source, scope, resolver.progress), scope), scope)
            )
            places += [(parts[-1].files, source.logs)] if source.logs else []
    if filler and not is_one_side and not any(gap_keys(part.groups) for part in parts):
        refuse_other_count([group for part in parts for group in part.groups], "*", filler)
    parts = _filled(parts, filler) if filler else parts
    inputs = [path for source in sources for path in source.inputs]
    settings = shared(recorded, asked)
    settings = settings.but(filters=(layered(*recorded).filters if unapplied else {}) | settings.filters)
    dataset = combined([_without(unapplied, part) for part in parts])
    refuse_contradictions(dataset, given)
    # A folder's count is recorded as its source knows it, and never by a path of this machine.
    return Loaded(
        dataset, settings.but(gpus=parts[0].origin.scope.gpus if len(parts) == 1 else {}), inputs, places
    )


def _filled(parts: Sequence[Measurements], count: int) -> list[Measurements]:
    gaps = [dict.fromkeys(gap_keys(part.groups), count) for part in parts]
    return [
        part._replace(
            origin=part.origin.but(scope=part.origin.scope.but(gpus=part.origin.scope.gpus | counts)),
            groups=tuple(
                new if old.system.gpus is None else old
                for old, new in zip(part.groups, with_counts(part.groups, counts), strict=True)
            ),
        )
        for part, counts in zip(parts, gaps, strict=True)
    ]


def _without(filters: Collection[str], part: Measurements) -> Measurements:
    scope = part.origin.scope
    kept = {name: values for name, values in scope.filters.items() if name not in filters}
    return part._replace(origin=part.origin.but(scope=scope.but(filters=kept)))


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
            own[
                key.replace("\\", "/").strip("/").removeprefix("./") if not os.path.isabs(key) else path.name
            ] = count
    return own


def measured(part: Measurements, scope: Scope) -> Measurements:
    """Fresh from the logs, with the user's counts and the RCP verdict of every scored group."""
    groups = with_counts(part.groups, scope.gpus)
    return part._replace(origin=part.origin.but(scope=scope), groups=with_verdicts(groups))


def with_verdicts(
    groups: Sequence[Group], own: OwnTable | None = None, *, everyone: bool = False
) -> tuple[Group, ...]:
    open_rounds = possible_rounds(group.rules for group in groups if not group.rules.round)
    return tuple(
        judged(group, open_rounds, own, is_reviewed=is_reviewed(group))
        if everyone or group.score.scored
        else group
        for group in groups
    )


def combined(parts: Sequence[Measurements]) -> Dataset:
    named: dict[str, Measurements] = {}
    for part in parts:
        name = part.origin.id or part.origin.name
        numbered = (f"{name} ({number})" if number > 1 else name for number in range(1, len(parts) + 1))
        key = next(each for each in numbered if each not in named)
        prefix = f"{key}/" if len(parts) > 1 else ""
        groups = tuple(replace(group, id=prefix + group.id, source=key) for group in part.groups)
        named[key] = part._replace(origin=part.origin.but(id=key), groups=groups)
    dataset = Dataset(tuple(named.values()))
    filters = {key: part.origin.scope.filters for key, part in named.items()}
    dataset = dataset.with_groups(narrowed(dataset.groups, filters))
    for part in dataset.sources:
        if part.groups:
            _check_target(part.groups, part.origin.scope)
    return dataset.with_groups(among(dataset.groups, dataset.groups))


def from_catalogue(publications: Sequence[Publication], scope: Scope) -> list[Measurements]:
    from rcpscan.catalogue.tables import load_rounds

    models = {model for name in scope.filters.get("benchmark", []) for model in models_named(name)}
    return load_rounds(publications, models) if publications else []


def _revised(saved: Sequence[Measurements], asked: Scope) -> list[Measurements]:
    parts = []
    for part in saved:
        before = part.origin.scope
        scope = layered(Settings(**vars(before)), Settings(**vars(asked))).scope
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
                    "logs. "
                    "Name the logs as the source, or leave out --target."
                )
        if scope.round != before.round and not all(group.published for group in groups):
            moved = [
                each if each.published else in_round(each, *stated_round(scope.round, "")) for each in groups
            ]
            groups = with_verdicts(moved)
        parts.append(part._replace(origin=part.origin.but(scope=scope), groups=groups))
    return parts


def in_round(group: Group, name: str | None, origin: str | None) -> Group:
    return replace(group, rules=group.rules.in_round(name), setup=group.setup.but(round_origin=origin))


def _check_target(groups: Sequence[Group], scope: Scope) -> None:
    names, first = listed(sorted({group.rules.name for group in groups})), groups[0].rules
    is_one = len({group.rules.model for group in groups}) == 1
    if scope.target is not None and not is_one:
        raise InputError(f"--target fits one benchmark, and the source has {names}. Add --benchmark.")
    if scope.target is not None and len(first.targets) > 1:
        raise InputError(
            f"--target: {first.name} is judged by two metrics ({first.target_text}). Leave it out."
        )
    if scope.direction and len(first.targets) == 1 and is_one:
        own = "lower" if first.targets[0].comparison == "<=" else "higher"
        if own != scope.direction:
            raise InputError(f"--direction: for {first.name}, {own} is better. Leave it out.")
    is_judged = any(group.setup.target or group.kind == "submission" for group in groups)
    if not is_judged and any(run.evaluations for group in groups for run in group.runs):
        unknown = (
            "The logs have no submission_benchmark"
            if names == UNNAMED_BENCHMARK
            else f"Unknown benchmark {names}"
        )
        raise InputError(
            f"{unknown}, so the quality target is unknown. Say which it is with --benchmark "
            f"{first.name}=NAME, "
            "or give --target VALUE --direction higher (or lower)."
        )
