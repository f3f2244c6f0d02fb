"""The chart of a benchmark in a round's report."""

from collections import defaultdict
from collections.abc import Iterator

from rcpscan.document import numbers as n
from rcpscan.document.charts import Axis, Chart, Rule, Trace
from rcpscan.reports.choice import Choice
from rcpscan.text import counted, listed


def front_chart(choice: Choice) -> Iterator[Chart]:
    by_cost = choice.decision.basis == "cost"
    points: dict[str, list[tuple[float, float, bool]]] = defaultdict(list)
    for group in choice.groups:
        if group.score_minutes and (expense := group.cost_mean if by_cost else group.gpu_minutes_mean):
            points[group.hardware].append(
                (group.score_minutes, expense, bool(group.pareto_by_cost if by_cost else group.pareto))
            )
    if sum(map(len, points.values())) < 2:
        return
    fronts = (
        [[point for each in points.values() for point in each]]
        if by_cost
        else [points[name] for name in sorted(points)]
    )
    traces = []
    for style, members in enumerate(fronts):
        front = sorted(point for point in members if point[2])
        traces.append(
            Trace("guide" if by_cost else "line", [x for x, _, _ in front], [y for _, y, _ in front], style)
        )
    traces += [
        Trace("points", [x for x, _, _ in points[name]], [y for _, y, _ in points[name]], style, name)
        for style, name in enumerate(sorted(points))
    ]
    what = "cost per run" if by_cost else "accelerator-minutes"
    joins = (
        "The line joins the Pareto front."
        if by_cost
        else "Lines join each accelerator's own Pareto front; heights do not compare across chips."
    )
    deadline, slowest = (
        choice.settings.deadline_minutes,
        max(x for each in points.values() for x, _, _ in each),
    )
    yield Chart(
        f"{choice.prefix}front",
        f"Recomputed score against {what}, on logarithmic axes. {joins}",
        f"Scatter chart of score against {what} for {counted(len(choice.groups), 'result')} on "
        f"{listed(sorted(points), 4)}.",
        Axis("Score, minutes", log=True),
        Axis(
            n.titled("Cost per run", choice.settings.currency) if by_cost else "Accelerator-minutes", log=True
        ),
        traces,
        [Rule("x", deadline, f"Deadline, {n.duration(deadline)}")]
        if deadline and deadline < 2 * slowest
        else [],
        height_inches=3.2,
    )
