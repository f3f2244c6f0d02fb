"""The new runs that crashed, missed the target or cannot be read."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from rcpscan.analysis.check.matches import RunMatch
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.sources.layout import name_pattern
from rcpscan.text import listed

_SKIPPED = ("not-a-log", "not-a-file")


def failed_runs(before: Sequence[Run], new: Group, match: RunMatch) -> list[Run]:
    reached = [run for run in before if run.converged]
    failed = [run for run in match.fresh if not run.converged and (reached or not _is_unjudged(run, new))]
    # Some harnesses never log run_stop, and reference runs go on past the target until they are ended.
    if new.kind == "reference" or 2 * sum(run.status == "success" for run in reached) <= len(reached):
        return failed
    endings = ("success",) if new.setup.target == new.rules.target_text else ("success", "aborted")
    known = {run.fingerprint for run in reached if run.status not in endings}
    return failed + [
        run
        for run in match.fresh + match.bytes_only
        if run.converged and run.status not in endings and run.fingerprint not in known
    ]


def _is_unjudged(run: Run, group: Group) -> bool:
    """Whether it may well have succeeded, with nothing to hold it to."""
    if group.setup.target is None and run.evaluations:
        return run.status in (None, "success")
    return run.status == "success" and not run.evaluations


def failure_sentence(failed: Sequence[Run], new_runs: int) -> str:
    kinds = Counter(map(_what_happened, failed))
    how = listed(f"{count:,} {kind}" for kind, count in kinds.items())
    paths = listed(dict.fromkeys(run.path for run in failed), 3)
    return f"{len(failed):,} of {max(new_runs, len(failed)):,} new runs failed: {how} ({paths})."


def _what_happened(run: Run) -> str:
    if run.unreadable:
        return "cannot be read"
    if run.status is None:
        return (
            "ended without a run_stop" if run.converged else "stopped short of the target, with no run_stop"
        )
    return "ended without success" if run.converged else "did not reach the target"


def unread_logs(baseline: Dataset, new: Dataset) -> list[str]:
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
    return [each.path for each in findings if each.path and each.code in _SKIPPED and each.severity != "info"]
