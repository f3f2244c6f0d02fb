"""The findings, as every kind of report lists them."""

from rcpscan.document.blocks import Block, Row, Table, notes
from rcpscan.records.base import Finding

_MOST_FINDINGS = 500


def findings_blocks(findings: list[Finding]) -> list[Block]:
    rows: list[Row] = [
        {"Severity": finding.severity, "Where": finding.where, "Finding": finding.message}
        for finding in findings[:_MOST_FINDINGS]
    ]
    more = (
        f"tables/findings.csv lists {len(findings) - len(rows):,} more."
        if len(findings) > len(rows)
        else None
    )
    return [Table("Notes", "Findings about the input.", rows), *notes(more)] if rows else []
