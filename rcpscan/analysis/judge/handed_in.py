"""The standing of logs that a vendor hands in, as a bid or as a delivery."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import replace
from typing import NamedTuple

from rcpscan.analysis.company import BY_COMPANY
from rcpscan.analysis.judge.rcp import tested
from rcpscan.analysis.judge.reasons import about, reasons_of
from rcpscan.analysis.judge.score import scored
from rcpscan.grouping import grouped
from rcpscan.records.convergence import Convergence
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.records.standings import Fault, Reason, ruling_on

STRICTEST = "the strictest that fits, as none is named"
_NUMBERED = re.compile(r"((?:.*/)?(?:result|run)[_-]?)(\d{1,2})([./]\D*)")


class Package(NamedTuple):
    """All that a vendor handed in."""

    dataset: Dataset
    known: Mapping[str, str]
    """By the mark of a run that is not new, where it is from, such as `the bid`."""
    filters: Mapping[str, list[str]] = {}
    """Those that the buyer asked for."""

    def groups_of(self, benchmark: str) -> list[Group]:
        return [group for group in self.dataset.groups if group.rules.is_named(benchmark)]

    def origin_of(self, run: Run) -> str | None:
        return next((self.known[mark] for mark in run.marks if mark in self.known), None)


class Standing(NamedTuple):
    group: Group | None
    """Scored as handed in. None unless the benchmark's runs are one configuration."""
    reasons: list[Reason]


def standing_of(package: Package, benchmark: str, limit: float = math.inf, beside: str = "") -> Standing:
    """`limit` is the most minutes that the score may be, and `beside` the round of the results it meets."""
    groups = package.groups_of(benchmark)
    doubts = [*_seen_before(package, groups), *_of_the_files(package)]
    if len(groups) != 1:
        reason = Reason(code=Fault.MIXED if groups else Fault.NO_RUNS, names=[each.id for each in groups])
        return Standing(None, [*doubts, replace(reason, found=len(groups))])
    # Every run counts, and once. The factor is the RCP test's, whatever was published or stated.
    whole = scored(replace(groups[0], handed_in=True, timed_by="score", runs=distinct(groups[0].runs)))
    by_round = list(map(tested, _in_each_round(whole, beside)))
    group = max(reversed(by_round), key=lambda each: each.score.score_minutes or 0)
    reasons = _held_to(group, limit)
    if len({ruling_on(_held_to(each, limit)) for each in by_round}) > 1:
        reasons = [Reason(code=Fault.ROUND_IN_DOUBT, names=[str(each.rules.round) for each in by_round])]
    if len({each.convergence.rcp_verdict for each in by_round}) > 1:
        group = replace(group, convergence=Convergence(rcp_verdict="untested"))
    return Standing(group, [*doubts, *_gaps(package, groups[0]), *reasons])


def distinct(runs: Sequence[Run]) -> tuple[Run, ...]:
    """Runs that measured the same to the millisecond are one, whatever seed and date they claim."""
    alike = grouped(runs, lambda run: run.fingerprint if run.evaluations else (run.path, run.attempt))
    slowest = (max(own, key=lambda run: run.scored_minutes[0] or math.inf) for own in alike.values())
    return tuple(replace(run, copies=()) for run in slowest)


def _in_each_round(group: Group, beside: str) -> list[Group]:
    if not group.rules.round and beside in group.rules.rounds:
        return [group.in_round(beside, BY_COMPANY)]
    fitting = [] if group.rules.round else [group.in_round(name, STRICTEST) for name in group.rules.rounds]
    return [each for each in fitting if each.rules.rcp_lists] or [group]


def _held_to(group: Group, limit: float) -> list[Reason]:
    reasons = reasons_of(group)
    # The factor never lowers a score, so a raw score over the limit is over it.
    score = group.score.score_minutes or group.score.score_raw_minutes
    if score and score > limit and not math.isclose(score, limit, rel_tol=1e-9):
        reasons.append(Reason(code=Fault.TOO_SLOW, verdict="rejected", found=score, allowed=limit))
    is_shown = group.score.score_minutes and group.convergence.rcp_verdict == "pass"
    return reasons or ([] if is_shown else [Reason(code=Fault.NO_SCORE)])


def _seen_before(package: Package, groups: Sequence[Group]) -> Iterator[Reason]:
    runs = [run for group in groups for run in group.runs]
    for origin in dict.fromkeys(filter(None, map(package.origin_of, runs))):
        old = [run for run in runs if package.origin_of(run) == origin]
        yield replace(about(Fault.NOT_NEW, old, origin), allowed=len(runs))


def _of_the_files(package: Package) -> Iterator[Reason]:
    """Whatever is left unread could be the slow runs."""
    parts = package.dataset.sources
    if any(part.is_saved for part in parts):
        yield Reason(code=Fault.SAVED_RESULTS)
    elif any(part.origin.scope.filters != package.filters for part in parts):
        yield Reason(code=Fault.FILTERED)
    if strays := [path for part in parts for path in part.strays]:
        yield Reason(code=Fault.NOT_READ, path=strays[0], names=strays, found=len(strays))
    if nameless := [run for group in package.dataset.groups if not group.rules.targets for run in group.runs]:
        yield about(Fault.UNKNOWN_BENCHMARK, nameless)


def _gaps(package: Package, group: Group) -> Iterator[Reason]:
    """The one trace that withheld runs leave in the rest."""
    paths = (
        file.path for part in package.dataset.sources for file in part.files if part.origin.id == group.source
    )
    series = grouped(filter(None, map(_NUMBERED.fullmatch, paths)), lambda found: found[1])
    own, absent = {run.path for run in group.runs}, set[int]()
    for names in (names for names in series.values() if any(found[0] in own for found in names)):
        numbers = {int(found[2]) for found in names}
        absent |= set(range(min(numbers), max(numbers))) - numbers
    if absent:
        yield Reason(code=Fault.RUNS_WITHHELD, names=list(map(str, sorted(absent))))
