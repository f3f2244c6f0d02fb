"""The recommendation, and what a reader must know beside it, in words."""

from collections.abc import Iterator

from rcpscan.document import numbers as n
from rcpscan.records.groups import UNAVAILABLE
from rcpscan.records.standings import acted_on
from rcpscan.reports.choice import Choice, without_count
from rcpscan.reports.prices import commitment, implausible_rows, unpriced_note
from rcpscan.store.results import GroupRow
from rcpscan.text import clause, listed

_NEAR_MISS = 1.1


def what_it_is(choice: Choice) -> str | None:
    task = choice.groups[0].rules.task
    return (
        f"{choice.title} is a standard test: it times a model that {task}, trained to a fixed quality."
        if task
        else None
    )


def answer(choice: Choice) -> str | None:
    """None where there is nothing to choose."""
    if choice.settings.deadline_minutes:
        return _against_deadline(choice, f"a deadline of {n.duration(choice.settings.deadline_minutes)}")
    decision = choice.decision
    if not decision.fastest:
        return (
            "No group has a time that all of its runs support, so none can be chosen."
            if choice.groups[1:]
            else None
        )
    fastest, cheapest = choice.by_id[decision.fastest], choice.by_id.get(decision.cheapest or "")
    speed = f"{n.minutes(fastest.minutes).text} minutes"
    if len(choice.groups) == 1:
        return (
            f"A run on {_named(fastest)} takes {speed} and costs {_expense(fastest, choice)}."
            if fastest.cost_mean
            else None
        )
    if cheapest is None:
        hint = "" if choice.prefix else f" {_no_basis(choice)}"
        return f"The fastest is {_named(fastest)}, at {speed}.{hint}"
    expense = f"{_expense(cheapest, choice)} a run"
    if cheapest is fastest:
        return f"{_named(fastest)} is both the cheapest, at {expense}, and the fastest, at {speed}."
    return f"The cheapest is {_named(cheapest)}, at {expense}; the fastest is {_named(fastest)}, at {speed}."


def _against_deadline(choice: Choice, deadline: str) -> str:
    decision = choice.decision
    if group := choice.by_id.get(decision.recommended or ""):
        return (
            f"Choose {_named(group)}: at {_expense(group, choice)} a run, it is the cheapest that fits "
            f"{deadline}. {group.met_deadline} of {group.runs} runs met it."
        )
    if fitting := [group.label for group in choice.groups if group.fits_deadline]:
        why = "None of them can be chosen on cost." if decision.basis else _no_basis(choice)
        return f"Nine runs in ten should meet {deadline} on {listed(fitting, 3)}. {why}"
    bounded = [group for group in choice.groups if group.minutes_p90]
    if not bounded:
        return f"Nothing can be recommended for {deadline}: that takes two or more timed runs, and no miss."
    nearest = min(bounded, key=lambda group: group.minutes_p90 or 0)
    return (
        f"Nothing fits {deadline}: even on {nearest.label}, allow {n.minutes(nearest.minutes_p90).text} "
        "minutes."
    )


def _expense(group: GroupRow, choice: Choice) -> str:
    if group.cost_mean:
        return n.in_currency(group.cost_mean, choice.settings.currency)
    if choice.settings.billing_minutes:
        return f"{n.amount(group.billed_gpu_hours).text} billed GPU-hours"
    return f"{n.amount(group.gpu_minutes_mean).text} GPU-minutes"


def _named(group: GroupRow) -> str:
    if group.timed_by != "score" or not group.gpus:
        return group.label
    unavailable = f" ({group.availability})" if group.availability in UNAVAILABLE else ""
    return f"{without_count(group)}{unavailable} with {group.gpus:,} × {group.hardware}"


def _no_basis(choice: Choice) -> str:
    if any(group.gpus for group in choice.groups):
        return "Naming the cheapest across chips takes prices (--prices)."
    return "Naming the cheapest takes GPU counts (--gpus)."


def qualifications(choice: Choice) -> Iterator[str | None]:
    decision = choice.decision
    picked = choice.by_id.get(
        (decision.recommended if choice.settings.deadline_minutes else decision.cheapest) or ""
    )
    if picked and choice.groups[1:]:
        yield _fragility(picked, choice)
        yield (
            _initialisation(picked, choice) if choice.settings.deadline_minutes or picked.cost_mean else None
        )
        for doubt in acted_on("evidence", picked.reasons):
            yield f"Beware of {picked.label}. {doubt.message}"
    if picked:
        yield commitment(picked.offer, picked.gpus or 0, choice.settings)
        yield implausible_rows(choice.settings)
    left_out = [
        f"{group.label} ({reason})" for group in choice.groups if (reason := _left_out_because(group, choice))
    ]
    if decision.fastest and left_out:
        yield f"Left out of the choice: {listed(left_out, 3)}."
    yield unpriced_note(choice)


def _left_out_because(group: GroupRow, choice: Choice) -> str | None:
    lacking = "no GPU count, so no cost" if choice.decision.basis and not group.gpus else None
    return clause(group.barred_because) or lacking


def _fragility(picked: GroupRow, choice: Choice) -> str | None:
    """A cheaper group that misses the deadline narrowly, or would win in a nearby case."""
    deadline = choice.settings.deadline_minutes
    if not deadline:
        return None
    cases = {each.recommended: each for each in choice.decision.scenarios}

    def expense(group: GroupRow) -> float:
        return (group.cost_mean if choice.decision.basis == "cost" else group.billed_gpu_hours) or 0

    near = [
        group
        for group in choice.groups
        if 0 < expense(group) < 0.95 * expense(picked)
        and group.fits_deadline is False
        and ((group.minutes_p90 or 0) < _NEAR_MISS * deadline or group.id in cases)
    ]
    if not near:
        return None
    rival = min(near, key=lambda group: group.minutes_p90 or 0)
    parts = [
        f"cost {1 - expense(rival) / expense(picked):.0%} less",
        "miss the deadline by only "
        f"{n.fixed((rival.minutes_p90 or 0) - deadline, 1 if deadline > 10 else 2).text} minutes",
    ]
    if case := cases.get(rival.id):
        early = "without the early evaluations (quality checks that a submission would skip)"
        parts.append(f"win {early if case.target is None else 'at a slightly easier quality target'}")
    return f"The choice is fragile: {rival.label} would {listed(parts)}."


def _initialisation(picked: GroupRow, choice: Choice) -> str | None:
    longer = choice.decision.with_initialisation
    then = longer and (longer.recommended if choice.settings.deadline_minutes else longer.cheapest)
    if longer is None or then == picked.id:
        return None
    outcome = f"the choice would be {choice.label(then)}" if then else "nothing would fit"
    return (
        "If each run's time and bill included its logged initialisation "
        f"({n.minutes(picked.init_minutes).text} minutes here), {outcome}."
    )
