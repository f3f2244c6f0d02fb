"""The reference convergence (RCP) test of a group."""

from typing import Literal

from rcpscan.records.base import Count, Figure, Number, Positive, Record
from rcpscan.rules.benchmarks import Lists, Rules

Verdict = Literal["pass", "fail", "missing", "untested"]
AuditOutcome = Literal["equal", "part of the list", "differs", "not in the table"]


class RcpTest(Record):
    """A group held against a table, in the group's progress unit."""

    table: str | None = None
    table_origin: str | None = None
    table_version: str | None = None
    reason: str
    mean: Figure | None = None
    reference_batch_size: Count | None = None
    reference_mean: Figure | None = None
    reference_deviation: Figure | None = None
    bound: Figure | None = None
    margin: Figure | None = None
    norm_factor: Figure | None = None


class Convergence(Record):
    rcp_verdict: Verdict | None = None
    rcp: RcpTest | None = None


class OwnTable(Record):
    """A table that the user gave, by the benchmarks' names."""

    name: str
    lists: dict[str, dict[int, list[Positive]]]

    def lists_for(self, rules: Rules) -> Lists:
        own = (lists for name, lists in self.lists.items() if rules.is_named(name))
        return {batch_size: values for lists in own for batch_size, values in lists.items()}


class Audit(Record):
    """A group's first crossings beside the table's list for its batch size."""

    group: str
    outcome: AuditOutcome
    logged: Count
    listed: Count
    only_in_logs: list[Number]
    only_in_table: list[Number]
