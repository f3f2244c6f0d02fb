"""What keeps a set of logs from being evidence of a delivery, whatever their times."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from rcpscan.records.acceptance import Reason, Terms
from rcpscan.records.dataset import Dataset
from rcpscan.records.groups import Group
from rcpscan.records.runs import Run
from rcpscan.text import counted, listed

Known = Mapping[str, str]
"""By a log's hash or a run's fingerprint, where it is from, such as `the bid`."""

_NUMBERED = re.compile(r"((?:.*/)?(?:result|run)[_-]?)(\d{1,2})([./]\D*)")
_OF_ONE_CONFIGURATION = ("mixed-hyperparameters", "mixed-units")
_CLOCK_SLACK_MINUTES = 1 / 60


def incomplete(code: str, message: str) -> Reason:
    return Reason(code=code, verdict="incomplete", message=message)


def marks_of(run: Run) -> list[str]:
    """A fingerprint outlives renaming, resaving and a shifted clock, but needs evaluations."""
    return [run.sha256, *([run.fingerprint] if run.evaluations and run.fingerprint else [])]


def origin_of(run: Run, known: Known) -> str | None:
    return next((known[mark] for mark in marks_of(run) if mark in known), None)


def distinct(runs: Sequence[Run]) -> list[Run]:
    """Runs that measured the same to the millisecond are one, whatever seed and date they claim."""
    first: dict[object, Run] = {}
    for run in runs:
        first.setdefault(run.fingerprint if run.evaluations else (run.path, run.attempt), run)
    return list(first.values())


def paths_of(runs: Sequence[Run]) -> str:
    return listed(dict.fromkeys(run.path.rpartition("/")[2] for run in runs), 2)


def of_the_source(delivery: Dataset, terms: Terms, *, is_saved: bool) -> Iterator[Reason]:
    """Whatever is left unread could be the slow runs."""
    if is_saved:
        yield incomplete("saved-results", "Saved results can be edited. Name the logs themselves.")
    unread = [
        finding.where
        for part in delivery.sources
        for finding in part.findings
        if finding.code in ("not-read", "not-a-file") and finding.severity != "info"
    ]
    if unread:
        message = f"Not read, and may hold runs: {listed(unread, 2)}. Unpack it, or name the logs alone."
        yield incomplete("not-read", message)
    if any(part.origin.scope.filters != terms.filters for part in delivery.sources) and not is_saved:
        yield incomplete("filtered", "A study file chooses among the logs. Name the logs themselves.")
    if nameless := [run for group in delivery.groups if not group.rules.targets for run in group.runs]:
        message = f"No known benchmark in {paths_of(nameless)}. Say which it is with --benchmark."
        yield incomplete("unknown-benchmark", message)


def seen_before(runs: Sequence[Run], known: Known) -> Iterator[Reason]:
    for origin, count in Counter(filter(None, (origin_of(run, known) for run in runs))).items():
        message = (
            f"{count} of {counted(len(runs), 'run')} {'is' if count == 1 else 'are'} from {origin}, and no "
            "evidence of a delivery. Ask for runs on the delivered system."
        )
        yield incomplete("not-new", message)


def of_the_runs(group: Group) -> Iterator[Reason]:
    """`group` has each run once."""
    runs, codes = group.runs, {finding.code: finding for finding in group.findings}
    if group.setup.target != group.rules.target_text:
        message = f"Judged at {group.setup.target}, where the rules say {group.rules.target_text}."
        yield incomplete("other-target", f"{message} Name the logs themselves.")
    if "open" in (group.setup.division or "") or "division-differs" in codes:
        yield incomplete("open-division", "Open division runs may change the model. Ask for closed ones.")
    if unreadable := [run for run in runs if run.unreadable]:
        message = f"Cannot read {paths_of(unreadable)}: {unreadable[0].no_figure_because}. Ask for it again."
        yield incomplete("unreadable", message)
    if doubted := [run for run in runs if run.slowest_because == "its benchmark is in doubt"]:
        yield incomplete("benchmark-in-doubt", f"In {paths_of(doubted)}, {doubted[0].no_figure_because}.")
    platforms = {run.platform.strip().casefold() for run in runs if run.platform}
    sizes = {run.batch_size for run in runs if run.batch_size}
    if len(platforms) > 1 or len(sizes) > 1 or any(code in codes for code in _OF_ONE_CONFIGURATION):
        yield incomplete("mixed", "The runs differ in platform or settings. Ask for one configuration.")
    seeds = Counter(run.seed for run in runs if run.seed is not None)
    if repeated := [str(seed) for seed, count in seeds.items() if count > 1]:
        message = f"Several runs have the seed {listed(repeated, 3)}. The rules want a fresh one for each."
        yield incomplete("repeated-seed", message)
    if early := [run for run in runs if _stops_early(run, group)]:
        message = f"In {paths_of(early)}, the clock stops before the evaluation that met the target."
        yield incomplete("off-the-clock", message)


def _stops_early(run: Run, group: Group) -> bool:
    if group.rules.evaluated_offline or run.slowest_because or not run.minutes_to_stop:
        return False
    is_backdated = "off the clock" in (run.no_phases_because or "")
    return is_backdated or (run.minutes_to_target or 0) > run.minutes_to_stop + _CLOCK_SLACK_MINUTES


def gaps_in(paths: Sequence[str]) -> Iterator[Reason]:
    """The one trace that withheld runs leave in the rest."""
    series = defaultdict(set)
    for found in filter(None, map(_NUMBERED.fullmatch, paths)):
        series[found[1]].add(int(found[2]))
    absent = [
        str(number)
        for numbers in series.values()
        for number in range(min(numbers), max(numbers))
        if number not in numbers
    ]
    if absent:
        message = f"The logs' numbers skip {listed(absent, 4)}, as if runs were left out. Ask for every run."
        yield incomplete("runs-withheld", message)
