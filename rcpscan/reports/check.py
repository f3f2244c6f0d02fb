"""The report on a regression check."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Block, Document, Heading, Paragraph, Row, Table, bullets, notes
from rcpscan.document.charts import Axis, Chart, Rule, Trace, strips
from rcpscan.records.checks import CheckResults, GroupCheck
from rcpscan.reports.findings import findings_blocks
from rcpscan.rules.benchmarks import rules_for
from rcpscan.store.notices import FOOTER, NOT_REVIEWED, NOT_VERIFIED, TRADEMARK, source_of
from rcpscan.text import counted, listed

_MOST_ROWS_CHARTED = 20
_MOST_LISTED = 40
_RUN_COUNTS = {
    "identical": "Identical",
    "bytes_only": "Bytes only",
    "remeasured": "Same seed, new data",
    "added": "Added",
    "removed": "Removed",
}


def check_document(check: CheckResults, *, detailed: bool) -> Document:
    """The short form leaves the charts and the new side's findings to the report and to standard error."""
    named = _names(check)
    paired = [group for group in check.groups if group.verdict or group.changes]
    unpaired = Counter(group.status for group in check.groups if not (group.verdict or group.changes))
    shown = check.groups if len(check.groups) <= _MOST_LISTED else paired
    blocks: list[Block] = [Paragraph(verdict_sentence(check), "lead")]
    if changes := _changes(check, named):
        blocks += [Heading("Warning: the provenance changed"), *bullets(*changes)]
    if shown:
        blocks += [Heading("Did it get worse?"), _verdicts(shown, named)]
        blocks += bullets(
            *(f"{named[id(each)]}: {each.explanation}" for each in shown if each.status != "unchanged")
        )
        blocks += [Heading("Which runs changed?"), _runs(shown, named)]
    if len(shown) < len(check.groups):
        blocks += notes(
            f"Not listed, for want of a counterpart: {unpaired['added']:,} new and {unpaired['gone']:,} "
            "gone. The JSON has them."
        )
    if detailed:
        blocks += _charts(check, named)
        blocks += findings_blocks([finding for finding in check.findings if finding.code != "provenance"])
    blocks += notes(_rule(check), *_footnotes(check))
    subtitle = f"Unverified. Baseline: {source_of(check.baseline)}. New: {source_of(check.new)}."
    synthetic = check.baseline.synthetic or check.new.synthetic
    return Document(
        f"Regression check: {check.verdict}",
        subtitle,
        FOOTER,
        blocks,
        synthetic,
        {"groups": check.groups, "findings": check.findings},
    )


def verdict_sentence(check: CheckResults) -> str:
    counts = Counter(group.verdict or group.status for group in check.groups)
    tally = listed(
        f"{counts[name]:,} {name}"
        for name in ("regressed", "inconclusive", "ok", "added", "gone")
        if counts[name]
    )
    text = f"{check.verdict.capitalize()}: of {counted(len(check.groups), 'group')}, {tally}."
    shared = sum(group.status in ("compared", "unchanged") for group in check.groups)
    if not shared:
        text += " Nothing could be compared: no group is on both sides."
    elif shared < len(check.groups) / 2:
        text += f" Only {counted(shared, 'group')} could be compared."
    totals = {
        title: sum(getattr(group, name) for group in check.groups) for name, title in _RUN_COUNTS.items()
    }
    return (
        f"{text} Runs: {'; '.join(f'{count:,} {title.lower()}' for title, count in totals.items() if count)}."
    )


def _names(check: CheckResults) -> dict[int, str]:
    several = len({group.benchmark for group in check.groups}) > 1
    return {
        id(group): f"{group.benchmark} {group.label}" if several else group.label for group in check.groups
    }


def _changes(check: CheckResults, named: dict[int, str]) -> list[str]:
    affected = defaultdict(list)
    for group in check.groups:
        for change in group.changes:
            affected[change].append(named[id(group)])
    lines = [
        f"{change} ({'; '.join(names[:3])}{f'; {len(names) - 3} more' if names[3:] else ''})"
        for change, names in affected.items()
    ]
    return [
        *lines[:_MOST_LISTED],
        *([f"{len(lines) - _MOST_LISTED:,} more are in the JSON."] if lines[_MOST_LISTED:] else []),
    ]


