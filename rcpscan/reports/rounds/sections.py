"""The report on results: the answer, then a section a benchmark."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rcpscan.document import numbers as n
from rcpscan.document.blocks import Block, Heading, paragraph
from rcpscan.reports import decision
from rcpscan.reports.choice import Choice
from rcpscan.reports.rounds import tables
from rcpscan.reports.sizes import Point, sizes_chart
from rcpscan.store.results import GroupRow
from rcpscan.text import counted, listed

_SIZES_ON_A_PAGE, _SIZES_ON_A_SCREEN, _SYSTEMS_ON_A_PAGE, _CONTESTS_ON_A_SCREEN = 11, 14, 8, 16
METHOD = (
    "A score is the mean time of a result's runs, without the fastest and the slowest, times its scaling "
    "factor. rcpscan recomputes it from the logs. It is not the compliance checker, so an official result "
    "may differ.",
    "Results compare only within one benchmark, version and division. Systems differ in software and "
    "settings too, and GPU-minutes do not compare across chips.",
)


def title_of(choices: Sequence[Choice]) -> str:
    rounds = sorted({f"v{group.round}" for choice in choices for group in choice.groups if group.round})
    titles = {choice.title for choice in choices}
    return (
        f"{titles.pop() if len(titles) == 1 else 'Training'} "
        f"results{f', {listed(rounds)}' if 0 < len(rounds) < 4 else ''}"
    )


def leads(choices: Sequence[Choice]) -> list[str]:
    own = [text for choice in choices for group in choice.groups if (text := _standing(group, choice))]
    if own:
        return [" ".join(own[:4])]
    if len(choices) == 1:
        return [decision.answer(choices[0]) or _alone(choices[0])]
    word = choices[0].leader[0].replace("choice", "chosen")
    chips = Counter(choice.by_id[key].hardware for choice in choices if (key := choice.leader[1]))
    wins = listed((f"{chip} ({counted(count, 'time')})" for chip, count in chips.most_common()), 3)
    results = counted(sum(len(choice.groups) for choice in choices), "result")
    contests = "benchmarks" if len({choice.title for choice in choices}) == len(choices) else "contests"
    if not wins:
        return [f"None of {len(choices)} {contests}, with {results}, has a {word} system."]
    return [f"Across {len(choices)} {contests} and {results}, the {word} system is built on {wins}."]


def _alone(choice: Choice) -> str:
    group = choice.groups[0]
    if not group.minutes:
        return f"{group.label} has no score."
    provisional = f" (provisional: {text})" if (text := tables.provisional(group)) else ""
    return f"{group.label} scores {n.minutes(group.minutes).text} minutes{provisional}."


def _standing(group: GroupRow, choice: Choice) -> str | None:
    if group.kind == "submission" or not group.minutes:
        return None
    marks = listed(filter(None, [None if group.published else "unreviewed", tables.provisional(group)]))
    start = (
        f"On {choice.title}, {group.label}{f' ({marks})' if marks else ''} scores "
        f"{n.minutes(group.minutes).text} minutes"
    )
    if not (group.peers and group.peers_median):
        if not group.gpus:
            return f"{start}. To place it among its like, give its count with --gpus."
        return f"{start}. No result here is on {tables.size_name(group.gpus, group.chip or 'GPUs')}."
    like = (
        tables.size_name(group.gpus, group.chip)
        if group.chip
        else f"{group.gpus} GPUs of any chip (name its own with --accelerator)"
    )
    return (
        f"{start}: place {(group.peers_faster or 0) + 1} of {group.peers + 1} on {like}, "
        f"{abs(group.minutes / group.peers_median - 1):.0%} "
        f"{'slower' if group.minutes > group.peers_median else 'faster'} "
        f"than the published median of {n.minutes(group.peers_median).text}."
    )


def _have_own_runs(choices: Sequence[Choice]) -> list[Choice]:
    return [choice for choice in choices if any(group.kind != "submission" for group in choice.groups)]


def screen_blocks(choices: Sequence[Choice]) -> Iterator[Block]:
    own = _have_own_runs(choices)
    if not own and len(choices) > 1:
        yield tables.choices_table(choices, _CONTESTS_ON_A_SCREEN)
        return
    for choice in own or choices:
        yield from paragraph(*decision.qualifications(choice))
        if len(choice.groups) <= _SIZES_ON_A_SCREEN or not choice.decision.sizes:
            yield tables.ranking_table(choice, _SIZES_ON_A_SCREEN)
        else:
            yield tables.sizes_table(choice, _SIZES_ON_A_SCREEN // len(own or choices) + 1)


def page_blocks(choices: Sequence[Choice]) -> Iterator[Block]:
    own = _have_own_runs(choices)
    if len(choices) > 1 and not own:
        yield tables.choices_table(choices)
    for choice in [*own, *(each for each in choices if not any(each is other for other in own))]:
        is_led = len(choices) == 1 and not own
        yield from [] if is_led else [Heading(tables.section_title(choice))]
        yield from paragraph(
            None if is_led else decision.answer(choice),
            *decision.qualifications(choice),
            decision.what_it_is(choice),
        )
        yield from [tables.sizes_table(choice, _SIZES_ON_A_PAGE)] if len(choice.decision.sizes) > 1 else []
        yield from sizes_chart(choice.prefix, list(_points(choice)), choice.settings)
        yield tables.ranking_table(choice, _SYSTEMS_ON_A_PAGE)


def appendix_blocks(choices: Sequence[Choice]) -> Iterator[Block]:
    for choice in choices:
        yield Heading(tables.section_title(choice), 2)
        yield from [tables.sizes_table(choice)] if choice.decision.sizes[_SIZES_ON_A_PAGE:] else []
        if choice.groups[_SYSTEMS_ON_A_PAGE:] or choice.decision.basis == "cost":
            yield tables.ranking_table(choice)
        yield tables.scores_table(choice)
        yield from [tables.series_table(choice)] if choice.series else []


def _points(choice: Choice) -> Iterator[Point]:
    """The choice is one system, and is drawn where that lies."""
    word, key = choice.leader
    for size in tables.by_importance(choice):
        line = size.chip + (f" ({size.standing})" if size.standing else "")
        note = (
            f"{size.gpus:,} × {line}, {n.minutes(size.minutes).text} minutes: "
            f"{listed(map(choice.label, size.groups), 4)}"
        )
        if key in size.groups and word != "fastest":
            group = choice.by_id[key]
            yield Point(
                line,
                size.gpus,
                group.minutes or 0,
                group.cost_mean,
                f"{group.label}, the {word}",
                is_choice=True,
            )
        else:
            yield Point(line, size.gpus, size.minutes, size.cost, note)
