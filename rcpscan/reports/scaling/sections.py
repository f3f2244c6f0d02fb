"""The report on reference logs or a user's own: a buyer's questions, in a buyer's order."""

from collections.abc import Iterator, Sequence

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Block, Heading, bullets, notes, paragraph
from rcpscan.reports import decision
from rcpscan.reports.choice import Choice
from rcpscan.reports.rounds.tables import scores_table
from rcpscan.reports.scaling import charts, sentences, tables
from rcpscan.text import joined, listed

METHOD = (
    "A run's time goes from the start of its clock to the first evaluation that meets the quality target. "
    "Runs are one group only where neither their logged settings nor their "
    "folders' speeds differ.",
    "Speedup is a ratio of mean times, with Welch's 95% interval. The time to allow (P90) is the bound "
    "that nine runs in ten are predicted to stay under. Both assume independent runs whose times are "
    "roughly normal.",
)


def title_of(choices: Sequence[Choice]) -> str:
    titles = listed(dict.fromkeys(choice.title for choice in choices))
    return (
        f"What scaling costs: {titles}"
        if any(choice.series for choice in choices)
        else f"Time to train {titles}"
    )


def leads(choices: Sequence[Choice]) -> list[str]:
    return [
        joined(decision.answer(choice) if _is_asked(choice) else None, sentences.finding(choice))
        for choice in choices
    ]


def _is_asked(choice: Choice) -> bool:
    return bool(choice.settings.deadline_minutes or choice.settings.has_prices)


def _decision(choice: Choice) -> Iterator[Block]:
    yield from paragraph(
        None if _is_asked(choice) else decision.answer(choice), *decision.qualifications(choice)
    )
    yield tables.decision_table(choice)
    yield from tables.survivors_note(choice)


def screen_blocks(choices: Sequence[Choice]) -> Iterator[Block]:
    for choice in choices:
        yield from _decision(choice)
        yield from paragraph(*(sentences.split_words(choice, series) for series in choice.series[:1]))
        yield from _scores(choice)


def page_blocks(choices: Sequence[Choice]) -> Iterator[Block]:
    for choice in choices:
        yield from paragraph(decision.what_it_is(choice))
        if choice.groups[1:]:
            has_deadline = choice.settings.deadline_minutes
            yield _heading(
                "Which size is the cheapest that meets the deadline?"
                if has_deadline
                else "How do they compare?",
                choice,
            )
        yield from _decision(choice)
        yield from [*charts.trade_off(choice), *charts.seeds(choice)][:1]
        yield _heading("What these figures are not", choice, 2)
        yield from bullets(*sentences.caveats(choice))


def later_blocks(choices: Sequence[Choice]) -> Iterator[Block]:
    for choice in choices:
        yield from _section("What does each hour saved cost?", choice, list(_steps(choice)))
        yield from _section("How sure is that?", choice, [*_certainty(choice), *_scores(choice)])
        why = "Why does the cost grow?" if choice.series else "Where does the time go?"
        yield from _section(why, choice, [*_causes(choice), *charts.causes(choice)])
        yield from _section(
            "What would flip the choice?", choice, list(_sensitivity(choice)) if choice.groups[1:] else []
        )


def appendix_blocks(choices: Sequence[Choice]) -> Iterator[Block]:
    for choice in choices:
        yield from [*charts.speedup(choice), *charts.finished(choice), *charts.convergence(choice)]
        yield from tables.progress_table(choice)
        yield from tables.differences_table(choice)


def _heading(text: str, choice: Choice, level: int = 1) -> Heading:
    return Heading(f"{choice.title}: {text}" if choice.prefix else text, level)


def _section(title: str, choice: Choice, blocks: list[Block]) -> list[Block]:
    return [_heading(title, choice), *blocks] if blocks else []


def _scores(choice: Choice) -> list[Block]:
    return [scores_table(choice)] if any(group.scored for group in choice.groups) else []


def _steps(choice: Choice) -> Iterator[Block]:
    steps, currency = [step for series in choice.series for step in series.steps], choice.settings.currency
    is_priced = all(step.cost_per_hour_saved for step in steps if step.extra_gpu_hours_per_hour_saved)
    saving = [
        f"{n.in_currency(step.cost_per_hour_saved or 0, currency) if is_priced else n.fixed(extra, 1).text} "
        f"from {sentences.span_words(choice.by_id[step.start], choice.by_id[step.end])}"
        for step in steps
        if (extra := step.extra_gpu_hours_per_hour_saved)
    ]
    if saving:
        yield from paragraph(
            f"Each hour of waiting saved {'costs' if is_priced else 'takes extra GPU-hours:'} "
            f"{listed(saving, 4)}."
        )
    if any(step.speedup or step.samples_ratio for step in steps):
        yield tables.steps_table(choice)


def _certainty(choice: Choice) -> Iterator[Block]:
    if any(group.converged > 1 and group.minutes_mean for group in choice.groups):
        yield from paragraph(
            "Runs of one size differ by chance. The intervals say how well the mean is known; a single run "
            "varies more, which is why a choice rests on the time to allow."
        )
        yield tables.time_table(choice)
        yield from [*charts.trade_off(choice), *charts.seeds(choice)][1:]
    yield from notes(sentences.resolution(choice))


def _causes(choice: Choice) -> Iterator[Block]:
    yield from paragraph(*(sentences.split_words(choice, series) for series in choice.series))
    if any(group.phases for group in choice.groups):
        yield tables.phases_table(choice)
    if choice.series and (lacking := [group for group in choice.groups if not group.phases]):
        labels = listed((group.label for group in lacking), 4)
        yield from paragraph(
            f"The split of time by cause is left out for {labels}: {lacking[0].no_phases_because}."
        )


def _sensitivity(choice: Choice) -> Iterator[Block]:
    scenarios = choice.decision.scenarios
    if scenarios:
        yield from paragraph(sentences.flips(choice))
        yield tables.scenarios_table(choice)
    if any(scenario.target is None for scenario in scenarios):
        yield from notes(
            "Submissions skip the early evaluations that these logs contain. The estimate subtracts the "
            "logged time of those evaluations from each run; no such run was made."
        )
    if choice.decision.bands:
        yield tables.bands_table(choice)
