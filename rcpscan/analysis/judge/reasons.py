"""The reasons against one group: what its runs, its score and its RCP test fail or do not show."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import replace

from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.records.standings import Fault, Reason


def reasons_of(group: Group) -> list[Reason]:
    return [*_of_the_runs(group), *_of_the_score(group), *_of_the_test(group)]


def about(code: Fault, runs: Sequence[Run], detail: str | None = None) -> Reason:
    """It points at the first of the runs."""
    names = list(dict.fromkeys(run.path.rpartition("/")[2] for run in runs))
    first = runs[0]
    return Reason(
        code=code, path=first.path, line=first.crossing_line, names=names, found=len(runs), detail=detail
    )


def _of_the_runs(group: Group) -> Iterator[Reason]:
    runs, setup = group.runs, group.setup
    if setup.target != group.rules.target_text:
        yield Reason(code=Fault.OTHER_TARGET, names=[str(setup.target)], detail=group.rules.target_text)
    if "open" in (setup.division or ""):
        yield Reason(code=Fault.OPEN_DIVISION)
    if setup.varying:
        yield Reason(code=Fault.MIXED, names=setup.varying)
    if unreadable := [run for run in runs if run.state == "unreadable"]:
        yield about(Fault.UNREADABLE, unreadable, unreadable[0].no_figure_because)
    if doubted := [run for run in runs if run.doubt == "benchmark"]:
        yield about(Fault.BENCHMARK_IN_DOUBT, doubted, doubted[0].no_figure_because)
    if early := [run for run in runs if run.doubt == "clock" and not run.slowest_because]:
        yield about(Fault.OFF_THE_CLOCK, early)
    seeds = Counter(run.seed for run in runs)
    if repeated := [run for run in runs if run.seed is not None and seeds[run.seed] > 1]:
        shared = sorted({str(run.seed) for run in repeated})
        yield Reason(code=Fault.REPEATED_SEED, path=repeated[0].path, names=shared, found=len(repeated))


def _of_the_score(group: Group) -> Iterator[Reason]:
    score, required = group.score, group.rules.runs_required or 0
    if score.too_few_runs:
        yield Reason(code=Fault.TOO_FEW_RUNS, found=required - (score.runs_to_go or 0), allowed=required)
    elif score.provisional:
        yield about(Fault.UNFINISHED, [run for run in group.runs if not run.status])
    if (score.runs_slowest or 0) > group.rules.runs_dropped:
        failed = [run for run in group.runs if None in run.scored_minutes]
        reason = about(Fault.RUNS_FAILED, failed, failed[0].slowest_because)
        yield replace(reason, verdict="rejected", found=score.runs_slowest, allowed=group.rules.runs_dropped)


def _of_the_test(group: Group) -> Iterator[Reason]:
    verdict, test = group.convergence.rcp_verdict, group.convergence.rcp
    if test is None or verdict == "pass":
        return
    yield Reason(
        code=Fault.RCP_UNTESTED if verdict == "untested" else Fault.RCP,
        verdict="rejected" if verdict == "fail" else "incomplete",
        found=test.mean,
        allowed=test.bound,
        detail=test.reason,
    )
