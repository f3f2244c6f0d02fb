"""RCP verdicts for groups, and the audit of a table against reference logs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import replace
from functools import cache

from rcpscan.analysis.judge.rcp_bounds import Interpretation, Point, reference_points, run_test
from rcpscan.analysis.judge.score import scaled
from rcpscan.records.base import Finding, Number
from rcpscan.records.convergence import Audit, AuditOutcome, Convergence, OwnTable, RcpTest
from rcpscan.records.groups import Group
from rcpscan.rules.benchmarks import Rules
from rcpscan.text import counted, listed

ROUND_IN_DOUBT = "the verdict depends on the round"
NO_TABLE = "the round has no table for this benchmark"
_ASSUMED = "the source names no round, and this is the newest that fits; --round sets another"
_DEPARTURES = {
    "trimmed_deviation": "take the deviation without the fastest and slowest run",
    "convex_hull": "prune the table to its lower convex hull",
    "slack": "allow the extra slack in v5.0 only",
}


def converged_at(group: Group) -> list[Number | None]:
    """A submission's runs stop when they converge; reference runs go on, so their crossing counts."""
    return [
        run.progress_at_stop
        if group.is_complete or (group.kind == "logs" and run.status)
        else run.samples_to_target and round(run.samples_to_target, 3)
        for run in group.runs
    ]


def tested(group: Group, open_rounds: Sequence[str] = (), own: OwnTable | None = None) -> Group:
    """With its verdict, and its score scaled by it. `open_rounds` are those that its source may be of."""
    factors: list[float | None] = [1.0]
    outcome, notes = Convergence(), []
    if group.setup.division != "open":
        rounds = [group.rules.round] if group.rules.round else open_rounds or group.rules.rounds
        outcomes = [
            _test(group, group.rules.in_round(name), own, Interpretation()) for name in [*rounds] or [""]
        ]
        outcome, factors = outcomes[-1], [_factor(each) for each in outcomes]
        if len({each.rcp_verdict for each in outcomes}) > 1:
            outcome = Convergence(rcp_verdict="untested", rcp=RcpTest(reason=ROUND_IN_DOUBT))
            message = f"No RCP verdict: it differs between rounds {listed(rounds)}. Name one with --round."
            notes = [("rcp-round", message)]
        else:
            notes = list(
                _qualifications(group, group.rules.in_round(rounds[-1] if rounds else None), own, outcome)
            )
    score = group.score
    if score.scaling_origin == "RCP test":
        score = scaled(
            score, factors[-1] if len({each and round(each, 4) for each in factors}) == 1 else None
        )
        if score.score_raw_minutes and not score.score_minutes:
            cause = "depends on the round; name one with --round" if all(factors) else "is unknown"
            notes.append(
                ("rcp-factor", f"Only a raw score: the RCP factor that a submission would get {cause}.")
            )
    if score.stated_factor and abs(score.stated_factor - (score.scaling_factor or 0)) > 1e-6:
        used = f"; the RCP test gives {score.scaling_factor:.6f}" if score.scaling_factor else ""
        message = (
            f"Its scaling.json says {score.stated_factor:.6f}, which only a published result keeps{used}."
        )
        notes.append(("scaling-file", message))
    findings = tuple(Finding(code=code, message=message, stage="rcp") for code, message in notes)
    return replace(group, score=score, convergence=outcome, convergence_findings=findings)


def _factor(outcome: Convergence) -> float | None:
    """The checker writes a factor only for a pass, and none where there is no test."""
    test = outcome.rcp or RcpTest(reason="")
    if outcome.rcp_verdict in ("fail", "missing") or test.reason == NO_TABLE:
        return 1.0
    return test.norm_factor if (test.margin or 0) > -1e-9 else 1.0


def _test(group: Group, rules: Rules, own: OwnTable | None, reading: Interpretation) -> Convergence:
    if own:
        points = reference_points(own.lists_for(rules), rules.runs_dropped, reading)
        table = RcpTest(table=own.name, table_origin="given with --table", reason="")
    else:
        points = official_points(rules, reading)
        table = RcpTest(
            table=rules.round and f"v{rules.round}",
            table_origin=group.setup.round_origin or _ASSUMED,
            table_version=rules.book.rcp_tables["origin"],
            reason="",
        )
    if obstacle := NO_TABLE if not points else _missing_key(group):
        return Convergence(rcp_verdict="untested", rcp=replace(table, reason=obstacle))
    rules = rules if rules.runs_required else rules._replace(runs_required=len(group.runs))
    values = converged_at(group)
    is_open = [run.status is None and (group.handed_in or not run.converged) for run in group.runs]
    # A submission is complete as it stands, and its one unfinished run is dropped as the slowest.
    if not any(is_open) or (group.is_complete and values.count(None) <= rules.runs_dropped):
        outcome = run_test(values, group.setup.batch_size, points, rules, table, reading)
        if outcome.rcp_verdict == "fail" and any(trained := [run.train_samples for run in group.runs]):
            other = run_test(trained, group.setup.batch_size, points, rules, table, reading)
            if other.rcp and other.rcp_verdict == "pass":
                return replace(other, rcp=replace(other.rcp, reason=f"{other.rcp.reason}, by train_samples"))
        return outcome
    ended = [value for value, is_going in zip(values, is_open, strict=True) if not is_going]
    so_far = run_test(ended, group.setup.batch_size, points, rules, table, reading).rcp or table
    reason = (
        f"{sum(is_open)} of {counted(len(values), 'run')} without a run_stop: still going, killed or "
        "unreadable"
    )
    return Convergence(rcp_verdict="untested", rcp=replace(so_far, reason=reason))


