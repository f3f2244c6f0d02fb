"""From the records of an analysis to the rows of results.json, and from those rows back to measurements."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from rcpscan.records.base import FileRecord, Finding
from rcpscan.records.choices import Analysis, Standing, Step
from rcpscan.records.convergence import Convergence
from rcpscan.records.dataset import Dataset, Measurements
from rcpscan.records.groups import Group, Score, Setup, Statistics, System
from rcpscan.records.runs import Run
from rcpscan.store.notices import notices_of, suite_of
from rcpscan.store.results import GENERATOR, GroupRow, MeasuredRow, Results
from rcpscan.text import counted, listed

_URGENCY = {"error": 0, "warning": 1, "info": 2}


def project(analysis: Analysis) -> Results:
    dataset, prefixes = analysis.dataset, _prefixes(analysis.dataset)
    recommended = {decision.recommended for decision in analysis.decisions}
    deadline = analysis.settings.deadline_minutes
    return Results.model_construct(
        schema_version=2,
        generator=GENERATOR,
        subtitle=_subtitle(dataset.groups),
        notices=notices_of(dataset),
        source=dataset.sources[0].origin,
        sources=[source.origin for source in dataset.sources],
        settings=analysis.settings,
        groups=[_row(each, deadline, each.group.id in recommended) for each in analysis.standings],
        series=analysis.series,
        decisions=analysis.decisions,
        findings=in_order([*findings_of(dataset), *analysis.findings]),
        runs=[
            run.but(group=group.id, path=prefixes[group.source] + run.path)
            for group in (standing.group for standing in analysis.standings)
            for run in group.runs
        ],
        files=[file for each in dataset.sources for file in _under(prefixes[each.origin.id], each.files)],
    )


def _subtitle(groups: Sequence[Group]) -> str:
    by = listed(sorted({group.system.org for group in groups if group.system.org}), 3)
    machines = (
        group.system.accelerator or group.setup.platform for group in groups if group.kind != "submission"
    )
    on = (
        listed(sorted(set(filter(None, machines))), 3)
        if all(group.kind != "submission" for group in groups)
        else ""
    )
    runs = counted(sum(len(group.runs) for group in groups), "run")
    return (
        f"Unverified {suite_of(groups, 3)}: "
        f"{' '.join(filter(None, [runs, by and f'by {by}', on and f'on {on}']))}."
    )


def findings_of(dataset: Dataset) -> list[Finding]:
    findings = []
    for source, prefix in zip(dataset.sources, _prefixes(dataset).values(), strict=True):
        # One that names no file still has to name its source.
        placed = (each.but(path=source.origin.id) for each in source.findings if prefix and not each.path)
        findings += [*placed, *_under(prefix, [each for each in source.findings if each.path or not prefix])]
        for group in source.groups:
            own = _under(prefix, [*group.findings, *group.convergence_findings])
            findings += [finding.but(group=group.id) for finding in own]
    return findings


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(
        findings,
        key=lambda each: (_URGENCY[each.severity], each.path or each.group or "", each.line or 0, each.code),
    )


def _prefixes(dataset: Dataset) -> dict[str, str]:
    names = [source.origin.id for source in dataset.sources]
    return {name: f"{name}/" if len(names) > 1 else "" for name in names}


def _under[T: (Run, FileRecord, Finding)](prefix: str, records: Sequence[T]) -> Sequence[T]:
    return [each.but(path=each.path and prefix + each.path) for each in records] if prefix else records


def _out_of[T: (Run, FileRecord, Finding)](prefix: str, records: Sequence[T]) -> tuple[T, ...]:
    if not prefix:
        return tuple(records)
    return tuple(each.but(path=(each.path or "")[len(prefix) :] or None) for each in records)


def measured_columns(group: Group) -> dict[str, Any]:
    rules = group.rules
    columns = {
        "id": group.id,
        "source": group.source,
        "kind": group.kind,
        "published": group.published,
        "timed_by": group.timed_by,
        "benchmark": rules.name,
        "model": rules.model,
        "suite": rules.suite,
        "round": rules.round,
        "runs": len(group.runs),
    }
    for part in (group.setup, group.system, group.statistics, group.score, group.convergence):
        columns |= vars(part)
    return columns


def _row(standing: Standing, deadline: float | None, recommended: bool) -> GroupRow:
    group, option, timing = standing.group, standing.option, standing.option.timing
    gpus, sample, statistics = option.gpus, timing.sample, group.statistics
    step = standing.to_baseline or Step(start=group.id, end=group.id)
    low, high = sample.interval() if sample and gpus else (None, None)
    steady = statistics.phases.steady_minutes * 60 * gpus if statistics.phases and gpus and sample else None
    return GroupRow(
        **measured_columns(group),
        **standing.place._asdict(),
        label=standing.label,
        chip=group.chip,
        hardware=option.hardware,
        minutes=timing.minutes,
        withheld_because=timing.withheld_because,
        no_interval_because="a single run has no spread" if sample and sample.size == 1 else None,
        minutes_p90=timing.bound,
        gpu_minutes_mean=option.gpu_minutes,
        gpu_minutes_low=low and low * (gpus or 0),
        gpu_minutes_high=high and high * (gpus or 0),
        samples_per_gpu_second=statistics.samples_mean / steady
        if statistics.samples_mean and steady
        else None,
        speedup=step.speedup,
        speedup_low=step.speedup_low,
        speedup_high=step.speedup_high,
        efficiency=step.efficiency,
        gpu_minutes_ratio=step.gpu_minutes_ratio,
        gpu_minutes_ratio_low=step.gpu_minutes_ratio_low,
        gpu_minutes_ratio_high=step.gpu_minutes_ratio_high,
        price=option.price,
        billed_gpu_hours=option.billed_gpu_hours,
        cost_mean=option.cost,
        init_cost=option.price
        and gpus
        and statistics.init_minutes
        and option.price * (option.rented_gpus or gpus) * statistics.init_minutes / 60,
        met_deadline=sum(minutes <= deadline for minutes in timing.times) if deadline and sample else None,
        fits_deadline=timing.bound <= deadline if deadline and timing.bound else None,
        recommended=recommended,
    )


def restore(results: Results) -> list[Measurements]:
    """Each source's measurements. What was asked of them is left behind."""
    runs, findings = results.runs_by_group(), defaultdict(list)
    for finding in results.findings:
        if finding.stage != "asked":
            findings[finding.group if finding.group in runs else None].append(finding)
    restored = []
    for origin in results.sources:
        prefix = results.prefix_of(origin)
        groups = (
            group_from(row, _out_of(prefix, runs[row.id]), _out_of(prefix, findings[row.id]), prefix)
            for row in results.groups
            if row.source == origin.id
        )
        files = [file for file in results.files if file.path.startswith(prefix)]
        own = [finding for finding in findings[None] if f"{finding.path}/".startswith(prefix)]
        restored.append(Measurements(origin, _out_of(prefix, files), tuple(groups), _out_of(prefix, own)))
    return restored


def group_from(
    row: MeasuredRow, runs: tuple[Run, ...], findings: Sequence[Finding], prefix: str = ""
) -> Group:
    return Group(
        id=row.id.removeprefix(prefix),
        kind=row.kind,
        published=row.published,
        timed_by=row.timed_by,
        rules=row.rules,
        setup=row.part(Setup),
        system=row.part(System),
        runs=runs,
        statistics=row.part(Statistics),
        findings=tuple(finding for finding in findings if finding.stage == "logs"),
        score=row.part(Score),
        convergence=row.part(Convergence),
        convergence_findings=tuple(finding for finding in findings if finding.stage == "rcp"),
    )
