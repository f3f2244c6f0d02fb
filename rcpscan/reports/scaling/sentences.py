"""The finding and the recommendation, in words."""

from rcpscan.document import numbers as n
from rcpscan.records.choices import Series, Step
from rcpscan.records.runs import Run
from rcpscan.records.settings import Settings
from rcpscan.reports.choice import Choice
from rcpscan.reports.notices import benchmark_title
from rcpscan.reports.prices import unpriced_note
from rcpscan.store.results import GroupRow
from rcpscan.text import counted, listed


def finding(choice: Choice) -> str:
    if choice.series:
        return " ".join(_series_finding(choice, series) for series in choice.series[:3])
    groups = choice.groups
    if len(groups) <= 3:
        return " ".join(_group_finding(group, choice.runs[group.id]) for group in groups)
    reached, runs = sum(group.converged for group in groups), sum(group.runs for group in groups)
    return (
        f"{benchmark_title(groups[0])}: {reached:,} of {runs:,} runs reached "
        f"{groups[0].target or 'a known target'}, on {len(groups):,} configurations that form no scaling "
        "series."
    )


def _group_finding(group: GroupRow, runs: list[Run]) -> str:
    subject = f"{benchmark_title(group)} on {group.label}"
    if group.minutes_to_stop and not group.converged and not any(run.evaluations for run in runs):
        return (
            f"{subject}: {counted(group.runs, 'run')} with no eval_accuracy, in "
            f"{n.minutes(group.minutes_to_stop).text} minutes to run_stop on average."
        )
    if group.target is None:
        return f"{subject} has no known target."
    reached = f"{subject}: {group.converged} of {counted(group.runs, 'run')} reached {group.target}"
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
    going, title = f"Going from {span_words(start, end)}", benchmark_title(start)
    if series.axis == "gpus":
        axis = ""
    elif start.gpus and all(choice.by_id[key].gpus == start.gpus for key in series.groups):
        axis = f" The GPU count is constant at {start.gpus:,}, so this series is over batch size."
    else:
        axis = " GPU counts are not known, so this series is over batch size."
    if step.speedup is not None:
        return f"{going}, {title} reaches its target ({start.target}) {_speed(step)}{_resource(step)}.{axis}"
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


def _resource(step: Step) -> str:
    if step.gpu_minutes_ratio is None:
        return ""
    spread = n.interval(n.times(step.gpu_minutes_ratio_low), n.times(step.gpu_minutes_ratio_high)).text
    return f" and takes {n.times(step.gpu_minutes_ratio).text} the GPU-minutes" + (
        f" ({spread})" if spread else ""
    )


def recommendation(choice: Choice) -> str:
    text = _against_deadline(choice) if choice.settings.deadline_minutes else _without_deadline(choice)
    left_out = [
        f"{group.label} ({reason})" for group in choice.groups if (reason := _left_out_because(group, choice))
    ]
    if choice.decision.fastest and left_out:
        text += f" Left out of the choice: {listed(left_out, 3)}."
    return " ".join(filter(None, [text, unpriced_note(choice), _initialisation(choice)]))


def _initialisation(choice: Choice) -> str | None:
    """Said only where it would change the pick."""
    decision, longer = choice.decision, choice.decision.with_initialisation
    if longer is None:
        return None
    what, now, then = "cheapest", decision.cheapest, longer.cheapest
    if choice.settings.deadline_minutes:
        what, now, then = "choice", decision.recommended, longer.recommended
    if now is None or now == then:
        return None
    minutes = n.minutes(choice.by_id[now].init_minutes).text
    outcome = f"the {what} would be {choice.label(then)}" if then else "nothing would fit"
    return f"If each run also paid for its logged initialisation ({minutes} minutes here), {outcome}."


def _left_out_because(group: GroupRow, choice: Choice) -> str | None:
    if group.withheld_because:
        return group.withheld_because
    if group.timed_by == "score" and group.too_few_runs:
        return "too few runs"
    return "no GPU count, so no cost" if choice.decision.basis and not group.gpus else None


def _expense(group: GroupRow, settings: Settings) -> str:
    if group.cost_mean:
        return f"{n.in_currency(group.cost_mean, settings.currency)} a run"
    if settings.billing_minutes:
        return f"{n.amount(group.billed_gpu_hours).text} billed GPU-hours a run"
    return f"{n.amount(group.gpu_minutes_mean).text} GPU-minutes a run"


def _named(group: GroupRow) -> str:
    if group.kind != "submission":
        return group.label
    return (
        f"{group.label} ({group.gpus or 'unknown'} × {group.hardware}, "
        f"{group.availability or 'availability unknown'})"
    )


def _no_basis(choice: Choice) -> str:
    if any(group.gpus for group in choice.groups):
        return "GPU-minutes do not compare across chips, so naming the cheapest needs prices (--prices)."
    return "Naming the cheapest needs GPU counts (--gpus)."


