"""The choice among options: the cheapest whose bound fits the deadline."""

from collections.abc import Sequence

from rcpscan.records.choices import Band, Basis, Decision, Option


def decide(options: Sequence[Option], deadline: float | None) -> Decision:
    eligible = [option for option in options if not option.barred_because]
    basis = basis_of(eligible)
    cheapest_first = by_expense(eligible, basis)
    bands: list[Band] = []
    for option in cheapest_first:
        if (bound := option.timing.bound) and (not bands or bound < bands[-1].from_minutes):
            bands.append(Band(group=option.key, from_minutes=bound))
    return Decision(
        groups=[option.key for option in options],
        basis=basis,
        cheapest=cheapest_first[0].key if cheapest_first else None,
        fastest=min(eligible, key=lambda option: option.timing.minutes or 0).key if eligible else None,
        recommended=next((band.group for band in bands if deadline and band.from_minutes <= deadline), None),
        bands=bands[::-1],
        scenarios=[],
    )


def basis_of(options: Sequence[Option]) -> Basis:
    """GPU-minutes do not compare across chips."""
    if any(option.cost for option in options):
        return "cost"
    return "gpu_minutes" if len({option.hardware for option in options if option.gpus}) == 1 else None


def expense_of(option: Option, basis: Basis) -> float | None:
    return basis and (option.cost if basis == "cost" else option.billed_gpu_hours)


def by_expense(options: Sequence[Option], basis: Basis) -> list[Option]:
    """Cheapest first, and the faster of two that cost the same; none whose expense is unknown."""
    known = [(round(expense, 9), option) for option in options if (expense := expense_of(option, basis))]
    return [option for _, option in sorted(known, key=lambda each: (each[0], each[1].timing.minutes))]
