"""From measurements to a dataset whose groups have their standing, which every command then reads."""

from collections.abc import Iterator, Mapping, Sequence
from copy import replace

from rcpscan.analysis.company import among_results
from rcpscan.analysis.counts import with_counts
from rcpscan.analysis.filters import narrowed
from rcpscan.analysis.judge.handed_in import Package
from rcpscan.analysis.judge.rcp import tested
from rcpscan.analysis.judge.reasons import reasons_of
from rcpscan.analysis.repeats import counted_once
from rcpscan.catalogue.index import published_in
from rcpscan.errors import InputError
from rcpscan.logs.runs import UNNAMED_BENCHMARK
from rcpscan.records.convergence import OwnTable
from rcpscan.records.dataset import Dataset, Measurements
from rcpscan.records.groups import Group
from rcpscan.records.settings import Scope
from rcpscan.reports.reasons import worded
from rcpscan.rules.benchmarks import possible_rounds
from rcpscan.rules.book import Rulebook
from rcpscan.sources.study import study_by_fingerprint, study_by_hash
from rcpscan.text import listed


def measured(part: Measurements, scope: Scope) -> Measurements:
    """Fresh from the logs, with the user's counts and the RCP verdict of every scored group."""
    return part.with_scope(scope, with_verdicts(with_counts(part.groups, scope.gpus)))


def with_verdicts(
    groups: Sequence[Group], own: OwnTable | None = None, *, everyone: bool = False
) -> tuple[Group, ...]:
    open_rounds = possible_rounds(group.rules for group in groups if not group.rules.round)
    return tuple(
        tested(group, open_rounds, own) if everyone or group.score.scored else group for group in groups
    )


def combined(parts: Sequence[Measurements]) -> Dataset:
    """Each source and each group under a name of its own."""
    named: dict[str, Measurements] = {}
    for part in parts:
        name = part.origin.id or part.origin.name
        numbered = (f"{name} ({number})" if number > 1 else name for number in range(1, len(parts) + 1))
        origin = replace(part.origin, id=next(each for each in numbered if each not in named))
        prefix = origin.prefix_among(parts)
        groups = tuple(replace(group, id=prefix + group.id, source=origin.id) for group in part.groups)
        named[origin.id] = part._replace(origin=origin, groups=groups)
    return Dataset(tuple(named.values()))


def judged(dataset: Dataset, *, beside_results: bool = False) -> Dataset:
    """The groups that pass their filters, each once. A check's other side may be what holds results."""
    dataset = dataset.with_groups(narrowed(dataset, beside_results=beside_results))
    for part in dataset.sources:
        if part.groups:
            _check_target(part.groups, part.origin.scope)
    built_in = {part.origin.id for part in dataset.sources if part.origin.catalogued}
    return with_reasons(dataset.with_groups(among_results(counted_once(dataset.groups, built_in))))


def with_reasons(dataset: Dataset) -> Dataset:
    return dataset.with_groups(
        [replace(group, reasons=tuple(worded(reasons_of(group)))) for group in dataset.groups]
    )


def package_of(
    dataset: Dataset, book: Rulebook, filters: Mapping[str, list[str]], bid: Sequence[Group] = ()
) -> Package:
    """A vendor's logs, with where the runs that are not new are from."""
    offered = {mark: "the bid" for group in bid for run in group.runs for mark in run.marks}
    return Package(dataset, dict(_public_runs(dataset, book)) | offered, filters)


def _public_runs(dataset: Dataset, book: Rulebook) -> Iterator[tuple[str, str]]:
    for part in dataset.sources:
        repository = part.origin.repository or ""
        for mark in (mark for group in part.groups for run in group.runs for mark in run.marks):
            study = study_by_hash().get(mark)
            if rounds := published_in(mark, book):
                yield mark, f"the published round {rounds[0].name}"
            elif name := study.name if study else study_by_fingerprint().get(mark):
                yield mark, f"the study {name}"
            elif repository.casefold().startswith("mlcommons/"):
                yield mark, f"the published {repository}"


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
            f"{first.name}=NAME, or give --target VALUE --direction higher (or lower)."
        )
