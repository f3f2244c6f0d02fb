"""RCP verdicts for the groups of a source, and the audit of a table against reference logs."""

from collections import Counter
from dataclasses import replace
from functools import cache

from rcpscan.analysis.rcp import Point, Rules, reference_points, run_test
from rcpscan.analysis.rounds import possible_rounds
from rcpscan.model.base import Finding, Number
from rcpscan.model.groups import Audit, AuditOutcome, Group, RcpTest, Verdict
from rcpscan.model.results import Results
from rcpscan.model.runs import Run
from rcpscan.parsing.benchmarks import find_benchmark
from rcpscan.parsing.rcp_tables import RcpTable, official_table
from rcpscan.text import listed

_CODES = ("rcp-verdict", "rcp-round", "rcp-written-rules", "rcp-factor")
_DEPARTURES = {
    "trimmed_deviation": "take the deviation without the fastest and slowest run",
    "convex_hull": "prune the table to its lower convex hull",
    "slack": "allow the extra slack in v5.0 only",
}


def converged_at(group: Group, runs: list[Run]) -> list[Number | None]:
    """A submission's runs stop when they converge; reference runs go on, so their crossing counts."""
    if group.runs_slowest is not None:
        return [run.progress_at_stop for run in runs]
    return [None if run.samples_to_target is None else round(run.samples_to_target, 3) for run in runs]


def judge(results: Results, custom: RcpTable | None = None) -> None:
    """Set every closed group's verdict, with findings for whatever qualifies it."""
    runs = results.runs_by_group()
    open_rounds = possible_rounds(group.benchmark for group in results.groups if not group.round)
    results.findings = [finding for finding in results.findings if finding.code not in _CODES]
    for group in results.groups:
        group.rcp_verdict = group.rcp = None
        if group.division != "open":
            notes = _judge_group(group, converged_at(group, runs[group.id]), custom, open_rounds)
            results.findings += [
                Finding(code=code, message=message, group=group.id) for code, message in notes
            ]


def _judge_group(
    group: Group, values: list[Number | None], custom: RcpTable | None, open_rounds: list[str]
) -> list[tuple[str, str]]:
    benchmark = find_benchmark(group.benchmark)
    benchmark = replace(benchmark, runs_required=benchmark.runs_required or group.runs)
    rounds = [group.round] if group.round else open_rounds or benchmark.rounds

    def test(round_name: str, rules: Rules) -> tuple[Verdict | None, RcpTest]:
        if custom:
            points = reference_points(custom.lists_for(group.benchmark), benchmark.runs_dropped, rules)
        else:
            points = official_points(round_name, group.benchmark, rules)
        name = custom.name if custom else f"v{round_name}" if round_name else None
        return run_test(values, group.batch_size, points, benchmark, name, rules)

    newest = rounds[-1] if rounds else ""
    group.rcp_verdict, group.rcp = verdict, outcome = test(newest, Rules())
    assumed = "the source names no round, and this is the newest that fits; --round sets another"
    outcome.table_origin = "given with --table" if custom else group.round_origin or assumed
    if any(test(name, Rules())[0] != verdict for name in rounds[:-1]):
        group.rcp_verdict, group.rcp = None, RcpTest(reason="the verdict depends on the round")
        return [
            (
                "rcp-round",
                f"No RCP verdict: it differs between rounds {listed(rounds)}. Name one with --round.",
            )
        ]

    notes = []
    if verdict in ("fail", "missing"):
        too_fast = "the runs converge faster than the reference allows; " if (outcome.margin or 0) < 0 else ""
        notes.append(("rcp-verdict", f"RCP {verdict}: {too_fast}{outcome.reason}."))
    written = Rules(trimmed_deviation=True, convex_hull=True, slack=newest == "5.0")
    if (otherwise := test(newest, written)[0]) != verdict:
        alone = [
            key for key in _DEPARTURES if test(newest, Rules(**{key: getattr(written, key)}))[0] != verdict
        ]
        because = listed(_DEPARTURES[key] for key in alone or ("trimmed_deviation", "convex_hull"))
        message = (
            f"The official checker says {verdict}; the written rules, which {because}, would say {otherwise}."
        )
        notes.append(("rcp-written-rules", message))
    published, recomputed = group.scaling_factor, outcome.norm_factor
    if verdict == "pass" and published and recomputed and abs(published - recomputed) > 1e-6:
        message = (
            f"The score uses the published scaling factor, {published:.6f}; this table gives "
            f"{recomputed:.6f}."
        )
        notes.append(("rcp-factor", message))
    return notes


@cache
def official_points(round_name: str, benchmark: str, rules: Rules) -> list[Point]:
    lists = official_table(round_name, benchmark).lists_for(benchmark)
    return reference_points(lists, find_benchmark(benchmark).runs_dropped, rules)


def table_used(group: Group, custom: RcpTable | None) -> dict[int, list[float]]:
    table = custom or official_table(str(group.rcp and group.rcp.table).removeprefix("v"), group.benchmark)
    return table.lists_for(group.benchmark)


def audit(results: Results, custom: RcpTable | None) -> list[Audit]:
    """For reference logs: upstream writes its tables by hand, so they can disagree with the logs."""
    audits, runs = [], results.runs_by_group()
    for group in results.groups:
        if group.runs_slowest is not None:
            continue
        logged = Counter(value for value in converged_at(group, runs[group.id]) if value is not None)
        table = Counter(round(value, 3) for value in table_used(group, custom).get(group.batch_size or 0, []))
        audits.append(
            Audit(
                group=group.id,
                outcome=_audit_outcome(logged, table),
                logged=logged.total(),
                listed=table.total(),
                only_in_logs=sorted((logged - table).elements()),
                only_in_table=sorted((table - logged).elements()),
            )
        )
    return audits


def _audit_outcome(logged: Counter[Number], table: Counter[Number]) -> AuditOutcome:
    if not table:
        return "not in the table"
    if logged - table:
        return "differs"
    return "part of the list" if table - logged else "equal"
