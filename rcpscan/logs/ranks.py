"""One job's training as one run, however many ranks logged it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence

from rcpscan.logs.attempts import RANK_ECHO_MS
from rcpscan.logs.runs import UNNAMED_BENCHMARK, Logged
from rcpscan.records.base import Finding
from rcpscan.sources.layout import name_pattern
from rcpscan.text import counted, listed

RANK = re.compile(r"(?<![a-z])(rank|worker)[-_.= ]?\d+", re.I)
# Runs of their own may also be named after the machines that they ran on.
RANK_OR_HOST = re.compile(r"(?<![a-z])(rank|worker|node|host|task|proc|process|gpu|pod)[-_.= ]?\d+", re.I)
_CLOCK_SLACK_MS = 2_000
_WIDEST_STAGGER_MS = 5 * RANK_ECHO_MS


def without_ranks(members: Sequence[Logged]) -> list[Logged]:
    """The fullest log of each job stands for it."""
    jobs: list[list[Logged]] = []
    open_jobs: list[list[Logged]] = []
    for member in sorted((each for each in members if each.began_ms), key=lambda each: each.began_ms or 0):
        open_jobs = [job for job in open_jobs if _apart(job[-1].began_ms, member.began_ms) < RANK_ECHO_MS]
        # Jobs that all began at once are most likely synthetic; the latest few are enough to look at.
        job = next((job for job in reversed(open_jobs[-64:]) if _one_job(job[0], member)), None)
        if job is None:
            jobs.append([member])
            open_jobs.append(jobs[-1])
        else:
            job.append(member)
            if _fullness(member) > _fullness(job[0]):
                job[0], job[-1] = job[-1], job[0]
    others: dict[int, list[Logged]] = defaultdict(list, {id(job[0]): job[1:] for job in jobs})
    absorbed = {id(rank) for job in jobs for rank in job[1:]}
    return [_with_ranks(member, others[id(member)]) for member in members if id(member) not in absorbed]


def _fullness(logged: Logged) -> tuple[bool, int, bool, bool]:
    run = logged.run
    return run.converged, len(logged.trail), run.status is not None, run.batch_size is not None


def _apart(one: float | None, other: float | None) -> float:
    return abs((one or 0) - (other or 0))


def _one_job(one: Logged, other: Logged) -> bool:
    first, second = one.run, other.run
    if None not in (first.batch_size, second.batch_size) and first.batch_size != second.batch_size:
        return False
    if first.sha256 == second.sha256 and first.path != second.path:
        return False  # A copy, which is named as one.
    is_ranked = _differ_by(RANK, first.path, second.path) or (
        one.namespace != other.namespace and bool(RANK.search(one.namespace + other.namespace))
    )
    is_hinted = is_ranked or first.path == second.path or _differ_by(RANK_OR_HOST, first.path, second.path)
    if not (one.trail and other.trail):
        # Often only one rank evaluates, and the others log little more than their start.
        is_nameless = (
            UNNAMED_BENCHMARK in (first.benchmark, second.benchmark) and first.benchmark != second.benchmark
        )
        is_beside = posixpath.dirname(first.path) == posixpath.dirname(second.path)
        return is_hinted or (
            is_nameless and is_beside and name_pattern(first.path) != name_pattern(second.path)
        )
    if is_hinted or first.started_ms != second.started_ms:
        return one.rules.model == other.rules.model and _in_step(one, other, same_values=not is_ranked)
    return False


def _differ_by(number: re.Pattern[str], one: str, other: str) -> bool:
    return one != other and number.sub("", one) == number.sub("", other)


def _in_step(one: Logged, other: Logged, *, same_values: bool) -> bool:
    """Ranks evaluate together, and arrive at one value. Runs of their own do neither."""
    offset = (one.run.started_ms or 0) - (other.run.started_ms or 0)
    return abs(offset) < _WIDEST_STAGGER_MS and all(
        abs(ours.elapsed_ms + offset - theirs.elapsed_ms) <= abs(offset) + _CLOCK_SLACK_MS
        and ours.progress == theirs.progress
        and (not same_values or ours.values == theirs.values)
        for ours, theirs in zip(one.trail, other.trail, strict=False)
    )


def _with_ranks(logged: Logged, ranks: list[Logged]) -> Logged:
    if not ranks:
        return logged
    files = [path for path in dict.fromkeys(rank.run.path for rank in ranks) if path != logged.run.path]
    where = f" ({listed(files, 3)})" if files else ""
    message = f"One run with the output of {counted(len(ranks), 'more rank')} of its job{where}."
    finding = Finding(code="ranks", severity="info", message=message, path=logged.run.path)
    return logged._replace(findings=(*logged.findings, finding))
