"""Everything that follows from the groups, their runs and the settings.

Saved results pass through here again when a new price, deadline, GPU count or filter is given.
"""

from collections import defaultdict

from rcpscan.analysis.cost import add_costs, price_entry
from rcpscan.analysis.decisions import decide
from rcpscan.analysis.ranking import rank
from rcpscan.analysis.series import find_series
from rcpscan.analysis.timing import Timing, timing_of, withheld_because
from rcpscan.model.base import Finding, Severity
from rcpscan.model.groups import Group
from rcpscan.model.results import Results
from rcpscan.text import counted, listed

_CODES = ("gpus-unknown", "gpus-unused", "price-unused", "price-missing", "withheld")
_URGENCY = {"error": 0, "warning": 1, "info": 2}


def derive(results: Results) -> None:
    settings, runs = results.settings, results.runs_by_group()
    groups = results.groups = [group.underived() for group in results.groups]
    used_counts = {key for group in groups if (key := _set_gpus(group, settings.gpus))}
    timings: dict[str, Timing] = {}
    rivals: dict[tuple[str | None, ...], list[Group]] = defaultdict(list)
    for group in groups:
        timing = timing_of(group, runs[group.id])
        group.withheld_because = withheld_because(group, timing)
        add_costs(group, timing, settings)
        if timing and not group.withheld_because:
            timings[group.id] = timing
        rivals[
            (group.benchmark, group.round, group.division) if group.is_result else (group.benchmark,)
        ].append(group)
    results.series = find_series(groups, timings)
    results.decisions = []
    for _, members in sorted(rivals.items(), key=lambda item: str(item[0])):
        if results.is_round:
            rank(members, timings)
            members.sort(key=lambda group: (group.rank is None, group.rank or 0))
        else:
            members.sort(key=lambda group: (group.hardware, group.gpus or 0, group.batch_size or 0))
        results.decisions.append(decide(members, timings, runs, results.series, settings))
    by_id = results.groups_by_id()
    results.groups = [by_id[key] for decision in results.decisions for key in decision.groups]
    results.runs = [run for group in results.groups for run in runs[group.id]]
    findings = [finding for finding in results.findings if finding.code not in _CODES]
    results.findings = in_order(findings + _gaps(results, used_counts))


def in_order(findings: list[Finding]) -> list[Finding]:
    return sorted(
        findings,
        key=lambda each: (_URGENCY[each.severity], each.path or each.group or "", each.line or 0, each.code),
    )


def _set_gpus(group: Group, counts: dict[str, int]) -> str | None:
    """Apply the most specific of the user's counts, and return its key."""
    for key in (group.system, f"{group.platform}:{group.batch_size}", str(group.batch_size), "*"):
        # A system file outranks a count that does not name the system.
        if key in counts and (
            key == group.system or not (group.is_result and group.gpus_origin == "system file")
        ):
            group.gpus, group.gpus_origin = counts[key], "the report's author (--gpus)"
            return key
    return None


def _gaps(results: Results, used_counts: set[str]) -> list[Finding]:
    settings, groups, findings = results.settings, results.groups, []

    def note(code: str, message: str, severity: Severity = "warning", group: str | None = None) -> None:
        findings.append(Finding(code=code, severity=severity, message=message, group=group))

    if unknown := [group for group in groups if group.gpus is None and group.minutes]:
        keys = dict.fromkeys(group.system or group.batch_size or "*" for group in unknown)
        hint = " ".join(f"--gpus {key}=N" for key in list(keys)[:4])
        note(
            "gpus-unknown",
            f"No GPU count for {counted(len(unknown), 'group')}, so no GPU-minutes or cost. Add {hint}.",
        )
    if unused := sorted(settings.gpus.keys() - used_counts):
        note("gpus-unused", f"--gpus {listed(unused)} matches no group that lacks a system file.")
    if settings.prices:
        if unused := sorted(settings.prices.keys() - {price_entry(group, settings) for group in groups}):
            note("price-unused", f"No accelerator here takes the price of {listed(unused)}.", "info")
        if unpriced := sorted({group.hardware for group in groups if group.price is None}):
            note("price-missing", f"No price, so no cost or recommendation, for {listed(unpriced)}.")
    for group in groups:
        if group.withheld_because and group.minutes:
            message = (
                "Means are over converged runs only; ratios and a recommendation are withheld: "
                f"{group.withheld_because}."
            )
            note("withheld", message, group=group.id)
    return findings
