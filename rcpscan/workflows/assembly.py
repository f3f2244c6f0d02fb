"""From the files that were read to groups of runs."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from rcpscan.analysis import scores
from rcpscan.analysis.groups import summarise, without_duplicates
from rcpscan.analysis.rounds import choose_round
from rcpscan.analysis.runs import Measured
from rcpscan.errors import InputError
from rcpscan.model.base import Finding
from rcpscan.model.groups import Group
from rcpscan.model.runs import Run
from rcpscan.model.settings import Settings
from rcpscan.parsing.benchmarks import Benchmark, find_benchmark
from rcpscan.parsing.systems import read_scaling_factor, read_system
from rcpscan.sources import layout
from rcpscan.sources.layout import Cell
from rcpscan.sources.resolving import Source
from rcpscan.sources.study import Study, study_by_hash
from rcpscan.text import counted, listed, words
from rcpscan.workflows.reading import Reading

T = TypeVar("T")


class Assembled(NamedTuple):
    group: Group
    runs: list[Run]
    findings: list[Finding]


def assemble_loose(readings: Mapping[str, Reading], source: Source, settings: Settings) -> list[Assembled]:
    """Groups by what the logs say, never by their folders."""
    alike: dict[str, list[Measured]] = defaultdict(list)
    for reading in readings.values():
        for measured in reading.runs:
            run = measured.run
            alike[f"{run.benchmark}/{run.platform or '-'}/{run.batch_size or '-'}"].append(measured)
    groups = []
    for key, members in alike.items():
        first = members[0].run
        round_name = choose_round(settings.round, source.address, [first.benchmark])
        assembled = _assemble(key, first.benchmark, members, round_name, settings, readings)
        _add_facts(assembled, source.studies)
        folders = {posixpath.dirname(member.run.path) for member in members}
        is_submission = len(folders) == 1 and all(layout.is_result_name(run.path) for run in assembled.runs)
        if is_submission and any(run.status for run in assembled.runs):
            scaling = posixpath.join(folders.pop(), "scaling.json")
            _score(assembled, members, 0, readings.get(scaling))
        groups.append(assembled)
    return groups


def assemble_round(
    cells: list[Cell], readings: Mapping[str, Reading], source: Source, settings: Settings
) -> list[Assembled]:
    benchmarks = defaultdict(set)
    for cell in cells:
        benchmarks[posixpath.dirname(cell.org_folder)].add(cell.benchmark)
    rounds = {
        root: choose_round(settings.round, f"{source.address}/{root}", names)
        for root, names in benchmarks.items()
    }
    groups = []
    for cell in cells:
        logs = [readings[path] for path in cell.results]
        benchmark = _benchmark_of(cell, logs)
        for log in logs:
            _keep_own_runs(log, benchmark)
        members = [measured for log in logs for measured in log.runs]
        if not members:
            continue
        round_name = rounds[posixpath.dirname(cell.org_folder)]
        assembled = _assemble(cell.folder, benchmark.name, members, round_name, settings, readings)
        _describe_system(assembled, cell, readings.get(cell.system_file or ""))
        if any(log.is_pointer for log in logs):
            assembled.group.runs_slowest = 0
            assembled.findings.append(
                Finding(code="no-score", message="No score: some logs are LFS pointers.")
            )
        else:
            kept = _score(
                assembled, members, sum(not log.runs for log in logs), readings.get(cell.scaling_file or "")
            )
            if cell.power:
                power = {
                    run.path: {path: watts for path in paths if (watts := readings[path].power)}
                    for run in kept
                    if (paths := cell.power.get(layout.file_name(run.path).partition(".")[0]))
                }
                assembled.findings.extend(scores.add_energy(assembled.group, kept, power))
        groups.append(assembled)
    return groups


def _benchmark_of(cell: Cell, logs: list[Reading]) -> Benchmark:
    """The folder's, unless its logs all name other benchmarks."""
    named = find_benchmark(cell.benchmark)
    logged = [find_benchmark(measured.run.benchmark) for log in logs for measured in log.runs]
    return logged[0] if logged and all(each.family != named.family for each in logged) else named


def _keep_own_runs(log: Reading, benchmark: Benchmark) -> None:
    for run in (measured.run for measured in log.runs):
        # A round's report has no use for curves and nearby targets, and thousands of runs.
        run.curve, run.minutes_at_targets = [], {}
        if find_benchmark(run.benchmark).family != benchmark.family:
            message = (
                f"A log of {run.benchmark} among {benchmark.name} results; it counts as the slowest run."
            )
            log.findings.append(
                Finding(code="wrong-benchmark", severity="error", message=message, path=log.path)
            )
            log.runs = []


