"""A group from the runs of one configuration, each run counted once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean, median, median_low

from rcpscan.logs.crossing import FAR_PAST
from rcpscan.logs.phases import is_stall
from rcpscan.logs.resumption import ahead_of_peers
from rcpscan.logs.rounds import Round
from rcpscan.logs.runs import UNNAMED_BENCHMARK, Logged
from rcpscan.logs.settings import certainty
from rcpscan.records.base import Finding, Number, Scalar
from rcpscan.records.groups import Group, Kind, Setup, Spread, Statistics, System
from rcpscan.records.runs import Phases, Run
from rcpscan.records.settings import Scope
from rcpscan.rules.benchmarks import Rules
from rcpscan.stats.intervals import Sample
from rcpscan.text import counted, listed


def distinct_runs(members: Sequence[Logged]) -> list[Logged]:
    """Each run once, and with no time where its group shows that it resumed."""
    runs = without_duplicates(members)
    ahead = ahead_of_peers([each.trail[0][:2] if _is_on_the_clock(each) else (0, 0) for each in runs])
    return [
        each.resumed() if is_ahead or _resumes(each, runs) else each
        for each, is_ahead in zip(runs, ahead, strict=True)
    ]


def _is_on_the_clock(logged: Logged) -> bool:
    return bool(logged.trail) and not logged.rules.evaluated_offline and logged.run.doubt != "clock"


def _resumes(later: Logged, runs: Sequence[Logged]) -> bool:
    """A fresh start after a job that broke off would be first evaluated at the same progress."""
    return later.run.converged and any(
        0 < (earlier.first_evaluation or 0) < (later.first_evaluation or 0)
        for earlier in runs
        if not earlier.run.converged
        and (earlier.run.path == later.run.path or earlier.run.seed == later.run.seed is not None)
        and (earlier.run.started_ms or 0) < (later.run.started_ms or 0)
    )


def without_duplicates(members: Sequence[Logged], *, noting_copies: bool = False) -> list[Logged]:
    """Of the copies of a run, whole or cut short, the longest is kept."""
    alike: dict[object, list[int]] = defaultdict(list)
    kept: dict[int, Logged] = {}
    for index, member in sorted(enumerate(members), key=lambda each: (-len(each[1].trail), each[1].run.path)):
        run = member.run
        # With neither a seed nor a clock, only equal bytes show two logs to be one run.
        is_anonymous = run.started_ms is None and (run.seed is None or not member.trail)
        same = (run.sha256, run.attempt) if is_anonymous else (run.seed, run.started_ms)
        others = alike[(run.path, same) if run.unreadable else same]
        place = next((at for at in others if kept[at].trail[: len(member.trail)] == member.trail), None)
        if place is None:
            others.append(index)
            kept[index] = member
        else:
            kept[place] = _with_copy(kept[place], run, noting_copies)
    return [kept[index] for index in sorted(kept)]


def _with_copy(original: Logged, copy: Run, is_scored: bool) -> Logged:
    message = f"The same run as {original.run.path}; it counts once."
    finding = Finding(code="duplicate-run", message=message, path=copy.path)
    copies = (*original.run.copies, *copy.scored_minutes) if is_scored else ()
    return original.having(copies=copies)._replace(findings=(*original.findings, finding))


def group_of(
    key: str, kind: Kind, members: Sequence[Logged], rules: Rules, round_of: Round, scope: Scope
) -> Group:
    runs = tuple(member.run for member in members)
    batch_size = sole(run.batch_size for run in runs)
    rules = rules.in_round(round_of.name).at_batch_size(batch_size)
    units = sorted({member.unit for member in members if member.run.evaluations})
    hyperparameters = _hyperparameters(members)
    setup = Setup(
        round_origin=round_of.origin,
        target=rules.judged_at(scope.target, scope.direction).target_text,
        progress_unit=units[0] if units else rules.unit,
        division=sole(member.division for member in members),
        platform=_usual(run.platform for run in runs),
        batch_size=batch_size,
        hyperparameters=hyperparameters,
        varying=_varying(members, hyperparameters, units),
    )
    findings = [finding for member in members for finding in member.findings]
    findings += [*_untimed(runs), *_stalled_startups(runs)]
    findings += [*_unlogged(runs, rules), *_several_attempts(runs), *_overruns(runs, kind)]
    if rules.targets and (rules.round or "") > (newest := rules.book.rounds[rules.suite][-1]):
        message = (
            f"v{rules.round} is newer than rcpscan's rules: it is timed and scored by those of v{newest}, "
            "with no RCP test."
        )
        findings.append(Finding(code="newer-round", message=message))
    if setup.target is None and rules.name != UNNAMED_BENCHMARK:
        message = (
            f"Unknown benchmark {rules.name}: say which it is with --benchmark {rules.name}=NAME, or give "
            "--target and --direction."
        )
        findings.append(Finding(code="unknown-benchmark", message=message))
    return Group(
        id=key,
        kind=kind,
        timed_by="score" if kind == "submission" else "mean time",
        rules=rules,
        setup=setup,
        system=System(org=_usual(member.org for member in members)),
        runs=runs,
        statistics=_statistics(members, has_one_unit=len(units) == 1),
        findings=tuple(findings),
    )


def sole[T](values: Iterable[T | None]) -> T | None:
    known = {value for value in values if value is not None}
    return known.pop() if len(known) == 1 else None


def _usual(names: Iterable[str | None]) -> str | None:
    """The one name, however it is capitalised."""
    known = Counter(filter(None, names))
    return known.most_common(1)[0][0] if len({name.strip().casefold() for name in known}) == 1 else None


def _statistics(members: Sequence[Logged], *, has_one_unit: bool) -> Statistics:
    converged = [member.run for member in members if member.run.converged]
    samples = _spread(run.samples_to_target for run in converged if has_one_unit)
    minutes = _spread(run.minutes_to_target for run in converged)
    phases = _mean_phases(converged)
    reason = next((run.no_phases_because for run in converged if run.no_phases_because), None)
    return Statistics(
        converged=len(converged),
        **{f"samples_{name}": value for name, value in samples._asdict().items()},
        **{f"minutes_{name}": value for name, value in minutes._asdict().items()},
        first_evaluation=_typical(member.first_evaluation for member in members),
        evaluation_interval=_typical(member.evaluation_interval for member in members),
        init_minutes=_spread(member.run.init_minutes for member in members).mean,
        minutes_to_stop=_spread(
            each.run.minutes_to_stop for each in members if each.run.status == "success"
        ).mean,
        phases=phases,
        no_phases_because=None if phases else reason or "the runs have no timed blocks up to a crossing",
    )


def _spread(values: Iterable[Number | None]) -> Spread:
    known = [value for value in values if value is not None]
    if not known:
        return Spread()
    sample = Sample.of(known)
    return Spread(min(known), sample.mean, max(known), sample.cv, *sample.interval())


def _typical(values: Iterable[Number | None]) -> Number | None:
    known = [value for value in values if value is not None]
    return median_low(known) if known else None


def _mean_phases(converged: Sequence[Run]) -> Phases | None:
    phases = [vars(run.phases) for run in converged if run.phases]
    if not phases or len(phases) < len(converged):
        return None
    return Phases(**{name: fmean(each[name] for each in phases) for name in phases[0]})


def _hyperparameters(members: Sequence[Logged]) -> dict[str, Scalar]:
    values: dict[str, Scalar] = {}
    for member in members:
        for name, value in member.hyperparameters.items():
            if values.setdefault(name, value) != value:
                values[name] = "varies"
    return dict(sorted(values.items()))


def _varying(members: Sequence[Logged], settings: dict[str, Scalar], units: list[str]) -> list[str]:
    facts: dict[str, set[object]] = {
        "platform": {(each.run.platform or "").strip().casefold() for each in members},
        "batch size": {each.run.batch_size for each in members},
        "division": {each.division for each in members},
        "the unit of progress": set(units),
    }
    return [
        *(name for name, values in facts.items() if len(values - {None, ""}) > 1),
        *(name for name in settings if settings[name] == "varies" and certainty(name) != "possible"),
    ]


def _untimed(runs: Sequence[Run]) -> Iterator[Finding]:
    if any(run.converged for run in runs) and all(run.started_ms is None for run in runs):
        message = f"{counted(len(runs), 'log')} without a timed run_start: time is unknown."
        yield Finding(code="no-timestamps", severity="info", message=message)


def _stalled_startups(runs: Sequence[Run]) -> Iterator[Finding]:
    startups = [(run.path, run.phases.startup_minutes) for run in runs if run.phases]
    usual = median(minutes for _, minutes in startups) if len(startups) > 2 else None
    for path, minutes in startups:
        if usual is not None and is_stall(minutes, usual):
            message = f"Stall: start-up took {minutes:,.0f} minutes, against {usual:,.0f} in its group."
            yield Finding(code="stall", message=message, path=path)


def _unlogged(runs: Sequence[Run], rules: Rules) -> Iterator[Finding]:
    if rules.name == UNNAMED_BENCHMARK:
        message = (
            "Its logs have no submission_benchmark, so their target is unknown. Name it with --benchmark."
        )
        yield Finding(code="unknown-benchmark", message=message)
    if times := [run.minutes_to_stop for run in runs if run.status == "success" and not run.evaluations]:
        shown = listed((f"{minutes:,.1f}" for minutes in sorted(filter(None, times))), 10) or "unknown"
        message = (
            f"No eval_accuracy in {counted(len(times), 'log')}, so no time to target. Minutes to run_stop: "
            f"{shown}."
        )
        yield Finding(code="no-evaluations", message=message)


def _several_attempts(runs: Sequence[Run]) -> Iterator[Finding]:
    for path, count in Counter(run.path for run in runs).items():
        if count > 1:
            message = f"Holds {count} attempts; each is a run, timed from its own run_start."
            yield Finding(code="several-attempts", message=message, path=path)


def _overruns(runs: Sequence[Run], kind: Kind) -> Iterator[Finding]:
    """Reference runs are meant to go on past the target."""
    late = [
        run
        for run in runs
        if run.status == "success"
        and 0 < FAR_PAST * (run.minutes_to_target or 0) < (run.minutes_to_stop or 0)
    ]
    if late and kind != "reference":
        message = (
            f"In {counted(len(late), 'run')}, run_stop is far past the crossing "
            f"({late[0].minutes_to_stop:,.1f} against {late[0].minutes_to_target:,.1f} minutes). "
            "Check that the benchmark and target are the ones it trained for."
        )
        yield Finding(code="late-stop", message=message, path=late[0].path)
