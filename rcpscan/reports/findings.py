"""The findings, as every kind of report lists them."""

from collections.abc import Sequence

from rcpscan.document.blocks import Block, Row, Table, bullets
from rcpscan.grouping import grouped
from rcpscan.records.base import Finding

_MOST_FINDINGS = 500


def findings_blocks(findings: Sequence[Finding], most: int = _MOST_FINDINGS) -> list[Block]:
    """Where there are more than `most`, the first of each kind stands for the rest."""
    kinds = list(grouped(findings, lambda finding: finding.code).values())[:most]
    shown = kinds if len(findings) > most else [[finding] for finding in findings]
    if len(shown) == len(findings) and not any(finding.where for finding in findings):
        return bullets(*(finding.message for finding in findings))
    rows: list[Row] = [
        {"Where": first.where, "Finding": first.message, "Like it": str(len(others) or "")}
        for first, *others in shown
    ]
    rest = f" tables/findings.csv lists all {len(findings):,}." if len(shown) < len(findings) else ""
    return [Table("Notes", f"Findings about the input.{rest}", rows)] if rows else []