def _assemble(
    key: str,
    benchmark: str,
    members: list[Measured],
    round_name: tuple[str | None, str | None],
    settings: Settings,
    readings: Mapping[str, Reading],
) -> Assembled:
    distinct, duplicates = without_duplicates(members)
    runs = [member.run for member in distinct]
    for run in runs:
        run.group = key
    group, findings = summarise(
        distinct,
        id=key,
        benchmark=benchmark,
        target=find_benchmark(benchmark).judged_at(settings.target, settings.direction).target_text,
        platform=_sole(run.platform for run in runs),
        batch_size=_sole(run.batch_size for run in runs),
        org=_sole(member.org for member in distinct),
        division=_sole(member.division for member in distinct),
        round=round_name[0],
        round_origin=round_name[1],
    )
    for path in dict.fromkeys(member.run.path for member in members):
        findings += readings[path].findings
        readings[path].findings = []
    if group.target is None:
        message = (
            f"Unknown benchmark {benchmark}: give its target with --benchmark, --target and --direction."
        )
        findings.append(Finding(code="unknown-benchmark", message=message))
    return Assembled(group, runs, findings + duplicates)


def _sole(values: Iterable[T | None]) -> T | None:
    known = {value for value in values if value is not None}
    return known.pop() if len(known) == 1 else None


def _add_facts(assembled: Assembled, studies: list[Study]) -> None:
    group, runs, findings = assembled
    by_hash = study_by_hash()
    recognised = [by_hash[run.sha256] for run in runs if run.sha256 in by_hash]
    for study in [*recognised[:1], *studies]:
        for facts in study.declared.groups:
            if facts.batch_size in (None, group.batch_size) and facts.platform in (None, group.platform):
                group.accelerator = facts.accelerator or group.accelerator
                if facts.gpus:
                    group.gpus, group.gpus_origin = facts.gpus, facts.origin
    if 0 < len(recognised) < len(runs):
        message = (
            f"The GPU count is that of the study {recognised[0].name}, whose lock lacks "
            f"{counted(len(runs) - len(recognised), 'log')} of this platform and batch size."
        )
        findings.append(Finding(code="partly-locked", message=message))


def _describe_system(assembled: Assembled, cell: Cell, reading: Reading | None) -> None:
    group, _, findings = assembled
    group.system = cell.system
    system = _from_json(reading, read_system, "no accelerator count", findings)
    group.org = layout.file_name(cell.org_folder) or (system and system.submitter) or group.org or "unnamed"
    if reading is None:
        message = f"No system file, so no accelerator count. Add systems/{cell.system}.json beside results/."
        findings.append(Finding(code="no-system-file", message=message))
    if system is None:
        return
    division = " ".join(sorted(words(system.division or ""))) or group.division
    if group.division not in (None, division):
        message = (
            f"The system file says {division} division and the logs say {group.division}; the file is used."
        )
        findings.append(Finding(code="division-differs", message=message))
    group.division, group.availability = division, system.availability
    group.gpus, group.gpus_origin = system.number_of_nodes * system.accelerators_per_node, "system file"
    group.accelerator, group.accelerators_per_node = (
        system.accelerator_model_name,
        system.accelerators_per_node,
    )
    group.cpu, group.framework = system.host_processor_model_name, system.framework
    group.system_name, group.system_fingerprint = system.system_name, system.fingerprint


def _score(
    assembled: Assembled, members: list[Measured], unreadable: int, scaling: Reading | None
) -> list[Run]:
    group, _, findings = assembled
    factor = _from_json(scaling, read_scaling_factor, "no scaled score", findings) if scaling else 1.0
    runs = [member.run for member in members]
    kept, notes = scores.score(group, runs, unreadable, find_benchmark(group.benchmark), factor)
    findings.extend(notes)
    return kept


def _from_json(
    reading: Reading | None, read: Callable[[bytes, str], Any], loss: str, findings: list[Finding]
) -> Any:
    """One submitter's broken file must not stop the analysis of a round."""
    if reading is None or reading.json is None:
        return None
    try:
        return read(reading.json, reading.path)
    except InputError as error:
        message = f"Unusable, so there is {loss}: {str(error).removeprefix(f'{reading.path}: ')}"
        findings.append(Finding(code="bad-json", severity="error", message=message, path=reading.path))
        return None


def shared_logs(groups: list[Assembled]) -> list[Finding]:
    """Results that rest on the same runs are no independent evidence."""
    owners: dict[object, dict[str, None]] = defaultdict(dict)
    for _, runs, _ in groups:
        for run in runs:
            identity = (run.seed, run.started_ms, run.fingerprint) if run.started_ms else run.sha256
            owners[identity][run.group] = None
    shared: dict[tuple[str, ...], int] = defaultdict(int)
    for keys in owners.values():
        shared[tuple(keys)] += 1
    return [
        Finding(
            code="shared-logs",
            message=(
                f"Shares {counted(count, 'run')} with "
                f"{listed((other for other in keys[:4] if other != key), 3)}."
            ),
            group=key,
        )
        for keys, count in shared.items()
        if len(keys) > 1
        for key in keys
    ]
