"""Every evaluation, block and setting of a source's runs, from a second reading of its logs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from copy import replace
from typing import Any

from rcpscan.grouping import gathered
from rcpscan.logs.attempts import Attempt, Moment, read_attempts
from rcpscan.logs.crossing import evaluations_of, progress_key, progress_of
from rcpscan.logs.events import scan
from rcpscan.logs.streams import Content
from rcpscan.records.base import FileRecord, Number
from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.records.settings import Scope
from rcpscan.records.timelines import BlockRow, EvaluationRow, SettingRow, Timelines
from rcpscan.rules.benchmarks import Rules
from rcpscan.sources.layout import rotation_of
from rcpscan.sources.resolver import Resolver, Source


def files_of(groups: Sequence[Group], files: Sequence[FileRecord]) -> list[FileRecord]:
    """The logs of these groups' runs, with the pieces that they were rotated into."""
    families = {rotation_of(run.path)[0] for group in groups for run in group.runs if not run.unreadable}
    return [file for file in files if rotation_of(file.path)[0] in families]


def attempts_in(source: Source, files: Sequence[FileRecord], resolver: Resolver) -> dict[str, list[Attempt]]:
    """By hash, which shows a log to be the one that was measured, whatever it is called now."""
    found: dict[str, list[Attempt]] = {}
    for path, stream in source.streams({file.size for file in files}):
        content = Content(stream, path)
        attempts, _ = read_attempts(scan(content.read, path), path, resolver.book)
        found[content.finish()[1]] = attempts
        resolver.progress("Reading", len(found), None)
    return found


def timelines_of(
    groups: Sequence[Group],
    files: Sequence[FileRecord],
    attempts: Mapping[str, list[Attempt]],
    scope: Scope,
    prefix: str,
) -> Timelines:
    """`prefix` is what the source's paths start with among those of several."""
    families = gathered((rotation_of(file.path)[0], each) for file in files for each in attempts[file.sha256])
    rows = Timelines([], [], [])
    for group in groups:
        rules = group.rules.judged_at(scope.target, scope.direction)
        for run in (run for run in group.runs if not run.unreadable):
            attempt = _whole(run, attempts[run.sha256], families[rotation_of(run.path)[0]])
            owner = {"group": group.id, "path": prefix + run.path, "attempt": run.attempt}
            rows.evaluations.extend(_evaluations(attempt, rules, owner))
            rows.blocks.extend(_blocks(attempt, rules, owner))
            rows.settings.extend(_settings(attempt, owner))
    return rows


def _whole(run: Run, own: Sequence[Attempt], family: Sequence[Attempt]) -> Attempt:
    """The run's attempt, with what continues it in the later pieces of a rotated log."""
    numbered = own[min(run.attempt, len(own)) - 1]
    started = (
        each for each in (numbered, *own, *family) if each.start and each.start.time_ms == run.started_ms
    )
    head = next(started, numbered)
    timeline, is_over = list(head.timeline), bool(head.stop)
    later = (each for each in family if each is not head and _first_ms(each) >= _first_ms(head) > 0)
    for piece in sorted(later, key=_first_ms):
        if is_over or piece.start or piece.header.init_start_ms:
            break
        timeline, is_over = timeline + piece.timeline, bool(piece.stop)
    return replace(head, timeline=timeline, header=head.header if head.header.facts else numbered.header)


def _first_ms(attempt: Attempt) -> float:
    return next((each.time_ms or 0 for each in (attempt.start, *attempt.timeline[:1]) if each), 0)


def _minutes(start: Moment | None, time_ms: Number | None) -> float | None:
    return (
        None if not start or start.time_ms is None or time_ms is None else (time_ms - start.time_ms) / 60_000
    )


def _evaluations(attempt: Attempt, rules: Rules, owner: Mapping[str, Any]) -> Iterator[EvaluationRow]:
    key, unit = progress_key(attempt, rules)
    for index, evaluation in enumerate(evaluations_of(attempt, rules, key), 1):
        for target, value in zip(rules.targets or [None], evaluation.values, strict=True):
            yield EvaluationRow(
                **owner,
                index=index,
                minutes=_minutes(attempt.start, evaluation.time_ms),
                progress=evaluation.progress,
                unit=unit,
                metric=target.metric if target else None,
                value=value if math.isfinite(value) else None,
                meets_target=target.met_by(value) if target else None,
            )


def _blocks(attempt: Attempt, rules: Rules, owner: Mapping[str, Any]) -> Iterator[BlockRow]:
    key, _ = progress_key(attempt, rules)
    opened, index = None, 0
    for moment in attempt.timeline:
        if moment.key == "block_start":
            opened = moment
        elif moment.key == "block_stop" and opened:
            index += 1
            yield BlockRow(
                **owner,
                index=index,
                start_minutes=_minutes(attempt.start, opened.time_ms),
                minutes=_minutes(opened, moment.time_ms),
                progress=progress_of(moment, key),
            )
            opened = None


def _settings(attempt: Attempt, owner: Mapping[str, Any]) -> Iterator[SettingRow]:
    for name, value in sorted((attempt.header.facts | attempt.header.hyperparameters).items()):
        is_number = isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e18
        yield SettingRow(**owner, name=name, value=str(value), number=float(value) if is_number else None)
