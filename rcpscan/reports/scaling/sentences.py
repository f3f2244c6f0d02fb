"""The finding and the recommendation, in words."""

from rcpscan.document import numbers as n
from rcpscan.records.choices import Series, Step
from rcpscan.records.runs import Run
from rcpscan.reports.choice import Choice
from rcpscan.store.results import GroupRow
from rcpscan.text import counted, listed

_SETTINGS = {
    "batch": "batch size",
    "learning_rate": "learning rate",
    "parallel": "parallelism",
    "platform": "platform",
}


def finding(choice: Choice) -> str:
    if choice.series:
        return " ".join(_series_finding(choice, series) for series in choice.series[:3])
    groups = choice.groups
    if len(groups) <= 3:
        return " ".join(_group_finding(group, choice.runs[group.id]) for group in groups)
    reached, runs = sum(group.converged for group in groups), sum(group.runs for group in groups)
    return (
        f"{choice.title}: {reached:,} of {runs:,} runs reached "
        f"the quality target, on {len(groups):,} configurations that form no scaling "
        "series."
    )


def _group_finding(group: GroupRow, runs: list[Run]) -> str:
    subject = f"{group.rules.title} {'at' if group.label.startswith('batch') else 'on'} {group.label}"
    if group.minutes_to_stop and not group.converged and not any(run.evaluations for run in runs):
        return (
            f"{subject}: {counted(group.runs, 'run')} with no eval_accuracy, in "
            f"{n.minutes(group.minutes_to_stop).text} minutes to run_stop on average."
        )
    if group.target is None:
        return f"{subject} has no known target."
    reached = f"{subject}: {group.converged} of {counted(group.runs, 'run')} reached the quality target"
    figures = [f"{n.amount(group.samples_mean).text} {group.progress_unit}"] if group.samples_mean else []
    figures += [f"{n.minutes(group.minutes_mean).text} minutes"] if group.minutes_mean else []
    return f"{reached}, in {listed(figures)} on average." if figures else f"{reached}."


def span_words(start: GroupRow, end: GroupRow) -> str:
    if start.gpus and end.gpus and (start.label, end.label) == (f"{start.gpus:,} GPUs", f"{end.gpus:,} GPUs"):
        return f"{start.gpus:,} to {end.label}"
    return f"{start.label} to {end.label}"


def _series_finding(choice: Choice, series: Series) -> str:
    step = series.steps[-1]
    start, end = choice.by_id[step.start], choice.by_id[step.end]
    going, title = f"Going from {span_words(start, end)}", choice.title
    if series.axis == "gpus":
        axis = ""
    elif start.gpus and all(choice.by_id[key].gpus == start.gpus for key in series.groups):
        axis = f" The GPU count is constant at {start.gpus:,}, so this series is over batch size."
    else:
        axis = " GPU counts are not known, so this series is over batch size."
    if step.speedup is not None:
        return f"{going}, {title} trains {_speed(step)}{_resource(step, start, end, choice)}.{axis}"
    withheld = start if start.withheld_because else end
    why = f"at {withheld.label}, {withheld.withheld_because}"
    if step.samples_ratio:
        needs = f"needs {n.times(step.samples_ratio).text} the {start.progress_unit} to reach {start.target}"
        return f"{going}, {title} {needs}. No speedup can be given: {why}.{axis}"
    return (
        f"No speedup to {start.target} can be given for {title} from {span_words(start, end)}: {why}.{axis}"
    )


def _speed(step: Step) -> str:
    speedup, low, high = step.speedup or 1, step.speedup_low, step.speedup_high
    word = "faster" if speedup >= 1 else "slower"
    if speedup < 1:
        speedup, low, high = 1 / speedup, high and 1 / high, low and 1 / low
    if not (low and high):
        return f"{n.times(speedup).text} {word} (no interval: a single run has no spread)"
    doubt = ", so possibly no different" if low < 1 else ""
    return (
        f"{n.times(speedup).text} {word} (95% interval {n.interval(n.times(low), n.times(high)).text}{doubt})"
    )


