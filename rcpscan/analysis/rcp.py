"""RCP verdicts for groups, and the audit of a table against reference logs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from rcpscan.analysis.rcp_bounds import Point, Reading, reference_points, run_test
from rcpscan.records.base import Finding, Number
from rcpscan.records.convergence import Audit, AuditOutcome, Convergence, OwnTable, RcpTest
from rcpscan.records.groups import Group
from rcpscan.rules.benchmarks import Rules
from rcpscan.rules.rcp_tables import official_lists, tables_version
from rcpscan.text import listed

ROUND_IN_DOUBT = "the verdict depends on the round"
_ASSUMED = "the source names no round, and this is the newest that fits; --round sets another"
_DEPARTURES = {
    "trimmed_deviation": "take the deviation without the fastest and slowest run",
    "convex_hull": "prune the table to its lower convex hull",
    "slack": "allow the extra slack in v5.0 only",
}


def converged_at(group: Group) -> list[Number | None]:
    """A submission's runs stop when they converge; reference runs go on, so their crossing counts."""
    if group.score.scored:
        return [run.progress_at_stop for run in group.runs]
    return [None if run.samples_to_target is None else round(run.samples_to_target, 3) for run in group.runs]


def judged(group: Group, open_rounds: Sequence[str], own: OwnTable | None = None) -> Group:
    """The group with its verdict. `open_rounds` are those that its source may be of, if none is known."""
    if group.setup.division == "open":
        return replace(group, convergence=Convergence(), convergence_findings=())
    known = group.rules.round
    rounds = [known] if known else open_rounds or group.rules.rounds
    rules = group.rules.in_round(rounds[-1] if rounds else None)
    outcome = _test(group, rules, own, Reading())
    earlier = (_test(group, rules.in_round(name), own, Reading()) for name in rounds[:-1])
    if any(each.rcp_verdict != outcome.rcp_verdict for each in earlier):
        message = f"No RCP verdict: it differs between rounds {listed(rounds)}. Name one with --round."
        outcome, notes = Convergence(rcp=RcpTest(reason=ROUND_IN_DOUBT)), [("rcp-round", message)]
    else:
        notes = list(_qualifications(group, rules, own, outcome))
    findings = tuple(Finding(code=code, message=message, stage="rcp") for code, message in notes)
    return replace(group, convergence=outcome, convergence_findings=findings)


def _test(group: Group, rules: Rules, own: OwnTable | None, reading: Reading) -> Convergence:
    if own:
        points = reference_points(own.lists_for(rules), rules.runs_dropped, reading)
        table = RcpTest(table=own.name, table_origin="given with --table", reason="")
    else:
        points = official_points(rules, reading)
        table = RcpTest(
            table=rules.round and f"v{rules.round}",
            table_origin=group.setup.round_origin or _ASSUMED,
            table_version=tables_version(),
            reason="",
        )
    rules = rules if rules.runs_required else rules._replace(runs_required=len(group.runs))
    return run_test(converged_at(group), group.setup.batch_size, points, rules, table, reading)


def _qualifications(
    group: Group, rules: Rules, own: OwnTable | None, outcome: Convergence
) -> Iterator[tuple[str, str]]:
    verdict, test = outcome.rcp_verdict, outcome.rcp or RcpTest(reason="")
    if verdict in ("fail", "missing"):
        too_fast = "the runs converge faster than the reference allows; " if (test.margin or 0) < 0 else ""
        yield "rcp-verdict", f"RCP {verdict}: {too_fast}{test.reason}."
    written = Reading(trimmed_deviation=True, convex_hull=True, slack=rules.round == "5.0")
    if (otherwise := _test(group, rules, own, written).rcp_verdict) != verdict:
        alone = [
            key
            for key, value in written._asdict().items()
            if _test(group, rules, own, Reading(**{key: value})).rcp_verdict != verdict
        ]
        because = listed(_DEPARTURES[key] for key in alone or ("trimmed_deviation", "convex_hull"))
        message = (
            f"The official checker says {verdict}; the written rules, which {because}, would say {otherwise}."
        )
        yield "rcp-written-rules", message
    published, recomputed = group.score.scaling_factor, test.norm_factor
    if verdict == "pass" and published and recomputed and abs(published - recomputed) > 1e-6:
        message = (
            f"The score uses the published scaling factor, {published:.6f}; this table gives "
            f"{recomputed:.6f}."
        )
        yield "rcp-factor", message


@cache
def official_points(rules: Rules, reading: Reading) -> list[Point]:
    return reference_points(official_lists(rules), rules.runs_dropped, reading)


def audit(group: Group, own: OwnTable | None) -> Audit:
    """For reference logs: upstream writes its tables by hand, so they can disagree with the logs."""
    used = group.convergence.rcp and group.convergence.rcp.table
    rules = group.rules.in_round((used or "").removeprefix("v"))
    lists = own.lists_for(group.rules) if own else official_lists(rules)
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