def _verdicts(groups: list[GroupCheck], named: dict[int, str]) -> Table:
    rows: list[Row] = []
    for group in groups:
        row: Row = {"Group": named[id(group)], "Verdict": group.verdict or group.status}
        for title, test in (("Time", group.time), ("Progress", group.samples), ("Step time", group.pace)):
            row[title] = n.times(test.ratio if test else None, 3)
            row[f"{title}, 95% interval"] = (
                n.interval(n.times(test.low), n.times(test.high)) if test else None
            )
        rows.append(row)
    return Table(
        "Verdicts",
        "New runs over baseline runs; above 1 is worse (unverified).",
        rows,
        marked=[each.verdict == "regressed" for each in groups],
    )


def _runs(groups: list[GroupCheck], named: dict[int, str]) -> Table:
    rows: list[Row] = [
        {
            "Group": named[id(group)],
            **{title: n.fixed(getattr(group, name)) for name, title in _RUN_COUNTS.items()},
        }
        for group in groups
    ]
    return Table("Matched runs", "Runs, matched by hash and then by seed.", rows)


def _charts(check: CheckResults, named: dict[int, str]) -> Iterator[Block]:
    order = {"regressed": 0, "inconclusive": 1}
    groups = sorted(
        (each for each in check.groups if each.minutes_before or each.samples_before),
        key=lambda each: (order.get(each.verdict or "", 2), each.status == "unchanged"),
    )
    groups = groups[: _MOST_ROWS_CHARTED // 2]
    if not groups:
        return
    yield Heading("Before and after")
    units = {group.progress_unit for group in groups}
    for name, unit in (("minutes", "minutes"), ("samples", min(units) if len(units) == 1 else None)):
        sides = [
            (group, side, values)
            for group in groups
            for side, values in zip(
                ("before", "after"),
                (group.minutes_before, group.minutes_after)
                if name == "minutes"
                else (group.samples_before, group.samples_after),
                strict=True,
            )
        ]
        sides = [each for each in sides if each[2]]
        if not (sides and unit):
            continue
        traces = strips([(values, side == "after") for _, side, values in sides])
        everything = [value for _, _, values in sides for value in values]
        yield Chart(
            f"{name}-before-and-after",
            f"Each run's {unit} to target: the baseline's runs, and below them the new ones.",
            f"Strip chart of {unit} to target before and after, for "
            f"{listed(named[id(group)] for group in groups)}.",
            Axis(f"{unit.capitalize()} to target", log=max(everything) > 20 * min(everything)),
            Axis(""),
            traces,
            rows=[
                f"{'Baseline' if side == 'before' else 'New'}: {named[id(group)]}" for group, side, _ in sides
            ],
        )
    if timed := [(group, group.time) for group in groups if group.time]:
        ratios = Trace(
            "points",
            [test.ratio for _, test in timed],
            range(len(timed)),
            x_intervals=[(test.low, test.high) for _, test in timed],
        )
        yield Chart(
            "time-ratios",
            "Time to target, new over baseline, with 95% intervals.",
            f"Interval chart of the time ratio of {counted(len(timed), 'group')}.",
            Axis("New time over baseline time"),
            Axis(""),
            [Trace("guide", [1, 1], [-0.5, len(timed) - 0.5], label="No change"), ratios],
            [Rule("x", 1 + check.tolerances.ok_under, "Limit for ok")],
            rows=[named[id(group)] for group, _ in timed],
        )


def _rule(check: CheckResults) -> str:
    limits = check.tolerances
    return (
        f"Regressed: time, progress or steady time per sample is over {limits.tolerance * 100:g}% worse "
        f"with one-sided p < {limits.alpha:g} (Welch's t on the log ratio), or runs or groups stopped "
        f"converging or vanished. Ok: otherwise, if every 95% interval ends under {1 + limits.ok_under:g}×. "
        "Anything else is inconclusive."
    )


def _footnotes(check: CheckResults) -> list[str]:
    rounds = listed(f"v{name}" for name in dict.fromkeys(check.rounds) if name)
    titles = listed(dict.fromkeys(rules_for(group.benchmark).title for group in check.groups), 20)
    across = (
        "These results are from different versions. They may be compared in public only where MLCommons' "
        "compatibility table marks the benchmark compatible across those versions; check it first. "
        f"{NOT_REVIEWED}"
    )
    return [
        across if check.rounds[0] != check.rounds[1] else "",
        f"Unverified MLPerf® Training {rounds or '(version not stated)'} {titles}. Ratios are derived from "
        f"the logged times to target, and are not official metrics. {NOT_VERIFIED} {TRADEMARK}",
    ]
