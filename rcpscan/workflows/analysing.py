"""From a named source and settings to results."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rcpscan.analysis.derive import derive
from rcpscan.analysis.filters import narrow
from rcpscan.analysis.rounds import choose_round
from rcpscan.analysis.verdicts import judge
from rcpscan.errors import InputError
from rcpscan.files import Named
from rcpscan.model.groups import Group
from rcpscan.model.results import Origin, Results
from rcpscan.model.settings import Settings
from rcpscan.parsing.benchmarks import find_benchmark
from rcpscan.progress import Progress, silent
from rcpscan.sources.layout import find_cells
from rcpscan.sources.options import parse_options
from rcpscan.sources.resolving import Resolver, Source
from rcpscan.sources.study import study_by_hash
from rcpscan.text import listed
from rcpscan.workflows.assembly import assemble_loose, assemble_round, shared_logs
from rcpscan.workflows.gathering import gather, is_benchmark
from rcpscan.workflows.reading import Reading


class Analysis(NamedTuple):
    results: Results
    source: Source


def analyse(
    named: Named, options: Mapping[str, Any], *, offline: bool = False, progress: Progress = silent
) -> Analysis:
    asked = parse_options(options)
    source = Resolver(is_benchmark, offline, progress).resolve(named)
    return Analysis(results_of(source, settings_for(source, asked), progress), source)


def settings_for(source: Source, asked: Settings) -> Settings:
    """What was asked outranks a study file, which outranks what saved results recorded."""
    settings = source.saved.settings if source.saved else Settings()
    for study in source.studies:
        settings = settings.overridden_by(parse_options(study.options, study.file))
    return settings.overridden_by(asked)


def results_of(source: Source, settings: Settings, progress: Progress) -> Results:
    if source.saved:
        return _revise(source.saved, settings)
    return results_from(gather(source, settings, progress), source, settings)


def results_from(
    readings: list[Reading], source: Source, settings: Settings, stated: Sequence[Group] = ()
) -> Results:
    """`stated` are a report's groups, for the facts that came from a path or a study file."""
    by_path = {reading.path: reading for reading in readings}
    cells = find_cells(by_path, is_benchmark)
    groups = (
        assemble_round(cells, by_path, source, settings)
        if cells
        else assemble_loose(by_path, source, settings)
    )
    if not groups:
        raise _no_logs(source, readings)
    reported = {group.id: group for group in stated}
    for group, _, findings in groups:
        for finding in findings:
            finding.group = group.id
        if group.id in reported:
            _adopt_statements(group, reported[group.id])
    used = [reading for reading in readings if cells or reading.runs or reading.json is not None]
    results = Results(
        source=_origin(source.origin, [reading.sha256 for reading in used]),
        settings=settings,
        groups=[each.group for each in groups],
        runs=[run for each in groups for run in each.runs],
        findings=[
            *source.findings,
            *(finding for reading in readings for finding in reading.findings),
            *(finding for each in groups for finding in each.findings),
            *shared_logs(groups),
        ],
        files=[reading.record for reading in used],
    )
    narrow(results, settings.filters)
    _check_target({group.benchmark for group in results.groups}, settings, results.is_round)
    if results.is_round:
        judge(results)
    derive(results)
    return results


def _no_logs(source: Source, readings: list[Reading]) -> InputError:
    advice = "A log is UTF-8 text with :::MLLOG lines; name a log, or a folder or archive that holds some."
    if any(reading.is_pointer for reading in readings):
        advice = "Its files are Git LFS pointers: read a clone after `git lfs pull`."
    where = source.inputs[0] if source.inputs else source.origin.name
    return InputError(f"{where}: no MLPerf training logs found. {advice}")


def _adopt_statements(group: Group, reported: Group) -> None:
    group.round, group.round_origin = reported.round, reported.round_origin
    if not group.is_result:
        group.accelerator = reported.accelerator
        if group.gpus_origin != reported.gpus_origin:
            group.gpus, group.gpus_origin = reported.gpus, reported.gpus_origin


def _origin(origin: Origin, hashes: list[str]) -> Origin:
    """Logs that a built-in lock knows are that study's, wherever they were read from."""
    studies = [study_by_hash().get(sha256) for sha256 in hashes]
    origin.synthetic |= any(study and study.declared.synthetic for study in studies)
    study = studies[0]
    if not study or not study.lock or any(other is not study for other in studies):
        return origin
    if origin.commit not in (None, study.lock.commit):
        return origin
    return Origin(
        name=study.name,
        study=study.name,
        repository=study.lock.repository,
        commit=study.lock.commit,
        path=study.lock.path or None,
        synthetic=origin.synthetic,
        logs_absent=len(study.lock.files) - len(set(hashes)),
    )


def _check_target(names: set[str], settings: Settings, is_round: bool) -> None:
    benchmarks = [find_benchmark(name) for name in sorted(names)]
    first = benchmarks[0]
    if settings.target is not None and len({benchmark.family for benchmark in benchmarks}) > 1:
        raise InputError(
            f"--target fits one benchmark, and the source has {listed(sorted(names))}. Add --benchmark."
        )
    if settings.target is not None and len(first.targets) > 1:
        raise InputError(
            f"--target: {first.name} is judged by two metrics ({first.target_text}). Leave it out."
        )
    if settings.direction and len(first.targets) == 1 and len(benchmarks) == 1:
        own = "lower" if first.targets[0].comparison == "<=" else "higher"
        if own != settings.direction:
            raise InputError(f"--direction: for {first.name}, {own} is better. Leave it out.")
    if not is_round and not any(
        each.judged_at(settings.target, settings.direction).targets for each in benchmarks
    ):
        raise InputError(
            f"Unknown benchmark {listed(sorted(names))}: rcpscan does not know its quality target. "
            "Give it with --target VALUE --direction higher (or lower)."
        )


def _revise(saved: Results, settings: Settings) -> Results:
    if settings == saved.settings:
        return saved
    for group in saved.groups:
        asked = find_benchmark(group.benchmark).judged_at(settings.target, settings.direction).target_text
        if settings.target != saved.settings.target and asked != group.target:
            raise InputError(
                f"The saved results were judged at {group.target}, and another target needs the logs. "
                "Name the logs as the source, or leave out --target."
            )
    is_new_round = settings.round != saved.settings.round
    narrow(
        saved,
        {
            name: wanted
            for name, wanted in settings.filters.items()
            if wanted != saved.settings.filters.get(name)
        },
    )
    saved.settings = settings
    if is_new_round:
        for group in saved.groups:
            group.round, group.round_origin = choose_round(settings.round, "", [])
        if saved.is_round:
            judge(saved)
    derive(saved)
    return saved