def _missing_key(group: Group) -> str | None:
    ended = [
        (run, value)
        for run, value in zip(group.runs, converged_at(group), strict=True)
        if run.status == "success" or (run.converged and not group.is_complete)
    ]
    if not any(run.batch_size for run in group.runs):
        return "the logs have no global_batch_size"
    if ended and not any(run.evaluations for run, _ in ended):
        return "the logs have no eval_accuracy"
    if any(value is None and run.evaluations and run.status in (None, "success") for run, value in ended):
        return f"the evaluations have no usable {group.rules.progress_key or 'progress'}"
    return None


def _qualifications(
    group: Group, rules: Rules, own: OwnTable | None, outcome: Convergence
) -> Iterator[tuple[str, str]]:
    verdict, test = outcome.rcp_verdict, outcome.rcp or RcpTest(reason="")
    is_final = group.kind == "reference" or (group.kind == "submission" and group.published)
    so_far = f"provisional, on {len(group.runs)} of {rules.runs_required} runs"
    is_provisional = len(group.runs) < (rules.runs_required or 0) and not is_final
    if verdict in ("fail", "missing"):
        too_fast = "the runs converge faster than the reference allows; " if (test.margin or 0) < 0 else ""
        today = f" by today's checker ({test.table_version}), though the result was published"
        caveat = f" ({so_far})" if is_provisional else today if group.published and not own else ""
        yield "rcp-verdict", f"RCP {verdict}{caveat}: {too_fast}{test.reason}."
    elif verdict == "untested":
        return
    elif is_provisional:
        yield "rcp-provisional", f"The RCP {verdict} is {so_far}."
    has_slack = rules.round == "5.0" or not rules.rcp_slack
    written = Interpretation(trimmed_deviation=True, convex_hull=True, slack=has_slack)
    if (otherwise := _test(group, rules, own, written).rcp_verdict) != verdict:
        departing = {key: value for key, value in written._asdict().items() if key != "slack" or not value}
        alone = [
            key
            for key, value in departing.items()
            if _test(group, rules, own, Interpretation(**{key: value})).rcp_verdict != verdict
        ]
        because = listed(_DEPARTURES[key] for key in alone or departing)
        message = (
            f"The official checker says {verdict}; the written rules, which {because}, would say {otherwise}."
        )
        yield "rcp-written-rules", message
    is_stated = group.score.scaling_origin != "RCP test"
    published, recomputed = group.score.scaling_factor, test.norm_factor
    if verdict == "pass" and is_stated and published and recomputed and abs(published - recomputed) > 1e-6:
        message = (
            f"The score uses the published scaling factor, {published:.6f}; this table gives "
            f"{recomputed:.6f}."
        )
        yield "rcp-factor", message


@cache
def official_points(rules: Rules, reading: Interpretation) -> list[Point]:
    return reference_points(rules.rcp_lists, rules.runs_dropped, reading)


def audit(group: Group, own: OwnTable | None) -> Audit:
    """For reference logs: upstream writes its tables by hand, so they can disagree with the logs."""
    used = group.convergence.rcp and group.convergence.rcp.table
    rules = group.rules.in_round((used or "").removeprefix("v"))
    lists = own.lists_for(group.rules) if own else rules.rcp_lists
    logged = Counter(value for value in converged_at(group) if value is not None)
    table = Counter(round(value, 3) for value in lists.get(group.setup.batch_size or 0, []))
    return Audit(
        group=group.id,
        outcome=_audit_outcome(logged, table),
        logged=logged.total(),
        listed=table.total(),
        only_in_logs=sorted((logged - table).elements()),
        only_in_table=sorted((table - logged).elements()),
    )


def _audit_outcome(logged: Counter[Number], table: Counter[Number]) -> AuditOutcome:
    if not table:
        return "not in the table"
    if logged - table:
        return "differs"
    return "part of the list" if table - logged else "equal"
