"""A group from the runs of one configuration, each run counted once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean, median, median_low
from typing import TypeVar

from rcpscan.logs.phases import is_stall
from rcpscan.logs.rounds import Round
from rcpscan.logs.runs import Logged
from rcpscan.records.base import Finding, Number, Scalar
from rcpscan.records.groups import Group, Kind, Setup, Spread, Statistics, System
from rcpscan.records.runs import Phases, Run
from rcpscan.records.settings import Scope
from rcpscan.stats.intervals import Sample
from rcpscan.text import counted, listed

T = TypeVar("T")


def without_duplicates(members: Sequence[Logged], *, count_files: bool) -> list[Logged]:
    """Of the copies of a run, whole or cut short, the longest is kept."""
    alike: dict[object, list[int]] = defaultdict(list)
    kept: dict[int, Logged] = {}
    seen = set()
    for index, member in sorted(enumerate(members), key=lambda each: (-len(each[1].trail), each[1].run.path)):
        run = member.run
        # With neither a seed nor a clock, only equal bytes show two logs to be one run.
        is_anonymous = run.started_ms is None and (run.seed is None or not member.trail)
        others = alike[(run.sha256, run.attempt) if is_anonymous else (run.seed, run.started_ms)]
        place = next((other for other in others if kept[other].trail.startswith(member.trail)), None)
        if place is None:
            others.append(index)
            kept[index] = member
        else:
            kept[place] = _with_copy(kept[place], run, count_files and run.sha256 not in seen)
        seen.add(run.sha256)
    return [kept[index] for index in sorted(kept)]


def _with_copy(original: Logged, copy: Run, is_scored: bool) -> Logged:
    message = f"The same run as {original.run.path}; it counts once."
    finding = Finding(code="duplicate-run", message=message, path=copy.path)
    run = original.run.but(copies=(*original.run.copies, *copy.scored_minutes)) if is_scored else original.run
    return original._replace(run=run, findings=(*original.findings, finding))


def group_of(key: str, kind: Kind, members: Sequence[Logged], round_of: Round, scope: Scope) -> Group:
    runs = tuple(member.run for member in members)
    batch_size = sole(run.batch_size for run in runs)
    rules = members[0].rules.in_round(round_of.name).at_batch_size(batch_size)
    units = sorted({member.unit for member in members if member.run.evaluations})
    hyperparameters = _hyperparameters(members)
    setup = Setup(
        round_origin=round_of.origin,
        target=rules.judged_at(scope.target, scope.direction).target_text,
        progress_unit=units[0] if units else members[0].unit,
        division=sole(member.division for member in members),
        platform=sole(run.platform for run in runs),
        batch_size=batch_size,
        hyperparameters=hyperparameters,
    )
    findings = [finding for member in members for finding in member.findings]
    findings += [*_disagreements(runs, hyperparameters, units), *_stalled_startups(runs)]
    if setup.target is None:
        message = (
            f"Unknown benchmark {rules.name}: give its target with --benchmark, --target and --direction."
        )
        findings.append(Finding(code="unknown-benchmark", message=message))
    return Group(
        id=key,
        kind=kind,
        timed_by="score" if kind == "submission" else "mean time",
        rules=rules,
        setup=setup,
        system=System(org=sole(member.org for member in members)),
        runs=runs,
        statistics=_statistics(members, has_one_unit=len(units) == 1),
        findings=tuple(findings),
    )


def sole(values: Iterable[T | None]) -> T | None:
    known = {value for value in values if value is not None}
    return known.pop() if len(known) == 1 else None


def _statistics(members: Sequence[Logged], *, has_one_unit: bool) -> Statistics:
    converged = [member.run for member in members if member.run.converged]
    samples = _spread(run.samples_to_target for run in converged if has_one_unit)
    minutes = _spread(run.minutes_to_target for run in converged)
    phases = _mean_phases(converged)
    reason = next((run.no_phases_because for run in converged if run.no_phases_because), None)
    return Statistics(
        converged=len(converged),
        samples_min=samples.least,
        samples_mean=samples.mean,
        samples_max=samples.most,
        samples_cv=samples.cv,
        samples_low=samples.low,
        samples_high=samples.high,
        minutes_min=minutes.least,
        minutes_mean=minutes.mean,
        minutes_max=minutes.most,
        minutes_cv=minutes.cv,
        minutes_low=minutes.low,
        minutes_high=minutes.high,
        first_evaluation=_typical(member.first_evaluation for member in members),
        evaluation_interval=_typical(member.evaluation_interval for member in members),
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


def _disagreements(runs: Sequence[Run], settings: dict[str, Scalar], units: list[str]) -> Iterator[Finding]:
    if varying := [name for name in settings if settings[name] == "varies"]:
        message = f"Its runs differ in {listed(varying)}, and are averaged all the same."
        yield Finding(code="mixed-hyperparameters", message=message)
    if len(units) > 1:
        message = f"Its runs count progress in {listed(units)}, so no mean is given."
        yield Finding(code="mixed-units", message=message)
    seeds = Counter(run.seed for run in runs if run.seed is not None)
    if repeated := [str(seed) for seed, count in seeds.items() if count > 1]:
        message = f"Different runs share the seed {listed(repeated)}; the intervals assume they do not."
        yield Finding(code="repeated-seed", message=message)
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
