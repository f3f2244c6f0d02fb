"""The report on RCP verdicts."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Block, Document, Heading, Paragraph, Row, Table, notes
from rcpscan.document.charts import Axis, Chart, Trace
from rcpscan.records.base import Record
from rcpscan.records.convergence import Audit
from rcpscan.reports.choice import Choice, choices_of
from rcpscan.reports.findings import findings_blocks
from rcpscan.store.notices import FOOTER
from rcpscan.store.results import GroupRow, Results
from rcpscan.text import counted, listed

_GROUPS_ON_A_SCREEN = 12
_EXPLAINED = (
    "The test guards against converging too fast. A group passes if its mean progress to the target, "
    "without the fastest and slowest run, is at or above a bound set by the reference runs; needing more "
    "never fails. The margin is the mean less the bound. A pass under the reference mean has its score "
    "multiplied by the norm factor. Missing means that the table has no point that could pass this batch "
    "size."
)


def rounds_used(groups: Sequence[GroupRow]) -> str | None:
    """Which RCP tables gave the verdicts, and why those."""
    tests = [group.rcp for group in groups if group.rcp and group.rcp.table]
    origins = {test.table_origin or "" for test in tests}
    why = f" ({origins.pop()})" if len(origins) == 1 else ""
    versions = listed(sorted({test.table_version or "" for test in tests} - {""}))
    names = listed(sorted({str(test.table) for test in tests}), 15)
    return (
        f"Convergence (RCP) tables used: {names}{why}{versions and f', from {versions}'}." if tests else None
    )


def rcp_document(results: Results, audits: list[Audit], *, brief: bool = False) -> Document:
    """The brief form lists only what did not pass, where there are many groups."""
    counts = Counter(group.rcp_verdict or "untested" for group in results.groups)
    tally = listed(
        f"{counts[verdict]:,} {verdict}"
        for verdict in ("pass", "fail", "missing", "untested")
        if counts[verdict]
    )
    blocks: list[Block] = [
        Paragraph(
            f"Of {counted(len(results.groups), 'group')}: {tally}. "
            f"{rounds_used(results.groups) or ''}".strip(),
            "lead",
        ),
        Paragraph(_EXPLAINED),
    ]
    is_cut = brief and len(results.groups) > _GROUPS_ON_A_SCREEN
    for choice in choices_of(results):
        groups = [group for group in choice.groups if not (is_cut and group.rcp_verdict in ("pass", None))]
        blocks += [Heading(choice.title), *_chart(choice), _verdicts(choice, groups)] if groups else []
    if audits:
        blocks += [Heading("The table against these logs"), _audit_table(results, audits)]
    if not brief:
        blocks += findings_blocks([each for each in results.findings if each.code.startswith("rcp-")])
    blocks += notes(
        "--all lists the groups that pass too." if is_cut else None,
        "rcpscan is not the compliance checker.",
        *results.notices,
    )
    synthetic = any(origin.synthetic for origin in results.sources)
    data: dict[str, Sequence[Record]] = {"groups": results.groups, "findings": results.findings}
    title = results.settings.title or "Reference convergence (RCP) test"
    return Document(title, results.subtitle, FOOTER, blocks, synthetic, data, notices=results.notices)


def _verdicts(choice: Choice, groups: Sequence[GroupRow]) -> Table:
    rows: list[Row] = []
    for group in groups:
        row: Row = {
            "Group": group.label,
            "Batch": n.whole(group.batch_size),
            "Verdict": group.rcp_verdict or "untested",
        }
        if test := group.rcp:
            row |= {
                "Mean": n.amount(test.mean),
                "Reference mean": n.amount(test.reference_mean),
                "Bound": n.amount(test.bound),
                "Margin": n.amount(test.margin),
                "Norm factor": n.fixed(test.norm_factor, 4),
            }
        rows.append(row | {"Basis": group.rcp.reason if group.rcp else "open division"})
    return Table(
        choice.groups[0].benchmark, f"RCP verdicts; figures in {choice.unit} to target (unverified).", rows
    )


def _chart(choice: Choice) -> Iterator[Chart]:
    tested = [(group, group.rcp) for group in choice.groups if group.rcp and group.rcp.bound is not None]
    if not tested:
        return
    reference = sorted(
        {(group.batch_size or 0, test.reference_mean or 0, test.bound or 0) for group, test in tested}
    )
    sizes = [size for size, _, _ in reference]
    traces = [
        Trace("joined", sizes, [mean for _, mean, _ in reference], 7, "Reference mean"),
        Trace("guide", sizes, [bound for _, _, bound in reference], label="Bound: under it is too fast"),
    ]
    for style, verdict in enumerate(("pass", "fail", "missing")):
        if own := [
            (group.batch_size or 0, test.mean or 0) for group, test in tested if group.rcp_verdict == verdict
        ]:
            traces.append(
                Trace("hollow", [x for x, _ in own], [y for _, y in own], style, f"Group's mean: {verdict}")
            )
    yield Chart(
        f"{choice.prefix}rcp",
        f"Mean {choice.unit} to target by batch size, against the reference mean and the bound that applied.",
        f"Chart of {counted(len(tested), 'group')} against the RCP bound.",
        Axis(
            "Global batch size", log=True, ticks={size: str(size) for size in sizes} if len(sizes) < 5 else {}
        ),
        Axis(f"{choice.unit.capitalize()} to target"),
        traces,
    )


def _audit_table(results: Results, audits: list[Audit]) -> Table:
    groups = results.groups_by_id()
    rows: list[Row] = [
        {
            "Group": f"{groups[audit.group].benchmark} {groups[audit.group].label}",
            "The logs' crossings": audit.outcome,
            "In the logs": n.fixed(audit.logged),
            "In the table": n.fixed(audit.listed),
            "Only in the logs": listed((f"{value:.12g}" for value in audit.only_in_logs), 4)
            if audit.listed
            else None,
            "Only in the table": listed((f"{value:.12g}" for value in audit.only_in_table), 4),
        }
        for audit in audits
    ]
    return Table(
        "Audit",
        "First crossings beside the table's lists. They should be equal only if these are its reference "
        "logs.",
        rows,
    )
