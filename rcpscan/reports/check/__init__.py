"""The report on a regression check."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Block, Document, Heading, Paragraph, bullets, notes
from rcpscan.records.checks import OUTCOMES, CheckResults, GroupCheck, Shift
from rcpscan.reports.check import tables
from rcpscan.reports.check.charts import charts
from rcpscan.reports.findings import findings_blocks
from rcpscan.rules.book import shipped_rulebook
from rcpscan.store.notices import FOOTER, source_of
from rcpscan.text import counted, listed

_MOST_LISTED = 40
_MOST_SIDE_BY_SIDE = 10
_BRIEF_GROUPS = 8
_BRIEF_LINES = 4
_BRIEF_DIFFERENCES = 6


def check_document(check: CheckResults, *, detailed: bool = True, brief: bool = False) -> Document:
    """`detailed` adds the charts and the new side's findings; `brief` keeps to about a screen."""
    named = _names(check)
    shown = _shown(check.groups, brief=brief)
    blocks: list[Block] = [Paragraph(verdict_sentence(check), "lead")]
    if shown:
        explained = _explanations([] if _is_one_pair(check) else shown, named, brief)
        blocks += [
            tables.verdicts(shown, named, brief=brief),
            *bullets(*explained, *_shifts(shown, named, brief)),
        ]
    if len(shown) < len(check.groups):
        where = "--all has every pair, and the JSON every group" if brief else "the JSON has them"
        blocks += notes(f"{counted(len(check.groups) - len(shown), 'more group')}: {where}.")
    pairs = [group for group in shown if group.baseline and group.new and group.new.minutes]
    is_sole = len(pairs) == 1
    if any(map(tables.has_gap, pairs)) and not (brief and pairs[_BRIEF_LINES:]):
        blocks += [*([] if brief else [Heading("Where does the gap come from?")]), tables.gaps(pairs, named)]
    beside = pairs[:_MOST_SIDE_BY_SIDE] if is_sole or not brief else []
    most = _BRIEF_DIFFERENCES if brief else None
    for group in beside:
        if group.baseline and group.new:
            blocks.append(tables.side_by_side(group, group.baseline, group.new, most))
    if changes := _changes(check, named, beside, _BRIEF_LINES if brief else _MOST_LISTED):
        blocks += [Heading("Warning: the provenance changed"), *bullets(*changes)]
    if shown and not brief:
        blocks += [Heading("Which runs changed?"), tables.runs(shown, named)]
    if detailed:
        blocks += charts(check, named)
        blocks += findings_blocks([finding for finding in check.findings if finding.code != "provenance"])
    blocks += notes(None if brief else _rule(check), *_footnotes(check))
    return Document(
        f"Regression check: {check.verdict}",
        f"Unverified. Baseline: {source_of(check.baseline)}. New: {source_of(check.new)}.",
        FOOTER,
        blocks,
        check.baseline.synthetic or check.new.synthetic,
        {"groups": check.groups, "findings": check.findings},
        notices=check.notices,
    )


def _shown(groups: list[GroupCheck], *, brief: bool) -> list[GroupCheck]:
    if len(groups) <= (_BRIEF_GROUPS if brief else _MOST_LISTED):
        return groups
    paired = [group for group in groups if group.verdict or group.changes or group.status == "incomparable"]
    paired.sort(key=lambda group: group.urgency)
    return paired[: _BRIEF_GROUPS if brief else None]


def _is_one_pair(check: CheckResults) -> bool:
    return not check.unread and [group.status for group in check.groups] == ["compared"]