def _resource(step: Step, start: GroupRow, end: GroupRow, choice: Choice) -> str:
    if start.cost_mean and end.cost_mean:
        before, after = (
            n.in_currency(cost, choice.settings.currency) for cost in (start.cost_mean, end.cost_mean)
        )
        return f", and a run costs {after} instead of {before}"
    if step.gpu_minutes_ratio is None:
        return ""
    spread = n.interval(n.times(step.gpu_minutes_ratio_low), n.times(step.gpu_minutes_ratio_high)).text
    return f" and takes {n.times(step.gpu_minutes_ratio).text} the GPU-minutes" + (
        f" ({spread})" if spread else ""
    )


def _plain(setting: str) -> str:
    """A logged key as a reader would say it."""
    known = (words for part, words in _SETTINGS.items() if part in setting)
    return next(known, "other settings")


def caveats(choice: Choice) -> list[str | None]:
    """What these figures are not."""
    groups, official = choice.groups, choice.groups[0].rules.target_text
    differing = sorted(
        {_plain(name) for series in choice.series for name in series.differences},
        key=lambda words: (words.startswith("other"), words),
    )
    origins = sorted({group.gpus_origin for group in groups if group.gpus_origin} - {"the logs"})
    return [
        f"The target here is {groups[0].target}; the benchmark's own is {official}."
        if official not in (None, groups[0].target)
        else None,
        "GPU-minutes (GPUs × minutes) are occupied resource, not energy and not a price."
        if choice.decision.basis == "gpu_minutes"
        else None,
        f"This is no pure hardware test: the sizes also differ in {listed(differing, 5)}."
        if differing
        else None,
        f"GPU counts come from {listed(origins)}, not from the logs." if origins else None,
        "The runs were re-analysed from their logs, not reproduced, and say nothing of other models or "
        "systems.",
    ]


def resolution(choice: Choice) -> str | None:
    known = [
        (each.evaluation_interval, each.samples_mean)
        for each in choice.groups
        if each.evaluation_interval and each.samples_mean
    ]
    if not known:
        return None
    intervals, shares = sorted(step for step, _ in known), sorted(step / mean for step, mean in known)
    apart = " to ".join(dict.fromkeys(n.amount(value).text for value in (intervals[0], intervals[-1])))
    of_mean = " to ".join(dict.fromkeys(f"{value:.0%}" for value in (shares[0], shares[-1])))
    return (
        f"The target is {choice.groups[0].target}. Evaluations lie {apart} {choice.unit} apart, {of_mean} "
        "of a run: no time is known more finely."
    )


def split_words(choice: Choice, series: Series) -> str | None:
    step = series.steps[-1]
    if not (step.split and step.gpu_minutes_ratio):
        return None
    split, unit = step.split, choice.unit

    def factor(value: float, more: str, less: str) -> str:
        return f"{abs(value - 1):.0%} {more if value >= 1 else less}"

    text = (
        f"From {span_words(choice.by_id[step.start], choice.by_id[step.end])}, the GPU-minutes ratio is "
        f"{step.gpu_minutes_ratio:.3f} = {split.samples:.3f} × {split.throughput:.3f} × "
        f"{split.overhead:.3f}. The model needs {factor(split.samples, 'more', 'fewer')} {unit} to reach "
        f"the target; in steady training each takes {factor(split.throughput, 'more', 'less')} GPU time; "
        f"and start-up, warm-up and evaluation make the total {factor(split.overhead, 'larger', 'smaller')} "
        "in proportion to that training."
    )
    if step.efficiency and abs(1 / split.throughput - step.efficiency) > 0.05:
        text += (
            f" So the hardware itself scales at {1 / split.throughput:.1%}, which the overall efficiency of "
            f"{step.efficiency:.0%} does not show."
        )
    return text


def flips(choice: Choice) -> str | None:
    decision = choice.decision
    if not choice.settings.deadline_minutes:
        speedups = sorted(each.speedup for each in decision.scenarios if each.speedup)
        ends = listed(dict.fromkeys(n.times(value).text for value in speedups[:1] + speedups[-1:]))
        steady = (
            f" In the other cases below, the speedup {'lies between' if ' and ' in ends else 'is'} {ends}."
            if ends
            else ""
        )
        return steady.strip() or None
    changed = [
        f"{'without early evaluations' if each.target is None else f'at a target of {each.target:.10g}'} it "
        f"is {choice.label(each.recommended)}"
        for each in decision.scenarios
        if each.recommended != decision.recommended
    ]
    if not changed:
        return "None of the cases below changes the choice."
    return f"The choice changes: {'; '.join(changed)}."
