"""What each batch size of an RCP table needs."""

from statistics import fmean

from rcpscan.analysis.judge.rcp_bounds import Interpretation, lower_bound, point_for, reference_points
from rcpscan.records.needs import Need
from rcpscan.rules.benchmarks import Lists, Rules
from rcpscan.stats.intervals import olympic


def needs_of(rules: Rules, lists: Lists, table: str) -> list[Need]:
    points = reference_points(lists, rules.runs_dropped, Interpretation())
    means = {size: fmean(kept) for size in lists if (kept := olympic(lists[size], rules.runs_dropped))}
    needs = []
    for size in sorted(lists):
        point, basis = point_for(size, points, rules) if points else (None, "too few reference runs")
        mean = means.get(size)
        needs.append(
            Need(
                benchmark=rules.name,
                table=table,
                batch_size=size,
                unit=rules.unit,
                reference_runs=len(lists[size]),
                reference_mean=mean,
                relative=mean and mean / min(means.values()),
                steps=mean / size if mean and rules.unit == "samples" else None,
                held_against=point.mean if point else None,
                bound=lower_bound(point, rules, Interpretation()) if point else None,
                basis=basis,
            )
        )
    return needs