def verdict_sentence(check: CheckResults) -> str:
    counts: Counter[str] = Counter(group.verdict or group.status for group in check.groups)
    tally = listed(
        f"{counts[name]:,} {name}" for name in (*OUTCOMES, "incomparable", "added", "gone") if counts[name]
    )
    text = f"of {counted(len(check.groups), 'group')}, {tally}."
    if check.unread:
        text = (
            f"no run can be read from {listed(check.unread, 3)}. Move away what is no run's log. "
            f"{text.capitalize()}"
        )
    text = f"{check.verdict.capitalize()}: {text}"
    if _is_one_pair(check):
        text = f"{check.verdict.capitalize()}. {check.groups[0].explanation}"
    shared = sum(group.status in ("compared", "unchanged") for group in check.groups)
    if not shared and counts["added"] and counts["gone"]:
        text += (
            " Nothing could be compared. Narrow each side to one group of a benchmark, by its folder or "
            "with a filter."
        )
    elif 0 < shared < len(check.groups) / 2:
        text += f" Only {counted(shared, 'group')} could be compared."
    totals = {
        title: sum(getattr(group, name) for group in check.groups)
        for name, title in (tables.RUN_COUNTS | {"failed": "Failed"}).items()
    }
    if totals["Identical"] or totals["Bytes only"]:
        runs = "; ".join(f"{count:,} {title.lower()}" for title, count in totals.items() if count)
        text += f" Runs: {runs}."
    return f"{text} The provenance changed." if any(group.changes for group in check.groups) else text


def _names(check: CheckResults) -> dict[int, str]:
    several = len({group.benchmark for group in check.groups}) > 1
    return {
        id(group): f"{group.benchmark} {group.label}" if several else group.label for group in check.groups
    }


def _explanations(groups: list[GroupCheck], named: dict[int, str], brief: bool) -> Iterator[str]:
    """In brief, only what the table does not tell."""
    telling = [group for group in groups if group.status != "unchanged"]
    if brief and len(groups) > 1:
        telling = [
            each
            for each in telling
            if each.verdict not in ("ok", None) or each.causes or each.status == "incomparable"
        ]
    for group in telling[: _BRIEF_LINES if brief else None]:
        yield f"{named[id(group)]}: {group.explanation}" if len(groups) > 1 else group.explanation


def _shifts(groups: list[GroupCheck], named: dict[int, str], brief: bool) -> Iterator[str]:
    for group in groups:
        for shift in group.shifts[-2 if brief else 0 :]:
            yield f"{named[id(group)]}: {_shift(shift)}" if len(groups) > 1 else _shift(shift)


def _shift(shift: Shift) -> str:
    pace = f", and step time {shift.ratio - 1:+.1%}" if shift.metric == "pace" else ""
    return (
        f"The level shifted on {shift.date} (UTC), with {shift.path}: from "
        f"{n.minutes(shift.minutes_before).text} to {n.minutes(shift.minutes_after).text} minutes{pace}."
    )


def _changes(check: CheckResults, named: dict[int, str], beside: list[GroupCheck], most: int) -> list[str]:
    """Without the facts and settings of the groups `beside`, which their tables have."""
    affected = defaultdict(list)
    for group in check.groups:
        tabled = ("Hyperparameters", *(each.name for each in group.differences)) if group in beside else ()
        for change in (each for each in group.changes if not each.startswith(tabled)):
            affected[change].append(named[id(group)])
    lines = [
        change
        if len(names) == len(check.groups)
        else f"{change} ({names[0]}{f' and {len(names) - 1:,} more' if names[1:] else ''})"
        for change, names in affected.items()
    ]
    return [*lines[:most], *([f"{len(lines) - most:,} more are in the JSON."] if lines[most:] else [])]


def _rule(check: CheckResults) -> str:
    limits = check.tolerances
    return (
        f"Regressed: a deciding figure is over {limits.tolerance * 100:g}% worse with one-sided "
        f"p < {limits.alpha:g} (Welch's t on the log ratio; for one or two runs, t by the other side's "
        "spread), a new run failed, or a group vanished. Ok: otherwise, if it got faster or every 95% "
        f"interval ends under {1 + limits.ok_under:g}× (for one or two runs, the ratio itself). Anything "
        "else is inconclusive."
    )


def _footnotes(check: CheckResults) -> list[str]:
    book, across = shipped_rulebook(), ""
    if check.rounds[0] != check.rounds[1] and any(group.after for group in check.groups):
        newest = max(name or "" for name in check.rounds)
        across = "Two versions are compared only where MLCommons' compatibility table allows it."
        if None in check.rounds:
            across = (
                "A side's version is not known: see MLCommons' compatibility table before you publish this."
            )
        elif any(newest >= book.unconfirmed[book.rules_for(each.benchmark).suite] for each in check.groups):
            across = f"MLCommons' compatibility table has not confirmed v{newest} as comparable."
    return [across, *check.notices]
