"""The new runs that crashed, missed the target or cannot be read."""

from collections import Counter
from collections.abc import Sequence

from rcpscan.analysis.check.matches import RunMatch
from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.text import listed


def failed_runs(before: Sequence[Run], new: Group, match: RunMatch) -> list[Run]:
    reached = [run for run in before if run.converged]
    failed = [run for run in match.fresh if not run.converged and (reached or not _is_unjudged(run))]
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


def _is_unjudged(run: Run) -> bool:
    """Whether it may well have succeeded, with nothing to hold it to."""
    return run.state is None and (run.status == "success" or bool(run.evaluations and not run.status))


def failure_sentence(failed: Sequence[Run], new_runs: int) -> str:
    kinds = Counter(map(_what_happened, failed))
    how = listed(f"{count:,} {kind}" for kind, count in kinds.items())
    paths = listed(dict.fromkeys(run.path for run in failed), 3)
    return f"{len(failed):,} of {max(new_runs, len(failed)):,} new runs failed: {how} ({paths})."


def _what_happened(run: Run) -> str:
    if run.state == "unreadable":
        return "cannot be read"
    if run.status is None:
        return (
            "ended without a run_stop" if run.converged else "stopped short of the target, with no run_stop"
        )
    return "ended without success" if run.converged else "did not reach the target"
