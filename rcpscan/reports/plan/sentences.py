"""A plan's answer, in words."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rcpscan.analysis.plan.curves import PAYING_SPEEDUP
from rcpscan.document import numbers as n
from rcpscan.records.plans import Pick, PlanOption, PlanResults, Unanswered, Year
from rcpscan.records.settings import Settings
from rcpscan.reports.prices import commitment, implausible_rows
from rcpscan.rules.benchmarks import Rules
from rcpscan.rules.book import shipped_rulebook
from rcpscan.text import counted, joined, listed


class Part(NamedTuple):
    """What a plan holds for one benchmark."""

    pick: Pick
    rules: Rules
    by_id: dict[str, PlanOption]
    unanswered: list[Unanswered]
    settings: Settings

    @property
    def options(self) -> list[PlanOption]:
        return list(self.by_id.values())

    def money(self, value: float | None) -> str:
        return n.in_currency(value or 0, self.settings.currency)


def parts_of(plan: PlanResults) -> list[Part]:
    return [
        Part(
            pick,
            shipped_rulebook().rules_for(pick.model),
            {option.id: option for option in plan.options if option.benchmark == pick.benchmark},
            [each for each in plan.unanswered if each.benchmark == pick.benchmark],
            plan.settings,
        )
        for pick in plan.picks
    ]


def time_of(option: PlanOption) -> str:
    minutes = n.minutes(option.minutes).text
    if option.measured:
        return f"{minutes} minutes"
    reach = n.interval(n.minutes(option.minutes_low), n.minutes(option.minutes_high)).text
    return f"a predicted {minutes} minutes (90% interval {reach})"


def _expense(option: PlanOption, part: Part) -> str:
    return part.money(option.cost) if option.cost else f"{n.amount(option.gpu_hours).text} GPU-hours"


def answer(part: Part) -> str:
    pick, deadline, title = part.pick, part.settings.deadline_minutes, part.rules.title
    if pick.choice:
        choice = part.by_id[pick.choice]
        within = f" within {n.duration(deadline)}" if deadline else ""
        verb = "the cheapest run is on" if part.settings.workload else "choose"
        region = f" in {choice.region}" if choice.region else ""
        bound = commitment(choice.offer, choice.gpus, part.settings) if not part.settings.workload else None
        return joined(
            f"For {title}{within}, {verb} {choice.label}{region}: {_expense(choice, part)} a run, in "
            f"{time_of(choice)}.",
            bound and f"That is at {part.settings.utilisation or 0:.0%} use. {bound}",
        )
    if not pick.fastest:
        reason = next((each.reason for each in part.unanswered), "no group has a usable time and a GPU count")
        return f"No time can be given for {title}: {reason.rstrip('.')}."
    fastest = part.by_id[pick.fastest]
    if deadline:
        return _without_choice(part, deadline, fastest)
    if (cheapest := _cheapest_prediction(part)) and part.options[1:]:
        return (
            f"For {title}, {cheapest.label} would cost least: {_expense(cheapest, part)} a run, in "
            f"{time_of(cheapest)}."
        )
    if len(part.options) == 1:
        cost = f" and {part.money(fastest.cost)}" if fastest.cost else ""
        return f"On {fastest.label}, a run of {title} takes {time_of(fastest)}{cost}."
    usual = Counter(option.gpus for option in part.options).most_common(1)[0][0]
    rivals = sorted((each for each in part.options if each.gpus == usual), key=lambda each: each.minutes)
    at_usual = (
        f" On {usual:,} GPUs it is {rivals[0].chip}, in {time_of(rivals[0])}."
        if usual != fastest.gpus and rivals[1:]
        else ""
    )
    return f"The fastest for {title} is {fastest.label}, in {time_of(fastest)}.{at_usual}"


def _cheapest_prediction(part: Part) -> PlanOption | None:
    priced = (each for each in part.options if each.cost and not each.measured)
    return min(priced, key=lambda each: each.cost or 0, default=None)


def _without_choice(part: Part, deadline: float, fastest: PlanOption) -> str:
    fitting = sorted(
        (each for each in part.options if each.fits_deadline and not each.barred_because),
        key=lambda each: (each.gpus, each.minutes),
    )
    start = f"{part.rules.title} within {n.duration(deadline)}"
    if not fitting:
        bound = f", and may take {n.minutes(fastest.minutes_bound).text}" if fastest.minutes_bound else ""
        return (
            f"Nothing is sure to finish {start}: the fastest, {fastest.label}, takes "
            f"{time_of(fastest)}{bound}."
        )
    priced = (
        "Nothing that has a price does so."
        if part.pick.basis == "cost"
        else "Choosing among chips takes --prices."
    )
    return f"The fewest GPUs that finish {start} are {fitting[0].label}, in {time_of(fitting[0])}. {priced}"


def qualifications(part: Part) -> Iterator[str]:
    """What a reader must know beside the answer."""
    pick = part.pick
    if pick.choice and not part.by_id[pick.choice].measured:
        beside = part.by_id.get(pick.best_measured or "")
        measured = (
            f"The best measured option is {beside.label}: {_expense(beside, part)}, in {time_of(beside)}."
            if beside
            else "No measured option fits."
        )
        yield f"Nobody ran that size. {measured}"
    yield from _about_the_bid(part)
    yield from _about_the_price(part)
    yield from _about_older_results(part)
    if not part.settings.deadline_minutes and (predicted := _cheapest_prediction(part)):
        rule = "a prediction is chosen only against a --deadline."
        if not pick.choice:
            yield rule.capitalize()
        elif (predicted.cost or 0) < (part.by_id[pick.choice].cost or 0):
            yield f"{predicted.label} is predicted to cost only {_expense(predicted, part)}, but {rule}"
    if pick.runner_up and pick.choice:
        second = part.by_id[pick.runner_up]
        price = n.in_currency(pick.runner_up_wins_at or 0, part.settings.currency)
        wins = (
            f"; it would win under {price} a GPU-hour, against its {part.money(second.price)}"
            if pick.runner_up_wins_at
            else ""
        )
        named = f"{second.label}{'' if second.measured else ' (predicted)'}, at {_expense(second, part)}"
        is_said = second.id == pick.best_measured
        yield (
            f"That is also the runner-up{wins}."
            if is_said
            else f"The {'best other offer' if wins else 'runner-up'} is {named}{wins}."
        )
    if equal := [each.label for each in part.options if each.equal_to and each.equal_to == pick.choice]:
        yield f"Equal to the choice, as far as the data can tell: {listed(equal, 4)}."
    unpriced = sorted(
        {each.chip for each in part.options} - {each.chip for each in part.options if each.price}
    )
    if pick.basis == "cost" and unpriced:
        yield f"Not priced, and so not considered: {counted(len(unpriced), 'chip')} ({listed(unpriced, 3)})."


def _about_the_bid(part: Part) -> Iterator[str]:
    choice = part.by_id.get(part.pick.choice or "")
    if not (choice and choice.offer and choice.offer.is_bid):
        return
    if choice.claim == "faster than any published" and choice.expected:
        yield (
            f"Beware: its logs claim {1 - choice.minutes / choice.expected.minutes_low:.0%} less time than "
            "any published result suggests. Accept it only on new runs."
        )
    elif choice.systems:
        yield "The bid has no logs of this benchmark, and is judged on others' results."


def _about_the_price(part: Part) -> Iterator[str]:
    choice = part.by_id.get(part.pick.choice or "")
    if choice and choice.term == "spot":
        yield "A spot price changes by the hour, and its GPUs can be taken away in the middle of a run."
    if not part.settings.workload:
        yield from filter(None, [implausible_rows(part.settings)])


def _about_older_results(part: Part) -> Iterator[str]:
    """For what the answer names; the table marks the others."""
    pick = part.pick
    for key in dict.fromkeys([pick.choice or pick.fastest, pick.runner_up]):
        if (option := part.by_id.get(key or "")) and (newer := option.newer):
            yield (
                f"The time of {option.gpus:,} × {option.chip} is that of v{option.round} "
                f"({listed(option.systems, 4)}). The newer v{newer.round} has "
                f"{counted(newer.results, 'result')} there, at a slower "
                f"{n.minutes(newer.minutes).text} minutes."
            )


def scaling(part: Part) -> str | None:
    shown = {option.chip for option in part.options if option.price or part.pick.basis != "cost"}
    stops = [f"{gpus:,} × {chip}" for chip, gpus in part.pick.stops_paying.items() if chip in shown]
    rule = f"twice the GPUs are under {PAYING_SPEEDUP - 1:.0%} faster"
    if stops:
        return f"Adding GPUs stops paying ({rule}) beyond {listed(stops, 6)}."
    is_scaled = any(option.doubling_speedup for option in part.options if option.chip in shown)
    return "Adding GPUs still saves time at the largest counts measured." if is_scaled else None


def yardstick(rules: Rules) -> str:
    what = f"{rules.title} is a standard test that {rules.task}, to a fixed quality. " if rules.task else ""
    return f"{what}A run of it is a yardstick for comparing systems, not the cost of training that model."


def yearly_answer(plan: PlanResults) -> str:
    ranked = [year for year in plan.years if not year.unranked_because]
    if not ranked:
        return "No offer can take the whole workload."

    def priced(year: Year, cost: float | None) -> str:
        mark = "" if year.measured else " (predicted)"
        return f"{year.label}, at {n.in_currency(cost or 0, plan.settings.currency)}{mark}"

    first = ranked[0]
    said = [f"For a year of this workload, choose {priced(first, first.cost)}."]
    offer = plan.options_by_id()[first.options[0]].offer
    said += filter(None, [commitment(offer, first.held_gpus or 0, plan.settings)])
    said += [f"The runner-up is {priced(year, year.cost)}." for year in ranked[1:2]]
    shared = min(ranked, key=lambda year: year.shared_cost or math.inf)
    if shared is not first and (shared.shared_cost or math.inf) < (first.cost or 0):
        said.append(
            f"If other work keeps it {plan.settings.utilisation or 0:.0%} busy, the cheapest is "
            f"{priced(shared, shared.shared_cost)}."
        )
    if unranked := [year.label for year in plan.years if year.unranked_because]:
        said.append(f"Not ranked: {listed(unranked, 3)}.")
    return joined(*said, implausible_rows(plan.settings))


def clause(parts: list[Part]) -> Iterator[str]:
    """For a tender."""
    parts = [part for part in parts if part.pick.tolerance]
    if not parts:
        return
    runs = listed(f"{part.rules.runs_required} runs of {part.rules.title}" for part in parts)
    deadline, tolerance = parts[0].settings.deadline_minutes, max(part.pick.tolerance or 0 for part in parts)
    promised = " ".join(f"--promised {f'{part.pick.benchmark}=' if parts[1:] else ''}TIME" for part in parts)
    newest = min(max(option.round or "" for option in part.options) if part.options else "" for part in parts)
    in_round = f" --round {newest}" if newest else ""
    yield (
        f"Bidders hand in the unedited logs of {runs}, made under the closed division's rules on a system "
        "like the one offered, with its chip, its GPU count, its price and the time that they promise."
    )
    within = f"Offers that finish a run within {n.duration(deadline)}" if deadline else "Offers"
    ranked_by = "the yearly cost of the workload" if parts[0].settings.workload else "the cost of a run"
    yield f"{within} are ranked by {ranked_by}."
    yield (
        "The runs are repeated on the delivered system, which is accepted if its score is at most "
        f"{tolerance * 100:g}% over the promised time. Chance alone moves a score: a system as good as "
        "promised passes this 19 times in 20."
    )
    yield (
        f"The test is: rcpscan accept DELIVERY {promised} --tolerance {tolerance * 100:g}% --bid "
        f"BID_LOGS{in_round}"
    )
