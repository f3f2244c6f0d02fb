"""The RCP test of a source, the audit of the table, and the export of one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from rcpscan.analysis.derive import in_order
from rcpscan.analysis.verdicts import audit, converged_at, judge
from rcpscan.errors import InputError
from rcpscan.files import Named, refuse_inside_inputs, write_new
from rcpscan.model.base import Finding, Number
from rcpscan.model.groups import Audit, Group
from rcpscan.model.runs import Run
from rcpscan.parsing.benchmarks import ROUNDS, find_benchmark
from rcpscan.parsing.rcp_tables import export_table, official_table, read_rcp_table
from rcpscan.progress import Progress, silent
from rcpscan.text import listed
from rcpscan.workflows.analysing import Analysis, analyse


class RcpOutcome(NamedTuple):
    analysis: Analysis
    audits: list[Audit]

    def fails(self, *, audited: bool) -> bool:
        """As for the official checker, a missing point is a failure; and so is having tested nothing."""
        verdicts = {group.rcp_verdict for group in self.analysis.results.groups} - {None}
        return verdicts != {"pass"} or (audited and any(each.outcome != "equal" for each in self.audits))


def judge_source(
    named: Named,
    options: Mapping[str, Any],
    table: Path | None,
    *,
    offline: bool = False,
    progress: Progress = silent,
) -> RcpOutcome:
    custom = read_rcp_table(table) if table else None
    analysis = analyse(named, options, offline=offline, progress=progress)
    results, asked = analysis.results, analysis.results.settings.round
    benchmarks = sorted({group.benchmark for group in results.groups})
    if custom and not any(custom.lists_for(name) for name in benchmarks):
        raise InputError(f'{table}: has no entry for {listed(benchmarks)}. Check its "Benchmark" fields.')
    if not custom and asked and not any(official_table(asked, name).records for name in benchmarks):
        raise InputError(
            f"--round {asked} has no RCP table for {listed(benchmarks)}. Rounds are {listed(ROUNDS)}; or "
            "give --table."
        )
    if not custom and any(
        group.target != find_benchmark(group.benchmark).target_text for group in results.groups
    ):
        raise InputError(
            "The official RCP tables hold for the official targets only. Leave out the target, or give "
            "--table."
        )
    judge(results, custom)
    if any(finding.code == "rcp-round" for finding in results.findings):
        raise InputError(
            "The source names no round, and the verdicts differ between rounds. Add --round, such as "
            "--round 5.1."
        )
    audits = audit(results, custom)
    results.findings = in_order(
        [finding for finding in results.findings if not finding.code.startswith("gpus-")]
        + [
            Finding(
                code="rcp-audit",
                group=each.group,
                message=f"{len(each.only_in_logs)} of its crossings are not in the table's list.",
            )
            for each in audits
            if each.outcome == "differs"
        ]
    )
    analysis.source.inputs += [table] if table else []
    return RcpOutcome(analysis, audits)


def export_rcp_table(analysis: Analysis, path: Path) -> None:
    results, source = analysis
    refuse_inside_inputs(path, source.inputs, "--export")
    runs = results.runs_by_group()
    table = export_table([(group, _all_crossings(group, runs[group.id])) for group in results.groups])
    write_new(path, table.encode())


def _all_crossings(group: Group, runs: list[Run]) -> list[Number]:
    values = converged_at(group, runs)
    if None in values or group.batch_size is None:
        raise InputError(
            f"--export: {group.id} has runs without a crossing or a batch size. A reference table needs all "
            "of them."
        )
    return [value for value in values if value is not None]
