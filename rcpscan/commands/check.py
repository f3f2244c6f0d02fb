"""`check`: whether one source is worse than another."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from rcpscan.analysis.check.verdicts import compare
from rcpscan.analysis.counts import refuse_other_count
from rcpscan.commands.load import Loaded, load
from rcpscan.errors import InputError
from rcpscan.files import Named
from rcpscan.logs.sources import read_source
from rcpscan.records.checks import CheckResults, Tolerances
from rcpscan.records.dataset import Dataset, Measurements
from rcpscan.records.settings import Settings
from rcpscan.reports.check import check_document
from rcpscan.settings.options import parse_options
from rcpscan.sources.layout import looks_like_log, name_pattern
from rcpscan.sources.resolver import Resolver
from rcpscan.store.notices import notices_of
from rcpscan.store.projection import findings_of, in_order

if TYPE_CHECKING:
    from rcpscan.writers.folder import Destination, Written

_OF_A_RESULT = {"submitter", "accelerator", "size", "availability"}


def check(
    baseline: Named,
    new: Named,
    options: Mapping[str, Any],
    tolerances: Tolerances,
    resolver: Resolver,
    destination: Destination | None = None,
) -> tuple[CheckResults, Written | None]:
    asked = parse_options(options)
    before, unmatched = _side(baseline, asked, Settings(), resolver)
    # New logs are judged and narrowed as the baseline was, unless they bring a target of their own.
    inherited = Settings(**before.settings.model_dump(include={"target", "direction", "filters"}))
    try:
        after, unmatched_too = _side(new, asked, inherited, resolver)
    except InputError:
        if not (wrecks := _without_any_run(new, asked, resolver)):
            raise
        after, unmatched_too = wrecks, None
    groups = [*before.dataset.groups, *after.dataset.groups]
    if (error := unmatched or unmatched_too) and not any(group.kind == "submission" for group in groups):
        raise error
    if (count := asked.gpus.get("*")) and all(group.system.gpus != count for group in groups):
        refuse_other_count(groups, "*", count)
    results = compared(before.dataset, after.dataset, tolerances)
    if destination is None:
        return results, None
    from rcpscan.commands.recording import write_with_inputs

    sides = {"baseline": before, "new": after}
    return results, write_with_inputs(
        destination, "check", check_document(results, detailed=True), results, sides, resolver
    )


def _side(
    named: Named, asked: Settings, inherited: Settings, resolver: Resolver
) -> tuple[Loaded, InputError | None]:
    """Filters that pick someone's result need not fit own logs; the error is then returned, not raised."""
    try:
        return load(named, asked, resolver, inherited, is_one_side=True), None
    except InputError as error:
        if not _OF_A_RESULT & {*asked.filters, *inherited.filters}:
            raise
        own = load(named, asked, resolver, inherited, unapplied=_OF_A_RESULT, is_one_side=True)
        if any(group.kind == "submission" for group in own.dataset.groups):
            raise
        return own._replace(
            settings=own.settings.but(filters=own.dataset.sources[0].origin.scope.filters)
        ), error


def _without_any_run(new: Named, asked: Settings, resolver: Resolver) -> Loaded | None:
    """A job that died before its first event leaves logs that hold no run. That is a failure, not a typo."""
    if not Path(new).exists():
        return None
    source, readings = read_source(resolver.resolve(new), asked.scope, resolver.progress)
    wrecks = [each for each in readings if looks_like_log(each.path)]
    if not wrecks or any(each.runs for each in readings):
        return None
    findings = tuple(finding for each in wrecks for finding in each.findings)
    part = Measurements(
        source.origin.but(id=source.origin.name), tuple(each.record for each in wrecks), (), findings
    )
    return Loaded(Dataset((part,)), asked, list(source.inputs), [])


def compared(before: Dataset, after: Dataset, tolerances: Tolerances) -> CheckResults:
    results = compare(before, after, tolerances, in_order(findings_of(after)), _unread_logs(before, after))
    return results.but(notices=notices_of(before, after))


def _unread_logs(baseline: Dataset, new: Dataset) -> list[str]:
    """Skipped files that end as the logs do, as a crash leaves them, unless the baseline had their like."""
    if new.groups and all(group.published for group in new.groups):
        return []
    paths = [run.path for group in new.groups or baseline.groups for run in group.runs]
    # A result folder keeps its notes and its checker's output as .txt too.
    endings = {PurePosixPath(path).suffix for path in paths} - {".txt", ""}
    usual = {name_pattern(path) for path in _skipped(baseline)}
    return [
        path
        for path in _skipped(new)
        if not new.groups or (PurePosixPath(path).suffix in endings and name_pattern(path) not in usual)
    ]


def _skipped(dataset: Dataset) -> list[str]:
    findings = (finding for source in dataset.sources for finding in source.findings)
    return [
        each.path
        for each in findings
        if each.path and each.code in ("not-a-log", "not-a-file") and each.severity != "info"
    ]
