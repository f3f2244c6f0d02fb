"""From measurements to the rows of results.json, and back."""

from collections.abc import Iterable, Sequence
from copy import replace
from typing import Any

from rcpscan.grouping import grouped
from rcpscan.records.base import FileRecord, Finding
from rcpscan.records.convergence import Convergence
from rcpscan.records.dataset import Dataset, Measurements, warned_of
from rcpscan.records.groups import Group, Score, Setup, Statistics, System
from rcpscan.records.runs import Run
from rcpscan.records.standings import acted_on
from rcpscan.rules.book import Rulebook
from rcpscan.store.notices import notices_of, suite_of
from rcpscan.store.results import GroupRow, MeasuredRow, Results
from rcpscan.text import counted, listed

_URGENCY = {"error": 0, "warning": 1, "info": 2}


def results_of(dataset: Dataset, rows: list[GroupRow], findings: Sequence[Finding], **asked: Any) -> Results:
    """`asked` has the settings, and the series and decisions that follow from them."""
    prefixes = {part.origin.id: part.origin.prefix_among(dataset.sources) for part in dataset.sources}
    groups = {group.id: group for group in dataset.groups}
    return Results.model_construct(
        subtitle=_subtitle(dataset.groups),
        notices=notices_of(dataset),
        source=dataset.sources[0].origin,
        sources=[source.origin for source in dataset.sources],
        groups=rows,
        findings=in_order([*findings_of(dataset), *(replace(each, stage="asked") for each in findings)]),
        runs=[
            replace(run, group=row.id, path=prefixes[row.source] + run.path)
            for row in rows
            for run in groups[row.id].runs
        ],
        files=[file for each in dataset.sources for file in _under(prefixes[each.origin.id], each.files)],
        **asked,
    )


def _subtitle(groups: Sequence[Group]) -> str:
    by = listed(sorted({group.system.org for group in groups if group.system.org}), 3)
    machines = {group.system.accelerator or group.setup.platform or "" for group in groups} - {""}
    on = "" if any(group.kind == "submission" for group in groups) else listed(sorted(machines), 3)
    runs = counted(sum(len(group.runs) for group in groups), "run")
    return (
        f"Unverified {suite_of(groups, 3)}: "
        f"{' '.join(filter(None, [runs, by and f'by {by}', on and f'on {on}']))}."
    )


def findings_of(dataset: Dataset) -> list[Finding]:
    findings = []
    for source in dataset.sources:
        prefix = source.origin.prefix_among(dataset.sources)
        # One that names no file still has to name its source.
        placed = (
            replace(each, path=source.origin.id) for each in source.findings if prefix and not each.path
        )
        findings += [*placed, *_under(prefix, [each for each in source.findings if each.path or not prefix])]
        for group in source.groups:
            # Older saved results bring a finding of their own for some reasons.
            noted = (
                Finding(
                    code=each.code.value, message=each.message, path=each.path, line=each.line, stage="asked"
                )
                for each in acted_on("note", group.reasons)
                if all(finding.code != each.code for finding in group.findings)
            )
            own = _under(prefix, [*group.findings, *group.convergence_findings, *noted])
            findings += [replace(finding, group=group.id) for finding in own]
    return findings


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(
        findings,
        key=lambda each: (_URGENCY[each.severity], each.path or each.group or "", each.line or 0, each.code),
    )


def _under[T: (Run, FileRecord, Finding)](prefix: str, records: Sequence[T]) -> Sequence[T]:
    return [replace(each, path=prefix + each.path) if prefix and each.path else each for each in records]


def _out_of[T: (Run, FileRecord, Finding)](prefix: str, records: Sequence[T]) -> tuple[T, ...]:
    moved = (each.model_copy(update={"path": (each.path or "")[len(prefix) :] or None}) for each in records)
    return tuple(moved if prefix else records)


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


def restore(results: Results, book: Rulebook) -> list[Measurements]:
    """Each source's measurements. What was asked of them is left behind."""
    runs, measured = results.runs_by_group(), (each for each in results.findings if each.stage != "asked")
    findings = grouped(measured, lambda finding: finding.group if finding.group in runs else None)
    restored = []
    for origin in results.sources:
        prefix = origin.prefix_among(results.sources)
        groups = (
            group_from(row, _out_of(prefix, runs[row.id]), _out_of(prefix, findings[row.id]), book, prefix)
            for row in results.groups
            if row.source == origin.id
        )
        files = [file for file in results.files if file.path.startswith(prefix)]
        own = _out_of(prefix, [each for each in findings[None] if f"{each.path}/".startswith(prefix)])
        restored.append(
            Measurements(origin, _out_of(prefix, files), tuple(groups), own, warned_of(own), is_saved=True)
        )
    return restored


def group_from(
    row: MeasuredRow, runs: tuple[Run, ...], findings: Sequence[Finding], book: Rulebook, prefix: str = ""
) -> Group:
    return Group(
        id=row.id.removeprefix(prefix),
        kind=row.kind,
        published=row.published,
        timed_by=row.timed_by,
        rules=row.rules_in(book),
        setup=row.part(Setup),
        system=row.part(System),
        runs=runs,
        statistics=row.part(Statistics),
        findings=tuple(finding for finding in findings if finding.stage == "logs"),
        score=row.part(Score),
        convergence=row.part(Convergence),
        convergence_findings=tuple(finding for finding in findings if finding.stage == "rcp"),
    )
