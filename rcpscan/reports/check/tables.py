"""The tables of a check. `named` has each group's name by its id()."""

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Cell, Row, Table
from rcpscan.records.checks import Gap, GroupCheck, Side

RUN_COUNTS = {
    "identical": "Identical",
    "bytes_only": "Bytes only",
    "remeasured": "Same seed, new data",
    "added": "Added",
    "removed": "Removed",
}


def verdicts(groups: list[GroupCheck], named: dict[int, str], *, brief: bool) -> Table:
    rows: list[Row] = []
    time = "Score" if all(group.timed_by == "score" for group in groups if group.time) else "Time"
    for group in groups:
        row: Row = {"Group": named[id(group)], "Verdict": group.verdict or group.status}
        tests = {
            time: group.time,
            "GPU-minutes": group.gpu_minutes,
            "Progress": group.samples,
            "Step time": group.pace,
        }
        for title, test in tests.items():
            row[title] = n.times(test.ratio if test else None, 3)
            if title == time or not brief:
                row[f"{title}, 95% interval"] = (
                    n.interval(n.times(test.low), n.times(test.high)) if test else None
                )
        rows.append(row)
    is_mixed = time == "Time" and any(group.timed_by == "score" for group in groups)
    scores = " Between whole results, the time is the score." if is_mixed else ""
    return Table(
        "Verdicts",
        f"New over baseline; above 1 is worse (unverified).{scores}",
        rows,
        marked=[each.verdict == "regressed" for each in groups],
    )


def _signed(minutes: float | None, total: float) -> Cell:
    digits = 1 if abs(total) >= 10 else 2
    if minutes is None:
        return n.fixed(None)
    return n.fixed(minutes, digits)._replace(text=f"{round(minutes, digits) + 0:+,.{digits}f}")


def _parts(gap: Gap) -> dict[str, float | None]:
    is_other = abs(gap.other_minutes or 0) >= 0.005
    return {
        "Samples": gap.samples_minutes,
        "Step time": gap.step_minutes,
        "Evaluation": gap.evaluation_minutes,
        "Start-up": gap.startup_minutes,
        "Other": gap.other_minutes if is_other else None,
        "Time per sample": gap.per_sample_minutes,
        "Scoring": gap.scoring_minutes,
    }


def has_gap(group: GroupCheck) -> bool:
    return bool(group.gap and any(abs(minutes or 0) >= 0.005 for minutes in _parts(group.gap).values()))


def gaps(groups: list[GroupCheck], named: dict[int, str]) -> Table:
    rows: list[Row] = []
    for group in groups:
        if gap := group.gap:
            row: Row = {"Group": named[id(group)]}
            for title, minutes in ({"Gap": gap.total_minutes} | _parts(gap)).items():
                row[title] = _signed(minutes, gap.total_minutes)
            rows.append(row)
    return Table("Gaps", "Minutes that the new side takes longer, by cause.", rows)


def _facts(side: Side) -> dict[str, str]:
    return {
        "Group": side.label,
        "Round": f"v{side.round}" if side.round else "",
        "Chip": side.chip or "",
        "GPU count": n.fixed(side.gpus).text,
        "Runs": f"{side.runs:,}",
        "Score, minutes": n.minutes(side.score_minutes).text,
        "Mean minutes to target": n.minutes(side.minutes).text,
        "Progress to target": f"{n.amount(side.samples).text} {side.progress_unit}" if side.samples else "",
    }


def _minutes(side: Side) -> dict[str, str]:
    return {
        "Minutes of steady steps": n.minutes(side.steady_minutes).text,
        "Minutes of evaluation": n.minutes(side.evaluation_minutes).text,
        "Minutes of start-up": n.minutes(side.startup_minutes).text,
    }


def side_by_side(group: GroupCheck, old: Side, new: Side, most: int | None) -> Table:
    """`most` limits the differences, and leaves out what the table of gaps tells."""
    was, now = (_facts(side) | ({} if most else _minutes(side)) for side in (old, new))
    lines = [
        (title, was[title], now[title])
        for title in was
        if was[title] != now[title] or (was[title] and title not in ("Group", "Round"))
    ]
    named: tuple[str, ...] = (
        ("Platform", "Submitter", "System folder") if most and old.label != new.label else ()
    )
    named += ("GPU count", *(["Accelerator"] if most and old.chip != new.chip else []))
    differences = [each for each in group.differences if each.name not in named]
    lines += [(each.name, each.before, each.after) for each in differences[:most]]
    rest = f" --all has {len(differences) - most:,} more." if most and differences[most:] else ""
    rows: list[Row] = [
        {"What": title, "Baseline": _cut(before, most) or "unknown", "New": _cut(after, most) or "unknown"}
        for title, before, after in lines
    ]
    title = group.benchmark if most else f"{group.benchmark}, {group.label}"
    return Table("Side by side", f"Side by side: {title}.{rest}", rows)


def _cut(text: str, is_brief: object) -> str:
    """The ends of two long names are where they differ."""
    return f"{text[:12]}...{text[-15:]}" if is_brief and len(text) > 30 else text


def runs(groups: list[GroupCheck], named: dict[int, str]) -> Table:
    rows: list[Row] = [
        {
            "Group": named[id(group)],
            **{title: n.fixed(getattr(group, name)) for name, title in RUN_COUNTS.items()},
        }
        for group in groups
    ]
    return Table("Matched runs", "Runs, matched by hash and then by seed.", rows)
