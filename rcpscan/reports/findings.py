"""The findings, as every kind of report lists them."""

from collections import Counter
from collections.abc import Sequence

from rcpscan.document.blocks import Block, Row, Table, bullets
from rcpscan.records.base import Finding

_MOST_FINDINGS = 500


def findings_blocks(findings: Sequence[Finding], most: int = _MOST_FINDINGS) -> list[Block]:
    """Where there are more than `most`, the first of each kind stands for the rest."""
    counts, shown = Counter(finding.code for finding in findings), findings
    if len(findings) > most:
        shown = list({finding.code: finding for finding in reversed(findings)}.values())[::-1]
        shown = sorted(shown, key=list(findings).index)[:most]
    if len(shown) == len(findings) and not any(finding.where for finding in shown):
        return bullets(*(finding.message for finding in shown))
    rows: list[Row] = [
        {
            "Where": finding.where,
            "Finding": finding.message,
            "Like it": str(counts[finding.code] - 1 or "") if shown is not findings else None,
        }
        for finding in shown
    ]
    rest = f" tables/findings.csv lists all {len(findings):,}." if len(shown) < len(findings) else ""
    return [Table("Notes", f"Findings about the input.{rest}", rows)] if rows else []