def _without_deadline(choice: Choice) -> str:
    decision = choice.decision
    if not decision.fastest:
        return "No group has a time that all of its runs support, so none can be chosen."
    fastest, is_score = choice.by_id[decision.fastest], decision.timed_by == "score"
    speed = f"{(n.fixed(fastest.minutes, 3) if is_score else n.minutes(fastest.minutes)).text} minutes"
    speed = f"an unverified score of {speed}" if is_score else speed
    if not decision.cheapest:
        return f"The fastest is {_named(fastest)}, at {speed}. {_no_basis(choice)}"
    cheapest = choice.by_id[decision.cheapest]
    expense = _expense(cheapest, choice.settings)
    if len(choice.groups) == 1:
        return f"{_named(fastest)} takes {speed} and {expense}."
    if cheapest is fastest:
        return f"{_named(fastest)} is both the cheapest, at {expense}, and the fastest, at {speed}."
    return f"The cheapest is {_named(cheapest)}, at {expense}; the fastest is {_named(fastest)}, at {speed}."


def _against_deadline(choice: Choice) -> str:
    decision = choice.decision
    deadline = f"a deadline of {n.duration(choice.settings.deadline_minutes or 0)}"
    if decision.recommended:
        group = choice.by_id[decision.recommended]
        return (
            f"Choose {_named(group)}: it is the cheapest that fits {deadline}, at "
            f"{_expense(group, choice.settings)}. Its P90 time is {n.minutes(group.minutes_p90).text} "
            f"minutes, and {group.met_deadline} of {group.runs} runs met the deadline."
        )
    if fitting := [group.label for group in choice.groups if group.fits_deadline]:
        why = "None of them can be chosen on cost." if decision.basis else _no_basis(choice)
        return f"With {deadline}, the P90 time fits for {listed(fitting, 3)}. {why}"
    bounded = [group for group in choice.groups if group.minutes_p90]
    if not bounded:
        return (
            f"Nothing can be recommended for {deadline}: a P90 time needs two or more timed runs, and no "
            "miss."
        )
    nearest = min(bounded, key=lambda group: group.minutes_p90 or 0)
    return (
        f"Nothing fits {deadline}: the shortest P90 time is {n.minutes(nearest.minutes_p90).text} minutes, "
        f"on {nearest.label}."
    )


def caveats(choice: Choice) -> list[str | None]:
    """What these figures are not."""
    groups = choice.groups
    official = groups[0].rules.target_text
    differing = list(dict.fromkeys(name for series in choice.series for name in series.differences))
    origins = sorted({group.gpus_origin for group in groups if group.gpus_origin} - {"the logs"})
    shares = [
        each.evaluation_interval / each.samples_mean
        for each in groups
        if each.evaluation_interval and each.samples_mean
    ]
    intervals = sorted({group.evaluation_interval for group in groups if group.evaluation_interval})
    apart = " to ".join(dict.fromkeys(n.amount(value).text for value in intervals[:1] + intervals[-1:]))
    of_mean = " to ".join(dict.fromkeys(f"{value:.0%}" for value in sorted(shares)[:1] + sorted(shares)[-1:]))
    return [
        f"The target here is {groups[0].target}; the benchmark's own is {official}."
        if official not in (None, groups[0].target)
        else None,
        "GPU-minutes are occupied resource, not energy and not a price.",
        f"This is no pure hardware scaling test: the groups also differ in {listed(differing, 5)}."
        if differing
        else None,
        f"GPU counts come from {listed(origins)}, not from the logs." if origins else None,
        "The runs were re-analysed from their logs, not reproduced, and say nothing of other models or "
        "systems.",
        f"Evaluations lie {apart} {choice.unit} apart, {of_mean} of the mean: no crossing is known more "
        "finely."
        if shares
        else None,
    ]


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
    if step.efficiency:
        text += (
            f" So the hardware itself scales at {1 / split.throughput:.1%}, which the overall efficiency of "
            f"{step.efficiency:.0%} does not show."
        )
    return text


def flips(choice: Choice) -> str:
    decision = choice.decision
    if not choice.settings.deadline_minutes:
        speedups = sorted(each.speedup for each in decision.scenarios if each.speedup)
        ends = listed(dict.fromkeys(n.times(value).text for value in speedups[:1] + speedups[-1:]))
        steady = (
            f" In the other cases below, the speedup {'lies between' if ' and ' in ends else 'is'} {ends}."
            if ends
            else ""
        )
        return f"No deadline was given, and the choice turns on it.{steady}"
    changed = [
        f"{'without early evaluations' if each.target is None else f'at a target of {each.target:.10g}'} it "
        f"is {choice.label(each.recommended)}"
        for each in decision.scenarios
        if each.recommended != decision.recommended
    ]
    if not changed:
        return "None of the cases below changes the choice."
    return f"The choice, {choice.label(decision.recommended)}, flips: {listed(changed)}."
